"""Decides whether a Chinese clause about the speaker will still be worth knowing later."""

import re

from stratamem._language.chinese.clauses import PLAN, SWITCH, Clause
from stratamem._language.chinese.predicates import Predicate
from stratamem._language.chinese.words import WORDS, any_of, has_substance, tagged
from stratamem._language.lexicon import SLOTS

_DISCOURSE = re.compile(f"(?:去|多|[和跟].{{1,3}})?(?:{any_of(WORDS['discourse'])})")
_NOT_DISCOURSE = re.compile(
    "请了|问题|说[英日法德粤]|讲[课英日粤]|来自|来了?.{2,4}[0-9一二两三四五六七八九十]年|得了|试用期|谈了?恋爱|被.{0,10}(?:录取|录用)"
)
_TASK = re.compile(any_of(WORDS["task"]))
_TROUBLE = re.compile(any_of(WORDS["troubles"]))
_SKILL = re.compile("会(?:[弹拉吹打踢跳唱画开骑]|游泳|滑|一点|一些)")
_ASIDE = re.compile("(?:的时候|时|的过程中|之后|以后|之前|的同时|来说|而言|看来)$|^在.*[下中里]$|的时候可以|想因为")
# 住在北京很贵 is about living there, not about who does.
_COMMENT = re.compile("^就|(?<=.)(?:很|非常|挺|真的?|太|比较|确实|是|可以|能|会|让|有助|就|才|要|对身体)[^的]*$")
_SAYS_WHAT = re.compile(
    f"[是叫在为有用:： 0-9A-Za-z]|定在|用的是|只有|每个?月|{SWITCH}|从|[一二两三四五六七八九十]{{1,3}}[万千百米个]"
)
_HAPPENED = re.compile("了|过(?![敏去程来])")


def is_worth_keeping(clause: Clause, predicate: Predicate) -> bool:
    rest = clause.rest
    if not rest or (_ASIDE.search(rest) and not re.search("[小准]时$", rest)):
        return False
    if clause.attribute:
        return _tells_of_attribute(clause)
    if predicate.slot in SLOTS:
        return _fills_slot(clause, predicate)
    if clause.being:
        return has_substance(rest) and not re.match("说|觉得|认为|问|让|告诉|建议", rest)
    if _TROUBLE.search(rest) and len(rest) < 14 and (clause.has("lately") or clause.is_habit or rest.endswith("向")):
        return True
    if _is_discourse(rest) or (_TASK.search(rest, 0, 12) and not clause.is_habit):
        return False
    if plan := PLAN.match(rest):
        return _is_a_plan(clause, plan[0], rest[plan.end() :])
    if "了" in rest and not {"有时", "有时候"}.isdisjoint(clause.helpers):
        return False  # an example
    if _is_a_mood(rest) and not (clause.is_denied and rest.endswith("了")):
        return False
    return has_substance(predicate.value) or has_substance(predicate.verb)


def needs_no_subject(clause: Clause, predicate: Predicate, *, follows: bool) -> bool:
    """Whether a clause with no subject is a statement of its own, about the speaker or the subject that it follows."""
    rest, slot = clause.rest, predicate.slot
    if not rest or (_COMMENT.search(predicate.value + predicate.after) and slot != "decision" and not follows):
        return False
    is_news = rest.endswith("了") or predicate.sense in ("begins", "ends")
    timed = clause.is_dated or clause.is_habit or clause.has("lately", "change", "former")
    timed &= {"最后", "最终", "其实"}.isdisjoint(clause.helpers) or slot in SLOTS
    if slot in ("name", "age"):
        return slot == "age" and (follows or bool(clause.helpers) or rest.startswith("今年"))
    if slot in ("eats", "uses", "has"):
        about_life = (clause.is_denied and slot == "eats") or rest.startswith(("养", "领养", "收养"))
        kin = slot == "has" and follows and bool(re.search("孩|儿|娃|猫|狗|[哥姐弟妹]", rest))
        return about_life or kin or (timed and slot != "has") or (predicate.sense != "holds" and "了" in rest)
    if slot in SLOTS:
        if rest.startswith(
            ("爱", "享受", "选择", "避免", "拒绝", "怕", "害怕", "烦", "放弃", "离开", "停止", "加入", "退出")
        ):
            return "了" in rest or (rest[0] == "爱" and (follows or bool(clause.helpers)))
        return follows or timed or slot != "project"
    if rest.startswith("是") or len(rest) < 2:
        return False
    if not _opens_with_a_verb(rest):
        return clause.has("lately") and bool(_TROUBLE.search(rest))
    if plan := PLAN.match(rest):
        return plan[0].startswith(("打算", "计划", "准备")) or (timed and not follows) or clause.is_habit
    if clause.is_denied:
        return (is_news and (timed or follows or len(rest) > 3)) or (follows and "不能" in clause.helpers)
    return timed or (
        not follows and bool(re.match("(?:买|报|考|拿到|养|生|搬|毕业|升|换|通过|参加)[了过]?", rest)) and "了" in rest
    )


