"""Pairs of statements that look like a change, though both may well hold. No judge retires one of these."""

import re

from stratamem._language.claims import Frame, RuleClaim
from stratamem._language.distinctions import are_distinct
from stratamem._language.lexicon import FOOD_GROUP, GROUPS, KNOWN_PLACES, key
from stratamem._language.occasions import is_momentary
from stratamem._language.outline import WORDS, Outline, outline
from stratamem._language.remarks import only_remarks

_A_RELATIVES_OWN = re.compile(r"[^']{1,60}'s [\w -]{1,30}'s ")
_ALCOHOL = key("alcohol")


def coexist(later: RuleClaim, earlier: RuleClaim) -> bool:
    a, b = later.frame, earlier.frame
    if not a or not b:
        return False
    if _is_a_district(a, b) or _differ_in_respect(a, b) or _befell_some(later.text, a, b) or _stays_put(a, b):
        return True
    if _is_figurative(a) or _names_only_some(a, b) or are_distinct(later, earlier):
        return True
    new, old = outline(a, later.speaker), outline(b, earlier.speaker)
    if only_remarks(later, earlier, new, old) or is_momentary(later, new, old):
        return True
    if _is_of_another_thing(later.text, new, old) or _is_a_soft_drink(new, old):
        return True
    return not new.ended and not new.is_denial and _share_only_a_class(new, old)


def _is_figurative(new: Frame) -> bool:
    """ "Married to my job" fills no slot, and is no life event either."""
    return new.slot == "do:be" and bool(new.detail) and len(new.values) == 1 and new.values[0] in GROUPS["marital"]


def _is_of_another_thing(text: str, new: Outline, old: Outline) -> bool:
    """A sister's dog is not the sister, and what a suitcase weighs is not what its owner does."""
    owned = new.frame.subject.partition("/")[2].split()
    owned += new.frame.slot[3:].split() if owned and new.frame.slot.startswith("my:") else []
    thing = owned[-1] if owned else ""
    if not thing or thing in old.words or thing in old.frame.subject.partition("/")[2].split():
        return False
    if new.person:
        return bool(_A_RELATIVES_OWN.match(text)) and len(owned) > 1
    return new.verb == old.verb and new.verb in ("weigh", "earn", "sleep", "wake") and "/" not in old.frame.subject


def _is_a_soft_drink(new: Outline, old: Outline) -> bool:
    """ "Does not drink" is about alcohol alone."""
    abstains = old.is_denial and old.frame.values == (_ALCOHOL,) and new.frame.slot == "eats"
    return (
        abstains and bool(new.frame.values) and _ALCOHOL not in map(FOOD_GROUP.get, " ".join(new.frame.values).split())
    )


def _names_only_some(new: Frame, old: Frame) -> bool:
    """News of the dog must not take the cat out of "has a dog and a cat". A whole new list may."""
    if len(old.values) < 2 or not (old.gist and old.gist.listed and new.gist) or old.negated:
        return False
    if new.slot == old.slot and (len(new.values) > 1 or new.exclusive == "always" or new.slot.startswith("my:")):
        return False
    said = {*new.gist.words, *" ".join(new.gist.ended).split(), *new.subject.partition("/")[2].split()}
    return len({said.isdisjoint(value.split()) for value in old.values}) == 2


def _is_a_district(new: Frame, old: Frame) -> bool:
    """ "Lives in Hyde Park" may say where in Boston. With no word of a move, it is taken to."""
    if not new.slot == old.slot == "home" or new.mode != "state" or new.negated or "not" in new.detail:
        return False
    for part, city in ((new, old), (old, new)):
        if part.values and city.values and city.values[0] in KNOWN_PLACES and part.values[0] not in KNOWN_PLACES:
            if not KNOWN_PLACES.isdisjoint(set(part.detail) - set(city.values)):
                return False  # it names another city
            is_close = part is new and not WORDS["close_by"].isdisjoint(part.detail)
            return is_close or not WORDS["districts"].isdisjoint(part.values[0].split())
    return False


def _differ_in_respect(new: Frame, old: Frame) -> bool:
    """Evening classes can be small classes too."""
    if not new.slot == old.slot == "likes" or new.negated or old.negated or not (new.values and old.values):
        return False
    (*ours, thing), (*theirs, other) = new.values[0].split(), old.values[0].split()
    times = WORDS["times_of_day"] | WORDS["days"] | WORDS["early_or_late"]
    return thing == other and bool(ours and theirs) and times.isdisjoint(ours) != times.isdisjoint(theirs)


def _befell_some(text: str, new: Frame, old: Frame) -> bool:
    """ "Most of my department was let go" does not say that the speaker was."""
    if "/" not in new.subject or "/" in old.subject or new.slot != "dropped":
        return False
    return not WORDS["shares"].isdisjoint(map(key, text.lower().split()[:2]))


def _stays_put(new: Frame, old: Frame) -> bool:
    """Deciding against a change ends the plan for it, and nothing else."""
    if new.slot != "decision" or not new.gist or old.mode == "plan" or old.slot == "decision":
        return False
    said = [word for word in new.gist.words[1:] if word != "不"]
    is_against = new.negated or new.gist.words[1:2] == ("不",)
    verb = said[0].removeprefix("不") if said else ""
    return is_against and verb in WORDS["upheavals"] and not (old.gist and verb in old.gist.words)


def _share_only_a_class(new: Outline, old: Outline) -> bool:
    """Broadband and a mobile plan are two contracts, and a Galaxy is an Android."""
    for each in new.classes.keys() & old.classes.keys():
        sorts = [{sort for sort in each.sorts if not sort.isdisjoint(one.words)} for one in (new, old)]
        if all(sorts) and sorts[0].isdisjoint(sorts[1]):
            return True
        ours, theirs = new.classes[each].members, old.classes[each].members
        if ours and theirs and all((wide, narrow) in each.includes for wide in ours for narrow in theirs):
            return True
    return False
