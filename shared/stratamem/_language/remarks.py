"""Tells a remark about a thing from a new value of it: "my manager is on holiday" after "my manager is Dana"."""

import re

from stratamem._language.claims import RuleClaim
from stratamem._language.lexicon import CHANGES, KNOWN_PLACES, NATIONALITIES, TOOLS, entries, key
from stratamem._language.marks import Mark
from stratamem._language.outline import WORDS, Outline, strength
from stratamem._language.sides import marks_of
from stratamem._text.word_lists import GIVEN_NAMES

_MEASURE_OF = {key(unit): name for name, units in CHANGES["measures"].items() for unit in entries(units)}
_QUANTITY = re.compile(r"([$€£¥]?)\d[\d,.]{0,20}+ ?(%|[a-z]{1,12}\b)?")
_PLACED = re.compile(r" (?:is|are) (?:\w{1,12}ly |now |still |also )?(on|in|at|for|from|out|with|under|due)\b")
_DESCRIBED = re.compile("是.{1,16}的。?$")
_VALUES_BY_THEMSELVES = ("name", "age", "marital", "diet", "condition")
_READ_CHARS = 200


def only_remarks(later: RuleClaim, earlier: RuleClaim, new: Outline, old: Outline) -> bool:
    if new.is_denial or old.is_denial or _tells_of_a_change(later, new):
        return False
    ours, theirs = (claim.text[:_READ_CHARS].lower() for claim in (later, earlier))
    if not new.news and _DESCRIBED.search(ours) and not _DESCRIBED.search(theirs):
        return not _has_a_rival(new, old)
    is_about_a_thing = "be" in new.words[1:] or "/" in new.frame.subject
    if not (is_about_a_thing and new.verb == "be" and "be" in new.words) or _has_a_rival(new, old):
        return False
    if _measures_another_side(ours, theirs, old):
        return True
    said = [word for word in new.words[new.words.index("be") + 1 :] if word not in old.words]
    if not said or new.frame.slot in _VALUES_BY_THEMSELVES or (later.date and "date" in old.amounts):
        return False
    sort, earlier_sort = _sort(said, new), _sort([word for word in old.words if word not in new.words], old)
    is_placed = _PLACED.findall(ours) not in ([], _PLACED.findall(theirs))
    if sort:
        return earlier_sort not in (None, sort) and (sort == "amount" or (is_placed and not new.news))
    is_a_remark = not WORDS["remarks"].isdisjoint(said) and WORDS["remarks"].isdisjoint(old.words)
    return is_a_remark or is_placed or (bool(earlier_sort) and not new.news and "/" not in new.frame.subject)


def _tells_of_a_change(claim: RuleClaim, new: Outline) -> bool:
    """By more than a "now", in itself or in the rest of its turn."""
    if (new.ended and not new.frame.limited) or new.news not in (0, strength("now")) or "new" in new.words:
        return True
    if new.reached:
        return True
    says_more = len(claim.context) > len(new.frame.gist.words if new.frame.gist else ())
    return says_more and bool(marks_of(claim.context) & (Mark.ENDING | Mark.SWITCH))


def _has_a_rival(new: Outline, old: Outline) -> bool:
    """Whether each names another known member of one class."""
    members = ((new.classes[each].members, old.classes[each].members) for each in new.classes.keys() & old.classes)
    return any(ours and theirs and ours != theirs for ours, theirs in members)


def _sort(words: list[str], of: Outline) -> str | None:
    """What makes a value exact."""
    amounts = {word for kind, found in of.amounts.items() if kind != "frequency" for word in found}
    if not amounts.isdisjoint(words):
        return "amount"
    if any(character.isdigit() for word in words for character in word):
        return "name"
    named = (word for word in words if word in of.names or word in GIVEN_NAMES or word in TOOLS or word in KNOWN_PLACES)
    return "name" if any(word not in NATIONALITIES for word in named) else None


def _measures_another_side(new: str, old: str, earlier: Outline) -> bool:
    """A rent of $900 can be three days late too."""
    ours, theirs = _measures(new), {"time"} if earlier.frame.slot == "age" else _measures(old)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _measures(text: str) -> set[str]:
    found = ("money" if sign else _MEASURE_OF.get(key(unit)) for sign, unit in _QUANTITY.findall(text))
    return set(filter(None, found))
