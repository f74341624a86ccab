"""Runs a sentence-transformer model with ONNX Runtime."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stratamem._embedding.embedder import EmbeddingError, EmbeddingProvider, Rows, digest, one_line
from stratamem._embedding.model_config import USUAL_TOKENS, read_config
from stratamem._embedding.model_files import ModelFiles, find_model
from stratamem._encoder.layers import runtime
from stratamem._priority import yielding
from stratamem._schemas.fields import storable
from stratamem._schemas.settings import EmbeddingSettings

# The default model's weights and tokenizer, by the start of their SHA-256, and how it is run.
_DEFAULT_RECIPE = (["afdb6f1a0e45b715", "da0e79933b9ed517"], "mean", USUAL_TOKENS)
DEFAULT_NAME = "onnx-afdb6f1a0e45b715"
# Far more than fits the window, so that a huge query is not tokenised only to be cut.
_CHARS_A_TOKEN = 16
_POOLED_OUTPUT = "sentence_embedding"
_POOLINGS = {"mean": slice(None), "cls": slice(1), "last": slice(-1, None)}


def load_embedder(settings: EmbeddingSettings) -> EmbeddingProvider:
    """Load the model that `settings` names, downloading it if this is its first use."""
    files = find_model(settings.model, settings.onnx_file)
    try:
        return _OnnxEmbedder(files, settings)
    except Exception as error:  # ONNX Runtime and tokenizers raise types with no narrower common base.
        raise EmbeddingError(f"cannot load the model {settings.model}: {one_line(error)}") from error


class _OnnxEmbedder(EmbeddingProvider):
    name = ""
    dimensions = 0

    def __init__(self, files: ModelFiles, settings: EmbeddingSettings) -> None:
        config = read_config(files.configs)
        self.prefixes = config.prefixes
        self._max_tokens = settings.max_tokens or config.max_tokens
        self._tokenizer = _tokenizer(files.tokenizer, self._max_tokens)
        self._session = _session(files.weights, settings.threads)
        self._inputs = {i.name: np.int32 if "int32" in i.type else np.int64 for i in self._session.get_inputs()}
        outputs = [made.name for made in self._session.get_outputs()]
        # A graph that pools by itself may also have layers after that.
        pools = _POOLED_OUTPUT in outputs and not settings.pooling
        self._output = _POOLED_OUTPUT if pools else outputs[0]
        pooling = _POOLED_OUTPUT if pools else settings.pooling or config.pooling or "mean"
        if not pools and pooling not in _POOLINGS:
            raise EmbeddingError(f"its pooling, {pooling}, is not supported; set embedding.pooling")
        self._tokens = _POOLINGS.get(pooling)

        digests = [_file_digest(path) for path in (files.weights, files.tokenizer, *files.data)]
        recipe = (digests, pooling, self._max_tokens)
        self.name = DEFAULT_NAME if recipe == _DEFAULT_RECIPE else f"onnx-{digest(*recipe)}"
        self.dimensions = len(self._embed_one("ready"))

    def embed(self, texts: Sequence[str]) -> Rows:
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        try:
            # The int8 model scales its activations by the batch, so in a batch a vector would depend on its company.
            for row, text in enumerate(yielding(texts)):
                vectors[row] = self._embed_one(text)
        except Exception as error:  # As in `load_embedder`.
            raise EmbeddingError(f"the model failed: {one_line(error)}") from error
        if not np.isfinite(vectors).all():
            raise EmbeddingError("the model failed: it gave a vector that is not finite")
        return vectors

    def _embed_one(self, text: str) -> Rows:
        # A tokenizer that adds no marks of its own makes nothing of an empty text.
        ids = np.array([self._tokenizer.encode(storable(text[: _CHARS_A_TOKEN * self._max_tokens])).ids or [0]])
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        feed = {name: known[name].astype(kind) for name, kind in self._inputs.items() if name in known}
        output = self._session.run([self._output], feed)[0][0].astype(np.float32, copy=False)
        vector: Rows = output[self._tokens].mean(axis=0) if output.ndim == 2 else output
        return vector / np.float32(max(float(np.linalg.norm(vector)), 1e-12))


def _tokenizer(path: Path, max_tokens: int) -> Any:
    # Imported here, so that a process that never embeds does not pay for it.
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_file(str(path))
    if not hasattr(tokenizer, "compile"):
        # The interface before version 1.0.
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        return tokenizer
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_length=max_tokens)
    return tokenizer.compile()


def _session(weights: Path, threads: int) -> Any:
    onnxruntime, options = runtime(threads)
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
