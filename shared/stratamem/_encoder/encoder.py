"""Tokenises a text and encodes it. The lower half of the layers is shared by all that is done with the text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratamem._encoder.layers import NORM_EPSILON, Array, Layers, Tensors
from stratamem._schemas.fields import storable

WEIGHTS, TOKENIZER = "encoder.safetensors", "sentencepiece.bpe.model"
MAX_TOKENS = 510
_START, _END, _UNKNOWN = 0, 2, 3
_TYPES = {"I8": np.int8, "F16": np.float16, "F32": np.float32}
# Only short texts are read again: facts, queries and the turn before.
_CACHED_TEXTS, _CACHED_TOKENS = 512, 48


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: tuple[int, ...]
    spans: list[tuple[int, int]]
    """Each token's place in the text, with the white space before it."""


class Encoder:
    def __init__(self, folder: Path, threads: int) -> None:
        import sentencepiece

        self._tokenizer = sentencepiece.SentencePieceProcessor(model_file=str(folder / TOKENIZER))
        self._file, self._threads = folder / WEIGHTS, threads
        self._table = _mapped(self._file)
        self._lower, self._upper = Layers(self.weights("lower"), threads), Layers(self.weights("upper"), threads)
        self._cached_states = lru_cache(_CACHED_TEXTS)(self._states)
        self._cached_vector = lru_cache(_CACHED_TEXTS)(lambda ids: self.pool(self.states(ids)))

    def weights(self, half: str) -> Tensors:
        """From a mapping of their own, so that they leave memory once they have been used."""
        found = _mapped(self._file).items()
        return {name.removeprefix(f"{half}."): values for name, values in found if name.startswith(half)}

    def adapted(self, adapter: Tensors) -> Layers:
        """The upper half, with an adapter merged into it."""
        return Layers(self.weights("upper"), self._threads, adapter)

    def ids(self, text: str) -> tuple[int, ...]:
        return tuple(piece + 1 if piece else _UNKNOWN for piece in self._tokenizer.encode(storable(text)))

    def tokenize(self, text: str) -> Tokens:
        found = self._tokenizer.encode(text, out_type="offset_mapping")
        return Tokens(tuple(piece + 1 if piece else _UNKNOWN for piece in found["ids"]), found["offsets"])

    def states(self, ids: tuple[int, ...]) -> Array:
        """After the lower half: a row for the start mark, each token and the end mark. Callers must not change it."""
        return (self._cached_states if len(ids) <= _CACHED_TOKENS else self._states)(ids[:MAX_TOKENS])

    def vector(self, ids: tuple[int, ...]) -> Array:
        """The pretrained sentence embedding, of length 1. Callers must not change it."""
        return self._cached_vector(ids)

    def pool(self, states: Array) -> Array:
        vector: Array = self._upper(states).mean(axis=0)
        return vector / np.float32(np.linalg.norm(vector))

    def _states(self, ids: Sequence[int]) -> Array:
        table, rows = self._table, [_START, *ids, _END]
        words = table["words"][rows] * table["word_scales"][rows] + table["positions"][: len(rows)]
        words -= words.mean(axis=1, keepdims=True)
        words /= np.sqrt(np.square(words).mean(axis=1, keepdims=True) + NORM_EPSILON)
        return self._lower(words * table["norm.weight"] + table["norm.bias"])


def _mapped(path: Path) -> dict[str, NDArray[Any]]:
    """The safetensors library would copy the word table into memory, though a language uses few of its rows."""
    data = np.memmap(path, mode="r").view(np.ndarray)
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*entry["data_offsets"])].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
    }
