"""Gets vectors from an OpenAI-compatible server."""

import json
import logging
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from stratamem._embedding.embedder import EmbeddingError, EmbeddingProvider, Rows, digest, unit
from stratamem._openai.client import Server, ServerError
from stratamem._schemas.fields import storable
from stratamem._schemas.settings import EmbeddingSettings

if TYPE_CHECKING:
    from openai import OpenAI

logger = logging.getLogger("stratamem")

_RETRIES = 2
_MAX_WAIT_SECONDS = 20
# After a failure jobs go on without vectors for this long, so that a hung server does not cost each of them a timeout.
_PAUSE_SECONDS = 10
_USUAL_MAX_TOKENS = 512
# How servers answer a text or a batch that is too long. llama.cpp's answer is 500.
_REFUSALS = (400, 413, 422, 500)
_SHORTEST_CUT = 32
# Goes with every request. Nothing else shows that a server has been given another model under the same name.
_CANARY = "A heron stood by the canal."
_SAME_MODEL = 0.97


def load_embedder(settings: EmbeddingSettings) -> EmbeddingProvider:
    """Reach the server that `settings` names, and learn the width of its vectors."""
    return _RemoteEmbedder(settings)


class _RemoteEmbedder(EmbeddingProvider):
    name = ""
    dimensions = 0

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        url = (settings.base_url or "").rstrip("/")
        self._for_jobs = Server(url, settings.api_key, settings.timeout_seconds, _RETRIES, _MAX_WAIT_SECONDS)
        self._for_queries = Server(url, settings.api_key, settings.query_timeout_seconds, 0, 0)
        self._max_tokens = settings.max_tokens or _USUAL_MAX_TOKENS
        self._paused: tuple[float, str] = (0, "")
        try:
            # With a query's short timeout, so that a server that hangs does not hold up the start.
            self._canary = self._request(self._for_queries, [_CANARY])[0]
        except ServerError as error:
            self.close()
            raise _failure(error) from None
        self.dimensions = len(self._canary)
        self.name = f"openai-{digest(url, settings.model, self.dimensions, self._max_tokens)}"

    def embed(self, texts: Sequence[str]) -> Rows:
        until, problem = self._paused
        if time.monotonic() < until:
            raise EmbeddingError(problem)
        try:
            return self._embed(self._for_jobs, texts)
        except EmbeddingError as error:
            self._paused = (time.monotonic() + _PAUSE_SECONDS, str(error))
            raise

    def embed_now(self, texts: Sequence[str]) -> Rows:
        rows = self._embed(self._for_queries, texts)
        self._paused = (0, "")
        return rows

    def close(self) -> None:
        self._for_jobs.close()
        self._for_queries.close()

    def _embed(self, server: Server, texts: Sequence[str]) -> Rows:
        # Some servers refuse an empty text.
        fitted = [_cut(storable(text), self._max_tokens).strip() or "-" for text in texts]
        rows = np.empty((len(texts), self.dimensions), np.float32)
        size = self._settings.batch_size - 1
        try:
            for start in range(0, len(texts), size):
                rows[start : start + size] = self._embed_batch(server, fitted[start : start + size])
        except ServerError as error:
            raise _failure(error) from None
        return rows

    def _embed_batch(self, server: Server, texts: list[str]) -> Rows:
        """If the server refuses, halve the batch until the text at fault stands alone, and then halve that."""
        try:
            return self._with_canary(server, texts)
        except ServerError as error:
            if error.status not in _REFUSALS:
                raise
            refusal = error
        # This fails too if the fault is the server's own.
        self._with_canary(self._for_queries, [])
        if half := len(texts) // 2:
            return np.concatenate([self._embed_batch(server, texts[:half]), self._embed_batch(server, texts[half:])])
        if len(texts[0]) > _SHORTEST_CUT:
            return self._embed_batch(server, [texts[0][: len(texts[0]) // 2]])
        if refusal.status == 500:
            raise refusal
        # One text that a filter dislikes must not keep all later ones from their vectors.
        logger.warning("The embedding server refuses a text, which is found by keyword only: %s", refusal)
        return np.zeros((1, self.dimensions), np.float32)

    def _with_canary(self, server: Server, texts: list[str]) -> Rows:
        rows = self._request(server, [*texts, _CANARY])
        if rows.shape[1] != self.dimensions or rows[-1] @ self._canary < _SAME_MODEL:
            raise ServerError("it now runs another model. Put the old one back, or set embedding.revision and restart")
        return rows[:-1]

    def _request(self, server: Server, texts: list[str]) -> Rows:
        wanted = self._settings.dimensions
        options: dict[str, Any] = {"dimensions": wanted} if wanted else {}

        def request(client: "OpenAI") -> Rows:
            # The raw answer, since the SDK checks nothing in it.
            create = client.embeddings.with_raw_response.create
            answer = create(model=self._settings.model, input=texts, encoding_format="float", **options)
            return _rows(answer.content, len(texts))

        rows = server.call(request)
        if wanted and rows.shape[1] != wanted:
            raise ServerError(f"it gave {rows.shape[1]} dimensions, and embedding.dimensions asks for {wanted}")
        return rows


def _failure(error: ServerError) -> EmbeddingError:
    advice = {401: "; check embedding.api_key", 404: "; check embedding.base_url and embedding.model"}
    return EmbeddingError(f"the embedding server failed: {error}{advice.get(error.status or 0, '')}")


def _rows(answer: bytes, count: int) -> Rows:
    """The answer's vectors, in the order of the texts. `Server` takes a `ValueError` for a breach of the protocol."""
    try:
        items = json.loads(answer)["data"]
        by_index = {item.get("index", place): item["embedding"] for place, item in enumerate(items)}
        with np.errstate(over="ignore"):
            rows = np.array([by_index[index] for index in range(count)], np.float32)
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError("not a list of embeddings") from error
    if len(items) != count or rows.ndim != 2 or not np.isfinite(rows).all() or not rows.any(axis=1).all():
        raise ValueError("not one usable vector for each text")
    return unit(rows)


def _cut(text: str, max_tokens: int) -> str:
    """The start of `text` that should fit. The server's tokenizer is unknown, so this counts on the high side."""
    left = max_tokens * 0.95
    for end, character in enumerate(text):
        if character != " ":
            left -= 0.35 if character.isascii() and character.isalpha() else 1
            if left < 0:
                return text[:end]
    return text
