"""The encoder with the project's trained weights."""

from functools import cached_property, lru_cache
from importlib.resources import files

import numpy as np
from safetensors.numpy import load

from stratamem._encoder.encoder import Encoder
from stratamem._encoder.layers import Array, Tensors
from stratamem._reader.inputs import Input, Side, message_input, pair_input
from stratamem._reader.labels import TOPICS, VERDICTS

_CACHED_PAIRS = 2048
_MAX_TOKENS = 128


class _Adapter:
    def __init__(self, encoder: Encoder, name: str) -> None:
        weights = _weights(name)
        self._layers = encoder.adapted(weights)
        self._marks, self._weight, self._bias = (
            weights[part].astype(np.float32) for part in ("marks", "head.weight", "head.bias")
        )

    def encode(self, given: Input) -> Array:
        return self._layers(given.states(self._marks))

    def head(self, states: Array) -> Array:
        return product(states, self._weight) + self._bias


class Model:
    """Each part is built on its first use, since a process that only recalls needs neither adapter."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._heads = {name: values.astype(np.float32) for name, values in _weights("heads").items()}
        self.verdicts = lru_cache(_CACHED_PAIRS)(self._verdicts)

    @cached_property
    def _extractor(self) -> _Adapter:
        return _Adapter(self.encoder, "extractor")

    @cached_property
    def _judge(self) -> _Adapter:
        return _Adapter(self.encoder, "judge")

    def tag(self, own: Side, before: Side | None) -> Array:
        """A row for each of the message's tokens, whose columns `labels` names."""
        given = message_input(self.encoder.states, own, before)
        return self._extractor.head(self._extractor.encode(given)[len(given.first) + 1 : -1])

    def _verdicts(self, earlier: Side, later: Side) -> dict[str, float]:
        given = pair_input(self.encoder.states, earlier, later)
        sides = np.split(self._judge.encode(given), [len(given.first)])
        chances = softmax(self._judge.head(np.concatenate([side.mean(axis=0) for side in sides])))
        return dict(zip(VERDICTS, chances.tolist(), strict=True))

    def topics(self, text: str) -> dict[str, float]:
        """The likeliest first."""
        chances = softmax(product(self._vector(text), self._heads["topic.weight"]) + self._heads["topic.bias"])
        return {TOPICS[index]: float(chances[index]) for index in np.argsort(-chances)}

    def key(self, text: str) -> Array:
        """A short vector, near to those of the facts that the text could repeat or end."""
        return product(self._vector(text), self._heads["key"])

    def _vector(self, text: str) -> Array:
        return self.encoder.vector(self.encoder.ids(text)[:_MAX_TOKENS])


def product(rows: Array, matrix: Array) -> Array:
    """Without BLAS, whose threads would spin on every core for a product this small."""
    made: Array = np.einsum("...i,ij->...j", rows, matrix)
    return made


def softmax(outputs: Array) -> Array:
    raised: Array = np.exp(outputs - outputs.max())
    return raised / np.float32(raised.sum())


def _weights(name: str) -> Tensors:
    return load(files("stratamem._reader").joinpath(f"weights/{name}.safetensors").read_bytes())
