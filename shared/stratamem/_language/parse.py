"""What a language's parser hands back."""

from dataclasses import dataclass
from datetime import timedelta

from stratamem._language.claims import Frame
from stratamem._schemas.fields import FactKind
from stratamem._schemas.results import Entity
from stratamem._text.dates import Period

# A change told within a year is news about the present. An older one is history, which a later state outranks.
STILL_NEWS = timedelta(days=366)


@dataclass(frozen=True, slots=True)
class Draft:
    """A statement of a turn, put in the third person."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Parse:
    """What one third-person sentence means."""

    frame: Frame
    subject: str
    """As it is shown: "User", "Ana", "User's sister"."""
    objects: tuple[str, ...] = ()
    """The frame's values as they were written."""
    names: tuple[Entity, ...] = ()
    period: Period | None = None
    kind: FactKind | None = None
    """Set when the wording says more than the slot does."""
    relations: tuple[tuple[str, str, str], ...] = ()
    """Triples besides the slot's own."""
    passing: bool = False
    """It is about the moment, or leans on its conversation, so it has no place in the persona."""
    routine: bool = False
    """The speaker does it on a schedule."""


def unread(text: str, name: str, words: tuple[str, ...], names: tuple[Entity, ...] = ()) -> Parse:
    """The reading of a text with no clause in it. It can be repeated, and nothing more."""
    return Parse(
        Frame(subject=name.casefold(), slot="text", detail=words or (text,), mode="event"),
        name,
        names=names,
        kind="statement",
    )
