"""Reads what a Chinese statement says is over, or new, whatever its subject matter."""

import re

from stratamem._language.chinese.clauses import SWITCH, Clause
from stratamem._language.chinese.predicates import Predicate
from stratamem._language.chinese.words import BEINGS, DATE, WORDS, any_of, keys, listed, names_in, tagged
from stratamem._language.claims import ChangeFeatures, News
from stratamem._language.lexicon import SLOTS

_ADVERBS = any_of(
    WORDS["adverbs"] - {"新", "现", "太", "正", "真", "超", "常", "业余", "兼职", "个人"},
    WORDS["openers"],
    ("给", "被", "提前", "是"),
)
_OVER = re.compile(
    f"(?P<over>{any_of(WORDS['over'])})(?:掉|给.{{1,8}}?)?(?:.{{1,3}}[年月天周久]多?)?了|(?P<done>{any_of(WORDS['over_outright'])})"
)
_NOT_YET = re.compile("[没不别未想要快]|[就也才]会|打算|准备|考虑|差点|计划|可能|如果")
_STOPPED = re.compile("(?:再也不|不再|没再|不|没)(?!错|少|行|过|同|好|见|到|想到|事|办法|了)(?P<what>.{1,14})了$")
_SWITCH = re.compile(f"{SWITCH}|{any_of(WORDS['switches'])}")
_BEGINS = re.compile(any_of(WORDS["beginnings"]))
_ANOTHER = re.compile("又|另[一外]|第二|多了|再[买养办]|也|备用|副业|兼职|顺便")
_INSTEAD = re.compile("^(?:而不是|而非|不是|不再是?|不用|不要)(.+)")
_SCOPE = re.compile("(?:在|给|跟|和|陪)(.{1,8}?)(?=一起|[用喝吃做打开骑穿看听玩写买说配])")
_AROUND_A_THING = re.compile(
    f"^(?:{_ADVERBS}|[把跟和与对从在]|[旧老](?![板师公婆家])|那.|手[里上头]的|的)+|(?:{_ADVERBS})+$"
)
_BY_THE_CLOCK = re.compile("^每|^天天|^一[天周年个]|周.|星期|礼拜|[0-9二两三四五六七八九十]点")
_SOMEONES = re.compile(f".{{2,}}(?:{any_of(WORDS['life_events'])})")
_REPLACED = re.compile(
    f"(.{{0,6}}?)[换转]了?个?({any_of(WORDS['replaceable'])})(?:成功)?了?|({any_of(WORDS['replaceable'])})换了|(.{{2,12}})(?:交给|移交给).{{1,8}}了"
)
_AILMENT = re.compile(
    any_of(WORDS["aspects"], WORDS["illnesses"], WORDS["illness_endings"], WORDS["symptoms"], "疼痛伤咳冒")
)
_MAX_CHARS = 60


def gist(clause: Clause, predicate: Predicate, tail: str, *, negated: bool) -> ChangeFeatures:
    if clause.has("former") and not ending_in(clause.rest):
        return ChangeFeatures()
    if _SOMEONES.match(clause.rest) and tagged(clause.rest)[0][1][0] == "n" and predicate.slot.startswith("do:"):
        return ChangeFeatures()  # 我表妹的同学退学了
    said = [part for part in tail.split("，") if not part.startswith("因为")]
    instead = [match[1] for part in said if (match := _INSTEAD.match(part))]
    rest = re.sub(f"于(?:{DATE})", "", "，".join([clause.rest, *(part for part in said if not _INSTEAD.match(part))]))
    times = " ".join(word for word in clause.helpers if word in WORDS["times"] or _BY_THE_CLOCK.search(word))
    narrowing = " ".join(word for word in clause.helpers if word in WORDS["times"])
    place = _SCOPE.match(clause.rest) if predicate.slot.startswith("do:") else None
    words = keys(f"{clause.attribute} {times} {_SWITCH.sub(' ', rest)}")
    ended = [
        predicate.old,
        replaced_in(clause.attribute + clause.rest),
        *instead,
        *_ended(clause, predicate, narrowing, negated=negated),
    ]
    return ChangeFeatures(
        words=words,
        verb=next(iter(keys(predicate.verb)), "是" if clause.attribute or predicate.verb == "是" else ""),
        ended=_phrases(ended),
        names=names_in(rest),
        scope=keys(f"{narrowing} {place[1] if place else ''}"),
        listed=keys(predicate.value) if len(listed(predicate.value)) > 1 else (),
        news=_news(clause, predicate, negated=negated),
        beside=not negated and bool(_ANOTHER.search("".join(clause.helpers) + rest)),
    )


