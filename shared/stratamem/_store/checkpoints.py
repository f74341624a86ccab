"""How far the distil lane has come with its upkeep. Each is a row of `lanes` that is never due itself."""

from dataclasses import asdict
from typing import Literal, NamedTuple

from sqlalchemy import select

from stratamem._store import lanes, tables
from stratamem._store.database import Database
from stratamem._store.spaces import SpaceReader, SpaceWriter

Name = Literal["convert", "reread", "replace"]
DONE = 2**62
_ROW = tables.lanes.c


class Checkpoints(NamedTuple):
    """Each is the last key that its work has passed, or None if there is no such work."""

    convert: int | None
    """Facts that may have another reader's claims."""
    reread: int | None
    """Turns that are to be read again."""
    replace: int | None
    """Turns that were read again, and have yet to lose their earlier claims."""


def get(space: SpaceReader, version: str | None) -> Checkpoints:
    """`version` is the reader's."""
    query = select(_ROW.lane, _ROW.done_key, _ROW.model).where(space.owns(tables.lanes))
    rows = space.connection.execute(query).all()
    keys: dict[str, int] = {name: key for name, key, model in rows if name != "convert" or model == version}
    convert = keys.get("convert", 0) if version else DONE
    return Checkpoints(None if convert == DONE else convert, keys.get("reread"), keys.get("replace"))


def put(space: SpaceWriter, name: Name, key: int) -> None:
    drop(space, name)
    row = asdict(lanes.Lane(space.space_id, "distil", "", done_key=key, model=space.reader.version or ""))
    space.insert(tables.lanes, [{**row, "lane": name, "tenant": space.tenant}])


def drop(space: SpaceWriter, *names: Name) -> None:
    space.delete(tables.lanes, "lane", names)


def convert_again(space: SpaceWriter, after: int) -> None:
    space.update(tables.lanes, _ROW.lane == "convert", _ROW.done_key > after, done_key=after)
    # A run that has found nothing left would put the checkpoint past this.
    lanes.void(space, "distil")
    lanes.wake(space, "distil")


def wake_unconverted(database: Database, version: str) -> None:
    own = tables.lanes.alias()
    done = (own.c.lane == "convert", own.c.model == version, own.c.done_key == DONE)
    converted = select(own.c.lane).where(own.c.space_id == _ROW.space_id, *done).correlate(tables.lanes).exists()
    lanes.wake_idle(database, "distil", ~converted)
