"""What the adapters are given, in training and in use alike."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stratamem._encoder.encoder import Tokens
from stratamem._encoder.layers import Array
from stratamem._text.sentences import sentence_spans

Ids = tuple[int, ...]
MARKS = 8
"""A learnt vector for each kind of token is added to its state."""
# A longer message speaks for itself, and reading the turn before it would only cost time.
_SHORT_TOKENS = 32
_READ_BEFORE, _KEPT_BEFORE = 48, 16
_FACT_TOKENS = 48
_QUESTION_CHARS = 600
_UNSPACED = "\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# Between words, and so never inside a path, a number or an identifier.
_BOUNDARY = re.compile(rf"(?<=\s)|(?=\s)|(?<=[{_UNSPACED}—])|(?=[{_UNSPACED}—])|(?<=[^\W\d]{{2}}[,;])(?=[^\W\d])")


class Side(NamedTuple):
    ids: Ids
    assistant: bool


class Input(NamedTuple):
    first: Array
    second: Array
    marks: list[int]

    def states(self, marks: Array) -> Array:
        joined: Array = np.concatenate([self.first, self.second], dtype=np.float32) + marks[self.marks]
        return joined


def message_input(states: Callable[[Ids], Array], own: Side, before: Side | None) -> Input:
    """The end of the turn before, if any, and then the message."""
    second = states(own.ids)
    wanted = before and len(own.ids) <= _SHORT_TOKENS
    first = states(before.ids[-_READ_BEFORE:])[1:-1][-_KEPT_BEFORE:] if before and wanted else second[:0]
    return Input(
        first, second, [2 + bool(before and before.assistant)] * len(first) + [own.assistant + 0] * len(second)
    )


def pair_input(states: Callable[[Ids], Array], earlier: Side, later: Side) -> Input:
    """The lower layers see one side only, so each token is told whether the other side has it too."""
    sides = [side._replace(ids=side.ids[-_FACT_TOKENS:]) for side in (earlier, later)]
    marks = [
        4 * place + 2 * own.assistant + (token in sides[1 - place].ids)
        for place, own in enumerate(sides)
        for token in (-1, *own.ids)
    ]
    return Input(states(sides[0].ids)[:-1], states(sides[1].ids)[:-1], marks)


def boundaries(text: str, tokens: Tokens) -> list[int]:
    """The indexes of the tokens before which a fact may begin or end, and the number of tokens."""
    inner = (
        index
        for index, (start, _) in enumerate(tokens.spans)
        if index and _BOUNDARY.match(text, start) and text[slice(*tokens.spans[index - 1])].strip()
    )
    return [0, *inner, len(tokens.ids)]


def question_in(previous: str) -> str:
    """The sentence of the turn before that an answer leans on."""
    end = previous[-_QUESTION_CHARS:]
    sentences = [end[start:stop] for start, stop in sentence_spans(end)]
    return next((each for each in reversed(sentences) if each[-1] in "?？"), sentences[-1] if sentences else "")
