"""What an embedding model must do, and which vectors are stored for a memory."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from stratamem._text.chunks import passage_spans
from stratamem._text.sentences import trimmed

Rows = NDArray[np.float32]

# One vector blurs more text than this. The passages cover the rest.
_OPENING_CHARS = 1000


class EmbeddingError(Exception):
    """The model could not be loaded or run. The message is one line, and holds no remembered text."""


class Embedder(Protocol):
    """A model. It may be called from several threads at once."""

    @property
    def name(self) -> str:
        """Identifies all that decides a vector. Vectors made under two names are never compared."""

    @property
    def dimensions(self) -> int:
        """The width of a vector."""

    def embed(self, texts: Sequence[str]) -> Rows:
        """One row of unit length for each text, whatever other texts come with it."""


@dataclass(frozen=True, slots=True)
class Prefixes:
    """What a model was trained to find before a text."""

    query: str = ""
    document: str = ""


class EmbeddingProvider(Embedder, Protocol):
    """What a provider gives: the model's own vectors, of exactly the texts that it is handed."""

    prefixes: Prefixes = Prefixes()
    """Those that the model's own files ask for."""

    def embed_now(self, texts: Sequence[str]) -> Rows:
        """Like `embed`, for a caller who would rather go without than wait."""
        return self.embed(texts)

    def close(self) -> None:
        """Let go of any connections."""
        return


def embed_document(embedder: Embedder, text: str) -> NDArray[np.float16]:
    """The vectors of one memory: first the text as a whole, then each of its passages if it has several."""
    return embed_documents(embedder.embed, {0: text})[0]


def embed_documents(
    embed: Callable[[Sequence[str]], Rows], texts: Mapping[int, str], uncut_chars: int = 0
) -> dict[int, NDArray[np.float16]]:
    """The `embed_document` of each text, in one call to the model. A text within `uncut_chars` gets no passages."""
    if not texts:
        return {}
    pieces = [_pieces(text) if len(text) > uncut_chars else [text.strip()] for text in texts.values()]
    rows = embed([piece for own in pieces for piece in own]).astype(np.float16)
    return dict(zip(texts, np.split(rows, np.cumsum([len(own) for own in pieces[:-1]], dtype=int)), strict=True))


def _pieces(text: str) -> list[str]:
    return [text[start:end] for start, end in piece_spans(text)]


def piece_spans(text: str) -> list[tuple[int, int]]:
    """What each of a memory's vectors stands for."""
    start, end = trimmed(text, 0, len(text))
    passages = passage_spans(text)
    return [(start, min(end, start + _OPENING_CHARS)), *(passages if len(passages) > 1 else ())]


def unit(rows: Rows) -> Rows:
    """The rows at length 1. A row of zeros stays one."""
    if not np.isfinite(rows).all():
        raise EmbeddingError("the model failed: it gave a vector that is not finite")
    wide = rows.astype(np.float64)
    return np.asarray(wide / np.maximum(np.linalg.norm(wide, axis=-1, keepdims=True), 1e-12), np.float32)


def digest(*parts: object) -> str:
    """A short name for these JSON values."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def one_line(error: Exception) -> str:
    """The start of a library's error, short enough to sit inside one of ours."""
    return " ".join(str(error).split())[:200] or type(error).__name__
