"""Finds the words of a conversation that support a fact, or finds that none do. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, partial

from stratamem._llm import grounding, stance
from stratamem._llm.grounding import missing, units
from stratamem._llm.windows import Turn, Window
from stratamem._schemas.claims import Support
from stratamem._schemas.reader import Reader
from stratamem._text.dates import find_periods, has_time_word
from stratamem._text.sentences import sentence_spans, trimmed

_BETWEEN_CLAUSES = re.compile(
    r"[,;，；]\s?(?:(?:and|but) )?| (?:and|so) (?=(?:I|i|my|we)\b)| but (?!not\b|only\b)| (?:mais|pero|aber) "
)
_SHORT_ANSWER_CHARS = 80
_MAX_SUPPORTS = 3
_TOLERANCE = 0.34
_MONTHS = grounding.WORDS["months"].split()
_DATE_SLACK = timedelta(days=7)
_QUESTION_MARKS = ("?", "？")


@dataclass(frozen=True, slots=True)
class Evidence:
    turn: Turn
    """The turn that says it."""
    start: int
    end: int
    supports: tuple[Support, ...]
    """Other turns that it has words from."""


class EvidenceFinder:
    """Checks facts against one window."""

    def __init__(self, window: Window, reader: Reader) -> None:
        self._window = window
        self._all = [*window.earlier, *window.turns]
        self._names = {turn.name for turn in self._all}
        self._clauses = cache(partial(_own_clauses, reader))
        self._units = cache(units)

    def evidence(self, text: str, numbers: Sequence[int], *, strict: bool) -> Evidence | None:
        """`numbers` are the turns that the fact cites. With `strict`, every word of substance must be found."""
        turns = self._window.turns
        cited = [turns[n - 1] for n in sorted(set(numbers)) if 1 <= n <= len(turns) and turns[n - 1].by_person]
        wanted = grounding.substance(text, self._names) or units(text) - units(" ".join(self._names))
        if not wanted:
            return None
        # A fact is complete only with its last turn, so that is tried first.
        found = (self._in_turn(text, wanted, turn, turn_cited, strict) for turn, turn_cited in _last_first(cited))
        return next(filter(None, found), None)

    def _in_turn(self, text: str, wanted: set[str], turn: Turn, cited: list[Turn], strict: bool) -> Evidence | None:
        if turn.speaker and self._is_anothers(text, turn):
            return None
        dated = _date_units(turn) & wanted - self._units(turn.text)
        span, lacking = self._best_span(wanted - dated, turn)
        only_assents = span is None
        if span is None:
            if not stance.assents(turn.text) or not (clauses := self._clauses(turn.text)):
                return None
            span = clauses[0][:2]
        quote = heard = turn.text[slice(*span)]
        own_words = wanted - lacking - dated
        supports: dict[Turn, set[str]] = {}
        for other, said in self._context(turn, quote, cited):
            if len(supports) < _MAX_SUPPORTS and (words := lacking - missing(lacking, self._units(said))):
                supports.setdefault(other, set()).update(_bearing(words, self._units(said)))
                lacking -= words
                heard = f"{said}. {heard}" if other in cited else heard
        known = (wanted - lacking - own_words) | units(" ".join(self._names))
        sound = (
            grounding.is_covered(text, wanted - dated, lacking, 0 if strict else _TOLERANCE)
            and not grounding.swaps_a_word(text, quote, known)
            and stance.keeps_polarity(text, heard)
            and not (only_assents and stance.has_denial(quote) and not stance.has_denial(text))
            and stance.keeps_doubt(text, quote)
            and stance.keeps_subject(text, quote, turn.name)
            and all(_may_mean(day, turn) for day in grounding.dates_in(text))
            and self._trace(lacking, turn, supports)
        )
        return Evidence(turn, *span, tuple(_support(*pair) for pair in supports.items())) if sound else None

    def _trace(self, words: set[str], turn: Turn, supports: dict[Turn, set[str]]) -> bool:
        """A word that was let pass may have come from another turn, and must go when that is forgotten.

        Adds those turns to `supports`. False if it came from the summary alone, where no support can point.
        """
        place = self._all.index(turn)
        others = [*reversed(self._all[:place]), *self._all[place + 1 :]]
        for word in words - self._units(turn.text):
            if lender := next((other for other in others if word in self._units(other.text)), None):
                supports.setdefault(lender, set()).add(word)
            elif word in self._units(self._window.summary):
                return False
        return True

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
        if stance.points_back(quote):
            # The assistant's words count only right before the turn, since it may have invented anything.
            yield from ((other, other.text) for other in before[:1])
            yield from ((other, self._own_text(other)) for other in before[1:] if other.by_person)

    def _own_text(self, turn: Turn) -> str:
        return ". ".join(turn.text[start:end] for start, end, _ in self._clauses(turn.text))


def _bearing(words: set[str], sources: set[str]) -> set[str]:
    return {bearer for word in words for bearer in grounding.bearers(word, sources)}


def _support(turn: Turn, words: set[str]) -> Support:
    return Support(turn_key=turn.key, turn_id=turn.id, message_id=turn.message_id, words=tuple(sorted(words)))


def _date_units(turn: Turn) -> set[str]:
    """The years, months and days that the turn's dates come to, which a fact may spell out."""
    periods = find_periods(turn.text[:4000], turn.at)
    ends = (day for period in periods for day in (period.first, period.last))
    days = (period.first.day for period in periods if period.first == period.last)
    guessed = (turn.at.year + step for period in periods if not period.year_known for step in (-1, 0, 1))
    return units(" ".join([*(f"{day.year} {_MONTHS[day.month - 1]}" for day in ends), *map(str, (*days, *guessed))]))


def _last_first(cited: list[Turn]) -> Iterator[tuple[Turn, list[Turn]]]:
    return ((cited[index], cited[:index]) for index in reversed(range(len(cited))))


def _own_clauses(reader: Reader, text: str) -> list[tuple[int, int, set[str]]]:
    clauses = []
    for start, end in reader.own_sentences(text):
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
        vague = has_time_word(turn.text[:4000]) or stance.names_a_time(turn.text[:4000])
        return vague or turn.at.date().isoformat().startswith(label)
    spans = ((period.first, period.last) for period in periods if period.first < period.last)
    return any(first - _DATE_SLACK <= day <= last + _DATE_SLACK for first, last in spans)
