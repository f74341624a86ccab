"""Finds the words of a conversation that support a fact, or finds that none do. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from stratamem._language.claims import Support
from stratamem._language.voice import own_sentences
from stratamem._llm import grounding
from stratamem._llm.grounding import missing, units
from stratamem._llm.windows import Turn, Window
from stratamem._text.dates import find_periods, has_time_word
from stratamem._text.sentences import sentence_spans, trimmed

_BETWEEN_CLAUSES = re.compile(r"[,;，；]\s?(?:(?:and|but) )?| (?:and|but) (?=(?:I|i|my|we)\b)")
_SHORT_ANSWER_CHARS = 80
_MOST_SUPPORTS = 3
_TOLERANCE = 0.25
_DATE_SLACK = timedelta(days=7)
_QUESTION_MARKS = ("?", "？")


@dataclass(frozen=True, slots=True)
class Evidence:
    turn: Turn
    """The turn that says it."""
    start: int
    end: int
    supports: tuple[Support, ...]
    """Earlier turns that name what it only points at."""


class Witness:
    """Checks facts against one window."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._all = [*window.earlier, *window.turns]
        self._names = {turn.name for turn in self._all}
        self._clauses = cache(_own_clauses)

    def evidence(self, text: str, numbers: Sequence[int], *, strict: bool) -> Evidence | None:
        """`numbers` are the turns that the fact cites. With `strict`, every word of substance must be found."""
        turns = self._window.turns
        cited = [turns[n - 1] for n in sorted(set(numbers)) if 1 <= n <= len(turns) and turns[n - 1].by_person]
        wanted = grounding.substance(text, self._names) or units(text) - units(" ".join(self._names))
        if not wanted:
            return None
        # Later turns cannot be supports, so the last turn that holds any of it is tried first.
        found = (self._in_turn(text, wanted, turn, turn_cited, strict) for turn, turn_cited in _last_first(cited))
        return next(filter(None, found), None)

    def _in_turn(self, text: str, wanted: set[str], turn: Turn, cited: list[Turn], strict: bool) -> Evidence | None:
        if turn.speaker and self._is_anothers(text, turn):
            return None
        span, lacking = self._best_span(wanted, turn)
        only_assents = span is None
        if span is None:
            if not grounding.assents(turn.text) or not (clauses := self._clauses(turn.text)):
                return None
            span = clauses[0][:2]
        quote = turn.text[slice(*span)]
        supports: list[Support] = []
        heard = quote
        for other, said in self._context(turn, quote, cited):
            if len(supports) < _MOST_SUPPORTS and (words := lacking - missing(lacking, units(said))):
                kept = tuple(sorted(units(said) & words or units(said)))
                supports.append(Support(turn_key=other.key, turn_id=other.id, message_id=other.message_id, words=kept))
                lacking -= words
                heard = f"{said}. {heard}" if other in cited else heard
        sound = (
            grounding.is_covered(text, wanted, lacking, 0 if strict else _TOLERANCE)
            and grounding.keeps_polarity(text, heard)
            and not (only_assents and grounding.is_negative(quote) and not grounding.is_negative(text))
            and grounding.keeps_doubt(text, quote)
            and all(_may_mean(day, turn) for day in grounding.dates_in(text))
        )
        return Evidence(turn, *span, tuple(supports)) if sound else None

    def _is_anothers(self, text: str, turn: Turn) -> bool:
        """Whether the fact is put in the name of someone else in the chat, whom the turn does not even mention."""
        named = next((name for name in self._names - {turn.name} if text.startswith(f"{name} ")), None)
        return bool(named and not text.startswith(turn.name) and named not in turn.text)

    def _best_span(self, wanted: set[str], turn: Turn) -> tuple[tuple[int, int] | None, set[str]]:
        """From the first to the last of the fewest clauses that hold what can be found, and what cannot be."""
        lacking, chosen = set(wanted), []
        held = [(start, end, wanted - missing(wanted, own)) for start, end, own in self._clauses(turn.text)]
        while held:
            start, end, words = max(held, key=lambda clause: len(clause[2] & lacking))
            if not words & lacking:
                break
            chosen += [start, end]
            lacking -= words
        return (min(chosen), max(chosen)) if chosen else None, lacking

    def _context(self, turn: Turn, quote: str, cited: list[Turn]) -> Iterator[tuple[Turn, str]]:
        """What may lend a fact words, nearest first: its other turns, a question it answers, what it points at."""
        before = self._all[: self._all.index(turn)][::-1]
        yield from ((other, self._own_text(other)) for other in reversed(cited))
        asked = _questions(before[0].text) if before and before[0].name != turn.name else ""
        if asked and (len(turn.text) <= _SHORT_ANSWER_CHARS or turn.text.startswith(quote)):
            yield before[0], asked
        if grounding.points_back(quote):
            # The assistant's words count only right before the turn, since it may have invented anything.
            yield from ((other, other.text) for other in before[:1])
            yield from ((other, self._own_text(other)) for other in before[1:] if other.by_person)

    def _own_text(self, turn: Turn) -> str:
        return ". ".join(turn.text[start:end] for start, end, _ in self._clauses(turn.text))


def _last_first(cited: list[Turn]) -> Iterator[tuple[Turn, list[Turn]]]:
    return ((cited[index], cited[:index]) for index in reversed(range(len(cited))))


def _own_clauses(text: str) -> list[tuple[int, int, set[str]]]:
    clauses = []
    for start, end in own_sentences(text):
        cuts = [position for match in _BETWEEN_CLAUSES.finditer(text, start, end) for position in match.span()]
        edges = [start, *cuts, end]
        spans = (trimmed(text, first, last) for first, last in zip(edges[::2], edges[1::2], strict=True))
        clauses += [(first, last, units(text[first:last])) for first, last in spans if first < last]
    return clauses


def _questions(text: str) -> str:
    tail = text[-2000:]
    sentences = (tail[start:end] for start, end in sentence_spans(tail))
    return " ".join(sentence for sentence in sentences if sentence.endswith(_QUESTION_MARKS))


def _may_mean(label: str, turn: Turn) -> bool:
    """Whether a date in a fact can come from the turn. An LLM's date arithmetic is checked where ours can be."""
    periods = find_periods(turn.text[:4000], turn.at)
    if label in turn.text or any(label in period.label for period in periods):
        return True
    try:
        day = date.fromisoformat(f"{label}-15"[:10])
    except ValueError:
        return False
    if not periods:
        return has_time_word(turn.text[:4000]) or turn.at.date().isoformat().startswith(label)
    spans = ((period.first, period.last) for period in periods if period.first < period.last)
    return any(first - _DATE_SLACK <= day <= last + _DATE_SLACK for first, last in spans)
