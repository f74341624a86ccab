"""What writing one scene needs to know about the rest of its space."""

from sqlalchemy import distinct, func, select

from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import memories

_RECENT_FACTS = 200


def titles(space: SpaceReader) -> dict[int, str]:
    query = select(memories.c.key, memories.c.summary).where(space.owns(memories), memories.c.layer == "scene")
    return dict(space.connection.execute(query).all())


def several_speakers(space: SpaceReader) -> bool:
    """Whether the latest facts come from more than one named person."""
    latest = select(memories.c.speaker).where(space.owns(memories), memories.c.layer == "fact")
    speaker = latest.order_by(memories.c.key.desc()).limit(_RECENT_FACTS).subquery().c.speaker
    return space.connection.execute(select(func.count(distinct(speaker)))).scalar_one() > 1


def move_facts(space: SpaceWriter, source: int, target: int) -> None:
    """All of a scene's facts, also the superseded ones and those that it no longer shows."""
    space.update(memories, memories.c.scene_key == source, scene_key=target)
