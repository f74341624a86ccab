"""Weighs the evidence that a turn outdates a fact, where no rule is sure. `benchmarks.fit_changes` fits the weights."""

from collections.abc import Mapping

from stratamem._language.claims import RuleClaim
from stratamem._language.endings import only_renews
from stratamem._language.evidence import features
from stratamem._language.lexicon import JOB_SLOTS, load
from stratamem._language.marking import digest
from stratamem._language.marks import Mark
from stratamem._language.outline import WORDS, is_plain, may_lapse, outline
from stratamem._language.sides import marks_of

_MODEL = load("change_weights")
# These end only when that is said outright, or never.
_LEFT_TO_RULES = ("allergy", "condition", "origin", "language")


def outweighs(later: RuleClaim, earlier: RuleClaim) -> bool:
    # The claims of one turn share its words, so each would seem to speak of the others.
    if not later.context or later.said_at <= earlier.said_at or not may_be_outweighed(earlier, later):
        return False
    found = features(later, earlier)
    return bool(found) and score(found, _MODEL["weights"]) >= _MODEL["threshold"]


def score(found: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in found.items())


def may_be_outweighed(earlier: RuleClaim, later: RuleClaim) -> bool:
    """A short statement of how things stand, none of whose values would be lost unnamed."""
    frame = earlier.frame
    if not frame or frame.mode == "unsure" or frame.slot in _LEFT_TO_RULES:
        return False
    if frame.mode == "event" and (earlier.date or not may_lapse(frame, earlier.text)):
        return False
    was_arranged = frame.mode == "event" and not frame.negated and frame.slot != "text"
    if was_arranged and not marks_of(later.context) & (Mark.ENDING | Mark.SWITCH):
        return False
    is_an_occasion = frame.mode == "plan" or (bool(earlier.date) and not frame.slot.startswith("my:"))
    if is_an_occasion and not marks_of(later.context) & (Mark.ENDING | Mark.SWITCH | Mark.NOW):
        return False
    if later.frame and (later.frame.mode == "unsure" or later.frame.qualified):
        return False
    if later.frame and only_renews(outline(later.frame, later.speaker), outline(frame, earlier.speaker)):
        return False
    ours, theirs = (each.gist.verb if each and each.gist else "" for each in (later.frame, frame))
    if frame.slot in JOB_SLOTS and ours in WORDS["as_a_customer"] - {"switch"}:
        return False
    if theirs in WORDS["onlooking"] and ours != theirs and ours in WORDS["taking_part"]:
        return False  # one can watch what one no longer plays
    if len(frame.values) > 1 and frame.gist and frame.gist.listed:
        said = {term.key for term in later.context}
        if any(said.isdisjoint(map(digest, value.split())) for value in frame.values):
            return False
    return is_plain(earlier.text)
