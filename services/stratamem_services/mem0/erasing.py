"""Erasures that no forget request can name. Each runs inside its caller's transaction."""

from collections import Counter

from sqlalchemy import select

from stratamem._contract.fields import Layer
from stratamem._contract.settings import PersonaSettings
from stratamem._engine.forgetting import forget
from stratamem._store import claims, cuts, memories, tables
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter
from stratamem_services.mem0.entries import Entry, covered
from stratamem_services.mem0.filters import Selection


def erase_entry(space: SpaceWriter, entry: Entry, persona: PersonaSettings, *, linked: bool = False) -> Counter[Layer]:
    """A leftover is cut out of its turn, whose facts stay."""
    if entry.is_leftover:
        cuts.cut(space, entry.record, entry.spans)
        return forget(space, [], persona, [entry.record])
    return forget(space, _with_predecessors(space, entry.record) if linked else [entry.record], persona)


def erase_selection(space: SpaceWriter, selection: Selection, persona: PersonaSettings) -> Counter[Layer]:
    """The turns and notes that were added under these ids. A fact stays if another turn states it too."""
    turns = [turn for batch in covered(space, selection, layer="turn") for turn in batch]
    removed = forget(space, turns, persona) if turns else Counter[Layer]()
    facts = (fact for batch in covered(space, selection, layer="fact", status="all") for fact in batch)
    # A note also has the labels of the turns that repeated it, so this comes after they have gone.
    if notes := [fact for fact in facts if fact.written and _was_added_under(fact, selection)]:
        # Forgetting a note would cut its words out of the turns that remain, which are not the caller's to delete.
        claims.discard(space, [claim.key for claim in claims.of_facts(space, [note.key for note in notes])])
        removed += forget(space, notes, persona)
    return removed


def _was_added_under(note: Record, selection: Selection) -> bool:
    return selection.agent_id in (None, note.agent_id) and selection.run_id in (None, note.session_id)


def _with_predecessors(space: SpaceWriter, fact: Record) -> list[Record]:
    columns = tables.memories.c
    query = select(columns.id).where(space.owns(tables.memories), columns.layer == "fact")
    found: set[str] = set()
    step = {fact.id}
    while step := step - found:
        found |= step
        step = set(space.connection.scalars(query.where(columns.superseded_by.in_(step))))
    return memories.by_ids(space, list(found))
