"""Gives arriving turns and tombstones their positions in a space that has sessions of its own."""

from collections import defaultdict, deque
from dataclasses import replace

from stratamem._store import memories, sessions, tombstones
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter
from stratamem._store.tombstones import Tombstone


class Placement:
    """Keeps each tombstone between the turns that it stood between, since only they can tell it in a transcript."""

    def __init__(self) -> None:
        self._waiting: defaultdict[str | None, deque[Tombstone]] = defaultdict(deque)
        self._placed: list[Tombstone] = []
        self._next: dict[str, int] = {}
        self._returning: set[Tombstone] = set()
        self._shared: set[str] = set()
        self.sessions: set[str] = set()
        """Those that have had a turn placed."""

    def expect(self, tombstone: Tombstone) -> None:
        """In order of position, and before any turn."""
        self._waiting[tombstone.session_id].append(tombstone)

    def skip(self, turn: Record) -> None:
        """The space has or had this turn, so what follows it goes on from there."""
        self._shared.add(str(turn.session_id))

    def place(self, space: SpaceWriter, turn: Record) -> int:
        session_id = str(turn.session_id)
        self._place_tombstones(space, session_id, turn.position)
        self.sessions.add(session_id)
        return self._take(session_id)

    def save(self, space: SpaceWriter) -> None:
        """After each batch of turns. Others may add to the sessions before the next."""
        tombstones.add(space, self._placed)
        self._placed, self._next = [], {}

    def finish(self, space: SpaceWriter) -> None:
        """After the notes too, which a tombstone of an earlier version must not keep out."""
        notes = self._waiting.pop(None, ())
        self._placed += sorted(set(notes) - tombstones.known(space, notes), key=lambda each: each.id)
        for session_id in list(self._waiting):
            self._place_tombstones(space, str(session_id), None)
        self.save(space)

    def _place_tombstones(self, space: SpaceWriter, session_id: str, before: int | None) -> None:
        waiting = self._waiting[session_id]
        if session_id not in self._next:
            self._next[session_id] = sessions.next_position(space, session_id)
            if waiting and session_id not in self.sessions:
                # Turns that left in a merge and come back take new places, and the entries between them must follow.
                if before is not None and session_id not in self._shared:
                    self._returning |= tombstones.known(space, waiting)
                wanted = {*_new_among(space, session_id, waiting), *self._returning}
                waiting = self._waiting[session_id] = deque(each for each in waiting if each in wanted)
                # A free position, or the last turn of another conversation would pass for a tombstone's neighbour.
                if waiting and self._next[session_id] and session_id not in self._shared:
                    self._next[session_id] += 1
        while waiting and (before is None or waiting[0].position < before):
            if (tombstone := waiting.popleft()) in self._returning:
                tombstones.move(space, tombstone, self._take(session_id))
            else:
                self._placed.append(replace(tombstone, position=self._take(session_id)))

    def _take(self, session_id: str) -> int:
        self._next[session_id] += 1
        return self._next[session_id] - 1


def _new_among(space: SpaceWriter, session_id: str, arriving: deque[Tombstone]) -> deque[Tombstone]:
    """A second entry for one message, or one for a message that the space holds, would take a new one for it."""
    known = tombstones.known(space, arriving)
    held = {record.id for record in memories.by_ids(space, [each.id for each in arriving])}
    had = {(each.role, each.message_id or each.at) for each in sessions.seen(space, session_id) if each.role}
    return deque(
        each
        for each in arriving
        if each not in known and each.id not in held
        if each.fingerprint or (each.role, each.message_id or each.at) not in had
    )
