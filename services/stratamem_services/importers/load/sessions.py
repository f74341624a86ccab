"""Checks a reader's entries and groups them into sessions. Only one session is in memory at a time."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from pydantic import BaseModel

from stratamem._guard.off_record import off_record
from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import Name, Role, parse
from stratamem._schemas.messages import Message
from stratamem._text.delimiters import without_echo
from stratamem_services.importers.entries import Choices, ImportedMessage, LeftOut
from stratamem_services.importers.formats.whatsapp import is_ios_notice
from stratamem_services.importers.io.spool import Spool, Spooled
from stratamem_services.importers.load.ids import Mark, Session, growing_session, mark_of, plain_session
from stratamem_services.importers.load.owners import Owners, owner_of
from stratamem_services.importers.times import Clock, as_a_message_reads_it

__all__ = ["Grouping", "Session"]


class _Named(BaseModel):
    session_id: Name | None


class _Row(NamedTuple):
    place: str
    role: Role
    content: str
    name: str | None
    id: str | None
    at: object
    maybe_at: bool
    owner: str | None


class _Key(NamedTuple):
    session_id: str | None
    conversation: str
    plain: bool


class Grouping:
    def __init__(self, choices: Choices, clock: Clock, owners: Owners, left_out: Counter[str]) -> None:
        self.messages = 0
        self.undated = 0
        # The names under which users speak.
        self.people: dict[str, None] = {}
        self._choices, self._clock, self._owners, self._left_out = choices, clock, owners, left_out
        self._rows: Spool[_Row] = Spool()
        self._groups: dict[_Key, array[int]] = {}

    def add(self, entry: ImportedMessage) -> None:
        try:
            session_id = parse(_Named, {"session_id": entry.session_id}).session_id
            message = parse(Message, entry.message)
        except InvalidInputError as error:
            raise InvalidInputError(f"{entry.place}: {error}") from None
        owner = owner_of(entry.owner)
        if message.role == "user":
            # On other messages the field may name the bot.
            self._owners.notice(owner, entry.place)
        at = str(entry.at)[:40] if isinstance(entry.at, list | dict) else entry.at
        self._clock.notice(at, entry.place)
        key = _Key(session_id, "" if session_id else entry.conversation, entry.plain)
        if session_id is None and self._choices.session is not None:
            key = _Key(self._choices.session, "", plain=False)
        row = _Row(entry.place, message.role, message.content, message.name, message.id, at, entry.maybe_at, owner)
        self._groups.setdefault(key, array("q")).append(self._rows.put(row))

    def sessions(self) -> Sequence[Session]:
        spool: Spool[Session] = Spool()
        starts: dict[int, datetime | None] = {}
        for key, offsets in self._groups.items():
            rows = list(map(self._rows.get, offsets))
            messages, marks = self._checked(self._taken(rows if key.plain else self._oldest_first(rows)), key.plain)
            messages = self._screened(messages)
            if kept := [message for message in messages if message.content]:
                self.messages += len(kept)
                self.undated += sum(message.at is None for message in kept)
                self.people |= {message.name: None for message in kept if message.name and message.role == "user"}
                session = (plain_session if key.plain else growing_session)(key.session_id, messages, marks)
                starts[spool.put(session)] = None if key.plain else messages[0].at
        # Exports list the newest conversation first, and memory is best built in the order in which things were said.
        dated = {offset: at for offset, at in starts.items() if at}
        return Spooled(spool, sorted(dated, key=dated.__getitem__) if len(dated) == len(starts) else starts)

    def _oldest_first(self, rows: list[_Row]) -> list[_Row]:
        """A table that lists the newest row first would open with another message each time that it grows."""
        first, last = self._time(rows[0]), self._time(rows[-1])
        if not (first and last and last < first):
            return rows
        if not all(a and b and b <= a for a, b in pairwise(map(self._time, rows))):
            return rows
        # A question and its answer may share a row.
        lines = [list(own) for _, own in groupby(rows, key=lambda row: row.place)]
        return [row for line in reversed(lines) for row in line]

    def _taken(self, rows: list[_Row]) -> Iterator[_Row]:
        """A message that names no user belongs to the one who spoke last."""
        users = self._owners.first_at
        owner = next((row.owner for row in rows if row.owner in users), None)
        for row in rows:
            owner = row.owner if row.owner in users else owner
            if self._owners.takes(owner):
                yield row
            else:
                self._left_out[LeftOut.OTHER_USER] += 1

    def _checked(self, rows: Iterator[_Row], plain: bool) -> tuple[list[Message], list[Mark]]:
        messages: list[Message] = []
        marks: list[Mark] = []
        seen: dict[str, _Row] = {}
        for row in rows:
            at = self._time(row) or (messages[-1].at if messages and not plain else None)
            if row.id is not None and (earlier := seen.setdefault(row.id, row)) is not row:
                same = (row.role, row.content, row.name) == (earlier.role, earlier.content, earlier.name)
                if not same or (plain and not row.maybe_at and self._time(earlier) != at):
                    raise InvalidInputError(f"{row.place}: id: is already used by another message, at {earlier.place}")
                self._left_out[LeftOut.REPEATED] += 1
                continue
            message = Message.model_construct(role=row.role, content=row.content, name=row.name, id=row.id, at=at)
            # Plain JSON is known by the time that the API itself reads in it, whatever more is read here.
            known_at = at if not plain else None if row.maybe_at else as_a_message_reads_it(row.at) or at
            messages.append(message)
            marks.append(mark_of(message, known_at))
        return messages, marks

    def _screened(self, messages: list[Message]) -> list[Message]:
        """What is left out keeps its place, without its text, because the session and the others are known by it.

        The engine would miss a reply that repeats a secret, if the two were sent in different batches.
        """
        reasons = dict.fromkeys(off_record(messages), LeftOut.OFF_RECORD)
        for index, message in enumerate(messages):
            if not without_echo(message.content).strip():
                reasons[index] = LeftOut.HIDDEN
            elif is_ios_notice(message.name, message.content):
                reasons[index] = LeftOut.NOTICE
        self._left_out.update(reasons.values())
        return [each.model_copy(update={"content": ""}) if n in reasons else each for n, each in enumerate(messages)]

    def _time(self, row: _Row) -> datetime | None:
        if row.maybe_at:
            return self._clock.read_if_a_time(row.at, row.place)
        return self._clock.read(row.at, row.place)
