"""The values that extraction and reconciling pass between them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from stratamem._schemas.fields import FactKind
from stratamem._schemas.results import Entity, Triple

Section = Literal["constraints", "identity", "preferences", "work"]
Exclusive = Literal["always", "on_change"]
Judgement = Literal["same", "more", "conflict", "apart"]
"""What an LLM found a new claim to be, beside a known fact."""
Mode = Literal["state", "change", "event", "plan", "unsure", "temporary"]
News = Literal["began", "now", "switch"]


@dataclass(frozen=True, slots=True)
class Utterance:
    """What a person said, and what it answers."""

    text: str
    at: datetime
    speaker: str | None = None
    previous: str | None = None
    """The turn before it in its session, if someone else said that."""


class Gist(BaseModel):
    """A statement's words and what it says has changed. It needs no slot, so it serves for any subject matter."""

    model_config = ConfigDict(frozen=True)

    words: tuple[str, ...] = ()
    """Those that carry meaning, in order, without its reasons. There are none for what is long past."""
    verb: str = ""
    ended: tuple[str, ...] = ()
    """A phrase for each thing that is said to be over."""
    names: tuple[str, ...] = ()
    scope: tuple[str, ...] = ()
    """The words that narrow it to a place, a purpose or a time."""
    listed: tuple[str, ...] = ()
    """The words that are one of several: "a cat and a dog"."""
    news: News | None = None
    """Whether it is said to have begun, to hold now as it did not before, or to have taken something's place."""
    beside: bool = False
    """It is said to come on top of something else."""


class Frame(BaseModel):
    """What a statement says, in a form that two wordings share. Words are kept as `lexicon.key` gives them."""

    model_config = ConfigDict(frozen=True)

    subject: str
    """Who it is about: `user`, `ana`, or `ana/sister`."""
    slot: str
    """A name from `words/slots.toml`, `my:` and an attribute, or `do:` and a verb."""
    values: tuple[str, ...] = ()
    """What fills the slot. "Nuts and green tea" is two values."""
    detail: tuple[str, ...] = ()
    """The other words that carry meaning, in order."""
    negated: bool = False
    mode: Mode = "state"
    """`change` is a state that is said to be new. Only states and changes retire facts, or are retired."""
    exclusive: Exclusive | None = None
    """Whether this value leaves no room for another in its slot."""
    additive: bool = False
    """Said with "also", so it replaces nothing."""
    limited: bool = False
    """The detail narrows the statement ("on Fridays") rather than explains it."""
    qualified: bool = False
    """It holds only in part, or denies only a degree ("not severely allergic"), so it retires nothing."""
    implies: "Frame | None" = None
    """A second slot that the same words fill: "a nurse at Mercy" names an employer too."""
    gist: Gist | None = None


class Term(NamedTuple):
    """A word of a turn. It is hashed, since it outlives a sentence that is forgotten."""

    key: str
    marks: int
    """See `marks.Mark`."""
    tags: tuple[str, ...]
    """Hashes of its kind of amount, its classes and its topics."""


class Support(BaseModel):
    """Another turn that a claim's wording leans on. The claim goes when that turn, or these words of it, do."""

    model_config = ConfigDict(frozen=True)

    turn_key: int
    turn_id: str
    message_id: str | None
    words: tuple[str, ...]


class Claim(BaseModel):
    """One statement found in one turn. It is stored as JSON, so every field added later needs a default."""

    model_config = ConfigDict(frozen=True)

    text: str
    """One self-contained sentence that names who it is about, in the speaker's language."""
    quote: str
    """The exact part of the turn that says it. The quotes of one turn do not overlap."""
    kind: FactKind
    speaker: str | None = None
    said_at: datetime
    valid_from: datetime
    date: str | None = None
    """The label of the period that the statement speaks of."""
    confidence: float = 1.0
    section: Section | None = None
    """Where it belongs in the persona, if anywhere."""
    entities: tuple[Entity, ...] = ()
    relations: tuple[Triple, ...] = ()
    cues: tuple[str, ...] = ()
    """Two claims are compared only if they share a cue."""
    frame: Frame | None = None
    held_at: datetime | None = None
    """The last moment it is known to have held, if that is before `said_at` ("I moved to Lyon in 2010")."""
    corrected_at: datetime | None = None
    """When a user put this wording in place of an extracted one."""
    supports: tuple[Support, ...] = ()
    """Other turns of its session."""
    context: tuple[Term, ...] = ()
    """The words around it, if they may tell of a change. One claim carries them for its neighbours."""


@dataclass(frozen=True, slots=True)
class KnownFact:
    """A stored fact, active or superseded, as reconciling sees it."""

    key: int
    claim: Claim
    """The claim that words it now."""
    valid_from: datetime
    valid_to: datetime | None
    last_said: datetime
    corrected_from: Claim | None = None
    """The extracted claim, when a user's edit has replaced it."""


@dataclass(frozen=True, slots=True)
class Ending:
    """A contradiction between the new claim and the fact `key`: the older of them stopped holding `at`."""

    key: int
    at: datetime
    reason: str
    """Fixed words that repeat nothing the user said, since the history outlives a forgotten turn."""


@dataclass(frozen=True, slots=True)
class Decision:
    """What a claim does to the facts already known."""

    action: Literal["add", "update", "repeat"]
    reason: str
    """Fixed words, as in `Ending`."""
    target: int | None = None
    """The fact that is updated or repeated."""
    supersedes: tuple[Ending, ...] = ()
    """Facts that end because of this claim, or end sooner than was known."""
    superseded_by: Ending | None = None
    """Set when an added claim arrives already outdated by a known fact."""
