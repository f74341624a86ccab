"""Moves one user's memory into another's space, such as a visitor's into the account that they sign in to.

Turns and notes move, and so do the facts that their turns no longer tell in full, such as edited ones. The others are
distilled again where they arrive, which merges them with what that space knows and retires what stopped being true.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from sqlalchemy import select

from stratamem._contract.fields import Layer
from stratamem._contract.settings import PersonaSettings
from stratamem._engine import forgetting
from stratamem._engine.editing import uphold
from stratamem._engine.upkeep import rebuild_facts, refresh_above
from stratamem._pipeline.sessions import one_more_pass
from stratamem._store import claims, lanes, memories, sessions, summaries, tables
from stratamem._store.jobs import JobRecord
from stratamem._store.records import NO_SCENE, Record, new_id
from stratamem._store.spaces import SpaceReader, SpaceWriter, batches

_BATCH = 2000


def merge(source: SpaceWriter, target: SpaceWriter, persona: PersonaSettings) -> JobRecord:
    lanes.void(target, "distil")
    new_keys: dict[int, int] = {}
    whole: set[int] = set()
    excerpts: set[str] = set()
    for turns in _all(source, "turn"):
        whole.update(turn.key for turn in turns if turn.fingerprint == _fingerprint(source, turn))
        excerpts.update(turn.id for turn in turns if turn.kind == "excerpt")
        new_keys |= _move_turns(target, turns)
    moved = len(new_keys)
    for facts in _all(source, "fact"):
        _move_facts(source, target, [fact for fact in facts if _must_move(fact, excerpts)], new_keys, persona)
    _move_history(source, target, new_keys)
    job = one_more_pass(target, moved)
    for session in summaries.committed(source):
        summaries.put(target, replace(summaries.get(target, session.session_id), wanted_key=job.last_key))

    # These were moved, not forgotten, so the ledger must not keep them out of a backup or a transcript. A turn that
    # has lost a sentence does go into it, since the target cannot tell its first wording.
    for keys in batches([*whole, *(fact.key for facts in _all(source, "fact") for fact in facts)]):
        memories.remove(source, list(memories.by_keys(source, keys).values()))
    forgetting.forget_everything(source)
    source.mark(merged_into=target.space_id)
    sessions.inherit_ledger(target, source)
    return job


def _must_move(fact: Record, excerpts: Container[str]) -> bool:
    """Whether distilling its turns again could miss it, or miss that a fact since forgotten had ended it."""
    lost_its_successor = fact.valid_to is not None and fact.superseded_by is None
    lost_its_context = any(turn_id in excerpts for turn_id, *_ in fact.sources)
    return fact.written or bool(fact.edited) or lost_its_successor or lost_its_context


def _all(space: SpaceReader, layer: Layer) -> Iterator[list[Record]]:
    after = 0
    while records := memories.of_layer(space, layer, after=after, limit=_BATCH):
        yield records
        after = records[-1].key


def _fingerprint(space: SpaceReader, turn: Record) -> str:
    return sessions.fingerprint(space, turn.session_id, turn.role, turn.speaker, turn.text)


def _move_turns(target: SpaceWriter, turns: Sequence[Record]) -> dict[int, int]:
    """The new key of each turn that the target neither has already nor has forgotten."""
    arriving = [replace(turn, revision=0, fingerprint=_fingerprint(target, turn)) for turn in turns]
    identities = [sessions.identity_of(target, turn) for turn in arriving]
    had = sessions.forgotten(target, identities) | sessions.stored_identities(target, arriving)
    arriving = [turn for turn, identity in zip(arriving, identities, strict=True) if identity not in had]
    positions = {name: sessions.next_position(target, name) for name in {str(turn.session_id) for turn in arriving}}
    new_keys = {}
    for turn in arriving:
        new_keys[turn.key] = target.next_key()
        turn.key, turn.position = new_keys[turn.key], positions[str(turn.session_id)]
        positions[str(turn.session_id)] += 1
    memories.save(target, arriving)
    return new_keys


def _move_facts(
    source: SpaceReader, target: SpaceWriter, facts: list[Record], new_keys: dict[int, int], persona: PersonaSettings
) -> None:
    """With their claims, which also keeps extraction from reading those sentences again."""
    stated = [claim for claim in claims.of_facts(source, [fact.key for fact in facts]) if claim.turn_key in new_keys]
    backed = {claim.fact_key for claim in stated}
    taken = {record.id: record for record in memories.by_ids(target, [fact.id for fact in facts])}
    arriving = []
    for fact in facts:
        twin = taken.get(fact.id)
        if (fact.written or fact.key in backed) and not (twin and twin.text == fact.text):
            new_keys[fact.key] = target.next_key()
            waits = not fact.written and fact.valid_to is None
            arriving.append(
                replace(
                    fact,
                    key=new_keys[fact.key],
                    id=new_id("note") if twin else fact.id,
                    revision=0,
                    scene_key=None if waits else NO_SCENE,
                    superseded_by=None,
                )
            )
    target.insert(
        tables.claims,
        [
            {
                "key": target.next_key(),
                "turn_key": new_keys[claim.turn_key],
                "fact_key": fact_key,
                "body": claims.with_supports_at(claim, new_keys),
            }
            for claim in stated
            if (fact_key := new_keys.get(claim.fact_key or 0))
        ],
    )
    rebuild_facts(target, arriving)
    # Read again each time, since upholding one may have retired the next.
    standing = (memories.by_keys(target, [fact.key])[fact.key] for fact in arriving if fact.section)
    refresh_above(target, [old for fact in standing if fact.valid_to is None for old in uphold(target, fact)], persona)


def _move_history(source: SpaceReader, target: SpaceWriter, new_keys: dict[int, int]) -> None:
    history = tables.history
    steps = source.connection.execute(select(history).where(source.owns(history)).order_by(history.c.key)).all()
    target.insert(
        history,
        [
            {
                **step._asdict(),
                "key": target.next_key(),
                "memory_key": new_keys[step.memory_key],
                "turn_key": new_keys.get(step.turn_key),
            }
            for step in steps
            if step.memory_key in new_keys and (step.turn_key is None or step.turn_key in new_keys)
        ],
    )
