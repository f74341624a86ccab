"""Decides what a new claim does to the facts already known, by when each held and not by when it arrived."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Attribute, Judge, Reader

_UNKNOWN = Attribute("", None)
_CORRECTED = "repeats what the user corrected"


@dataclass(frozen=True, slots=True)
class KnownFact:
    """A stored fact, active or superseded, as reconciling sees it."""

    key: int
    claim: Claim
    """The claim that words it now."""
    valid_from: datetime
    valid_to: datetime | None
    """For a temporary fact, this may be still to come."""
    last_said: datetime
    corrected_from: Claim | None = None
    """The extracted claim, when a user's edit has replaced it."""


@dataclass(frozen=True, slots=True)
class Ending:
    """A contradiction between the new claim and the fact `key`: the older of them stopped holding `at`."""

    key: int
    at: datetime
    reason: str
    """Fixed words that repeat nothing the user said, since the history outlives a forgotten turn."""


@dataclass(frozen=True, slots=True)
class Decision:
    """What a claim does to the facts already known."""

    action: Literal["add", "update", "repeat"]
    reason: str
    """Fixed words, as in `Ending`."""
    target: int | None = None
    """The fact that is updated or repeated."""
    supersedes: tuple[Ending, ...] = ()
    """Facts that end because of this claim, or end sooner than was known."""
    superseded_by: Ending | None = None
    """Set when an added claim arrives already outdated by a known fact."""
    may_change: tuple[int, ...] = ()
    """Facts that held before the claim, and may not hold since."""
    maybe_changed_by: tuple[int, ...] = ()
    """Facts that held after the claim, and may have ended it."""


def decide(
    claim: Claim, known: Sequence[KnownFact], reader: Reader, judge: Judge, judged: Container[int] = ()
) -> Decision:
    """`known` holds the facts, active or superseded, that share a cue with `claim`. When unsure, both are kept.

    `judged` are the keys of those on which the LLM has given a verdict.
    """
    facts = sorted((fact for fact in known if same_voice(claim, fact.claim)), key=lambda f: (f.valid_from, f.key))
    facts = _shortlisted(claim, facts, reader, judged)
    decision = _decision(claim, facts, reader, judge)
    if decision.reason == _CORRECTED:
        return decision
    held = _held_at(claim)
    others = [fact for fact in facts if fact.key != decision.target]
    earlier = [fact for fact in others if _last_held(fact) <= held and _is_open_to(fact, claim)]
    later = [fact for fact in others if _last_held(fact) > held and decision.action == "add"]
    return replace(
        decision,
        may_change=tuple(fact.key for fact in earlier if reader.may_supersede(claim, fact.claim)),
        maybe_changed_by=tuple(fact.key for fact in later if reader.may_supersede(fact.claim, claim)),
    )


def _is_open_to(fact: KnownFact, claim: Claim) -> bool:
    """A correction is the user's last word on all that was said before it."""
    corrected_at, mistake = fact.claim.corrected_at, fact.corrected_from
    if corrected_at and mistake and mistake.text != fact.claim.text and claim.said_at < corrected_at:
        return False
    return fact.valid_to is None or fact.valid_to > _held_at(claim)


def _decision(claim: Claim, facts: Sequence[KnownFact], reader: Reader, judge: Judge) -> Decision:
    held = _held_at(claim)
    successor = _successor(claim, facts, judge)
    supersedes = tuple(_predecessors(claim, [fact for fact in facts if _may_end(fact, reader)], judge))
    # The assistant's repeat is no evidence for a person's word, and must neither reword nor outlive it.
    alike = (fact for fact in facts if fact.claim.by_assistant == claim.by_assistant)
    overlaps = ((judge.overlap(claim, fact.claim), fact) for fact in alike)
    matches = [(how, fact) for how, fact in overlaps if how and _spans(fact, claim, successor)]
    if not matches and (corrected := next((fact for fact in facts if _was_corrected(claim, fact, reader)), None)):
        return Decision("repeat", _CORRECTED, corrected.key)
    if not matches:
        reason = "outdated when it arrived" if successor else "new"
        return Decision("add", reason, supersedes=supersedes, superseded_by=successor)

    how, fact = min(matches, key=lambda match: (match[0] != "same", match[1].valid_from > held))
    # An early repeat moves the fact's start back, so what came before it may end sooner.
    supersedes = tuple(end for end in supersedes if end.key != fact.key)
    if how == "more" and not fact.corrected_from and fact.claim.kind != "note":
        return Decision("update", "said with more detail", fact.key, supersedes)
    if how == "more" and _was_corrected(claim, fact, reader):
        return Decision("repeat", _CORRECTED, fact.key)  # the edit took this detail out
    if how == "more":
        return Decision("add", "adds to what the user wrote", supersedes=supersedes, superseded_by=successor)
    return Decision("repeat", "said again", fact.key, supersedes)


