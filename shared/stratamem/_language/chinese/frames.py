"""Reads what a Chinese fact says: about whom, in which slot, with which value, and how surely."""

import re
from dataclasses import replace
from datetime import datetime

from stratamem._language.chinese.changes import ending_in, gist, gist_of_matter, switch_in
from stratamem._language.chinese.clauses import PLAN, Clause, parse
from stratamem._language.chinese.matters import MENTIONS, is_anothers_allergy, is_beside_the_point
from stratamem._language.chinese.predicates import Predicate, is_district, read_predicate
from stratamem._language.chinese.references import dangles
from stratamem._language.chinese.script import as_written, simplified
from stratamem._language.chinese.temporary import is_temporary, periods_in, undated
from stratamem._language.chinese.words import DATE, MEASURE, WORDS, any_of, keys, listed
from stratamem._language.claims import Exclusive, Frame, Mode
from stratamem._language.lexicon import GROUPS, JOB_SLOTS, SLOTS
from stratamem._language.parse import Parse, unread
from stratamem._text.dates import Period

_ONE_THING = ("name", "home", "employer", "workplace", "job", "study", "origin")
_MEASURE = re.compile(f"^[了过着]?(?:[那这]?[一两三四五]{MEASURE}|[个只]|一[些点]点?)?")
_TRAILING_HELPERS = re.compile(f"(?:{any_of(WORDS['adverbs'], WORDS['negations'], WORDS['openers'])}){{1,3}}$")
_DATE = re.compile(DATE)
_DENIAL = re.compile("不(?!耐受)|没")
_PARTIAL = re.compile(any_of(WORDS["partial"]))
_TASTE_IN = re.compile(".{2,6}?(?:[更最]?喜欢|习惯|只[穿吃喝住用]).{2}")
_REACTION = re.compile(f"[吃喝碰].{{1,12}}(?:{any_of(WORDS['symptoms'])})")
# A date beside one of these says when it was noticed, not how long it holds.
_NOT_BY_THE_DAY = ("allergy", "name", "age", "origin", "marital", "condition", "language", "decision")


def read(text: str, speaker: str | None, at: datetime) -> Parse:
    name = speaker or "用户"
    text = text.encode(errors="replace").decode().strip().rstrip("。！!.")
    spoken = simplified(text.replace(f"{name}等人", "我们", 1).replace(name, "我", 1))
    spoken = re.sub("^用户", "我", spoken)
    head, _, tail = spoken.partition("，")
    clause = parse(undated(head))
    if not clause.has_subject:
        return unread(text, name, keys(simplified(text)))
    period = next(iter(periods_in(spoken, at)), None)
    if period and not period.year_known and "生日" in spoken:
        period = None
    if head.startswith(f"我{MENTIONS}"):
        return _matter(spoken[1 + len(MENTIONS) :], name, period, at)
    clause, predicate = _with_inner_adverbs(clause, read_predicate(clause))
    items = _items(predicate, tail)
    frame = _frame(clause, predicate, items, tail, name)
    mode = _mode(clause, predicate, frame.negated, period, at)
    by_the_day = predicate.slot not in _NOT_BY_THE_DAY and not clause.attribute
    occasion = mode in ("event", "plan") and not frame.negated and predicate.slot.startswith(("do:", "has"))
    begins = (
        predicate.sense in ("begins", "ends")
        or "开始" in clause.helpers
        or ("了" in clause.rest and not clause.is_denied)
    )
    if mode != "unsure" and by_the_day and not occasion and is_temporary(head, at, begins=begins):
        mode = "temporary"
    is_over = head.startswith("我的") and ending_in(head) is not None
    implies = _implied(frame, predicate)
    frame = frame.model_copy(
        update={
            "mode": mode,
            "qualified": _is_qualified(head, predicate.slot)
            or (is_over and is_beside_the_point(head.removeprefix("我的"))),
            "implies": implies and implies.model_copy(update={"mode": mode}),
            "gist": gist(clause, predicate, tail, negated=frame.negated),
        }
    )
    shown = f"{name}的{as_written(clause.being, text)}" if clause.being else name
    bound = not {"不能", "不可以", "从不", "不能再"}.isdisjoint(clause.helpers) or clause.rest.startswith("必须")
    bound |= not frame.negated and bool(_REACTION.search(head))
    liked = clause.attribute.startswith("最") or (mode == "state" and bool(_TASTE_IN.match(clause.rest)))
    objects = tuple(as_written(item, text) for item in items)
    return Parse(
        frame,
        shown,
        objects,
        period=period,
        kind="preference" if liked else "constraint" if bound else None,
        relations=tuple((shown, tie, as_written(thing, text)) for tie, thing in _ties(frame, clause, predicate, items)),
        passing=dangles(head) or _is_for_the_day(clause, predicate),
        routine=_is_routine(clause, predicate),
    )


