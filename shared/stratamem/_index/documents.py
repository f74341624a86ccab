"""What an index holds for a memory, and what a search may return."""

from dataclasses import dataclass

from stratamem._schemas.fields import Layer


@dataclass(frozen=True, slots=True)
class Document:
    """A turn, fact or scene. Moments are microseconds since 1970, in UTC."""

    key: int
    """Unique in its space, rising in order of arrival, and never reused."""
    layer: Layer
    kind: str
    text: str
    at: int
    offset: int = 0
    """The speaker's offset from UTC, in seconds."""
    speaker: str | None = None
    role: str | None = None
    session: str | None = None
    position: int | None = None
    """A turn's place in its session, from 0. An extracted fact has the session and place of the turn that words it."""
    valid_from: int | None = None
    valid_to: int | None = None
    """Set on a superseded fact."""
    facets: tuple[str, ...] = ()
    """Opaque labels that filters match: sessions, agents, tags and metadata values."""
    entities: tuple[str, ...] = ()
    """The `entity_key` of each entity that a fact names."""


@dataclass(frozen=True, slots=True)
class Scope:
    """The documents that a search may return."""

    layers: frozenset[Layer] = frozenset({"turn", "fact", "scene"})
    kinds: frozenset[str] | None = None
    facets: tuple[str, ...] = ()
    """A document has all of them."""
    since: int | None = None
    until: int | None = None
    as_of: int | None = None
    """Unset, superseded facts are left out. Set, a fact must have held then, and anything else been said by then."""
