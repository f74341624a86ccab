"""Decides what a new claim does to the facts already known, by when each held and not by when it arrived."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from stratamem._language.claims import Claim, Decision, Ending, Judgement, KnownFact
from stratamem._language.compare import ends
from stratamem._language.repeats import Overlap, overlap


def decide(claim: Claim, known: Sequence[KnownFact], judged: Mapping[int, Judgement] | None = None) -> Decision:
    """`known` holds the facts, active or superseded, that share a cue with `claim`. When unsure, both are kept.

    Where `judged` has a fact's key, that takes the place of comparing the two. Time is settled here all the same.
    """
    judged = judged or {}
    facts = sorted((fact for fact in known if _same_voice(claim, fact.claim)), key=lambda f: (f.valid_from, f.key))
    held = _held_at(claim)
    successor = _successor(claim, facts, judged)
    supersedes = tuple(_predecessors(claim, facts, judged))
    overlaps = ((_overlap(claim, fact.claim, judged.get(fact.key)), fact) for fact in facts)
    matches = [(how, fact) for how, fact in overlaps if how and _spans(fact, held, successor)]
    if not matches and (corrected := next((fact for fact in facts if _was_corrected(claim, fact)), None)):
        return Decision("repeat", "repeats what the user corrected", corrected.key)
    if not matches:
        reason = "outdated when it arrived" if successor else "new"
        return Decision("add", reason, supersedes=supersedes, superseded_by=successor)

    how, fact = min(matches, key=lambda match: (match[0] != "same", match[1].valid_from > held))
    # An early repeat moves the fact's start back, so what came before it may end sooner.
    supersedes = tuple(end for end in supersedes if end.key != fact.key)
    if how == "more" and not fact.corrected_from and fact.claim.kind != "note":
        return Decision("update", "said with more detail", fact.key, supersedes)
    if how == "more" and _was_corrected(claim, fact):
        return Decision("repeat", "repeats what the user corrected", fact.key)  # the edit took this detail out
    if how == "more":
        return Decision("add", "adds to what the user wrote", supersedes=supersedes, superseded_by=successor)
    return Decision("repeat", "said again", fact.key, supersedes)


def _overlap(new: Claim, old: Claim, judgement: Judgement | None) -> Overlap | None:
    if judgement is None:
        return overlap(new, old)
    return judgement if judgement in ("same", "more") else None


def _ends(later: Claim, earlier: Claim, judgement: Judgement | None) -> str | None:
    if judgement is None:
        return ends(later, earlier)
    return "contradicted, as the LLM judged" if judgement == "conflict" else None


def _was_corrected(claim: Claim, fact: KnownFact) -> bool:
    """Whether `claim` is only the mistake that the user's edit of `fact` put right, said once more."""
    mistake = fact.corrected_from
    if not mistake or overlap(claim, mistake) not in ("same", "less"):
        return False
    if claim.said_at <= mistake.said_at:
        return True
    is_news = _is_change(claim) and (not _is_change(mistake) or claim.date != mistake.date)
    if is_news or (fact.valid_to is not None and claim.said_at >= fact.valid_to):
        return False
    if fact.claim.corrected_at and claim.said_at < fact.claim.corrected_at:
        return True
    if overlap(claim, fact.claim):
        return True
    # An edit that cannot be read ("Paris, not Lyon!") still stands in the one place that the slot has.
    unread = not fact.claim.frame or fact.claim.frame.slot == "text"
    return bool(ends(claim, fact.claim) or (unread and claim.frame and claim.frame.exclusive == "always"))


def _is_change(claim: Claim) -> bool:
    return claim.frame is not None and claim.frame.mode == "change"


def _same_voice(claim: Claim, other: Claim) -> bool:
    """A note has no speaker, so its subject alone says whom it is about."""
    if any(each.kind == "note" and each.speaker is None for each in (claim, other)):
        return True
    return claim.speaker == other.speaker


def _held_at(claim: Claim) -> datetime:
    return claim.held_at or claim.said_at


def _last_held(fact: KnownFact) -> datetime:
    last = fact.last_said if fact.last_said > fact.claim.said_at else _held_at(fact.claim)
    return min(last, fact.valid_to) if fact.valid_to else last


def _spans(fact: KnownFact, moment: datetime, successor: Ending | None) -> bool:
    """Whether a statement made at `moment` belongs to this stretch of the fact, with no change in between."""
    if fact.valid_to is not None and moment >= fact.valid_to:
        return False
    return moment >= fact.valid_from or successor is None or successor.at > fact.valid_from


def _successor(claim: Claim, facts: Sequence[KnownFact], judged: Mapping[int, Judgement]) -> Ending | None:
    """The first contradicting fact that is known to have held after the claim did."""
    held = _held_at(claim)
    found = [
        Ending(fact.key, fact.valid_from if fact.valid_from > held else _last_held(fact), reason)
        for fact in facts
        if _last_held(fact) > held and (reason := _ends(fact.claim, claim, judged.get(fact.key)))
    ]
    return min(found, key=lambda ending: ending.at, default=None)


def _predecessors(claim: Claim, facts: Sequence[KnownFact], judged: Mapping[int, Judgement]) -> list[Ending]:
    held = _held_at(claim)
    found = []
    for fact in facts:
        last = _last_held(fact)
        if last > held or not _may_end(fact) or not (reason := _ends(claim, fact.claim, judged.get(fact.key))):
            continue
        # "I moved last year" starts in January, but the old home held for as long as it was still being named.
        at = claim.valid_from if claim.valid_from > last else held
        if fact.valid_to is None or at < fact.valid_to:
            found.append(Ending(fact.key, at, reason))
    return found


def _may_end(fact: KnownFact) -> bool:
    frame = fact.claim.frame
    return fact.claim.kind != "note" or (frame is not None and frame.exclusive == "always")
