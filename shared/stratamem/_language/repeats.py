"""Whether two claims are one statement, and which of them says more."""

from collections.abc import Sequence

from stratamem._language.claims import Frame, RuleClaim
from stratamem._language.conflicts import holds, is_within, words_of
from stratamem._language.lexicon import (
    CHANGE_WORDS,
)
from stratamem._language.outline import outline
from stratamem._schemas.reader import Overlap


def overlap(new: RuleClaim, old: RuleClaim) -> Overlap | None:
    """How much `new` says beside `old`, if they are one statement."""
    a, b = new.frame, old.frame
    if new.text.casefold() == old.text.casefold() and new.date == old.date:
        return "same"
    if not a or not b or (a.subject, a.slot, a.negated) != (b.subject, b.slot, b.negated):
        return None
    if a.qualified or b.qualified or _differ_in_amount(new, old):
        return None
    if a.mode != b.mode and not (holds(a) and holds(b)):
        return None
    if new.date and old.date and new.date != old.date and not (holds(a) and a.exclusive == "always"):
        return None
    if not holds(a) and bool(new.date) != bool(old.date) and new.said_at.date() != old.said_at.date():
        return None  # it may have happened again
    if (a.mode == "event" and old.date and not new.date and a.detail != b.detail) or _says_nothing(a, b):
        return None
    if sorted(a.values) == sorted(b.values):
        if a.detail == b.detail:
            return "more" if new.date and not old.date and not holds(a) else "same"
        if _limits(new) or _limits(old) or not (a.values or a.slot.startswith("do:")):
            return None  # "no meat on Fridays" is not "no meat" with more detail
        return _by_words(a.detail, b.detail)
    if _limits(new) or _limits(old) or new.kind == "preference" or len(a.values) != 1 or len(b.values) != 1:
        return None
    if a.values[0].split()[-1] != b.values[0].split()[-1] and a.slot not in ("vehicle", "name"):
        return None
    return _by_words(words_of(a), words_of(b))


def _differ_in_amount(new: RuleClaim, old: RuleClaim) -> bool:
    """Values leave out "twice" and 六点, so these would pass for a repeat of "once" and 八点."""
    if not (new.frame and old.frame):
        return False
    ours, theirs = outline(new.frame, new.speaker).amounts, outline(old.frame, old.speaker).amounts
    return any(
        ours[kind] - theirs[kind] and theirs[kind] - ours[kind]
        for kind in ("time", "frequency")
        if kind in ours and kind in theirs
    )


def _says_nothing(a: Frame, b: Frame) -> bool:
    """ "Started doing this" is not every other sentence about doing something, with less detail."""
    return a.slot.removeprefix("do:") in CHANGE_WORDS["light"] and not (words_of(a) and words_of(b))


def _limits(claim: RuleClaim) -> bool:
    return claim.kind == "constraint" or bool(claim.frame and claim.frame.negated)


def _by_words(new: Sequence[str], old: Sequence[str]) -> Overlap | None:
    if is_within(old, new):
        return "more"
    return "less" if is_within(new, old) else None
