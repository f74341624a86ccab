"""One-way names for forgotten messages whose session cannot be named in an archive.

They are made of ids, roles and times, never of text, and take no key, so any store can make them of what it is sent.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

from stratamem._text import import_ids

PREFIX = "mark_"
QUARTER_HOUR = 900_000_000
"""In microseconds. A mere date is a multiple of this in every zone."""

Told = tuple[str | None, str | None, int | None]
"""A message's role, id and time."""


def of_conversation(session_id: str, messages: Sequence[Told]) -> list[str]:
    """A session's name that is a digest of its text goes into none of them."""
    if import_ids.session_stem(session_id):
        return list(filter(None, list(timelines(messages))[-1:]))
    own = (mark for told in messages for mark in of_message(session_id, told)[:1])
    return [*own, *list(outlines(session_id, (role for role, _, _ in messages)))[-1:]]


def of_message(session_id: str, told: Told) -> list[str]:
    """By an id of the caller's own, and by a time that is no mere date."""
    role, message_id, at = told
    message_id = None if import_ids.is_numbered(message_id) else import_ids.safe_message_id(message_id, whole=False)
    names = (message_id, at if _is_precise(at) else None)
    return [_mark("message", session_id, role, name) for name in names if name]


def outlines(session_id: str, roles: Iterable[str | None]) -> Iterator[str]:
    """After each message, the mark of a conversation that ends there."""
    mark = _mark("outline", session_id)
    for role in roles:
        yield (mark := _mark(mark, role))


def timelines(messages: Iterable[Told]) -> Iterator[str | None]:
    """As `outlines`, for a conversation with no name. None while it has no precise time, since many look like that."""
    mark, precise = _mark("timeline"), False
    for role, _, at in messages:
        mark, precise = _mark(mark, role, at), precise or _is_precise(at)
        yield mark if precise else None


def _is_precise(at: int | None) -> bool:
    return bool(at and at % QUARTER_HOUR)


def _mark(*parts: str | int | None) -> str:
    named = "\0".join(f"{type(part).__name__}:{part}" for part in parts)
    return PREFIX + hashlib.sha256(named.encode()).hexdigest()[:20]
