"""How a fact's fields follow from its claims and their turns. Forgetting a turn replays this without it."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from stratamem._pipeline.facts.decide import KnownFact
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Reader
from stratamem._store import clock
from stratamem._store.clock import offset_of, to_datetime, to_micros
from stratamem._store.filter_labels import facets_of
from stratamem._store.history import Step
from stratamem._store.records import MAX_SOURCES, NO_SCENE, Record, new_id

Evidence = tuple[Claim, Record]
"""A claim and the turn that it was found in."""


def new_fact(key: int, claim: Claim, turn: Record) -> Record:
    fact = Record(key=key, id=new_id("fact"), layer="fact", kind=claim.kind, text="", at=turn.at, scene_key=None)
    reword(fact, claim, turn)
    cite(fact, claim, turn)
    _last_until(fact, [claim.until])
    return fact


def adopt(fact: Record, claim: Claim) -> None:
    """Make `claim` what the fact says."""
    fact.text = claim.text
    fact.claim = claim.body()
    # A statement that was recognised down to a triple is the surer and usually the weightier.
    fact.salience = claim.confidence + bool(claim.relations)
    if not fact.written and "kind" not in fact.edited:
        fact.kind = claim.kind
    # The persona takes the assistant's word only where a user has given it a kind that belongs there.
    is_aside = fact.kind == "finding" or (claim.by_assistant and "kind" not in fact.edited)
    fact.section = None if is_aside else claim.section
    if not fact.written and "relations" not in fact.edited:
        fact.relations = fact.claim["relations"]


def reword(fact: Record, claim: Claim, turn: Record) -> None:
    """Take the wording, and the moment and place of saying, from this turn. A user's own wording stays."""
    if fact.written:
        return
    if "text" in fact.edited:
        fact.corrected_from = claim.body()
    else:
        adopt(fact, claim)
    fact.at, fact.at_offset = to_micros(claim.said_at), offset_of(claim.said_at)
    fact.speaker, fact.role, fact.agent_id = turn.speaker, turn.role, turn.agent_id
    fact.session_id, fact.position = turn.session_id, turn.position
    if "metadata" not in fact.edited:
        fact.meta = turn.meta


def cite(fact: Record, claim: Claim, turn: Record) -> None:
    """Add the turn as a source. Past the cap, the list keeps the first sources and the latest."""
    for source in (*([s.turn_id, turn.session_id, s.message_id] for s in claim.supports), *turn.cited):
        if all(source[0] != known[0] for known in fact.sources):
            fact.sources = [*fact.sources[: MAX_SOURCES - 1], source]
            fact.source_count += 1
    valid_from = to_micros(claim.valid_from)
    fact.valid_from = valid_from if fact.valid_from is None else min(fact.valid_from, valid_from)
    fact.last_said = turn.at if fact.last_said is None else max(fact.last_said, turn.at)
    tags = [] if fact.written or "tags" in fact.edited else turn.tags
    metadata = {} if fact.written or "metadata" in fact.edited else turn.meta
    fact.tags = list(dict.fromkeys([*fact.tags, *tags]))
    fact.facets = sorted({*fact.facets, *facets_of(turn.session_id, turn.agent_id, tags, metadata)})


def rebuild(fact: Record, evidence: Sequence[Evidence]) -> None:
    """Derive the fact again, so that nothing is left in it of a turn that is gone."""
    fact.sources, fact.source_count = [], 0
    if fact.written:
        fact.valid_from = fact.last_said = fact.at
    else:
        fact.valid_from = fact.last_said = None
        fact.tags = fact.tags if "tags" in fact.edited else []
        chosen = wording(fact, [claim for claim, _ in evidence])
        reword(fact, *next(found for found in evidence if found[0] is chosen))
    fact.facets = facets_of(fact.session_id, fact.agent_id, fact.tags, fact.meta)
    for claim, turn in evidence:
        cite(fact, claim, turn)
    _last_until(fact, (claim.until for claim, _ in evidence))


def prolong(fact: Record, claim: Claim) -> None:
    _last_until(fact, [None if fact.until is None else to_datetime(fact.until), claim.until])


def _last_until(fact: Record, ends: Iterable[datetime | None]) -> None:
    """It lasts as long as the longest of its claims. A correction has its own time, and a note has none."""
    said = [Claim.model_validate(fact.claim).until] if fact.corrected else list(ends)
    until = None if fact.written or None in said else max(map(to_micros, filter(None, said)))
    if fact.timed_out and until != fact.until:
        fact.valid_to, fact.scene_key = None, fact.scene_key or None
    fact.until = until


def end_if_over(facts: Iterable[Record]) -> list[Step]:
    """End those whose time is up, unless something ended them sooner."""
    steps, now = [], clock.now()
    for fact in facts:
        if fact.until is not None and fact.until <= now and fact.ends_at != fact.valid_to:
            fact.valid_to, fact.superseded_by = fact.until, None
            fact.scene_key = fact.scene_key or NO_SCENE
            steps.append(Step(fact.key, "superseded", "its time was up"))
    return steps


def wording(fact: Record, claims: Sequence[Claim]) -> Claim:
    """The claim that has worded the fact so far, or else the fullest."""
    last = Claim.model_validate(fact.corrected_from or fact.claim)
    return max(claims, key=lambda claim: (claim == last, len(claim.text)))


def as_known(fact: Record, reader: Reader) -> KnownFact:
    return KnownFact(
        key=fact.key,
        claim=reader.open(fact.claim),
        valid_from=to_datetime(fact.at if fact.valid_from is None else fact.valid_from),
        valid_to=None if fact.ends_at is None else to_datetime(fact.ends_at),
        last_said=to_datetime(fact.at if fact.last_said is None else fact.last_said),
        corrected_from=reader.open(fact.corrected_from) if fact.corrected_from else None,
    )
