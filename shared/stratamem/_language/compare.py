"""Asks each judge in turn whether two claims cannot both hold. Time is `reconcile`'s business."""

from datetime import timedelta

from stratamem._language.claims import Frame, RuleClaim
from stratamem._language.coexisting import coexist
from stratamem._language.conflicts import conflict, words_of
from stratamem._language.endings import calls_off, outgrows, takes_up
from stratamem._language.exchanging import exchanges, settles
from stratamem._language.lexicon import BEINGS, CHANGE_WORDS, key
from stratamem._language.outline import is_plain, outline
from stratamem._language.repeats import overlap
from stratamem._language.replacing import displaces
from stratamem._language.weighing import outweighs
from stratamem._text.word_lists import GIVEN_NAMES

_BETWEEN_JOBS = timedelta(days=60)
_PEOPLE = frozenset(map(key, GIVEN_NAMES)) | BEINGS | CHANGE_WORDS["titles"]


def supersedes(later: RuleClaim, earlier: RuleClaim) -> str | None:
    """Why `earlier` cannot still hold once `later` does, if so."""
    reason = _reason(later, earlier)
    return None if reason and coexist(later, earlier) else reason


def _reason(later: RuleClaim, earlier: RuleClaim) -> str | None:
    reasons = (conflict(a, b) for a in _frames(later) for b in _frames(earlier))
    reason = next(filter(None, reasons), None)
    if not reason and _changed_employer(later, earlier):
        return "replaced by a newer value"
    if reason or not is_plain(earlier.text) or _is_one_occasion(later, earlier):
        return reason
    reason = _ends_by_gist(later, earlier)
    return reason or ("outdated by later news" if outweighs(later, earlier) and not overlap(later, earlier) else None)


def _changed_employer(later: RuleClaim, earlier: RuleClaim) -> bool:
    """In one chat, "I work for Initech" and "I work at Acme" may be a client and a desk. Months apart they are not."""
    if later.said_at - earlier.said_at < _BETWEEN_JOBS or not (old := earlier.frame) or old.slot != "works_for":
        return False
    firms = [frame for frame in _frames(later) if frame.slot in ("employer", "works_for")]
    if not firms or _names_a_person(old) or _names_a_person(firms[0]):
        return False
    employer = {"slot": "employer", "exclusive": "always"}
    return bool(conflict(firms[0].model_copy(update=employer), old.model_copy(update=employer)))


def _is_one_occasion(later: RuleClaim, earlier: RuleClaim) -> bool:
    """ "My train was cancelled this morning" ends no commute, though it ends a journey that had a date."""
    words = later.text.lower().split()
    verb = next((index for index, word in enumerate(words) if word in ("cancelled", "canceled")), 0)
    is_a_day = len(later.date or "") == len("2025-03-12") and not earlier.date
    return (
        is_a_day
        and verb > 1
        and words[verb - 1] in ("was", "got", "is")
        and key(words[verb - 2]) in CHANGE_WORDS["occasions"]
    )


def _names_a_person(frame: Frame) -> bool:
    return frame.slot == "works_for" and not _PEOPLE.isdisjoint(words_of(frame))


def _ends_by_gist(later: RuleClaim, earlier: RuleClaim) -> str | None:
    a, b = later.frame, earlier.frame
    if not a or not b or a.qualified or a.mode in ("unsure", "temporary"):
        return None
    if a.mode == "plan" and not (a.negated and (b.mode, b.slot) == ("plan", a.slot)):
        return None  # though a wish can be given up
    new, old = outline(a, later.speaker), outline(b, earlier.speaker)
    if new.ended and calls_off(new, old):
        return "retracted"
    if outgrows(new, old) or (is_plain(later.text) and settles(new, old)):
        return "ended by a later event"
    if takes_up(new, old):
        return "contradicted"
    is_replaced = is_plain(later.text) and (displaces(new, old) or exchanges(new, old))
    return "replaced by a newer value" if is_replaced else None


def _frames(claim: RuleClaim) -> list[Frame]:
    return [frame for frame in (claim.frame, claim.frame and claim.frame.implies) if frame]
