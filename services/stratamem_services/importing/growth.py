"""Finds the earlier, shorter versions of a plain JSON conversation that the store already has.

Such a conversation may be known by a digest of all of it, so one more message changes its ids. Each part is sent
under the ids of the version that first brought it, and so nothing is stored twice.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace

from stratamem_services.importing.identities import UNNAMED, Session, openings, plain_session

StoredIds = Callable[[str], Iterable[str]]
"""The message ids of a session's turns."""


def depends_on_its_length(session: Session) -> bool:
    return bool(session.marks) and (_is_unnamed(session) or not all(m.has_id or m.has_time for m in session.marks))


def parts(session: Session, stored_sessions: Container[str], stored_ids: StoredIds) -> Iterator[Session]:
    unnamed = _is_unnamed(session)
    ids = set(stored_ids(session.id)) if not unnamed and session.id in stored_sessions else set()
    stems = {message_id.rpartition("-")[0] for message_id in ids}
    done = 0
    for count, digest in enumerate(openings(session.marks), 1):
        if UNNAMED + digest in stored_sessions if unnamed else digest in stems:
            version = plain_session(None if unnamed else session.id, session.messages[:count], session.marks[:count])
            has = set(stored_ids(version.id)) if unnamed else ids
            # What comes before its first stored message was forgotten, or belongs to an earlier version.
            start = next((index for index, message in enumerate(version.messages) if message.id in has), done)
            yield replace(version, messages=version.messages[max(start, done) :])
            done = count
    if done < len(session.messages):
        yield replace(session, messages=session.messages[done:])


def _is_unnamed(session: Session) -> bool:
    return session.id == UNNAMED + session.digest
