"""Moves one user's memory into another's space, such as a visitor's into the account that they sign in to."""

from stratamem._archive import aged_turns
from stratamem._archive.merge import SpaceMerge
from stratamem._archive.snapshot import contents, first_unread
from stratamem._lifecycle import forget
from stratamem._schemas.settings import PersonaSettings
from stratamem._store import memories, sessions, tombstones
from stratamem._store.jobs import JobRecord
from stratamem._store.long_write import OneTransaction
from stratamem._store.spaces import SpaceWriter


def merge(source: SpaceWriter, target: SpaceWriter, persona: PersonaSettings, fact_cutoff: int | None) -> JobRecord:
    merge = SpaceMerge(OneTransaction(target), persona, source)
    merge.take(aged_turns.marked(contents(source), fact_cutoff, first_unread(source)))
    merge.retire_contradicted()
    job = merge.finish(target)
    # These were moved, not forgotten, so the ledger must not keep them out of a backup or a transcript. A turn that
    # has lost a sentence does go into it, since the target cannot tell its first wording.
    for turns in memories.in_batches(source, "turn"):
        tombstones.enter_in_ledger(source, [turn for turn in turns if not sessions.is_whole(source, turn)], moved=True)
        memories.remove(source, turns)
    for facts in memories.in_batches(source, "fact"):
        memories.remove(source, facts)
    tombstones.drop_traces(source, moved=True)
    forget.forget_everything(source)
    source.mark(merged_into=target.space_id)
    sessions.inherit_ledger(target, source)
    return job
