"""Puts candidates in the order in which they get the budget, so that nothing is said twice. Pure."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from stratamem._pipeline.scenes import scene_text
from stratamem._recall.candidates import Candidate
from stratamem._text.terms import content_terms

_SHORT_TURN_CHARS = 400
_FILLER_CHARS = 40


def interleave(ranked: Sequence[Candidate], standing: Sequence[Candidate]) -> list[Candidate]:
    """A preference is far from the request that it should shape, so it takes every second place whatever its score."""
    order = list(ranked)
    for number, candidate in enumerate(standing):
        place = 2 * number + 1
        same = next((index for index, other in enumerate(order) if other.identity == candidate.identity), None)
        if same is None or same > place:
            order.insert(place, candidate if same is None else order.pop(same))
    return order


def without_filler(order: Sequence[Candidate]) -> list[Candidate]:
    """An assistant's "Noted." ranks well beside a good match, and tells the reader nothing."""
    return [candidate for candidate in order if not _is_filler(candidate)]


def _is_filler(candidate: Candidate) -> bool:
    record = candidate.record
    if record.layer != "turn" or record.role != "assistant" or len(record.text) > _FILLER_CHARS:
        return False
    return (
        not candidate.parts.get("words")
        and len(content_terms(record.text)) < 2
        and not any(map(str.isdigit, record.text))
    )


def without_repeats(order: Sequence[Candidate], in_persona: Collection[tuple[str, int]]) -> list[Candidate]:
    """Of a turn, its facts and their scene, keep what adds something to the ones before it."""
    facts_of_turn: defaultdict[tuple[str, str], list[Candidate]] = defaultdict(list)
    for candidate in order:
        if candidate.record.layer == "fact" and not candidate.record.written:
            for turn_id, *_ in candidate.record.sources:
                facts_of_turn[candidate.user_id, turn_id].append(candidate)
    facts_shown = {*in_persona, *(candidate.identity for candidate in order)}

    kept: dict[tuple[str, int], Candidate] = {}
    told: set[tuple[str, int]] = set()
    for candidate in order:
        record = candidate.record
        if record.layer == "turn" and len(record.text) <= _SHORT_TURN_CHARS:
            facts = facts_of_turn[candidate.user_id, record.id]
            if _says_no_more(candidate, facts):
                kept |= {fact.identity: fact for fact in facts if fact.identity not in told}
                continue
            told |= {fact.identity for fact in facts if _repeats(fact, candidate) and fact.identity not in in_persona}
        elif record.layer == "scene":
            lines = [line for line in record.lines if (candidate.user_id, line["key"]) not in facts_shown]
            if not lines:
                continue
            if len(lines) < len(record.lines):
                # Without the summary too, which may quote a fact that is shown anyway.
                candidate.body = scene_text(record.summary, lines)
        if candidate.identity not in told:
            kept.setdefault(candidate.identity, candidate)
    return list(kept.values())


def _says_no_more(turn: Candidate, facts: Sequence[Candidate]) -> bool:
    if not facts or turn.outdated:
        return False
    said = {term for fact in facts for term in content_terms(f"{fact.record.text} {fact.record.claim['quote']}")}
    return said.issuperset(content_terms(turn.record.text))


def _repeats(fact: Candidate, turn: Candidate) -> bool:
    """Whether the fact was worded from this very turn, and nobody has corrected it since."""
    place = (fact.record.session_id, fact.record.position)
    return place == (turn.record.session_id, turn.record.position) and not fact.record.edited
