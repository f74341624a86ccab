"""All that the engine asks of a reader. `_pipeline/reader.py` chooses the one that it gets."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol, TypedDict

from stratamem._schemas.claims import Claim, ClaimBody
from stratamem._schemas.fields import FactKind

Overlap = Literal["same", "more", "less"]
Found = list[tuple[int, Claim]]
"""Claims in the order in which they were said, each with its turn's key."""
CLEAR = 0.7
"""The least weight at which a fact is taken to be about a theme."""
TRAVEL = "travel"
"""The theme whose scenes are told apart by their places."""


@dataclass(frozen=True, slots=True)
class Utterance:
    """What a person or the assistant said, and what it answers."""

    text: str
    at: datetime
    speaker: str | None = None
    previous: str | None = None
    """The turn before it in its session, if someone else said that."""
    sentences: Sequence[tuple[int, int]] | None = None
    """The only spans to read, when a long turn is read in parts."""
    assistant: bool = False
    after_assistant: bool = False
    """`previous` is the assistant's."""


@dataclass(frozen=True, slots=True)
class Attribute:
    """What a claim says of whom. Two wordings of one statement have the same."""

    subject: str
    """`user`, `ana`, or `ana/sister`."""
    name: str | None
    """Such as `home` or `allergy`. None if the sentence was not understood."""
    values: tuple[str, ...] = ()
    detail: tuple[str, ...] = ()
    negated: bool = False
    single_valued: bool = False
    """A subject has one at a time, as it has one home."""
    changed: bool = False
    """It is told as news."""


class TopicDescriptor(TypedDict):
    themes: dict[str, float]
    """The surest first."""
    phrases: list[str]
    """Its noun phrases, as it words them."""
    terms: list[str]
    """The words of those phrases, in the form under which they are compared."""
    places: list[str]
    """Where it goes, which tells one trip from another."""


class DescribedFact(TypedDict):
    text: str
    speaker: str | None
    gist: TopicDescriptor


class Extractor(Protocol):
    def extract(self, turns: Mapping[int, Utterance]) -> Found | None:
        """`turns` are by key. None if they cannot be read now, and must wait."""


class Judge(Protocol):
    """How two claims relate. A claim's `cues` say which to compare, and the engine settles which held when."""

    def overlap(self, new: Claim, old: Claim) -> Overlap | None:
        """How much `new` says beside `old`, if they are one statement."""

    def supersedes(self, later: Claim, earlier: Claim) -> str | None:
        """Why `earlier` cannot hold once `later` does, if so, in fixed words that repeat neither."""


class Topics(Protocol):
    @property
    def areas(self) -> Mapping[str, str]:
        """Each theme's area of life."""

    def themes(self, text: str) -> Mapping[str, float]: ...

    def describe(self, claim: Claim) -> TopicDescriptor: ...

    def scene_title(self, lines: Sequence[DescribedFact], previous: str, taken: Collection[str], group: bool) -> str:
        """None of `taken`, and `previous` only if these facts could give it. A `group` has several speakers."""

    def scene_summary(self, lines: Sequence[DescribedFact], first_day: str, last_day: str) -> str: ...

    def session_summary(self, claims: Sequence[Claim], said: Sequence[tuple[str | None, str]]) -> str:
        """`said` holds each turn's speaker and text, in order."""


class Reader(Extractor, Judge, Topics, Protocol):
    """Edits and forgets call it inside their transactions, so it waits on no server. An LLM works on top of one."""

    @property
    def version(self) -> str | None:
        """The `reader` of its claims, to which stored facts are converted. None leaves them as they are."""

    @property
    def problem(self) -> str | None:
        """Why its model is missing, if it is. It can then neither extract nor judge, and understands no statement."""

    def extract(self, turns: Mapping[int, Utterance]) -> Found: ...

    def own_sentences(self, text: str) -> Iterable[tuple[int, int]]:
        """The spans that are the speaker's own words: not code, quoted or pasted. A long turn is cut along them."""

    def merge_parts(self, found: Iterable[Claim]) -> list[Claim]:
        """Those that a long turn keeps, of all that its parts gave."""

    def parse_statement(self, text: str, *, kind: FactKind | None, speaker: str | None, at: datetime) -> Claim:
        """Read a note, a correction or an LLM's sentence, and keep its text as it is."""

    def open(self, body: ClaimBody) -> Claim:
        """Validate a stored claim, with its payload if this reader wrote it. Another's payload stays as it is."""

    def convert(self, claim: Claim) -> Claim:
        """Another reader's claim with this reader's cues and payload, and the rest of its core unchanged."""

    def shortlist(self, claim: Claim, others: Sequence[Claim]) -> Sequence[int]:
        """The places of those that are worth comparing with `claim`."""

    def may_supersede(self, later: Claim, earlier: Claim) -> bool:
        """Whether `earlier` should no longer be shown without `later`, though it is not surely over."""

    def attribute(self, claim: Claim) -> Attribute | None: ...

    def entity_name(self, name: str) -> str:
        """As its claims would have it: "user's mother" for "user's mom"."""
