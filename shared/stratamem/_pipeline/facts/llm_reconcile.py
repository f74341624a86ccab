"""Has the LLM compare a slice of claims with their most similar facts, and with each other, in one request."""

from collections.abc import Mapping, Sequence

import numpy as np

from stratamem._embedding.embedder import Embedder, EmbeddingError
from stratamem._jobs.stage import StageContext
from stratamem._llm.grounding import substance
from stratamem._llm.judge import Judgement, judge
from stratamem._pipeline.facts.decide import same_voice
from stratamem._pipeline.facts.working_set import FactWorkingSet
from stratamem._pipeline.llm_usage import LlmUsageTracker
from stratamem._pipeline.scenes.similarity_scale import SimilarityScale, Vector, similarity_scale
from stratamem._schemas.claims import Claim
from stratamem._store import vectors
from stratamem._store.claims import StoredClaim
from stratamem._text.scripts import is_chinese
from stratamem._text.terms import entity_key

CLAIMS_A_REQUEST = 32
_NEWEST_FACTS = 20_000
_LOOKED_AT = 12
_MAX_BY_CUE = 2
_MAX_SHOWN = 3
_MIN_CLOSENESS = 0.5
_MIN_LIKENESS = 0.25


def judgements(
    stage_context: StageContext,
    llm_tracker: LlmUsageTracker,
    space_id: int,
    working_set: FactWorkingSet,
    waiting: Sequence[StoredClaim],
) -> Mapping[int, Mapping[int, Judgement]]:
    """By each claim's key: what it is beside facts, and beside earlier claims, under their keys."""
    reader = stage_context.store.reader
    new = {stored.key: reader.open(stored.body) for stored in waiting}
    # Only the reader knows what the assistant's word may change.
    new = {key: claim for key, claim in new.items() if not claim.by_assistant}
    # A plain repeat, or one of a mistake that the user has corrected, is not the LLM's to decide.
    new = {key: claim for key, claim in new.items() if working_set.decide(claim).action != "repeat"}
    embedder = stage_context.embeddings.embedder
    near = _near_in_meaning(stage_context, embedder, space_id, new) if embedder and new else {}
    with stage_context.store.read(space_id) as space:
        working_set.include(space, {key for keys in near.values() for key in keys} - set(new))
    known = working_set.active_claims()
    similar = {}
    for key, claim in new.items():
        cued = [*working_set.cued(claim), *(other for other in new if other < key and _shares_a_cue(claim, new[other]))]
        if shown := _most_similar(claim, known, cued, near.get(key, [])):
            similar[key] = shown
        known[key] = claim
    if not similar:
        return {}
    judged = judge(llm_tracker.ask, reader, known, similar)
    llm_tracker.refused(judged.refused, "verdicts, which named facts that it was not shown or would have lost one")
    return judged.by_key


def _near_in_meaning(
    stage_context: StageContext, embedder: Embedder, space_id: int, new: Mapping[int, Claim]
) -> dict[int, list[int]]:
    speakers = frozenset(claim.speaker for claim in new.values() if claim.speaker)
    try:
        own = embedder.embed([claim.text for claim in new.values()])
        sticks = [similarity_scale(embedder, is_chinese(claim.text), speakers) for claim in new.values()]
    except EmbeddingError:
        # The index lane reports a failing model. Here the cues are left to find what is similar.
        return {}
    with stage_context.store.read(space_id) as space:
        stored = vectors.of_active_facts(space, embedder.name, _NEWEST_FACTS)
    keys = [*stored, *new]
    rows = np.vstack([*(found[:1] for found in stored.values()), own], dtype=np.float32)
    return {
        key: [keys[row] for row in _closest(rows[: len(stored) + place], own[place], sticks[place])]
        for place, key in enumerate(new)
    }


def _closest(rows: Vector, own: Vector, stick: SimilarityScale | None) -> list[int]:
    """The rows of its topic, or else one that is related. A model that cannot read the language gives the nearest."""
    nearest = np.argsort(-np.vecdot(rows, own))[:_LOOKED_AT].tolist()
    if stick is None:
        return list(nearest)
    cosines = stick.direction(rows[nearest]) @ stick.direction(own)
    ranked = sorted(zip(cosines.tolist(), nearest, strict=True), reverse=True)
    close = [row for cosine, row in ranked if stick.closeness(cosine) >= _MIN_CLOSENESS]
    same_topic = [row for cosine, row in ranked if stick.closeness(cosine) >= 1]
    return same_topic or close[:1]


def _shares_a_cue(claim: Claim, other: Claim) -> bool:
    return not set(claim.cues).isdisjoint(other.cues)


def _most_similar(claim: Claim, known: Mapping[int, Claim], cued: Sequence[int], near: Sequence[int]) -> list[int]:
    """A few that its speaker may change: those that share a cue and are most alike, and then the closest in meaning."""
    names = [claim.speaker or ""]
    own, links = substance(claim.text, names), _links(claim)

    def likeness(key: int) -> float:
        theirs = substance(known[key].text, names)
        return len(own & theirs) / (len(own | theirs) or 1) + bool(links & _links(known[key]))

    def comparable(keys: Sequence[int]) -> list[int]:
        return [key for key in keys if key in known and same_voice(claim, known[key]) and not known[key].by_assistant]

    ranked = sorted(((likeness(key), key) for key in comparable(cued)), reverse=True)
    by_cue = [key for alike, key in ranked[:_MAX_BY_CUE] if alike >= _MIN_LIKENESS]
    return list(dict.fromkeys([*by_cue, *comparable(near)]))[:_MAX_SHOWN]


def _links(claim: Claim) -> set[tuple[str, str]]:
    return {(entity_key(triple.subject), triple.predicate) for triple in claim.relations}
