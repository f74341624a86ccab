"""What a message states that no fact took up. Pure.

A caller that sees only facts expects all that it adds to be found, and "Likes pizza" makes no fact.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from stratamem._store.records import GAP
from stratamem._text.excerpts import Span
from stratamem._text.sentences import sentence_spans
from stratamem._text.terms import content_terms
from stratamem._text.word_lists import FILLERS

_MIN_TERMS = 2
_ENDS = re.compile(r"[.!。！\n][\s\"'”’)]{0,7}\Z")
_ASKS = re.compile(r"[?？][!！\"'”’)]{0,4}\Z")
_GOES_ON = ",;:，；：、"


def leftover(text: str, quotes: Iterable[str]) -> list[Span]:
    """The whole sentences outside the quotes, but for questions and small talk.

    Forgetting a fact turns its quote into a gap, so gaps count as quotes and the answer stays the same.
    """
    taken = sorted(found.span() for quote in {*quotes, GAP} if quote for found in re.finditer(re.escape(quote), text))
    spans: list[Span] = []
    position = 0
    for start, end in (*taken, (len(text), len(text))):
        spans += _whole_sentences(text, position, start)
        position = max(position, end)
    return [(start, end) for start, end in spans if _states_something(text[start:end])]


def joined(text: str, spans: Iterable[Span]) -> str:
    """Sentences that stood together keep what was between them, such as a line break."""
    parts: list[str] = []
    last = 0
    for start, end in spans:
        between = text[last:start]
        parts += ["" if not parts else " " if between.strip() else between, text[start:end]]
        last = end
    return "".join(parts)


def _whole_sentences(text: str, start: int, end: int) -> Iterator[Span]:
    piece = text[start:end]
    spans = sentence_spans(piece)
    for number, (first, last) in enumerate(spans):
        lost_its_start = start and number == 0 and (piece[first].islower() or piece[first] in _GOES_ON)
        lost_its_end = end < len(text) and number == len(spans) - 1 and not _ENDS.search(piece[-8:])
        if not (lost_its_start or lost_its_end):
            yield start + first, start + last


def _states_something(sentence: str) -> bool:
    return not _ASKS.search(sentence[-8:]) and len(set(content_terms(sentence)) - _small_talk()) >= _MIN_TERMS


@cache
def _small_talk() -> frozenset[str]:
    return frozenset(term for word in FILLERS for term in content_terms(word))
