"""Who and what a Chinese fact names, and whose relative or pet each one is."""

import re

import rjieba

from stratamem._language.chinese.script import simplified, writer_like
from stratamem._language.graph import kinds
from stratamem._language.graph.kinds import LISTS, UNTYPED, listed
from stratamem._language.graph.roles import CHINESE_WORDS, Found, Role, role_of
from stratamem._schemas.results import Entity

# Each link of 我妈妈的朋友的狗 is named by all those before it.
_MAX_LINKS = 8
_ROLE = "|".join(sorted(CHINESE_WORDS, key=lambda word: (-len(word), word)))
_NAME = r"[A-Za-z]{2,20}|(?:(?![的了和是在很也都今])[\u4e00-\u9fff]){1,4}"
_RELATIVE = re.compile(
    r"(?P<link>的|家的?|(?:还|又|也)?(?:有|养了?|养着|领养了|收养了)(?P<count>[一两二三四五几]?)[个只条位]?|)(?P<more>另一[个只条位])?"
    rf"(?:名?叫(?P<early>{_NAME})的)?(?:好|大|小|[橘黑白花](?=[猫狗]))??(?P<role>{_ROLE})(?P<plural>们)?"
)
_CALLED = re.compile(
    rf"，?[它他她]?(?:的?名字(?:是|叫做?)|名?叫做?)(?![我你他她它用])(?P<name>{_NAME})(?=$|[，。、；！和,.])"
)
_BESIDE = re.compile(rf"[小老阿][\u4e00-\u9fff]|[{LISTS['chinese']['surnames']}][\u4e00-\u9fff]{{1,2}}|[A-Z][a-z]+")
_TITLE = re.compile("《([^《》]{1,30})》")
_LATIN = re.compile(r"(?<![A-Za-z0-9])[A-Z][A-Za-z0-9+#/]{1,30}(?: [A-Z][A-Za-z0-9]{1,30}){0,5}")
_GOING = tuple(listed("chinese", "going"))
_SUMMONED = tuple(listed("chinese", "summoned"))
_NOT_PLACES = listed("chinese", "not_places")
_NOT_NAMES = listed("words", "not_names")


def find(text: str, me: str, *, having: bool) -> Found:
    """`having` is false where 有一只猫 is denied, doubted or over."""
    found = _find(simplified(text), simplified(me), having)
    if simplified(text) == text:
        return found
    written = writer_like(text)
    return Found(
        [Entity(name=written(e.name), type=e.type, aliases=list(map(written, e.aliases))) for e in found.entities],
        [(written(owner), predicate, written(member)) for owner, predicate, member in found.links],
        list(map(written, found.subjects)),
        list(map(written, found.family)),
    )


def _find(text: str, me: str, having: bool) -> Found:
    found = Found()
    for mention in re.finditer(f"{re.escape(me)}|我", text):
        owner: str | None = me
        at = mention.end()
        for _ in range(_MAX_LINKS):
            if not (owner and (match := _RELATIVE.match(text, at)) and (role := role_of(match["role"]))):
                break
            had = match["count"] is not None
            if (had and not having) or _is_part_of_a_word(text, match):
                break
            name, at = (match["early"], match.end()) if match["early"] else _name_after(text, match.end())
            several = bool(match["plural"] or match["more"]) or match["count"] not in (None, "", "一")
            owner = _link(found, owner, role, name, several or match["link"].startswith(("还", "又")))
            if mention.start() == 0 and not had:
                found.subjects = [owner] if owner and text[at : at + 1] != "的" else []
    found.entities += [Entity(name=title, type="work") for title in _TITLE.findall(text)]
    found.entities += _names(_TITLE.sub("，", text))
    return found


def _is_part_of_a_word(text: str, match: re.Match[str]) -> bool:
    """猫粮 is no cat."""
    word = rjieba.cut(text[match.start("role") :][:6])[0]
    return len(word) > len(match["role"]) and word[len(match["role"])] not in "叫们的是在很"


def _name_after(text: str, at: int) -> tuple[str | None, int]:
    if (called := _CALLED.match(text, at)) and not called["name"].startswith(_SUMMONED):
        return called["name"], called.end()
    for word, tag in rjieba.tag(text[at : at + 8])[:1]:
        if tag.startswith(("nr", "eng")) and _BESIDE.fullmatch(word):
            return word, at + len(word)
    return None, at


def _link(found: Found, owner: str, role: Role, name: str | None, several: bool) -> str | None:
    one = f"{owner}的{role.word}"
    if name:
        found.entities.append(
            Entity(name=name, type=role.type, aliases=[one] if role.identifies and not several else [])
        )
    if role.identifies and (several or not name):
        found.entities.append(Entity(name=f"{one}们" if several else one, type=role.type))
    member = name or (found.entities[-1].name if role.identifies else None)
    if member:
        found.links.append((owner, role.predicate, member))
        found.family += [member] if role.group == "family" else []
    return member


def _names(text: str) -> list[Entity]:
    """jieba tags many common words as places, so its word alone is not enough."""
    names = []
    before = ""
    for word, tag in rjieba.tag(text):
        kind = kinds.of_name(word) if len(word) > 1 and not word.isascii() else None
        if not kind and tag in ("ns", "nt") and len(word) > 1 and word not in _NOT_PLACES:
            ending = kinds.of_noun(word)
            if ending in ("place", "organization") and len(word) > 2:
                kind = ending
            elif tag == "ns" and ending in ("place", None) and before.endswith(_GOING):
                kind = "place"
        if kind:
            names.append(Entity(name=word, type=kind))
        before = before[-2:] + word
    latin = (name for name in _LATIN.findall(text) if name.lower() not in _NOT_NAMES)
    return names + [Entity(name=name, type=kinds.of_name(name) or UNTYPED) for name in latin]
