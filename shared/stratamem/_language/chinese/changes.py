"""Reads what a Chinese statement says is over, or new, whatever its subject matter."""

import re

from stratamem._language.chinese.clauses import SWITCH, Clause
from stratamem._language.chinese.predicates import Predicate
from stratamem._language.chinese.words import DATE, WORDS, any_of, keys, listed, tagged
from stratamem._language.claims import Gist, News

_OVER = re.compile(f"(?P<thing>.*?)(?:已经|都|也|终于|全|彻底|早就|刚)*+(?:给|被)?(?:{any_of(WORDS['over'])})了")
_SWITCHES = re.compile(f"{SWITCH}|^改|^换|^转|搬|跳槽")
_BEGINS = re.compile(f"(?:{any_of(WORDS['beginnings'])})")
_INSTEAD = re.compile("^(?:而不是|而非|不是|不再是?|不用|不要)(.+)")
_SCOPE = re.compile("(?:在|给|跟|和|陪)(.{1,8}?)(?=一起|[用喝吃做打开骑穿看听玩写买说])")
_NAME_TAGS = ("nr", "ns", "nt", "nz", "nrt", "nrfg", "eng")


def gist(clause: Clause, predicate: Predicate, tail: str, *, negated: bool) -> Gist:
    if clause.has("former"):
        return Gist()
    said = [part for part in tail.split("，") if not part.startswith("因为")]
    instead = [match[1] for part in said if (match := _INSTEAD.match(part))]
    rest = re.sub(f"于(?:{DATE})", "", "，".join([clause.rest, *(part for part in said if not _INSTEAD.match(part))]))
    times = " ".join(
        word
        for word in clause.helpers
        if word in WORDS["times"] or re.search("^每|^天天|周.|星期|礼拜|[0-9二两三四五六七八九十]点", word)
    )
    narrowing = [word for word in clause.helpers if word in WORDS["times"]]
    place = _SCOPE.match(clause.rest) if predicate.slot.startswith("do:") else None
    words = keys(f"{clause.team} {clause.attribute} {times} {rest}")
    names = {each for word, tag in tagged(rest) if tag in _NAME_TAGS for each in keys(word)}
    ended = [predicate.old, *instead, *_ended(clause, predicate, " ".join(narrowing), negated=negated)]
    return Gist(
        words=words,
        verb=next(iter(keys(predicate.verb)), ""),
        ended=tuple(" ".join(phrase) for phrase in map(keys, ended) if phrase),
        names=tuple(word for word in words if word in names),
        scope=keys(f"{' '.join(narrowing)} {place[1] if place else ''}"),
        listed=keys(predicate.value) if len(listed(predicate.value)) > 1 else (),
        news=_news(clause, predicate, negated=negated),
    )


def what_is_over(text: str) -> str | None:
    """房贷 in 房贷还清了. It is empty if only the subject can be meant."""
    match = _OVER.fullmatch(text[:40])
    return match["thing"].removeprefix("把") if match else None


def _ended(clause: Clause, predicate: Predicate, narrowing: str, *, negated: bool) -> list[str]:
    if predicate.sense == "ends":
        return [] if clause.is_denied else listed(predicate.value)
    if clause.is_denied:
        is_news = clause.rest.endswith("了") or clause.has("change")
        return [f"{narrowing} {clause.attribute} {clause.rest}"] if negated and is_news else []
    thing = what_is_over(clause.attribute + clause.rest)
    if thing is None:
        finished = re.match("[读看写做学修上考还]完了?(.+)", clause.rest)
        return [finished[1]] if finished else []
    return [thing or clause.being]


def _news(clause: Clause, predicate: Predicate, *, negated: bool) -> News | None:
    if negated:
        return "now" if clause.rest.endswith("了") or clause.has("change") else None
    if predicate.old or _SWITCHES.search(clause.rest) or clause.attribute.startswith("新"):
        return "switch"
    helpers = set(clause.helpers)
    if not helpers.isdisjoint(WORDS["change"] - {"开始", "已经", "已", "终于"}):
        return "now"
    if (
        not helpers.isdisjoint(("开始", "刚", "刚刚", "新"))
        or predicate.sense == "begins"
        or _BEGINS.match(clause.rest)
    ):
        return "began"
    lasts = not predicate.slot.startswith("do:") or clause.is_habit
    return "now" if lasts and re.search("(?<![年月天周多久])了$", clause.rest) else None
