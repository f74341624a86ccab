"""The persona and sessions as a caller sees them."""

from collections.abc import Mapping

from stratamem._pipeline.citations import cite_facts
from stratamem._pipeline.persona.selection import in_reading_order, keys_of, persona_text
from stratamem._pipeline.sessions import require
from stratamem._schemas.results import Persona, PersonaLine, Session
from stratamem._store import memories, personas, summaries
from stratamem._store.clock import to_datetime
from stratamem._store.personas import Version
from stratamem._store.records import MAX_SOURCES, PERSONA_ID, Record
from stratamem._store.spaces import SpaceReader


def persona_versions(space: SpaceReader, most: int | None = None) -> list[Persona]:
    """Newest first. Earlier ones that a forget has emptied are left out."""
    versions = [version for version in personas.latest(space, most) if version.lines]
    facts = memories.by_keys(space, (key for version in versions for line in version.lines for key in keys_of(line)))
    return [_persona(space, version, facts) for version in versions]


def persona(space: SpaceReader) -> Persona:
    stored = memories.by_id(space, PERSONA_ID)
    if stored is None:
        return Persona()
    # An archive may bring a persona and no version of it.
    latest = next(iter(personas.latest(space, 1)), Version(0, stored.at, []))
    facts = memories.by_keys(space, (key for line in stored.lines for key in keys_of(line)))
    return _persona(space, Version(latest.version, latest.at, stored.lines), facts)


def _persona(space: SpaceReader, version: Version, facts: Mapping[int, Record]) -> Persona:
    def cited(keys: list[int]) -> Record:
        holder = Record(key=0, id="", layer="persona", kind="persona", text="", at=0)
        if own := [facts[key] for key in keys if key in facts]:
            cite_facts(space, holder, own)
        return holder

    lines = [
        PersonaLine(
            section=line["section"],
            text=line["text"],
            fact_ids=[facts[key].id for key in keys_of(line) if key in facts],
            sources=cited(keys_of(line)).public_fields()["sources"],
        )
        for line in in_reading_order(version.lines)
    ]
    whole = cited([key for line in version.lines for key in keys_of(line)])
    return Persona(
        text=persona_text(version.lines),
        sources=whole.public_fields()["sources"],
        source_count=whole.source_count,
        lines=lines,
        version=version.version,
        written_at=to_datetime(version.at),
    )


def session(space: SpaceReader, session_id: str) -> Session:
    require(space, session_id)
    stored = summaries.get(space, session_id)
    turns = memories.by_keys(space, summaries.turn_keys(space, session_id, stored.summary_key, MAX_SOURCES))
    return Session(
        session_id=session_id,
        turn_count=summaries.count_turns(space, session_id, space.last_key),
        summary=None if stored.committed_at is None else stored.summary,
        committed_at=None if stored.committed_at is None else to_datetime(stored.committed_at),
        sources=[source for key in sorted(turns) for source in turns[key].public_fields()["sources"]],
        source_count=summaries.count_turns(space, session_id, stored.summary_key),
    )
