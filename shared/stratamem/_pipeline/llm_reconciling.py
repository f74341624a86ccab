"""Has the LLM compare a slice of claims with their most similar facts, and with each other, in one request."""

from collections.abc import Mapping, Sequence

import numpy as np

from stratamem._embedding.embedder import Embedder, EmbeddingError
from stratamem._language.claims import Claim, Judgement
from stratamem._llm.grounding import substance
from stratamem._llm.judging import judge
from stratamem._pipeline.consulting import Consultation
from stratamem._pipeline.factbook import FactBook
from stratamem._pipeline.stage import Workshop
from stratamem._store import vectors
from stratamem._store.claims import StoredClaim

CLAIMS_A_REQUEST = 32
_NEWEST_FACTS = 20_000
_LOOKED_AT = 12
_MOST_BY_CUE = 3
_MOST_SHOWN = 4


def judgements(
    workshop: Workshop, consultation: Consultation, space_id: int, book: FactBook, waiting: Sequence[StoredClaim]
) -> Mapping[int, Mapping[int, Judgement]]:
    """By each claim's key: what it is beside facts, and beside earlier claims, under their keys."""
    new = {stored.key: Claim.model_validate(stored.body) for stored in waiting}
    # A plain repeat, or one of a mistake that the user has corrected, is not the LLM's to decide.
    new = {key: claim for key, claim in new.items() if book.decide(claim).action != "repeat"}
    embedder = workshop.embeddings.embedder
    near = _near_in_meaning(workshop, embedder, space_id, new) if embedder and new else {}
    with workshop.store.read(space_id) as space:
        book.include(space, {key for keys in near.values() for key in keys} - set(new))
    known = book.active_claims()
    similar = {}
    for key, claim in new.items():
        cued = [*book.cued(claim), *(other for other in new if other < key and _shares_a_cue(claim, new[other]))]
        if shown := _most_similar(claim, known, cued, near.get(key, [])):
            similar[key] = shown
        known[key] = claim
    if not similar:
        return {}
    judged = judge(consultation.ask, known, similar)
    consultation.refused(judged.refused, "verdicts, which named facts that it was not shown or would have lost one")
    return judged.by_key


def _near_in_meaning(
    workshop: Workshop, embedder: Embedder, space_id: int, new: Mapping[int, Claim]
) -> dict[int, list[int]]:
    try:
        own = embedder.embed([claim.text for claim in new.values()])
    except EmbeddingError:
        # The index lane reports a failing model. Here the cues are left to find what is similar.
        return {}
    with workshop.store.read(space_id) as space:
        stored = vectors.of_active_facts(space, embedder.name, _NEWEST_FACTS)
    keys = [*stored, *new]
    rows = np.vstack([*(found[:1] for found in stored.values()), own], dtype=np.float32)
    return {
        key: [keys[row] for row in np.argsort(-np.vecdot(rows[: len(stored) + place], own[place]))[:_LOOKED_AT]]
        for place, key in enumerate(new)
    }


def _shares_a_cue(claim: Claim, other: Claim) -> bool:
    return not set(claim.cues).isdisjoint(other.cues)


def _most_similar(claim: Claim, known: Mapping[int, Claim], cued: Sequence[int], near: Sequence[int]) -> list[int]:
    """A few of the same speaker's: those that share a cue and the most words, and then the closest in meaning."""
    own = substance(claim.text)

    def likeness(key: int) -> tuple[float, int]:
        theirs = substance(known[key].text)
        return len(own & theirs) / (len(own | theirs) or 1), key

    def comparable(keys: Sequence[int]) -> list[int]:
        return [key for key in keys if key in known and known[key].speaker in (claim.speaker, None)]

    by_cue = sorted(comparable(cued), key=likeness, reverse=True)[:_MOST_BY_CUE]
    return list(dict.fromkeys([*by_cue, *comparable(near)]))[:_MOST_SHOWN]
