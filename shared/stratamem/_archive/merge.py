"""Adds another space's contents to a space that has a past of its own, from a merge or from an archive.

Turns and notes come in, and so do the facts that their turns no longer tell in full, such as edited ones. The others
are distilled again, which merges them with what the space knows and retires what stopped being true. What it has, or
has forgotten, stays out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import groupby
from typing import Any, cast

from stratamem._archive.positions import Placement
from stratamem._archive.snapshot import Piece, StoredStep
from stratamem._lifecycle.edit import uphold
from stratamem._lifecycle.provenance import withdraw
from stratamem._lifecycle.rederive import rebuild_facts, refresh_above
from stratamem._pipeline.sessions import one_more_pass
from stratamem._priority import yielding
from stratamem._schemas.claims import ClaimBody
from stratamem._schemas.fields import Layer
from stratamem._schemas.settings import PersonaSettings
from stratamem._store import lanes, memories, sessions, summaries, tables, tombstones
from stratamem._store.claims import StoredClaim
from stratamem._store.jobs import JobRecord
from stratamem._store.long_write import Writes
from stratamem._store.records import AGED, GAP, NO_SCENE, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.summaries import SessionRecord
from stratamem._store.tombstones import Tombstone

# What follows such a gap has lost its subject, and would be read as said of the speaker.
_CUT_MID_SENTENCE = re.compile(re.escape(GAP) + r"\s*[,;，；、a-z]")


class SpaceMerge:
    """Call `take`, then have `writes` run `finish`, then call `retire_contradicted`."""

    def __init__(self, writes: Writes, persona: PersonaSettings, source: SpaceReader | None = None) -> None:
        """`source` is the space that is merged."""
        self._writes = writes
        self._persona = persona
        self._source = source
        self._excerpts: set[str] = set()
        self._aged: set[int] = set()
        self._facts: dict[int, Record] = {}
        self._claims: defaultdict[int | None, list[StoredClaim]] = defaultdict(list)
        self._left_out: defaultdict[int | None, list[StoredClaim]] = defaultdict(list)
        self._loose: list[StoredClaim] = []
        self._steps: list[StoredStep] = []
        self._new_keys: dict[int, int] = {}
        self._placement = Placement()
        self._committed: set[str] = set()
        self._standing: list[int] = []
        self.stored: Counter[Layer] = Counter()
        self.kept_out: set[int] = set()
        """The keys of the turns and facts that a ledger has."""

    def take(self, pieces: Iterable[Piece]) -> None:
        for are_turns, run in groupby(pieces, lambda piece: isinstance(piece, Record) and piece.layer == "turn"):
            if are_turns:
                self._writes.each(cast(Iterable[Record], run), self._store_turns)
            else:
                for piece in yielding(run):
                    self._note(piece)
        backed = (fact for fact in self._facts.values() if fact.written or fact.key in self._claims)
        self._writes.each(backed, self._store_facts)
        self._writes.each(self._steps, self._store_steps)
        self._writes.each(self._loose, self._store_loose)
        arrived = {fact.id: fact for fact in self._facts.values() if fact.key in self._new_keys}
        self._writes.each((fact for fact in arrived.values() if fact.key in self._left_out), self._withdraw)
        linked = (fact for fact in arrived.values() if fact.superseded_by or fact.maybe_changed_by)
        self._writes.each(linked, partial(self._link, arrived))

    def finish(self, space: SpaceWriter) -> JobRecord:
        lanes.void(space, "distil")
        self._placement.finish(space)
        if self.stored["fact"]:
            refresh_above(space, [], self._persona)
        job = one_more_pass(space, self.stored["turn"])
        if self._loose:
            lanes.advance(space, replace(lanes.get(space, "distil"), stage="reconcile"), more=True)
        for session_id in self._committed & self._placement.sessions:
            summaries.put(space, replace(summaries.get(space, session_id), wanted_key=job.last_key))
        return job

    def retire_contradicted(self) -> None:
        """This changes older facts, which a failed import could not undo."""
        self._writes.each(self._standing, self._uphold)

    def _uphold(self, space: SpaceWriter, keys: Sequence[int]) -> None:
        # Read one at a time, since upholding one may have retired the next.
        standing = (fact for key in keys for fact in memories.by_keys(space, [key]).values())
        active = (fact for fact in standing if fact.valid_to is None)
        if changed := [other for fact in active for other in uphold(space, fact, retire=bool(fact.section))]:
            refresh_above(space, changed, self._persona)

    def _note(self, piece: Piece) -> None:
        if isinstance(piece, Tombstone):
            self._placement.expect(piece)
        elif isinstance(piece, Record) and piece.layer == "fact" and self._must_move(piece):
            self._facts[piece.key] = piece
        elif isinstance(piece, StoredClaim) and piece.fact_key in self._facts:
            (self._claims if piece.turn_key in self._new_keys else self._left_out)[piece.fact_key].append(piece)
        elif isinstance(piece, StoredClaim) and piece.turn_key in self._aged and piece.turn_key in self._new_keys:
            self._loose.append(piece)
        elif isinstance(piece, StoredStep) and (piece.memory_key in self._facts or piece.memory_key in self._new_keys):
            self._steps.append(piece)
        elif isinstance(piece, SessionRecord) and piece.wanted_key:
            self._committed.add(piece.session_id)

    def _must_move(self, fact: Record) -> bool:
        """Whether distilling its turns again could miss it, or miss that a fact since forgotten had ended it."""
        lost_its_successor = fact.valid_to is not None and fact.superseded_by is None and not fact.timed_out
        lost_its_context = any(turn_id in self._excerpts for turn_id, *_ in fact.sources)
        return fact.written or bool(fact.edited) or lost_its_successor or lost_its_context

    def _store_turns(self, space: SpaceWriter, turns: list[Record]) -> None:
        self._excerpts.update(
            turn.id for turn in turns if turn.kind == "excerpt" or _CUT_MID_SENTENCE.search(turn.text)
        )
        self._aged.update(turn.key for turn in turns if AGED in turn.edited)
        forgotten = self._forgotten(space, turns)
        turns = [
            replace(turn, revision=0, fingerprint=sessions.fingerprint_on_arrival(space, turn, self._source))
            for turn in turns
        ]
        stored = sessions.stored_identities(space, turns)
        had = {record.id for record in memories.by_ids(space, [turn.id for turn in turns])}
        arriving = []
        for turn in turns:
            if turn.key not in forgotten and turn.id not in had and sessions.identity_of(space, turn) not in stored:
                self._new_keys[turn.key] = space.next_key()
                position = self._placement.place(space, turn)
                arriving.append(replace(turn, key=self._new_keys[turn.key], position=position))
            else:
                self._placement.skip(turn)
        memories.save(space, arriving)
        self._placement.save(space)
        self.stored["turn"] += len(arriving)

    def _forgotten(self, space: SpaceReader, records: Sequence[Record]) -> set[int]:
        """The keys of those that a ledger has: by their id, the fingerprint that they bring, or a turn's own words."""
        keys = set()
        for ledger in (space, *sessions.merged_in(space)):
            turns = (record for record in records if record.layer == "turn")
            worded = (
                replace(turn, fingerprint=own) for turn in turns for own in sessions.fingerprints_of(ledger, turn)
            )
            identities = [(sessions.identity_of(ledger, r), r.key) for r in (*records, *worded) if r.fingerprint]
            known = sessions.forgotten(ledger, [identity for identity, _ in identities])
            keys |= {key for identity, key in identities if identity in known} | tombstones.forgotten_keys(
                ledger, records
            )
        self.kept_out |= keys
        return keys

    def _store_facts(self, space: SpaceWriter, facts: list[Record]) -> None:
        """With their claims, which also keeps extraction from reading those sentences again."""
        arriving, claims = [], []
        for fact in self._new_among(space, facts):
            key = self._new_keys[fact.key] = space.next_key()
            scene_key = None if not fact.written and fact.valid_to is None else NO_SCENE
            wording: dict[str, Any] = {name: self._rekeyed(getattr(fact, name)) for name in ("claim", "corrected_from")}
            unlinked = replace(fact, superseded_by=None, maybe_changed_by=[])
            arriving.append(replace(unlinked, key=key, revision=0, scene_key=scene_key, **wording))
            for claim in self._claims[fact.key]:
                turn_key = self._new_keys[claim.turn_key]
                claims.append(StoredClaim(space.next_key(), turn_key, key, self._rekeyed(claim.body)))
        space.insert(tables.claims, list(map(asdict, claims)))
        rebuild_facts(space, arriving)
        self._standing += [fact.key for fact in arriving if fact.claim["cues"]]
        self.stored["fact"] += len(arriving)

    def _store_loose(self, space: SpaceWriter, loose: list[StoredClaim]) -> None:
        """A turn with an aged fact is not read again, so its other claims are reconciled as they are."""
        keys = self._new_keys
        rows = [StoredClaim(space.next_key(), keys[each.turn_key], None, self._rekeyed(each.body)) for each in loose]
        space.insert(tables.claims, list(map(asdict, rows)))

    def _withdraw(self, space: SpaceWriter, facts: list[Record]) -> None:
        """An edit keeps no word of a turn that stayed out, since forgetting that turn would not find it."""
        keys = self._new_keys
        stored = list(memories.by_keys(space, (keys[fact.key] for fact in facts)).values())
        lost = [replace(claim, fact_key=keys[fact.key]) for fact in facts for claim in self._left_out[fact.key]]
        withdraw(space, stored, lost, {})
        rebuild_facts(space, stored)

    def _link(self, arrived: Mapping[str, Record], space: SpaceWriter, facts: list[Record]) -> None:
        """Name again the later facts that came with these, perhaps under new ids. The others are distilled anew."""
        named = (each for fact in facts for each in (fact.id, fact.superseded_by or "", *fact.maybe_changed_by))
        keys = {each: self._new_keys[arrived[each].key] for each in named if each in arrived}
        stored = memories.by_keys(space, keys.values())
        ids = {each: stored[key].id for each, key in keys.items() if key in stored}
        linked = [
            replace(
                stored[keys[fact.id]],
                superseded_by=ids.get(fact.superseded_by or ""),
                maybe_changed_by=[ids[each] for each in fact.maybe_changed_by if each in ids],
            )
            for fact in facts
            if fact.id in ids
        ]
        memories.save(space, linked)

    def _new_among(self, space: SpaceReader, facts: Sequence[Record]) -> list[Record]:
        """Where another memory has a fact's id, it takes a second one, which is the same each time that it comes."""
        renamed = [replace(f, id=f"note_{space.digest('renamed', f.id, f.fingerprint)[:20]}") for f in facts]
        gone = self._forgotten(space, [*facts, *renamed])
        taken = {record.id: record for record in memories.by_ids(space, [f.id for f in (*facts, *renamed)])}
        new = []
        for fact, other in zip(facts, renamed, strict=True):
            twin = taken.get(fact.id)
            same = twin and (twin.text == fact.text or (fact.written and twin.fingerprint == fact.fingerprint))
            if not same and fact.key not in gone and other.id not in taken:
                new.append(other if twin else fact)
        return new

    def _rekeyed(self, claim: ClaimBody) -> ClaimBody:
        if not claim.get("supports"):
            return claim
        supports = [support for support in claim["supports"] if support["turn_key"] in self._new_keys]
        return {**claim, "supports": [{**s, "turn_key": self._new_keys[s["turn_key"]]} for s in supports]}

    def _store_steps(self, space: SpaceWriter, steps: list[StoredStep]) -> None:
        keys = self._new_keys
        moved = [
            replace(step, key=space.next_key(), memory_key=keys[step.memory_key], turn_key=keys.get(step.turn_key or 0))
            for step in steps
            if step.memory_key in keys and (step.turn_key is None or step.turn_key in keys)
        ]
        space.insert(tables.history, list(map(asdict, moved)))
