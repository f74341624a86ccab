"""The model as the engine uses it: any provider's, with its prefixes, on one scale."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

import numpy as np

from stratamem._embedding import calibration, encoder, onnx, remote, transformer
from stratamem._embedding.embedder import EmbeddingProvider, Prefixes, Rows, digest
from stratamem._schemas.settings import EmbeddingSettings
from stratamem._text.scripts import LATIN_ONLY, script_of

_PROVIDERS: dict[str, Callable[[EmbeddingSettings], EmbeddingProvider]] = {
    "onnx": onnx.load_embedder,
    "openai": remote.load_embedder,
    "sentence-transformers": transformer.load_embedder,
}


def load_model(settings: EmbeddingSettings) -> "Model":
    """Load the model that `settings` names. This may download it, or call its server."""
    provider = (encoder.load_embedder if encoder.is_chosen(settings) else _PROVIDERS[settings.provider])(settings)
    with ExitStack() as on_failure:
        on_failure.callback(provider.close)
        model = Model(provider, settings)
        on_failure.pop_all()
    return model


class Model:
    """An `Embedder` of memories, which also embeds queries."""

    def __init__(self, provider: EmbeddingProvider, settings: EmbeddingSettings) -> None:
        self._provider = provider
        query = provider.prefixes.query if settings.query_prefix is None else settings.query_prefix
        document = provider.prefixes.document if settings.document_prefix is None else settings.document_prefix
        self._prefixes = Prefixes(query, document)
        self._scales: dict[str, calibration.Scale] = {}
        self.name = provider.name
        self.dimensions = provider.dimensions
        self.scripts = LATIN_ONLY
        """The scripts in which its cosines mean something."""
        # The default model is the scale, so its vectors are used as they come.
        if provider.name != onnx.DEFAULT_NAME or query or document or settings.revision:
            self._scales = calibration.calibrate(provider.embed, self._prefixes)
            self.scripts |= {script for script, scale in self._scales.items() if scale.reads}
            recipe = digest(provider.name, query, document, settings.revision, calibration.VERSION)
            self.name = f"{settings.provider}-{recipe}"

    def embed(self, texts: Sequence[str]) -> Rows:
        return self._embed(self._provider.embed, self._prefixes.document, texts)

    def embed_now(self, texts: Sequence[str]) -> Rows:
        """Like `embed`, for a recall: a server gets one short try."""
        return self._embed(self._provider.embed_now, self._prefixes.document, texts)

    def embed_query(self, text: str) -> Rows:
        """One vector, whose product with a memory's is a cosine on the default model's scale."""
        vector: Rows = self._embed(self._provider.embed_now, self._prefixes.query, [text])[0]
        return vector * np.float32(self._scales[script_of(text)].gain) if self._scales else vector

    def close(self) -> None:
        self._provider.close()

    def _embed(self, embed: Callable[[Sequence[str]], Rows], prefix: str, texts: Sequence[str]) -> Rows:
        rows = embed([prefix + text for text in texts])
        return calibration.centred(rows, texts, self._scales) if self._scales else rows
