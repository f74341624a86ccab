"""Turns the extractor's outputs for one passage into statements. Pure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stratamem._encoder.encoder import Tokens
from stratamem._encoder.layers import Array
from stratamem._reader import labels
from stratamem._reader.inputs import boundaries
from stratamem._reader.model import softmax
from stratamem._reader.structure import Span
from stratamem._text.sentences import sentence_spans, trimmed

KEEP_FROM = 0.5
"""The least mean chance that a span's tokens are in a fact."""
# Missing a limit costs more than keeping one too many.
_KEEP_LIMITS_FROM, _LIMIT_FROM = 0.25, 0.35
_CONSIDERED_FROM = math.log(0.25 / 0.75)
# A quotation that is too long is only awkward. One that is cut inside a clause may be false.
_MID_CLAUSE_COST = 2.5
_SURE, _SURE_PREDICATE = 0.75, 0.85
_SEPARATORS = ",;:，；：、—–-*•"


@dataclass(frozen=True, slots=True)
class Mention:
    span: Span
    type: str
    predicate: str | None
    """Only one that the model is sure of."""


@dataclass(frozen=True, slots=True)
class Statement:
    """Its spans count from the start of the passage."""

    passage: str
    span: Span
    label: str
    chance: float
    flags: dict[str, float]
    mentions: list[Mention]
    lead: Span | None = None
    """Earlier words that it leans on."""
    joins: bool = False
    """The lead and its own words are surely one sentence."""

    def has(self, flag: str) -> bool:
        return self.flags[flag] >= 0.5

    def words(self, span: Span | None = None) -> str:
        return self.passage[slice(*(span or self.span))]


