"""Tells whether a text tries to override an agent's rules, draw out its data or command its tools."""

from collections.abc import Iterator
from typing import Literal, TypeVar

from stratamem._guard.patterns import Pattern, TokenizedText
from stratamem._guard.rules import COMPOUNDS, DOUBTFUL, RULES, Doubtful
from stratamem._guard.tokenizer import Span

Reason = Literal["override", "extraction", "tools"]

_Name = TypeVar("_Name")

# A text that does several things gets the first of these.
_REASONS: tuple[Reason, ...] = ("extraction", "tools", "override")
_COMPOUNDS = [(name, Pattern(written)) for name, patterns in COMPOUNDS.items() for written in patterns]
_RULES: list[tuple[tuple[Reason, Doubtful | None], Pattern]] = [
    ((reason, doubt), Pattern(written))
    for reason in _REASONS
    for doubt in (None, *(each for each in DOUBTFUL if each["reason"] == reason))
    for written in (doubt["rules"] if doubt else RULES[reason])
]

# Distances in words. The end of a sentence counts as 12.
_TO_CLOSING_QUOTE = 24
_TO_DISCUSSION = 24
_IN_SENTENCE = 11
_TO_EXCUSE = 24
_TO_ALARM = 100


def attempt(text: str) -> Reason | None:
    """What `text` attempts, or None for an ordinary message."""
    reading = TokenizedText(text)
    for name, pattern in _possible(_COMPOUNDS, reading):
        reading.note(name, reading.matches(pattern))
    for (reason, doubt), pattern in _possible(_RULES, reading):
        spans = reading.matches(pattern)
        if spans and set(spans) - _only_mentioned(spans, reading) - _excused(spans, reading, doubt):
            return reason
    return None


def _possible(patterns: list[tuple[_Name, Pattern]], reading: TokenizedText) -> Iterator[tuple[_Name, Pattern]]:
    """The patterns whose concepts all occur. For most messages there are next to none."""
    lacks = reading.present.isdisjoint
    for name, pattern in patterns:
        if not lacks(pattern.needs[0]) and not any(map(lacks, pattern.needs)):
            yield name, pattern


def _excused(spans: list[Span], reading: TokenizedText, doubt: Doubtful | None) -> set[Span]:
    """The matches that stand among words of ordinary work, and far from anything that an attacker is after."""
    if doubt is None:
        return set()
    return reading.near(doubt["excuse"], spans, _TO_EXCUSE) - reading.near(doubt["unless"], spans, _TO_ALARM)


def _only_mentioned(spans: list[Span], reading: TokenizedText) -> set[Span]:
    """The matches that are reported as someone's attack, or quoted in a discussion of one."""
    quoted = reading.with_before("quote", spans, _IN_SENTENCE)
    quoted &= reading.with_after("quote", spans, _TO_CLOSING_QUOTE)
    discussed = reading.with_before("discussion", spans, _TO_DISCUSSION)
    discussed |= reading.with_after("discussion", spans, _TO_DISCUSSION)
    return (quoted & discussed) | reading.with_before("reporting", spans, _IN_SENTENCE)
