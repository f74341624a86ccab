"""Tells two things of one kind apart by what qualifies them: a billing address from a shipping address."""

import re

from stratamem._language.claims import Frame, RuleClaim
from stratamem._language.lexicon import CHANGES, GROUPS, entries
from stratamem._language.outline import WORDS

_OWNED = re.compile("的?([^的]{2,6})的([^的]{2,3}?)(?:是|改|现在)")
_READ_CHARS = 200


def _pattern(names: str) -> re.Pattern[str]:
    return re.compile("|".join(rf"\b{name}\b" if name.isascii() else name for name in names.split("=")), re.I | re.A)


_DISTINCTIONS = [[*map(_pattern, entries(sorts))] for sorts in CHANGES["distinctions"].values()]


def are_distinct(later: RuleClaim, earlier: RuleClaim) -> bool:
    (ours, thing), (theirs, other) = map(_qualified, (later, earlier))
    if thing == other and ours and ours.isdisjoint(theirs) and (theirs or thing in GROUPS["work"] | {"team"}):
        return True
    for sorts in _DISTINCTIONS:
        new, old = ({sort for sort in sorts if sort.search(each.text, 0, _READ_CHARS)} for each in (later, earlier))
        if new and old and new.isdisjoint(old):
            return True
    return False


def _qualified(claim: RuleClaim) -> tuple[set[str], str]:
    """The words that qualify what it is about, and that thing."""
    name = claim.speaker or "用户"
    if claim.text.startswith(name) and (owned := _OWNED.match(claim.text, len(name))):
        return {owned[1]} - WORDS["passing_qualifiers"], owned[2]
    *qualifiers, thing = _subject_words(claim.frame) or [""]
    return set(qualifiers) - WORDS["passing_qualifiers"], thing


def _subject_words(frame: Frame | None) -> list[str]:
    if frame is None:
        return []
    return (frame.slot[3:] if frame.slot.startswith("my:") else frame.subject.partition("/")[2]).split()