def continues_an_event(clause: Clause) -> bool:
    """买了一本书 after 我去了书店."""
    happened = _HAPPENED.search(clause.rest, 1, 4)
    return (
        bool(happened)
        and _opens_with_a_verb(clause.rest)
        and not _is_discourse(clause.rest)
        and has_substance(clause.rest[2:])
    )


def _is_discourse(rest: str) -> bool:
    return bool(_DISCOURSE.match(rest)) and not _NOT_DISCOURSE.match(rest)


def _opens_with_a_verb(rest: str) -> bool:
    word, tag = tagged(rest)[0]
    return (
        tag == "v"
        or word[0] in WORDS["light_verbs"]
        or word[0] in "在和跟去改从把"
        or word in WORDS["transport"]
        or word in WORDS["activities"]
    )


def _is_a_mood(rest: str) -> bool:
    word, tag = tagged(rest)[0]
    return word in WORDS["moods"] or (
        tag in ("a", "ad", "z", "i") and len(rest) <= 5 and word not in WORDS["activities"]
    )


def _tells_of_attribute(clause: Clause) -> bool:
    name = clause.attribute
    if name in WORDS["aspects"]:
        return True
    if name in WORDS["attributes"] or name.startswith("最"):
        return bool(_SAYS_WHAT.match(clause.rest)) and (
            has_substance(clause.rest) or bool(re.search("[0-9万千周]", clause.rest))
        )
    hollow = name.endswith(tuple(word for word in WORDS["hollow"] if len(word) > 1))
    return not hollow and not _TASK.search(name) and bool(_SAYS_WHAT.match(clause.rest)) and has_substance(clause.rest)


def _fills_slot(clause: Clause, predicate: Predicate) -> bool:
    if predicate.slot in ("age", "name", "marital", "dropped", "condition", "allergy", "diet"):
        return bool(predicate.value)
    if predicate.slot == "has" and (
        _is_discourse(clause.rest) or re.search("问|想|建议|需求|报错|bug|任务|疑", predicate.value)
    ):
        return False
    if (
        predicate.slot == "likes"
        and predicate.verb.endswith("怕")
        and (len(predicate.value) > 4 or "自己" in predicate.value)
    ):
        return False  # a worry of the moment
    if predicate.slot in ("uses", "has") and _TASK.search(predicate.value) and not clause.is_habit:
        return bool(re.search("[A-Za-z].*写", predicate.value))
    return has_substance(predicate.value)


def _is_a_plan(clause: Clause, verb: str, action: str) -> bool:
    if verb == "会" and not (clause.is_habit or clause.is_dated or _SKILL.match(clause.rest)):
        return False  # 我会试试 answers advice
    if verb in ("将", "要", "希望") and not (
        clause.is_dated or "了" in action or action.startswith(("去", "搬", "成为"))
    ):
        return False
    return (
        bool(action)
        and not _is_discourse(action)
        and not re.match("找(?:一[些下个]|些)|要|放松|去?尝试", action)
        and not _TASK.search(action)
        and has_substance(action)
    )
