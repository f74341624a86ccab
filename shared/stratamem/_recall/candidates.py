"""A ranked memory on its way into the context, and the line that shows it there."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache

from stratamem._schemas.results import Hit
from stratamem._store.clock import to_datetime
from stratamem._store.links import MARK
from stratamem._store.records import Record
from stratamem._text.chunks import passage_spans
from stratamem._text.dates import find_periods
from stratamem._text.delimiters import inert
from stratamem._text.excerpts import Span
from stratamem._text.terms import content_terms

STANDING_HEADING = "Relevant preferences"
_MAX_DATES = 3
_QUOTED_CHARS = 160
_READ_CHARS = 400
_EPOCH = date(1970, 1, 1)


@dataclass(slots=True)
class Candidate:
    user_id: str
    record: Record
    score: float
    parts: dict[str, float]
    best_passage: int | None = None
    outdated: tuple[str, ...] = ()
    """The words of a turn that have since been superseded or corrected."""
    foreign: bool = False
    """From one of the spaces named in `also`."""
    standing: bool = False
    """A preference or constraint that is there to shape the reply, so that the day it was said does not matter."""
    doubted: tuple[str, ...] = ()
    """Its words that the facts `maybe_changed_by` may have changed."""
    maybe_changed_by: list[str] = field(default_factory=list)
    newer: list["Candidate"] = field(default_factory=list, repr=False, compare=False)
    """What it may not be shown without, newest first."""
    body: str = field(init=False)
    """The text worth showing: all of it, but for a scene whose facts are shown anyway."""

    def __post_init__(self) -> None:
        self.body = self.record.text

    @property
    def identity(self) -> tuple[str, int]:
        return self.user_id, self.record.key

    @property
    def day(self) -> str:
        return _iso_day((self.record.at // 1_000_000 + self.record.at_offset) // 86_400)

    @property
    def heading(self) -> str:
        return STANDING_HEADING if self.standing else self.day

    def best_span(self) -> Span | None:
        """The part of `body` that is closest to the query in meaning."""
        record = self.record
        if self.best_passage is None or record.layer == "scene":
            return None
        spans = passage_spans(record.searchable_text)[self.best_passage :]
        lead = len(record.searchable_text) - len(record.text)
        return (spans[0][0] - lead, spans[0][1] - lead) if spans else None

    def line(self, text: str | None) -> str:
        """The bullet that shows `text`, or the header alone."""
        record = self.record
        shown = record.header if text is None else text
        if record.layer == "turn":
            shown = f"{record.speaker or record.role}: {shown}{self._dates_in(shown)}"
        elif record.layer == "scene":
            shown = f"Scene: {shown}"
        elif record.summary and text is not None and not text.startswith(record.summary):
            shown = f"{record.summary}: {text}"
        if record.kind == "task":
            shown = f"To do: {shown}"
        if record.valid_to is not None:
            shown += f" (until {to_datetime(record.valid_to, record.at_offset).date()})"
        if self.outdated:
            shown += f" (since changed{self._part(self.outdated)})"
        if self.doubted:
            shown += f" ({MARK}{self._part(self.doubted)})"
        return "- " + inert(f"[{self.user_id}] {shown}" if self.foreign else shown)

    def _part(self, changed: tuple[str, ...]) -> str:
        """Nothing if that is all the turn says. Otherwise the reader would take an allergy beside it for changed."""
        rest = self.record.text
        for quote in changed:
            rest = rest.replace(quote, " ")
        if not content_terms(rest[:_READ_CHARS]):
            return ""
        if sum(map(len, changed)) > _QUOTED_CHARS:
            return " in part"
        quotes = sorted(changed, key=self.record.text.find)
        return ": " + ", ".join(f"“{' '.join(quote.split())}”" for quote in quotes)

    def _dates_in(self, text: str) -> str:
        """Spells out "last Saturday", which a reader would otherwise count from today."""
        if self.record.role != "user" and self.record.speaker is None:
            return ""
        said = to_datetime(self.record.at, self.record.at_offset)
        periods = (p for p in find_periods(text, said) if p.relative and p.year_known and p.label != self.day)
        dates = list(dict.fromkeys(f"{text[p.start : p.end]} = {p.label}" for p in periods))
        return f" ({'; '.join(dates[:_MAX_DATES])})" if dates else ""

    def hit(self, text: str | None, explain: bool) -> Hit:
        return Hit(
            **{**self.record.public_fields(), "text": text, "maybe_changed_by": self.maybe_changed_by},
            history=[],
            user_id=self.user_id,
            score=self.score,
            truncated=text != self.record.text,
            explain=self.parts if explain else None,
        )


@lru_cache(maxsize=4096)
def _iso_day(number: int) -> str:
    return (_EPOCH + timedelta(number)).isoformat()