def _shortlisted(claim: Claim, facts: Sequence[KnownFact], reader: Reader, judged: Container[int]) -> list[KnownFact]:
    """What was over before the claim held can be neither repeated nor ended by it, and must not crowd out the rest."""
    held = _held_at(claim)
    open_then = [fact for fact in facts if fact.valid_to is None or fact.valid_to > min(held, claim.valid_from)]
    chosen = {open_then[place].key for place in reader.shortlist(claim, [fact.claim for fact in open_then])}
    return [fact for fact in facts if fact.key in chosen or fact.key in judged or fact.corrected_from]


def _was_corrected(claim: Claim, fact: KnownFact, reader: Reader) -> bool:
    """Whether `claim` is only the mistake that the user's edit of `fact` put right, said once more."""
    mistake = fact.corrected_from
    if not mistake or reader.overlap(claim, mistake) not in ("same", "less"):
        return False
    if claim.said_at <= mistake.said_at:
        return True
    new, mistaken, edited = (reader.attribute(each) or _UNKNOWN for each in (claim, mistake, fact.claim))
    is_news = new.changed and (not mistaken.changed or claim.date != mistake.date)
    if is_news or (fact.valid_to is not None and claim.said_at >= fact.valid_to):
        return False
    if fact.claim.corrected_at and claim.said_at < fact.claim.corrected_at:
        return True
    if reader.overlap(claim, fact.claim):
        return True
    # An edit that cannot be read ("Paris, not Lyon!") still stands in the one place that the slot has.
    return bool(reader.supersedes(claim, fact.claim)) or (edited.name is None and new.single_valued)


def same_voice(claim: Claim, other: Claim) -> bool:
    """A note has no speaker, so its subject alone says whom it is about."""
    if any(each.kind == "note" and each.speaker is None for each in (claim, other)):
        return True
    # What the assistant does bears on everyone, and anyone may end its tasks.
    return claim.speaker == other.speaker or (claim.shared and other.shared) or claim.by_assistant or other.by_assistant


def _held_at(claim: Claim) -> datetime:
    return claim.held_at or claim.said_at


def _last_held(fact: KnownFact) -> datetime:
    last = fact.last_said if fact.last_said > fact.claim.said_at else _held_at(fact.claim)
    return min(last, fact.valid_to) if fact.valid_to else last


def _spans(fact: KnownFact, claim: Claim, successor: Ending | None) -> bool:
    """Whether the claim belongs to this stretch of the fact, with no change or gap in between."""
    moment = _held_at(claim)
    if (fact.valid_to and moment >= fact.valid_to) or (claim.until and claim.until <= fact.valid_from):
        return False
    return moment >= fact.valid_from or successor is None or successor.at > fact.valid_from


def _successor(claim: Claim, facts: Sequence[KnownFact], judge: Judge) -> Ending | None:
    """The first contradicting fact that is known to have held after the claim did."""
    held = _held_at(claim)
    found = [
        Ending(fact.key, fact.valid_from if fact.valid_from > held else _last_held(fact), reason)
        for fact in facts
        if _last_held(fact) > held and (reason := judge.supersedes(fact.claim, claim))
    ]
    return min(found, key=lambda ending: ending.at, default=None)


def _predecessors(claim: Claim, facts: Sequence[KnownFact], judge: Judge) -> list[Ending]:
    held = _held_at(claim)
    found = []
    for fact in facts:
        last = _last_held(fact)
        if last > held or not (reason := judge.supersedes(claim, fact.claim)):
            continue
        # "I moved last year" starts in January, but the old home held for as long as it was still being named.
        at = claim.valid_from if claim.valid_from > last else held
        if fact.valid_to is None or at < fact.valid_to:
            found.append(Ending(fact.key, at, reason))
    return found


def _may_end(fact: KnownFact, reader: Reader) -> bool:
    return fact.claim.kind != "note" or (reader.attribute(fact.claim) or _UNKNOWN).single_valued
