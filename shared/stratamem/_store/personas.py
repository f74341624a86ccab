"""The persona's versions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import select, update

from stratamem._store import clock
from stratamem._store.records import Line
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import persona_versions as versions


@dataclass(frozen=True, slots=True)
class Version:
    version: int
    at: int
    lines: list[Line]


def latest(space: SpaceReader, most: int | None = None) -> list[Version]:
    """Newest first."""
    query = select(versions.c.version, versions.c.at, versions.c.lines).where(space.owns(versions))
    return [Version(*row) for row in space.connection.execute(query.order_by(versions.c.version.desc()).limit(most))]


def add(space: SpaceWriter, lines: Sequence[Line], keep: int) -> None:
    """Store the lines as the next version, unless they are the latest one's."""
    last = next(iter(latest(space, 1)), Version(0, 0, []))
    if _by_key(last.lines) != _by_key(lines):
        space.insert(versions, [{"version": last.version + 1, "at": clock.now(), "lines": list(lines)}])
        space.connection.execute(
            versions.delete().where(space.owns(versions), versions.c.version <= last.version + 1 - keep)
        )


def _by_key(lines: Sequence[Line]) -> dict[int, Line]:
    return {line["key"]: line for line in lines}


def erase(space: SpaceWriter, must_go: Callable[[Line], bool]) -> None:
    for version in latest(space):
        kept = [line for line in version.lines if not must_go(line)]
        if len(kept) < len(version.lines):
            own = update(versions).where(space.owns(versions), versions.c.version == version.version)
            space.connection.execute(own.values(lines=kept))


def clear(space: SpaceWriter) -> None:
    space.clear(versions)
