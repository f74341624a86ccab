"""Finds the session that a file's conversation belongs to, and which of its messages the space has had."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from stratamem import Memory, Message, SessionInfo, TooLargeError
from stratamem._schemas.fields import MAX_NAME_CHARS
from stratamem._schemas.lookup import Lookup, LookupRequest, Seen
from stratamem._store import clock
from stratamem._store.batches import batches
from stratamem._text.import_ids import UNNAMED, exported_session, landmark
from stratamem._text.message_marks import timelines
from stratamem_services.importers.load.comparison import Comparison
from stratamem_services.importers.load.ids import Session
from stratamem_services.importers.load.retry import RateLimitRetry

_BATCH_MESSAGES = 500
_BATCH_CHARS = 1_000_000
_BATCH_NAMES = 2000


class Plan(NamedTuple):
    session_id: str
    had: dict[int, Seen]
    """By the message's index in the file."""
    size: int = 0
    """How many positions of that session are taken."""


@dataclass
class Planner:
    memory: Memory
    user_id: str
    retrying: RateLimitRetry
    # Two conversations of one file are two, even if one starts with all of the other.
    _made: dict[str, str] = field(default_factory=dict)

    def plan(self, session: Session) -> Plan:
        if session.unnamed:
            return self._plain(session) if session.plain else self._table(session)
        names = [suffixed(session.id, each) for each in session.digests() if session.plain or each in session.marks[0]]
        names = names if any(message.id for message in session.messages) else []
        known = self._known([*names, session.id])
        # An earlier import may have had to set it apart from another conversation with the same ids.
        apart = [self._compare(session, name) for name in known if name != session.id][-1:]
        found = apart or self._exported(session, suffixed(session.id, ""))
        found = found or [self._compare(session, name) for name in known]
        return _plan(session, found[:1], found[0].session_id) if found else Plan(session.id, {})

    def forgotten_opening(self, session: Session) -> list[int]:
        """The indexes of its first messages, if an archive has marked their roles and times as a forgotten session."""
        said = {index: each for index, each in enumerate(session.messages) if each.content and session.unnamed}
        marks = list(
            timelines((each.role, None, clock.to_micros(each.at) if each.at else None) for each in said.values())
        )
        known = self.forgotten_among(list(filter(None, marks)))
        return list(said)[: max((count for count, mark in enumerate(marks, 1) if mark in known), default=0)]

    def forgotten_among(self, versions: Sequence[str]) -> set[str]:
        """Of the versions of notes, or the marks of conversations."""
        answers = (answer for batch in batches(versions, _BATCH_NAMES) for answer in self._ask("note_versions", batch))
        return {version for answer in answers for version in answer.note_versions}

    def _plain(self, session: Session) -> Plan:
        """A new session is named by the shortest opening that is free, so any longer or shorter version finds it."""
        names = [UNNAMED + each for each in session.digests()]
        known = self._known(names)
        earlier = [name for name in known if self._made.get(name, session.digest) == session.digest]
        found = [*(self._compare(session, name) for name in earlier), *self._exported(session, UNNAMED)]
        plan = _plan(session, found, next((name for name in names if name not in known), names[-1]))
        if plan.session_id not in known and not exported_session(plan.session_id):
            self._made[plan.session_id] = session.digest
        return plan

    def _table(self, session: Session) -> Plan:
        """Rows may have been put on top, so any of them may have opened the session."""
        openers = {UNNAMED + each for each in session.marks[0]}
        found = (self._compare(session, name) for name in self._known([UNNAMED + each for each in session.digests()]))
        fitting = [each for each in found if each.session_id in openers or each.is_a_version]
        fitting = [*fitting, *self._exported(session, UNNAMED)] or self._longer(session)
        fitting.sort(key=lambda each: -each.matched)
        return _plan(session, fitting, fitting[0].session_id if fitting else session.id)

    def _longer(self, session: Session) -> list[Comparison]:
        """Its versions that opened with a row that it lacks. One row in common could be chance."""
        if not (at := session.messages[0].at):
            return []
        then = (each.session_id for each in self._sessions if each.first_at <= at <= each.last_at)
        found = (self._compare(session, name) for name in then if name.startswith(UNNAMED))
        return [each for each in found if each.is_a_version and each.matched > 1]

    def _exported(self, session: Session, stem: str) -> list[Comparison]:
        """Its versions that an export has renamed."""
        if not (renamed := self._renamed.get(stem)):
            return []
        landmarks = {landmark(""), *(landmark(message.content) for message in session.messages)}
        found = (self._compare(session, name) for each in sorted(landmarks & renamed.keys()) for name in renamed[each])
        return [each for each in found if each.is_a_version]

    @cached_property
    def _sessions(self) -> list[SessionInfo]:
        return self.retrying(lambda: list(self.memory.sessions(user_id=self.user_id)))

    @cached_property
    def _renamed(self) -> dict[str, dict[str, list[str]]]:
        """By stem and by landmark."""
        renamed: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        for each in self._sessions:
            if parts := exported_session(each.session_id):
                renamed[parts[0]].setdefault(parts[1], []).append(each.session_id)
        return renamed

    def _known(self, names: Sequence[str]) -> list[str]:
        answers = (answer for batch in batches(names, _BATCH_NAMES) for answer in self._ask("session_ids", batch))
        known = {name for answer in answers for name in answer.session_ids}
        return [name for name in names if name in known]

    def _compare(self, session: Session, session_id: str) -> Comparison:
        (outline,) = self._ask("messages", [], session_id)
        answers = (each for batch in in_batches(session.messages) for each in self._ask("messages", batch, session_id))
        fingerprints = [forms for answer in answers for forms in answer.fingerprints]
        return Comparison(session, session_id, [Seen(**dict(each)) for each in outline.known], fingerprints)

    def _ask(self, about: str, items: Sequence[Any], session_id: str | None = None) -> Iterator[Lookup]:
        request = LookupRequest.model_validate({"user_id": self.user_id, "session_id": session_id, about: items})
        try:
            yield self.retrying(self.memory._link.backend().look_up, request)
        except TooLargeError:
            if len(items) <= 1:
                raise
            yield from self._ask(about, items[: len(items) // 2], session_id)
            yield from self._ask(about, items[len(items) // 2 :], session_id)


def _plan(session: Session, found: Sequence[Comparison], session_id: str) -> Plan:
    """An unnamed conversation of plain JSON goes on where its latest stored part is, and else in `session_id`."""
    had: dict[int, Seen] = {}
    for comparison in found:
        had = comparison.same_messages() | had
    done, before = 0, -1
    # A later part may be in a session with a shorter name, which was compared first.
    while session.plain and before < done:
        before = done
        for comparison in found:
            for part in comparison.continued(dict(had), done):
                had |= part
                if max(part) >= done:
                    done = max(part) + 1
                    if session.unnamed and any(seen.turn_id for seen in part.values()):
                        session_id = comparison.session_id
    positions = (seen.position + 1 for each in found if each.session_id == session_id for seen in each.known)
    return Plan(session_id, had, max(positions, default=0))


def suffixed(name: str, mark: str) -> str:
    return f"{name[: MAX_NAME_CHARS - 9]}~{mark[:8]}"


def in_batches(messages: list[Message]) -> Iterator[list[Message]]:
    batch: list[Message] = []
    chars = 0
    for message in messages:
        if batch and (len(batch) == _BATCH_MESSAGES or chars + len(message.content) > _BATCH_CHARS):
            yield batch
            batch, chars = [], 0
        batch.append(message)
        chars += len(message.content)
    if batch:
        yield batch