def _matter(text: str, name: str, period: Period | None, at: datetime) -> Parse:
    told = gist_of_matter(text)
    mode: Mode = "change" if told.news or told.ended else "state"
    if period and period.first == period.last == at.date() and not re.search("起|开始|卖|戒|退|辞|死|走|去世", text):
        mode = "temporary"  # 地铁今天停了
    frame = Frame(
        subject=name.casefold(),
        slot=f"do:{MENTIONS}",
        detail=keys(text),
        mode=mode,
        gist=told,
        qualified=is_beside_the_point(text),
    )
    return Parse(frame, name, period=period, kind="constraint" if is_anothers_allergy(text) else None)


def _ties(frame: Frame, clause: Clause, predicate: Predicate, items: list[str]) -> list[tuple[str, str]]:
    """The predicates and objects of the triples that the slot alone does not give."""
    if frame.negated or frame.mode not in ("state", "change") or not items:
        return []
    if (also := predicate.also) and also.slot in SLOTS and (relation := SLOTS[also.slot].predicate):
        return [(relation, _MEASURE.sub("", also.value))]
    if is_district(predicate):
        return [("lives_in", items[0])]
    return [("likes", items[0])] if clause.attribute.startswith(("最喜", "最爱")) else []


def _is_for_the_day(clause: Clause, predicate: Predicate) -> bool:
    """决定先去爬山 settles an outing, not a piece of work."""
    return predicate.slot == "decision" and bool(re.match("先|去(?!.*(?:工作|读|留学|发展))|做一次", predicate.value))


def _is_routine(clause: Clause, predicate: Predicate) -> bool:
    if clause.is_denied or clause.being or clause.has("lately") or not predicate.slot.startswith("do:"):
        return False
    return clause.is_habit and {"总是", "老是", "一直"}.isdisjoint(clause.helpers)


def _with_inner_adverbs(clause: Clause, predicate: Predicate) -> tuple[Clause, Predicate]:
    """In 对虾不过敏 the adverbs sit inside the predicate."""
    inside = predicate.verb and not clause.rest.startswith(predicate.verb) and predicate.slot in SLOTS
    trailing = _TRAILING_HELPERS.search(predicate.value) if inside else None
    if not trailing or not trailing.start():
        return clause, predicate
    return (
        replace(clause, helpers=(*clause.helpers, *parse(trailing[0]).helpers)),
        replace(predicate, value=predicate.value[: trailing.start()]),
    )


def _items(predicate: Predicate, tail: str) -> list[str]:
    value = predicate.value
    if predicate.slot in ("likes", "allergy"):
        value = "，".join(
            [value, *(part for part in tail.split("，") if not part.startswith(tuple(WORDS["elaborations"])))]
        )
    items = [
        re.sub("(?:等等?|了)$", "", _MEASURE.sub("", item)).strip()
        for item in (listed(value) if predicate.slot not in _ONE_THING else [value])
    ]
    if predicate.slot == "likes":
        items = [re.sub("^[吃喝](?=.)", "", item) for item in items]
    return [item for item in items if keys(item)][:6]


def _frame(clause: Clause, predicate: Predicate, items: list[str], tail: str, name: str) -> Frame:
    values = tuple(" ".join(keys(item)) for item in items)
    if predicate.slot.startswith("my:") and (dated := _DATE.search(predicate.value)):
        values = (dated[0],)
    if (
        predicate.slot == "has"
        and (count := re.match(f"了?([两三四五2-9]){MEASURE}", predicate.value))
        and len(items) == 1
    ):
        values = (" ".join(keys(f"{count[0]}{items[0]}")),)
    if predicate.slot == "likes":
        values = tuple(re.sub("^[打踢弹看听玩] ", "", value) for value in values)
    times = [word for word in clause.helpers if word in WORDS["times"] or re.match("每?个?(?:周|星期|礼拜).", word)]
    is_list = predicate.slot in ("likes", "allergy") and not tail.startswith(tuple(WORDS["elaborations"]))
    # 我妈把生活费涨到两千了 changes something of the speaker's.
    for_speaker = (
        clause.rest.startswith(("把", "给自己", "给我")) and switch_in(clause.rest) and "自己的" not in clause.rest
    )
    being = "" if for_speaker else " ".join(keys(clause.being))
    return Frame(
        subject=f"{name.casefold()}/{being}" if being else name.casefold(),
        slot="dwelling" if is_district(predicate) else predicate.slot,
        values=values,
        detail=keys(_DATE.sub("", f"{' '.join(times)} {predicate.after} {'' if is_list else tail}")),
        negated=clause.is_denied != (predicate.sense in ("ends", "against")),
        exclusive=_exclusive(clause, predicate),
        additive=not clause.is_denied and (clause.has("addition", "not_only") or _is_a_part(clause, predicate)),
        limited=bool(times),
    )


