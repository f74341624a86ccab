"""Each memory's list of changes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import func, select

from stratamem._schemas.results import Change
from stratamem._store import clock
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import history

_MAX_SHOWN = 200


@dataclass(frozen=True, slots=True)
class Step:
    memory_key: int
    action: str
    reason: str
    text: str | None = None
    turn_key: int | None = None
    """The turn that `text` came from."""


def record(space: SpaceWriter, steps: Sequence[Step]) -> None:
    space.insert(history, [{"key": space.next_key(), "at": clock.now(), **asdict(step)} for step in steps])


def edits(space: SpaceReader, memory_keys: Sequence[int]) -> defaultdict[int, dict[int, str]]:
    """By memory and then by step, the wordings that a user gave."""
    edited = (history.c.action == "edited", history.c.text.is_not(None))
    query = select(history.c.memory_key, history.c.key, history.c.text).where(*edited)
    found: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for memory_key, key, text in space.among(query, history.c.memory_key, memory_keys):
        found[memory_key][key] = text
    return found


def first_wording(space: SpaceReader, memory_key: int) -> str | None:
    query = select(history.c.text).where(space.owns(history), history.c.memory_key == memory_key)
    text: str | None = space.connection.scalar(query.order_by(history.c.key).limit(1))
    return text


def reword(space: SpaceWriter, key: int, text: str) -> None:
    space.update(history, history.c.key == key, text=text)


def replace_wording(space: SpaceWriter, memory_key: int, turn_key: int, old: str, new: str | None) -> None:
    own = (history.c.memory_key == memory_key, history.c.turn_key == turn_key, history.c.text == old)
    space.update(history, *own, text=new)


def drop_texts(space: SpaceWriter, memory_key: int, texts: Collection[str]) -> None:
    space.update(history, history.c.memory_key == memory_key, history.c.text.in_(texts), text=None)


def drop_repeats(space: SpaceWriter, memory_keys: Sequence[int], key: int) -> None:
    """The steps since `key` that take an earlier turn for a repeat."""
    again = (history.c.action == "repeated", history.c.key > key, history.c.turn_key < key)
    space.clear(history, history.c.memory_key.in_(memory_keys), *again)


def last_changed(space: SpaceReader, keys: Sequence[int]) -> dict[int, int]:
    """By key, for the memories that have changed since they were added."""
    query = select(history.c.memory_key, func.max(history.c.at)).group_by(history.c.memory_key)
    query = query.where(history.c.action.not_in(["added", "repeated"]))
    return {row[0]: row[1] for row in space.among(query, history.c.memory_key, keys)}


def of_memory(space: SpaceReader, key: int) -> list[Change]:
    """The latest changes, oldest first."""
    query = select(history).where(space.owns(history), history.c.memory_key == key)
    rows = space.connection.execute(query.order_by(history.c.key.desc()).limit(_MAX_SHOWN)).all()
    return [Change(at=clock.to_datetime(r.at), action=r.action, reason=r.reason, text=r.text) for r in reversed(rows)]