def gist_of_matter(text: str) -> ChangeFeatures:
    """For a statement whose subject is not the speaker."""
    done, mark, after = text.rpartition("了")
    text = re.sub(f"于(?:{DATE})", "", done) + mark + after
    ending, switch = ending_in(text), switch_in(text)
    if _SOMEONES.match(text) and not re.search("办|手续|母胎|终于|已经", text):
        return ChangeFeatures(ended=_phrases([ending or ""]))  # their wedding or their notice, not the speaker's
    origin = re.search("[从由](.{1,12})$", switch[0]) if switch else None
    is_now = re.search("现在|以后|今后|固定|统一|开始|了$", text) or is_won(text)
    return ChangeFeatures(
        words=keys(_SWITCH.sub(" ", text)),
        verb="过" if is_won(text) else "是",
        ended=_phrases([ending or "", origin[1] if origin else "", replaced_in(text)]),
        names=names_in(text),
        news="switch" if switch else "now" if is_now else None,
        beside=bool(_ANOTHER.search(text)),
    )


def ending_in(text: str) -> str | None:
    """What it says is over: 房贷 in 房贷提前还清了. It is empty if only the subject can be meant."""
    text = text[:_MAX_CHARS]
    if (match := _OVER.search(text)) and not _NOT_YET.search(text, max(0, match.start() - 3), match.start()):
        before = _thing(text[: match.start()])
        if match["over"] in ("好", "走", "没", "死", "坏") and (
            match.end() < len(text) or not _may_be_gone(before, match["over"])
        ):
            return None
        return before or _thing(text[match.end() :])
    if (match := _STOPPED.search(text)) and _is_an_action(match["what"]):
        stopped = f"{_thing(text[: match.start()])} {match['what']}".strip()
        return stopped if len(stopped) > 1 else None
    return None


def switch_in(text: str) -> tuple[str, str] | None:
    """What has changed, and what to."""
    match = _SWITCH.search(text)
    if not match or _NOT_YET.search(text, max(0, match.start() - 2), match.start()):
        return None
    return text[: match.start()], text[match.end() :]


def replaced_in(text: str) -> str:
    """导师 in 换导师了, and 支付模块 in 支付模块交给小李了: whatever it was before, it is so no longer."""
    match = _REPLACED.fullmatch(text[:_MAX_CHARS])
    return " ".join(_thing(part) for part in match.groups() if part) if match and not _NOT_YET.search(text) else ""


def is_won(text: str) -> bool:
    return text.endswith(tuple(WORDS["won"]))


def _is_an_action(text: str) -> bool:
    """Not the 远处 of 就在不远处了."""
    word, tag = tagged(text)[0]
    return tag[0] == "v" or word[0] in WORDS["deeds"] | WORDS["doing"] | set("疼痛") or word in WORDS["activities"]


def _may_be_gone(thing: str, verb: str) -> bool:
    """腰好了 and 猫没了, but not 做好了 or 累死了."""
    if thing.endswith(tuple(BEINGS)):
        return verb != "好"
    if verb == "好":
        return not thing or bool(_AILMENT.search(thing))
    return not thing or (
        verb != "死" and (len(thing) > 1 or thing in WORDS["aspects"]) and thing[-1] not in "做办弄搞订想说定装写修准备"
    )


def _thing(text: str) -> str:
    return _AROUND_A_THING.sub("", re.sub(f"于?(?:{DATE})", "", text))


def _phrases(things: list[str]) -> tuple[str, ...]:
    found = ([word for word in keys(thing) if word not in WORDS["doing"]] for thing in things)
    return tuple(dict.fromkeys(" ".join(phrase) for phrase in found if phrase))


def _ended(clause: Clause, predicate: Predicate, narrowing: str, *, negated: bool) -> list[str]:
    if predicate.sense == "ends":
        return [] if clause.is_denied else listed(_thing(predicate.value))
    earlier = [
        ending_in(f"{word[1:].rstrip('之以后')}了") or ""
        for word in clause.helpers
        if word.startswith("在") and word.endswith("后")
    ]
    if clause.is_denied:
        is_news = re.search("(?<!不)了$", clause.rest) or clause.has("change")
        what = (
            predicate.value if predicate.slot in SLOTS and predicate.slot not in ("likes", "allergy") else clause.rest
        )
        return [f"{narrowing} {clause.attribute} {what}", *earlier] if negated and is_news else []
    thing = ending_in(clause.attribute + clause.rest)
    if thing is None:
        finished = re.match("[读看写做学修上考还]完了?(.+)", clause.rest)
        return [finished[1]] if finished else []
    return [thing or clause.being]


def _news(clause: Clause, predicate: Predicate, *, negated: bool) -> News | None:
    if negated:
        return "now" if re.search("(?<!不)了$", clause.rest) or clause.has("change") else None
    if (
        predicate.old
        or switch_in(clause.rest)
        or re.match("[改换转搬]|跳槽", clause.rest)
        or clause.attribute.startswith("新")
    ):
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
    return "now" if lasts and re.search("(?<![年月天周多久不])了$", clause.rest) else None