def _is_a_part(clause: Clause, predicate: Predicate) -> bool:
    """Of one's work: a job on the side, or what the job mainly is."""
    return predicate.slot in JOB_SLOTS and ("兼职" in clause.rest or clause.helpers == ("主要",))


def _implied(frame: Frame, predicate: Predicate) -> Frame | None:
    if also := predicate.also:
        exclusive = (
            "on_change" if also.value.startswith("一") else SLOTS[also.slot].exclusive if also.slot in SLOTS else None
        )
        update = {"slot": also.slot, "values": (" ".join(keys(also.value)),), "detail": (), "exclusive": exclusive}
        return frame.model_copy(update=update) if keys(also.value) else None
    if frame.slot == "home" and predicate.sense == "begins":
        return frame.model_copy(update={"slot": "dwelling", "exclusive": "on_change"})  # the old flat is left too
    return None


def _is_qualified(head: str, slot: str) -> bool:
    """不是很过敏 admits an allergy. 不太喜欢 is only a polite no."""
    denial = _DENIAL.search(head)
    if denial and _DENIAL.search(head, denial.end()):
        return True  # two denials may cancel out
    if not denial:
        return slot == "diet" and "基本" in head
    return slot != "likes" and bool(_PARTIAL.search(head, denial.start(), denial.end() + 4))


def _mode(clause: Clause, predicate: Predicate, negated: bool, period: Period | None, at: datetime) -> Mode:
    slot, rest = predicate.slot, clause.rest
    if clause.has("doubt") or re.match("正?在?(?:考虑|犹豫|纠结)", rest):
        return "unsure"
    if clause.has("former"):
        return "event"
    is_new = predicate.sense in ("begins", "ends") or not (WORDS["change"] - {"已经", "已", "终于", "其实"}).isdisjoint(
        clause.helpers
    )
    if clause.attribute or slot in ("instruction", "reply_language", "address_as", "decision", "age"):
        return "change" if is_new or (slot == "decision" and re.search("[改换]", rest)) else "state"
    ends_a_wish = negated and rest.endswith("了")
    if (PLAN.match(rest) and rest[0] != "会" and slot.startswith("do:") and not ends_a_wish) or (
        period and period.first > at.date()
    ):
        return "plan"
    if not {"马上", "即将"}.isdisjoint(clause.helpers):
        return "plan"
    finished = bool(re.search("(?<!不)了", rest))
    if is_new or (finished and (negated or switch_in(rest))):
        return "change"
    passing = slot.startswith("do:") or slot in ("eats", "uses")
    if passing and (period or finished or "过" in rest[:3]) and not clause.is_habit:
        keeps = re.match("[种养请开办报订租].{0,2}了.{2}", rest) and not period  # 办了年卡 leaves one with it
        return "state" if keeps else "event"
    since = (
        finished
        or "就" in clause.helpers
        or any(word.startswith("从") or word.endswith("起") for word in clause.helpers)
    )
    if slot in ("home", "employer", "workplace", "job") and period and period.last < at.date() and not since:
        return "event"  # 2015年在广州上班
    if slot in ("home", "employer", "workplace") and (predicate.after + rest[1:2]).startswith("过"):
        return "event"  # 在深圳住过
    return "change" if rest.endswith("了") and slot in ("marital", "diet", "job", "eats", "uses") else "state"


def _exclusive(clause: Clause, predicate: Predicate) -> Exclusive | None:
    if predicate.slot.startswith("my:"):
        if (
            clause.attribute in WORDS["several"]
            or not predicate.value
            or clause.attribute in WORDS["aspects"] - {"预算"}
        ):
            return "on_change" if predicate.value else None
        single = clause.attribute.startswith("最") or clause.attribute.endswith(tuple(WORDS["attributes"]))
        return "always" if single or predicate.slot.endswith(("地址", "年份")) else "on_change"
    exclusive = SLOTS[predicate.slot].exclusive if predicate.slot in SLOTS else None
    unnamed = predicate.slot == "employer" and predicate.value.startswith("一")
    several = clause.being and GROUPS["only_one"].isdisjoint(keys(clause.being))
    return "on_change" if exclusive and (unnamed or several or is_district(predicate)) else exclusive
