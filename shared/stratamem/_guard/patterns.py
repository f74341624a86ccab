"""Finds concepts that follow one another closely. `rules.toml` describes the notation."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from stratamem._guard.rules import COMPOUNDS
from stratamem._guard.tokenizer import Span, concepts_in, places_of, tokens_of
from stratamem._priority import yield_to_requests, yielding

# A wrapped line is no gap.
_SLACK = 0.25


@dataclass(frozen=True, slots=True)
class _Step:
    concepts: frozenset[str]
    gap: float
    """The most words between this step and the one before."""
    absent: bool


class Pattern:
    def __init__(self, written: str) -> None:
        parts = ["0", *written.split()]
        self.steps = [
            _Step(frozenset(names.lstrip("!").split("|")), float(gap) + _SLACK, names.startswith("!"))
            for gap, names in zip(parts[::2], parts[1::2], strict=True)
        ]
        needs = [step.concepts for step in self.steps if not step.absent]
        # Compounds are rarer than words, so looking for them first rules the pattern out sooner.
        self.needs = sorted(needs, key=lambda concepts: not concepts <= COMPOUNDS.keys())


class TokenizedText:
    """One text, and where its concepts are."""

    def __init__(self, text: str) -> None:
        self._tokens = tokens_of(text)
        self.found = concepts_in(self._tokens)
        self.present = set(self.found)

    @cached_property
    def _places(self) -> list[float]:
        return places_of(self._tokens)

    def note(self, concept: str, spans: list[Span]) -> None:
        if spans:
            self.found.setdefault(concept, []).extend(spans)
            self.present.add(concept)

    def matches(self, pattern: Pattern) -> list[Span]:
        first, *rest = pattern.steps
        if first.absent:
            second, *rest = rest
            spans = self._spans(second.concepts)
            barred = {later for _, later in self._pairs(self._spans(first.concepts), spans, second.gap)}
            spans = [span for span in spans if span not in barred]
        else:
            spans = self._spans(first.concepts)
        for step in rest:
            if not spans:
                break
            following = self._spans(step.concepts)
            if step.absent:
                starts = sorted(start for start, _ in following)
                spans = [span for span in spans if not self._reaches(span[1], starts, step.gap)]
            else:
                spans = [(earlier[0], later[1]) for earlier, later in self._pairs(spans, following, step.gap)]
        return spans

    def with_before(self, concept: str, spans: list[Span], gap: float) -> set[Span]:
        """Those of `spans` that have `concept` at most `gap` words before their last token."""
        near = {end for _, (_, end) in self._pairs(self._spans({concept}), [(end - 1, end) for _, end in spans], gap)}
        return {span for span in spans if span[1] in near}

    def with_after(self, concept: str, spans: list[Span], gap: float) -> set[Span]:
        starts = sorted(start for start, _ in self.found.get(concept, []))
        return {span for span in spans if self._reaches(span[1], starts, gap)}

    def near(self, concepts: str, spans: list[Span], gap: float) -> set[Span]:
        """Those of `spans` that have one of `concepts` inside them, or at most `gap` words away."""
        starts = sorted(self._places[start] for start, _ in self._spans(concepts.split("|")))
        return {
            span
            for span in spans
            if bisect_left(starts, self._places[span[0]] - gap) < bisect_right(starts, self._places[span[1]] + gap)
        }

    def _spans(self, concepts: Iterable[str]) -> list[Span]:
        yield_to_requests()
        return list({span for concept in concepts for span in self.found.get(concept, ())})

    def _pairs(self, earlier: list[Span], later: list[Span], gap: float) -> list[tuple[Span, Span]]:
        """Each later span with the nearest earlier one. Taking only the nearest keeps the work linear."""
        if not earlier:
            return []
        by_end = {span[1]: span for span in sorted(earlier, reverse=True)}
        ends, places = sorted(by_end), self._places
        return [
            (by_end[ends[at - 1]], span)
            for span in yielding(later, every=1000)
            if (at := bisect_right(ends, span[0])) and places[span[0]] - places[ends[at - 1]] <= gap
        ]

    def _reaches(self, end: int, starts: list[int], gap: float) -> bool:
        at = bisect_left(starts, end)
        return at < len(starts) and self._places[starts[at]] - self._places[end] <= gap
