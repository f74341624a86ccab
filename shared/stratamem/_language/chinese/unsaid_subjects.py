"""Decides whether a Chinese clause with no subject is a statement about the speaker, or about the last subject."""

import re

from stratamem._language.chinese.clauses import PLAN, Clause
from stratamem._language.chinese.predicates import Predicate
from stratamem._language.chinese.words import MEASURE, WORDS, any_of, cut, has_substance, tagged
from stratamem._language.chinese.worth import TROUBLE, is_discourse
from stratamem._language.lexicon import SLOTS

_DEED = re.compile(f"(?:[给在][^了]{{1,6}}?)?(?:体检|又|再|重新|新){{0,2}}(?:{any_of(WORDS['deeds'])})")
_DONE = re.compile(f".{{0,3}}?(?:了|回来|出)(?:[一两三]?{MEASURE}|.{{2}})|到.{{3,}}了$")
_NEWS = re.compile(
    f"(?:{any_of(WORDS['activities'], WORDS['life_events'])})了$|[和跟与把].{{2,}}了$|转正|辞了|考过|考到"
)
_FIGURE = re.compile("[0-9一二两三四五六七八九十][点万千]")
_TO_WORK = re.compile("上下?班$|通勤$")
_HAPPENED = re.compile("了|过(?![敏去程来])")
# With no subject, these are as often advice or a maxim.
_GENERAL = re.compile("爱|享受|选择|避免|拒绝|害?怕|烦|放弃|离开|停止|加入|退出")


def needs_no_subject(clause: Clause, predicate: Predicate, *, follows: bool) -> bool:
    """`follows` is true if the sentence has named a subject already."""
    if not clause.rest or (not follows and predicate.slot != "decision" and _is_commented_on(clause, predicate)):
        return False
    timed = clause.is_dated or clause.is_habit or clause.has("lately", "change", "former")
    if predicate.slot in SLOTS:
        return _fills_own_slot(clause, predicate, timed=timed, follows=follows)
    timed &= {"最后", "最终", "其实"}.isdisjoint(clause.helpers)  # as in a recipe or a plot
    return _is_own_doing(clause, timed=timed, follows=follows)


def continues_an_event(clause: Clause) -> bool:
    """买了一本书 after 我去了书店."""
    rest = clause.rest
    happened = bool(_HAPPENED.search(rest, 1, 4)) and _opens_with_a_verb(rest)
    return happened and not is_discourse(rest) and has_substance(rest[2:])


def _fills_own_slot(clause: Clause, predicate: Predicate, *, timed: bool, follows: bool) -> bool:
    rest, slot = clause.rest, predicate.slot
    if slot in ("name", "age"):
        return slot == "age" and (follows or bool(clause.helpers))
    if slot == "has":
        return "养" in predicate.verb or (follows and bool(re.search("[孩儿娃猫狗哥姐弟妹]", rest)))
    if slot in ("eats", "uses"):
        return timed or (clause.is_denied and slot == "eats") or (predicate.sense != "holds" and "了" in rest)
    if _GENERAL.match(rest):
        return "了" in rest or (rest[0] == "爱" and (follows or bool(clause.helpers)))
    return follows or timed or slot != "project"


def _is_own_doing(clause: Clause, *, timed: bool, follows: bool) -> bool:
    rest = clause.rest
    if rest.startswith("是") or len(rest) < 2:
        return False
    is_now = not {"现在", "如今", "以后"}.isdisjoint(clause.helpers)
    if _NEWS.match(rest) or ((is_now or follows) and _TO_WORK.search(rest)):
        return True
    if (clause.has("times") and clause.has("habit") and len(clause.helpers) > 1) or re.match("在找(?:工作|房)", rest):
        return True
    if is_now and _FIGURE.search("".join(clause.helpers) + rest):
        return True
    deed = _DEED.match(rest)
    if deed and _DONE.match(rest, deed.end()) and not clause.is_denied and "才" not in clause.helpers:
        return timed or not follows
    if not _opens_with_a_verb(rest):
        return clause.has("lately") and bool(TROUBLE.search(rest))
    if plan := PLAN.match(rest):
        is_firm = plan[0].startswith(("打算", "计划", "准备")) and len(rest) > 3
        return is_firm or clause.is_habit or (timed and not follows)
    if clause.is_denied:
        return (rest.endswith("了") and (timed or follows or len(rest) > 3)) or (follows and "不能" in clause.helpers)
    return timed and (clause.is_habit or bool(deed) or rest[0] in "在和跟改从把" or cut(rest)[0] in WORDS["activities"])


def _is_commented_on(clause: Clause, predicate: Predicate) -> bool:
    """住在北京很贵 is about living there, not about who does."""
    words = [word for word, _ in tagged((predicate.value + predicate.after).rpartition("的")[2])]
    return predicate.value.startswith("就") or (not clause.helpers and not WORDS["commenting"].isdisjoint(words[1:]))


def _opens_with_a_verb(rest: str) -> bool:
    word, tag = tagged(rest)[0]
    is_listed = word[0] in WORDS["light_verbs"] or word in WORDS["transport"] or word in WORDS["activities"]
    return tag == "v" or is_listed or word[0] in "在和跟去改从把"
