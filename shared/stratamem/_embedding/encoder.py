"""Embeds with the reader's encoder, so that a process holds one model, and encodes a fact once."""

from collections.abc import Sequence

import numpy as np

from stratamem._embedding.embedder import EmbeddingError, EmbeddingProvider, Rows, digest, one_line
from stratamem._encoder.encoder import MAX_TOKENS, WEIGHTS, Encoder
from stratamem._encoder.files import DIGESTS, HUB_ID, EncoderError, is_prepared, open_encoder
from stratamem._encoder.layers import WIDTH
from stratamem._priority import yielding
from stratamem._schemas.settings import EmbeddingSettings, Settings

_TRAINED_TOKENS = 128
# Far more than fits the window, so that a huge query is not tokenised only to be cut.
_CHARS_A_TOKEN = 16


def is_chosen(settings: EmbeddingSettings) -> bool:
    """Whoever picks a file or a pooling wants the model's own ONNX graph."""
    if settings.provider != "onnx" or settings.onnx_file or settings.pooling:
        return False
    return settings.model == HUB_ID or is_prepared(settings.model)


def embedding_settings(settings: Settings) -> EmbeddingSettings:
    """The hub's id stands for the reader's folder, if it has one."""
    own = settings.embedding
    if own.model == HUB_ID and is_chosen(own) and settings.reader.model != "rules":
        return own.model_copy(update={"model": settings.reader.model})
    return own


def load_embedder(settings: EmbeddingSettings) -> EmbeddingProvider:
    try:
        encoder = open_encoder(settings.model, settings.threads)
    except EncoderError as error:
        raise EmbeddingError(str(error)) from error
    return _EncoderEmbedder(encoder, min(settings.max_tokens or _TRAINED_TOKENS, MAX_TOKENS))


class _EncoderEmbedder(EmbeddingProvider):
    name = ""
    dimensions = WIDTH

    def __init__(self, encoder: Encoder, max_tokens: int) -> None:
        self._encoder, self._max_tokens = encoder, max_tokens
        self.name = f"encoder-{digest(DIGESTS[WEIGHTS], max_tokens)}"

    def embed(self, texts: Sequence[str]) -> Rows:
        rows, encoder, limit = np.empty((len(texts), WIDTH), np.float32), self._encoder, self._max_tokens
        try:
            for row, text in enumerate(yielding(texts)):
                rows[row] = encoder.vector(encoder.ids(text[: _CHARS_A_TOKEN * limit])[:limit])
        except Exception as error:  # ONNX Runtime and SentencePiece raise types with no narrower common base.
            raise EmbeddingError(f"the model failed: {one_line(error)}") from error
        return rows
