"""Names the sessions that a file does not name. Stored data depends on these digests, so they never change.

A name comes from what was said, never from a file's name or bytes: a file saved again in another way is the same
import, and another file under the same name is not.
"""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from stratamem._schemas.messages import Message
from stratamem._text.canonical import canonical
from stratamem._text.import_ids import UNNAMED


class Mark(NamedTuple):
    """The digests of one message."""

    canonical: str
    as_spaced: str
    """Sessions from before schema 0005 are named by this one."""


@dataclass(frozen=True)
class Session:
    id: str
    messages: list[Message]
    digest: str
    marks: list[Mark] = field(default_factory=list)
    plain: bool = False
    """Of plain JSON, where many conversations open alike. A table or a transcript is known by its opening."""

    @property
    def unnamed(self) -> bool:
        return self.id == UNNAMED + self.digest

    def digests(self) -> list[str]:
        """All that may name it or an earlier version of it. Those that a new session takes come first."""
        forms: list[Iterable[str]] = list(zip(*self.marks, strict=True))
        if self.plain:
            forms = [[*_openings(forms[0]), digest([self.digest])], _openings(forms[1])]
        return list(dict.fromkeys(each for form in forms for each in form))


def mark_of(message: Message, at: datetime | None) -> Mark:
    forms = (message.name and canonical(message.name), canonical(message.content)), (message.name, message.content)
    return Mark(*(digest([message.role, name, message.id, at and at.timestamp(), text]) for name, text in forms))


def plain_session(session_id: str | None, messages: Sequence[Message], marks: list[Mark]) -> Session:
    whole = digest([mark.canonical for mark in marks])
    return Session(session_id or UNNAMED + whole, list(messages), whole, marks, plain=True)


def growing_session(session_id: str | None, messages: Sequence[Message], marks: list[Mark]) -> Session:
    return Session(session_id or UNNAMED + marks[0].canonical, list(messages), marks[0].canonical, marks)


def _openings(digests: Iterable[str]) -> Iterator[str]:
    """The digest that the conversation had after each of its messages, in linear time."""
    running = hashlib.sha256(b"[")
    for number, each in enumerate(digests):
        running.update(f'{", " if number else ""}"{each}"'.encode())
        ended = running.copy()
        ended.update(b"]")
        yield ended.hexdigest()[:16]


def digest(value: object) -> str:
    text = unicodedata.normalize("NFC", json.dumps(value, ensure_ascii=False))
    return hashlib.sha256(text.encode()).hexdigest()[:16]
