"""Finds and repairs orphaned rows, and facts that have no source turn."""

from collections import Counter
from collections.abc import Sequence

from stratamem._health import repair_queries, stalled_jobs
from stratamem._health.repair_queries import DEPENDENT_TABLES, orphaned, spaceless, unfounded
from stratamem._health.report import Faults, Report
from stratamem._health.target import CheckTarget
from stratamem._lifecycle import corrections, forget
from stratamem._lifecycle.rederive import rebuild_facts, refresh_above
from stratamem._schemas.claims import Claim
from stratamem._schemas.settings import PersonaSettings
from stratamem._store import claims, memories, tables, vectors
from stratamem._store.records import GAP, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter

_BATCH = 500


def find(target: CheckTarget, space_id: int) -> Faults:
    with target.store.read(space_id) as space:
        orphans = Counter({f"orphaned_{table.name}": space.count(table, orphaned(table)) for table in DEPENDENT_TABLES})
        facts = space.count(tables.memories, unfounded())
        return orphans + Counter(unfounded_facts=facts, stale_wordings=len(_with_stale_wording(space)))


def fix(target: CheckTarget, space_id: int) -> bool:
    """In short transactions, each of which looks again under the space's lock."""
    more = True
    while more:
        with target.store.write(space_id) as space:
            more = _fix_some(space, target.settings.persona)
            if more:
                # What was dropped may have quoted something forgotten.
                forget.interrupt(space)
    stalled_jobs.catch_up(target, space_id, ("index", "search"))
    return True


def _fix_some(space: SpaceWriter, persona: PersonaSettings) -> bool:
    if lost := repair_queries.claims_without_a_turn(space, _BATCH):
        weakened = memories.by_keys(space, filter(None, lost.values()))
        theirs = claims.of_facts(space, list(weakened))
        turns = memories.by_keys(space, (claim.turn_key for claim in theirs))
        claims.discard(space, [*lost, *(claim.key for claim in theirs if claim.turn_key not in turns)])
        _derive_again(space, list(weakened.values()), persona)
        return True
    if keys := space.column(tables.memories.c.key, unfounded(), limit=_BATCH):
        _settle(space, list(memories.by_keys(space, keys).values()), persona)
        return True
    if stale := _with_stale_wording(space)[:_BATCH]:
        for fact in stale:
            extracted = Claim.model_validate(fact.corrected_from)
            corrections.correct(space.reader, fact, extracted.text, extracted)
        vectors.discard(space, [fact.key for fact in stale])
        _derive_again(space, stale, persona)
        return True
    return any(repair_queries.drop_orphans(space, table, _BATCH) for table in DEPENDENT_TABLES)


def _with_stale_wording(space: SpaceReader) -> list[Record]:
    """Before schema 0005, a fact whose kind was changed kept its text when the turn that worded it was forgotten."""
    facts = memories.by_keys(space, claims.relabelled_facts(space)).values()
    return [fact for fact in facts if fact.text != fact.corrected_from["text"]]


def _derive_again(space: SpaceWriter, facts: Sequence[Record], persona: PersonaSettings) -> None:
    """Those left with no claim stay as they are, for `_settle`."""
    rebuild_facts(space, facts)
    forget.forget_in_versions(space, facts)
    refresh_above(space, facts, persona)


def _settle(space: SpaceWriter, facts: Sequence[Record], persona: PersonaSettings) -> None:
    """Tie a fact to the turns that state it. With none, finish the forget that missed it, or keep it as a note."""
    removed = repair_queries.removed_at(space, [fact.key for fact in facts])
    kept, forgotten = [], []
    for fact in facts:
        claim = fact.corrected_from or fact.claim
        cited = memories.by_ids(space, [turn_id for turn_id, *_ in fact.sources])
        stating = [turn for turn in cited if claim.get("quote") and claim["quote"] in turn.text]
        was_cut = any(GAP in turn.text for turn in cited)
        if fact.key in removed or (
            not stating and (was_cut or repair_queries.in_ledger(space, fact.session_id, fact.position))
        ):
            forgotten.append(fact)
            continue
        rows = [{"key": space.next_key(), "turn_key": t.key, "fact_key": fact.key, "body": claim} for t in stating]
        space.insert(tables.claims, rows)
        fact.written = not stating
        kept.append(fact)
    _derive_again(space, kept, persona)
    forget.forget(space, forgotten, persona)


def check_spaceless(target: CheckTarget, report: Report, *, repair: bool) -> None:
    for table in DEPENDENT_TABLES:
        with target.store.database.read() as connection:
            left = found = repair_queries.count_spaceless(connection, table)
        if found and repair:
            with target.store.database.write() as connection:
                connection.execute(table.delete().where(spaceless(table)))
                left = repair_queries.count_spaceless(connection, table)
        kind = f"orphaned_{table.name}"
        report.add(None, Counter({kind: found}), Counter({kind: left}))
