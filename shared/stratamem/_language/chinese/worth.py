"""Decides whether a Chinese clause about the speaker will still be worth knowing later."""

import re

from stratamem._language.chinese.changes import ending_in, switch_in
from stratamem._language.chinese.clauses import PLAN, SWITCH, Clause
from stratamem._language.chinese.predicates import Predicate
from stratamem._language.chinese.words import WORDS, any_of, has_substance, tagged
from stratamem._language.lexicon import SLOTS

_DISCOURSE = re.compile(f"(?:去|多|[和跟].{{1,3}})?(?:{any_of(WORDS['discourse'])})")
_NOT_DISCOURSE = re.compile(
    "给[^你我]{1,4}[买报办寄换请配]|请了|问题|说[英日法德粤]|讲[课英日粤]|来自|来了?.{2,4}[0-9一二两三四五六七八九十]年|得了|得到了|试用期|谈了?恋爱|被.{0,10}(?:录取|录用)"
)
_TASK = re.compile(any_of(WORDS["task"]))
TROUBLE = re.compile(any_of(WORDS["troubles"]))
_EXCLAIMS = re.compile("真是(?:个|服)")
_AMOUNT = re.compile("[0-9一二两三四五六七八九十][万千百块元]")
_SKILL = re.compile("会(?:[弹拉吹打踢跳唱画开骑]|游泳|滑|一点|一些)")
_ASIDE = re.compile(
    "(?:的时候|时|的过程中|之后|以后|之前|的同时|来说|而言|看来)$|^在.*(?<![初高])[下中里]$|的时候可以|想因为"
)
_SAYS_WHAT = re.compile(
    f"[是叫在为有用:： 0-9A-Za-z]|定在|用的是|只有|每个?月|{SWITCH}|从|[一二两三四五六七八九十]{{1,3}}[万千百米个]"
)


def is_worth_keeping(clause: Clause, predicate: Predicate) -> bool:
    rest = clause.rest
    if not rest or (_ASIDE.search(rest) and not re.search("[小准]时$", rest)):
        return False
    if _tells_of_a_change(clause):
        return True
    if clause.attribute:
        return _tells_of_attribute(clause)
    if predicate.slot.startswith("my:"):
        return True
    if predicate.slot in SLOTS:
        return _fills_slot(clause, predicate)
    if not clause.being and _EXCLAIMS.match("".join(clause.helpers) + rest):
        return False
    if clause.being:
        return has_substance(rest) and not re.match("说|觉得|认为|问|让|告诉|建议|需要|应该|可以|们", rest)
    if TROUBLE.search(rest) and len(rest) < 14 and (clause.has("lately") or clause.is_habit or rest.endswith("向")):
        return True
    if is_discourse(rest) or (_TASK.search(rest, 0, 12) and not clause.is_habit):
        return False
    if plan := PLAN.match(rest):
        return _is_a_plan(clause, plan[0], rest[plan.end() :])
    if "了" in rest and not {"有时", "有时候"}.isdisjoint(clause.helpers):
        return False  # an example
    if (
        rest.endswith("着")
        or not {"有些", "有点", "有点儿"}.isdisjoint(clause.helpers)
        or re.match("正?在(?:尽力|努力|试着)", rest)
    ):
        return "了" in rest  # how things are this minute
    if _is_a_mood(rest) and not (clause.is_denied and rest.endswith("了")):
        return False
    if rest == f"{predicate.verb}了" and not clause.helpers:  # 我毕业了, but not 我裂开了
        return any(predicate.verb in WORDS[name] for name in ("activities", "life_events", "troubles", "ailments"))
    return (
        has_substance(predicate.value)
        or has_substance(predicate.verb)
        or (clause.is_habit and bool(_AMOUNT.search(rest)))
        or bool(re.match("睡|起|醒", rest) and re.search("..点", "".join(clause.helpers) + rest))
    )


def _tells_of_a_change(clause: Clause) -> bool:
    said = f"{clause.attribute}{'不' * clause.is_denied}{clause.rest}"
    if (
        _TASK.search(said)
        or is_discourse(clause.rest)
        or PLAN.match(clause.rest)
        or clause.attribute in WORDS["hollow"]
    ):
        return False
    switch = switch_in(said)
    return has_substance(ending_in(said) or "") or bool(switch and has_substance(switch[1]))


def is_discourse(rest: str) -> bool:
    return bool(_DISCOURSE.match(rest)) and not _NOT_DISCOURSE.match(rest)


def _is_a_mood(rest: str) -> bool:
    word, tag = tagged(rest)[0]
    return word in WORDS["moods"] or (
        tag in ("a", "ad", "z") and len(rest) <= 5 and rest[0] not in WORDS["deeds"] and word not in WORDS["activities"]
    )


def _tells_of_attribute(clause: Clause) -> bool:
    name = clause.attribute
    if name in WORDS["aspects"]:
        return True
    if name.endswith(tuple(WORDS["affairs"] - {"快递", "订单"})) and (
        clause.is_denied or re.search("[0-9万千百]", clause.rest)
    ):
        return True
    if name.endswith(tuple(WORDS["attributes"])) or name.startswith("最"):
        return bool(_SAYS_WHAT.match(clause.rest)) and (
            has_substance(clause.rest) or bool(re.search("[0-9万千周]", clause.rest))
        )
    hollow = name.endswith(tuple(word for word in WORDS["hollow"] if len(word) > 1))
    return not hollow and not _TASK.search(name) and bool(_SAYS_WHAT.match(clause.rest)) and has_substance(clause.rest)


def _fills_slot(clause: Clause, predicate: Predicate) -> bool:
    if predicate.slot in ("age", "name", "marital", "dropped", "condition", "allergy", "diet"):
        return bool(predicate.value)
    if predicate.slot == "has" and (
        is_discourse(clause.rest) or re.search("问|想|建议|需求|报错|bug|任务|疑", predicate.value)
    ):
        return False
    if (
        predicate.slot == "likes"
        and predicate.verb.endswith("怕")
        and (len(predicate.value) > 4 or "自己" in predicate.value)
    ):
        return False  # a worry of the moment
    if predicate.slot in ("uses", "has") and _TASK.search(predicate.value) and not clause.is_habit:
        return bool(re.match("[^A-Za-z]*[A-Za-z].*写", predicate.value))
    return has_substance(predicate.value) or predicate.slot == "household" or predicate.value.endswith("个人")


def _is_a_plan(clause: Clause, verb: str, action: str) -> bool:
    if verb == "会" and not (clause.is_habit or clause.is_dated or _SKILL.match(clause.rest)):
        return False  # 我会试试 answers advice
    if verb == "要" and "现在" in clause.helpers:
        return False
    if verb in ("将", "要", "希望") and not (
        clause.is_dated or "了" in action or action.startswith(("去", "搬", "成为"))
    ):
        return False
    return (
        bool(action)
        and not is_discourse(action)
        and not re.match("(?:寻?找|选择?)(?:一[些下个]|些|点)|要|带上|放松|去?尝试", action)
        and not _TASK.search(action)
        and has_substance(action)
    )
