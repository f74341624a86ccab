"""Adds another space's contents to a space that has a past of its own, from a merge or from an archive.

Turns and notes come in, and so do the facts that their turns no longer tell in full, such as edited ones. The others
are distilled again, which merges them with what the space knows and retires what stopped being true. What it has, or
has forgotten, stays out.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from stratamem._contract.fields import Layer
from stratamem._contract.settings import PersonaSettings
from stratamem._engine.editing import uphold
from stratamem._engine.placement import Placement
from stratamem._engine.upkeep import rebuild_facts, refresh_above
from stratamem._pipeline.sessions import one_more_pass
from stratamem._store import lanes, memories, sessions, summaries, tables, tombstones
from stratamem._store.claims import StoredClaim
from stratamem._store.contents import Piece, StoredStep
from stratamem._store.jobs import JobRecord
from stratamem._store.records import NO_SCENE, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter, batches
from stratamem._store.summaries import SessionRecord
from stratamem._store.tombstones import Tombstone

_BATCH = 2000


class Arrived(NamedTuple):
    job: JobRecord
    stored: Counter[Layer]
    forgotten: int = 0
    """The turns and facts that a ledger kept out."""


def absorb(
    space: SpaceWriter, pieces: Iterable[Piece], persona: PersonaSettings, source: SpaceReader | None = None
) -> Arrived:
    """`source` is the space that is merged."""
    lanes.void(space, "distil")
    arrival = _Arrival(space, source)
    for piece in pieces:
        arrival.take(piece)
    arrival.store_turns()
    turns = len(arrival.new_keys)
    facts = arrival.store_facts(persona)
    arrival.placement.finish(space)
    job = one_more_pass(space, turns)
    for session_id in arrival.committed & arrival.placement.sessions:
        summaries.put(space, replace(summaries.get(space, session_id), wanted_key=job.last_key))
    return Arrived(job, Counter({"turn": turns, "fact": facts}), len(arrival.kept_out))


class _Arrival:
    def __init__(self, space: SpaceWriter, source: SpaceReader | None) -> None:
        self._space = space
        self._source = source
        self._ledgers = [space, *sessions.merged_in(space)]
        self._turns: list[Record] = []
        self._excerpts: set[str] = set()
        self._facts: dict[int, Record] = {}
        self._claims: list[StoredClaim] = []
        self._steps: list[StoredStep] = []
        self.new_keys: dict[int, int] = {}
        self.placement = Placement()
        self.committed: set[str] = set()
        self.kept_out: set[int] = set()

    def take(self, piece: Piece) -> None:
        if isinstance(piece, Tombstone):
            self.placement.expect(piece)
            return
        if isinstance(piece, Record) and piece.layer == "turn":
            self._turns.append(piece)
            if piece.kind == "excerpt":
                self._excerpts.add(piece.id)
            if len(self._turns) == _BATCH:
                self.store_turns()
            return
        self.store_turns()
        if isinstance(piece, Record) and piece.layer == "fact" and self._must_move(piece):
            self._facts[piece.key] = piece
        elif isinstance(piece, StoredClaim) and piece.fact_key in self._facts and piece.turn_key in self.new_keys:
            self._claims.append(piece)
        elif isinstance(piece, StoredStep) and (piece.memory_key in self._facts or piece.memory_key in self.new_keys):
            self._steps.append(piece)
        elif isinstance(piece, SessionRecord) and piece.wanted_key:
            self.committed.add(piece.session_id)

    def _must_move(self, fact: Record) -> bool:
        """Whether distilling its turns again could miss it, or miss that a fact since forgotten had ended it."""
        lost_its_successor = fact.valid_to is not None and fact.superseded_by is None
        lost_its_context = any(turn_id in self._excerpts for turn_id, *_ in fact.sources)
        return fact.written or bool(fact.edited) or lost_its_successor or lost_its_context

    def store_turns(self) -> None:
        turns, self._turns, space = self._turns, [], self._space
        if not turns:
            return
        forgotten = self._forgotten(turns)
        turns = [
            replace(turn, revision=0, fingerprint=sessions.fingerprint_on_arrival(space, turn, self._source))
            for turn in turns
        ]
        stored = sessions.stored_identities(space, turns)
        had = {record.id for record in memories.by_ids(space, [turn.id for turn in turns])}
        arriving = []
        for turn in turns:
            if turn.key not in forgotten and turn.id not in had and sessions.identity_of(space, turn) not in stored:
                self.new_keys[turn.key] = space.next_key()
                arriving.append(replace(turn, key=self.new_keys[turn.key], position=self.placement.place(space, turn)))
            else:
                self.placement.skip(turn)
        memories.save(space, arriving)
        self.placement.save(space)

    def _forgotten(self, records: Sequence[Record]) -> set[int]:
        """The keys of those that a ledger has: by their id, the fingerprint that they bring, or a turn's own words."""
        keys = set()
        for ledger in self._ledgers:
            turns = (record for record in records if record.layer == "turn")
            worded = (
                replace(turn, fingerprint=own) for turn in turns for own in sessions.fingerprints_of(ledger, turn)
            )
            identities = [(sessions.identity_of(ledger, r), r.key) for r in (*records, *worded) if r.fingerprint]
            known = sessions.forgotten(ledger, [identity for identity, _ in identities])
            keys |= {key for identity, key in identities if identity in known} | tombstones.keys_buried(ledger, records)
        self.kept_out |= keys
        return keys

    def store_facts(self, persona: PersonaSettings) -> int:
        """With their claims, which also keeps extraction from reading those sentences again."""
        space, backed = self._space, {claim.fact_key for claim in self._claims}
        arriving = []
        for batch in batches([fact for fact in self._facts.values() if fact.written or fact.key in backed]):
            for fact in self._new_among(batch):
                self.new_keys[fact.key] = space.next_key()
                scene_key = None if not fact.written and fact.valid_to is None else NO_SCENE
                arriving.append(
                    replace(
                        fact,
                        key=self.new_keys[fact.key],
                        revision=0,
                        scene_key=scene_key,
                        superseded_by=None,
                        claim=self._rekeyed(fact.claim),
                        corrected_from=self._rekeyed(fact.corrected_from),
                    )
                )
        self._store_rows()
        rebuild_facts(space, arriving)
        # Read again each time, since upholding one may have retired the next.
        standing = (memories.by_keys(space, [fact.key])[fact.key] for fact in arriving if fact.section)
        retired = [old for fact in standing if fact.valid_to is None for old in uphold(space, fact)]
        if arriving:
            refresh_above(space, retired, persona)
        return len(arriving)

    def _new_among(self, facts: Sequence[Record]) -> list[Record]:
        """Where another memory has a fact's id, it takes a second one, which is the same each time that it comes."""
        renamed = [replace(f, id=f"note_{self._space.digest('renamed', f.id, f.fingerprint)[:20]}") for f in facts]
        gone = self._forgotten([*facts, *renamed])
        taken = {record.id: record for record in memories.by_ids(self._space, [f.id for f in (*facts, *renamed)])}
        new = []
        for fact, other in zip(facts, renamed, strict=True):
            twin = taken.get(fact.id)
            same = twin and (twin.text == fact.text or (fact.written and twin.fingerprint == fact.fingerprint))
            if not same and fact.key not in gone and other.id not in taken:
                new.append(other if twin else fact)
        return new

    def _rekeyed(self, claim: dict[str, Any]) -> dict[str, Any]:
        if not claim.get("supports"):
            return claim
        supports = [support for support in claim["supports"] if support["turn_key"] in self.new_keys]
        return {**claim, "supports": [{**s, "turn_key": self.new_keys[s["turn_key"]]} for s in supports]}

    def _store_rows(self) -> None:
        space, keys = self._space, self.new_keys
        claims = [
            StoredClaim(space.next_key(), keys[claim.turn_key], fact_key, self._rekeyed(claim.body))
            for claim in self._claims
            if (fact_key := keys.get(claim.fact_key or 0))
        ]
        steps = [
            replace(step, key=space.next_key(), memory_key=keys[step.memory_key], turn_key=keys.get(step.turn_key or 0))
            for step in self._steps
            if step.memory_key in keys and (step.turn_key is None or step.turn_key in keys)
        ]
        space.insert(tables.claims, list(map(asdict, claims)))
        space.insert(tables.history, list(map(asdict, steps)))
