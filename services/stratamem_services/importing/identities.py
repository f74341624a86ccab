"""The ids that make a second import add nothing. Stored data depends on them, so they never change.

Ids come from what was said, never from a file's name or bytes: a file saved again in another way is the same
import, and another file under the same name is not.
"""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from stratamem._contract.messages import Message

UNNAMED = "import-"


@dataclass(frozen=True)
class Mark:
    """What one message of plain JSON is known by."""

    digest: str
    has_id: bool
    has_time: bool


@dataclass(frozen=True)
class Session:
    id: str
    messages: list[Message]
    digest: str
    # Of plain JSON only, whose ids may depend on the whole conversation. See `growth`.
    marks: list[Mark] = field(default_factory=list)


def mark_of(message: Message, at: datetime | None) -> Mark:
    said = digest([message.role, message.name, message.id, at and at.timestamp(), message.content])
    return Mark(said, message.id is not None, at is not None)


def plain_session(session_id: str | None, messages: Sequence[Message], marks: list[Mark]) -> Session:
    whole = digest([mark.digest for mark in marks])
    # A time makes a message the same one in a later, longer export. Without one, another file's "yes" may be
    # another "yes", so the message is known only by its place in this very conversation.
    stems = [mark.digest if mark.has_time else whole for mark in marks]
    return Session(session_id or UNNAMED + whole, _identified(messages, marks, stems), whole, marks)


def growing_session(session_id: str | None, messages: Sequence[Message], marks: list[Mark]) -> Session:
    """No id depends on what comes later: a session is known by its opening, and a message by the one before it."""
    digests = [mark.digest for mark in marks]
    stems = [
        mark.digest if mark.has_time else digest([before, mark.digest])
        for before, mark in zip(["", *digests], marks, strict=False)
    ]
    return Session(session_id or UNNAMED + digests[0], _identified(messages, marks, stems), digests[0])


def openings(marks: Sequence[Mark]) -> Iterator[str]:
    """The digest that the conversation had after each of its messages, in linear time."""
    running = hashlib.sha256(b"[")
    for number, mark in enumerate(marks):
        running.update(f'{", " if number else ""}"{mark.digest}"'.encode())
        ended = running.copy()
        ended.update(b"]")
        yield ended.hexdigest()[:16]


def digest(value: object) -> str:
    text = unicodedata.normalize("NFC", json.dumps(value, ensure_ascii=False))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _identified(messages: Sequence[Message], marks: Sequence[Mark], stems: Sequence[str]) -> list[Message]:
    repeats: Counter[str] = Counter()
    identified = []
    for message, mark, stem in zip(messages, marks, stems, strict=True):
        repeats[stem] += 1
        identified.append(message if mark.has_id else message.model_copy(update={"id": f"{stem}-{repeats[stem]}"}))
    return identified
