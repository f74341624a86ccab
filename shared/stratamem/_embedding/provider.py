"""Holds the model, or the reason why there is none."""

import logging
import threading
from collections.abc import Callable

from stratamem._embedding.embedder import EmbeddingError
from stratamem._embedding.model import Model, load_model
from stratamem._schemas.settings import EmbeddingSettings

logger = logging.getLogger("stratamem")

# The first wait and the longest. Asking a server costs little, and another download may cost much.
_SERVER_WAITS, _FILE_WAITS = (0.5, 10.0), (300.0, 300.0)


class Embeddings:
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        self.embedder: Model | None = None
        self.problem: str | None = None
        """Why a model that was asked for is missing."""

    def load(self) -> None:
        """Load the model if it is wanted and not there yet. This may download it."""
        if self.embedder is not None or not self._settings.enabled:
            return
        try:
            self.embedder, self.problem = load_model(self._settings), None
        except EmbeddingError as error:
            if self.problem is None:
                logger.warning("No embedding model, so recall is by keyword only: %s", error)
            self.problem = str(error)

    def keep_loading(self) -> Callable[[], None]:
        """Load the model, and if that fails try again now and then. Returns how to stop trying, and close it."""
        stopped = threading.Event()

        def stop() -> None:
            stopped.set()
            if self.embedder:
                self.embedder.close()

        def retry() -> None:
            wait, longest = _SERVER_WAITS if self._settings.provider == "openai" else _FILE_WAITS
            while self.embedder is None and not stopped.wait(wait):
                self.load()
                wait = min(2 * wait, longest)
            if stopped.is_set():
                stop()
            else:
                logger.info("The embedding model works now.")

        self.load()
        if self.problem:
            threading.Thread(target=retry, name="stratamem-model", daemon=True).start()
        return stop
