"""What the rules keep in a claim's payload."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from stratamem._schemas.claims import Claim

Exclusive = Literal["always", "on_change"]
Mode = Literal["state", "change", "event", "plan", "unsure", "temporary"]
News = Literal["began", "now", "switch"]


class ChangeFeatures(BaseModel):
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
    gist: ChangeFeatures | None = None


class Term(NamedTuple):
    """A word of a turn. It is hashed, since it outlives a sentence that is forgotten."""

    key: str
    marks: int
    """See `marks.Mark`."""
    tags: tuple[str, ...]
    """Hashes of its kind of amount, its classes and its topics."""


class RuleClaim(Claim, extra="ignore"):
    frame: Frame | None = None
    context: tuple[Term, ...] = ()
    """The words around it, if they may tell of a change. One claim carries them for its neighbours."""
