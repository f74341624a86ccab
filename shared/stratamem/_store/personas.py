"""The persona's versions, and the facts that it should not miss."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import case, func, select

from stratamem._store import clock
from stratamem._store.records import Line
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import memories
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
    if not same(last.lines, lines):
        space.insert(versions, [{"version": last.version + 1, "at": clock.now(), "lines": list(lines)}])
        space.clear(versions, versions.c.version <= last.version + 1 - keep)


def same(lines: Sequence[Line], others: Sequence[Line]) -> bool:
    """In whatever order."""
    return {line["key"]: line for line in lines} == {line["key"]: line for line in others}


def foremost(space: SpaceReader, sections: Iterable[str], most: int) -> list[int]:
    """The keys of each speaker's most repeated facts in each section, and of their latest work."""
    repeats = case((memories.c.section == "work", 0), else_=memories.c.source_count)
    place = func.row_number().over(
        partition_by=(memories.c.section, memories.c.speaker),
        order_by=(repeats.desc(), func.coalesce(memories.c.last_said, memories.c.at).desc(), memories.c.key.desc()),
    )
    held = (space.owns(memories), memories.c.section.in_(list(sections)), memories.c.valid_to.is_(None))
    ranked = select(memories.c.key, place.label("place")).where(*held).subquery()
    return list(space.connection.scalars(select(ranked.c.key).order_by(ranked.c.place, ranked.c.key).limit(most)))


def erase(space: SpaceWriter, must_go: Callable[[Line], bool]) -> None:
    for version in latest(space):
        kept = [line for line in version.lines if not must_go(line)]
        if len(kept) < len(version.lines):
            space.update(versions, versions.c.version == version.version, lines=kept)