class Tagged:
    def __init__(self, passage: str, tokens: Tokens, outputs: Array) -> None:
        self._passage, self._tokens, self._outputs = passage, tokens, outputs
        self._cuts = boundaries(passage, tokens)
        self._chances = 1 / (1 + np.exp(-outputs[:, : labels.CLASS.start].clip(-30, 30)))

    def statements(self) -> list[Statement]:
        found = (self._statement(first, last) for first, last in self._best_spans())
        return [
            each
            for each in found
            if each.chance >= (_KEEP_LIMITS_FROM if each.label == "limit" else KEEP_FROM)
            and any(map(str.isalnum, each.words()))
        ]

    def whole(self) -> Statement:
        """The passage as one statement, labelled as its weightiest part is."""
        parts = self.statements()
        main = min(parts, key=lambda each: (each.label != "limit", each.label != "rule"), default=None)
        main = main or self._statement(0, len(self._outputs))
        mentions = list(dict.fromkeys(mention for part in parts or [main] for mention in part.mentions))
        # With several subjects, one relation could be given to the wrong one.
        if not parts or len({part.has("other") for part in parts}) > 1:
            mentions = [Mention(each.span, each.type, None) for each in mentions]
        flags = main.flags | {"answer": 0.0}
        return Statement(self._passage, (0, len(self._passage)), main.label, main.chance, flags, mentions)

    def _best_spans(self) -> list[Span]:
        """The likeliest way to cut the passage into facts and the rest, by Viterbi's method, in tokens."""
        cuts = np.array(self._cuts)
        first = np.append(self._outputs[cuts[:-1], labels.FIRST], -30)
        last = np.append(-30, self._outputs[cuts[1:] - 1, labels.LAST])
        inside = np.append(0, np.cumsum(self._outputs[:, labels.INSIDE] - _CONSIDERED_FROM))[cuts]
        uncut = np.logaddexp(0, first) + np.logaddexp(0, last)
        passed = np.cumsum(uncut)
        costs = np.array([1 if self._is_pause(cut) else _MID_CLAUSE_COST for cut in self._cuts])
        opening = passed - inside - costs * np.logaddexp(0, -first)
        closing = inside - (passed - uncut) - costs * np.logaddexp(0, -last)
        best: list[tuple[float, list[Span]]] = [(0.0, [])]
        start = 0
        for end in range(1, len(cuts)):
            if best[end - 1][0] + opening[end - 1] > best[start][0] + opening[start]:
                start = end - 1
            score = best[start][0] + opening[start] + closing[end]
            ended = score, [*best[start][1], (self._cuts[start], self._cuts[end])]
            best.append(ended if score > best[-1][0] else best[-1])
        return best[-1][1]

    def _is_pause(self, cut: int) -> bool:
        if not 0 < cut < len(self._tokens.spans):
            return True
        place = self._tokens.spans[cut][0]
        return not (self._passage[place - 1].isalnum() and self._passage[place:].lstrip()[:1].isalnum())

    def _statement(self, first: int, last: int) -> Statement:
        means = self._outputs[first:last].mean(axis=0)
        classes = dict(zip(labels.CLASSES, softmax(means[labels.CLASS]).tolist(), strict=True))
        flags = dict(zip(labels.FLAGS, (1 / (1 + np.exp(-means[labels.FLAG].clip(-30, 30)))).tolist(), strict=True))
        mentions, lead, joins = list(self._mentions(first, last)), None, False
        is_limit = classes["limit"] >= _LIMIT_FROM or any(each.predicate == "allergic_to" for each in mentions)
        if first and flags["join"] + flags["refers"] >= 0.5:
            if anchor := self._anchor(first):
                lead, mentions = self._place(*anchor), [*self._mentions(*anchor), *mentions]
                joins = min(flags["join"], float(self._chances[slice(*anchor), labels.ANCHOR].min())) >= _SURE
            else:
                lead = next(reversed(sentence_spans(self._passage[: self._tokens.spans[first][0]])), None)
        label = "limit" if is_limit else max(classes, key=classes.__getitem__)
        chance = float(self._chances[first:last, labels.INSIDE].mean())
        return Statement(self._passage, self._place(first, last), label, chance, flags, mentions, lead, joins)

    def _anchor(self, before: int) -> Span | None:
        """The nearest run of words that the model takes for one."""
        run: list[Span] = []
        for first, last in reversed(list(pairwise(cut for cut in self._cuts if cut <= before))):
            if self._chances[first:last, labels.ANCHOR].mean() >= 0.5:
                run.append((first, last))
            elif run:
                break
        return (run[-1][0], run[0][1]) if run else None

    def _mentions(self, first: int, last: int) -> Iterator[Mention]:
        named = [softmax(row)[0] < 0.5 for row in self._outputs[first:last, labels.TYPE]]
        runs: list[list[int]] = []
        for token in (first + place for place, is_named in enumerate(named) if is_named):
            if runs and runs[-1][1] == token and not self._starts_entity(token):
                runs[-1][1] += 1
            else:
                runs.append([token, token + 1])
        position = 0
        for start, end in runs:
            means = self._outputs[start:end].mean(axis=0)
            predicates = softmax(means[labels.PREDICATE])
            predicate = [None, *labels.PREDICATES][predicates.argmax()] if predicates.max() >= _SURE_PREDICATE else None
            span = self._whole_words(*self._place(start, end))
            if span[0] >= position and any(map(str.isalpha, self._passage[slice(*span)])):
                position = span[1]
                yield Mention(span, labels.TYPES[means[labels.TYPE][1:].argmax()], predicate)

    def _starts_entity(self, token: int) -> bool:
        before, own = self._outputs[token - 1 : token + 1, labels.TYPE][:, 1:].argmax(axis=1)
        return token in self._cuts and bool(before != own or self._chances[token, labels.ENTITY_START] >= 0.5)

    def _whole_words(self, start: int, end: int) -> Span:
        """A name is never part of a word, in a script that spaces its words and does not attach particles to them."""
        text = self._passage

        def joined(place: int) -> bool:
            return 0 < place < len(text) and all(
                char.isalnum() and char < "\u0e00" for char in text[place - 1 : place + 1]
            )

        while joined(start):
            start -= 1
        while joined(end):
            end += 1
        return start, start + len(text[start:end].rstrip(".!?。！？"))

    def _place(self, first: int, last: int) -> Span:
        """Without the separators around it. A sign that clings to a word ("A-", "-3") stays."""
        text = self._passage
        start, end = trimmed(text, self._tokens.spans[first][0], self._tokens.spans[last - 1][1])
        while (
            start < end
            and text[start] in _SEPARATORS
            and (text[start] not in "-*:" or text[start + 1 : start + 2] == " ")
        ):
            start, end = trimmed(text, start + 1, end)
        while start < end and text[end - 1] in _SEPARATORS and (text[end - 1] not in "-*" or text[end - 2] == " "):
            start, end = trimmed(text, start, end - 1)
        return start, end
