"""Runs a model with sentence-transformers, and so with PyTorch."""

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stratamem._embedding.embedder import EmbeddingError, EmbeddingProvider, Rows, digest, one_line, unit
from stratamem._embedding.model_config import prefixes_in
from stratamem._schemas.fields import storable
from stratamem._schemas.settings import EmbeddingSettings

# Small, since a query waits for the batch before it.
_BATCH = 8
_CHARS_A_TOKEN = 16


def load_embedder(settings: EmbeddingSettings) -> EmbeddingProvider:
    """Load the model that `settings` names, downloading it if this is its first use."""
    try:
        import sentence_transformers
    except ImportError as error:
        advice = 'install the extra with `pip install ".[sentence-transformers]"` in Stratamem\'s folder'
        raise EmbeddingError(f"cannot import sentence-transformers ({one_line(error)}); {advice}") from error
    folder = Path(settings.model).expanduser()
    source = str(folder) if folder.is_dir() else settings.model
    try:
        return _TransformerEmbedder(sentence_transformers.SentenceTransformer(source), settings)
    except Exception as error:  # The hub, transformers and PyTorch raise types with no narrower common base.
        raise EmbeddingError(f"cannot load the model {settings.model}: {one_line(error)}") from error


class _TransformerEmbedder(EmbeddingProvider):
    name = ""
    dimensions = 0

    def __init__(self, model: Any, settings: EmbeddingSettings) -> None:
        self._model = model
        # Its tokenizer may not be used from two threads at once, and a plain lock would let a worker starve a query.
        self._running, self._next = threading.Lock(), threading.Lock()
        if settings.max_tokens:
            model.max_seq_length = min(settings.max_tokens, model.max_seq_length or settings.max_tokens)
        self._max_tokens = min(model.max_seq_length or 512, 8192)
        self.prefixes = prefixes_in(model.prompts)
        self.dimensions = self._encode(["ready"]).shape[1]
        self.name = f"sentence-transformers-{digest(_weights_digest(model), _layout(model), self._max_tokens)}"

    def embed(self, texts: Sequence[str]) -> Rows:
        rows = np.empty((len(texts), self.dimensions), np.float32)
        # A batch is padded to its longest text.
        order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            rows[batch] = self._encode([texts[row] for row in batch])
        return rows

    def _encode(self, texts: list[str]) -> Rows:
        texts = [storable(text[: _CHARS_A_TOKEN * self._max_tokens]) for text in texts]
        with self._next:
            self._running.acquire()
        try:
            # An empty prompt, or the model's default one would be added to our prefix.
            rows = np.asarray(self._model.encode(texts, prompt="", show_progress_bar=False), np.float32)
        except Exception as error:  # noqa: BLE001 - raised again without its message, which may quote the text
            raise EmbeddingError(f"the model failed: {type(error).__name__}") from None
        finally:
            self._running.release()
        return unit(rows)


def _weights_digest(model: Any) -> str:
    weights = hashlib.sha256()
    for name, tensor in model.state_dict().items():
        # A checkpoint may leave out the pooler, which is then random, and never used.
        if ".pooler." not in name:
            weights.update(tensor.detach().cpu().float().contiguous().numpy())
    return weights.hexdigest()


def _layout(model: Any) -> list[object]:
    """What decides a vector beside the weights."""
    poolings = [repr(module) for module in model if type(module).__name__ == "Pooling"]
    return [poolings, sorted(model.tokenizer.get_vocab().items())]
