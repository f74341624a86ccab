"""Loads a model, and tries again now and then for as long as it is missing."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable

from stratamem._embedding.embedder import EmbeddingError
from stratamem._encoder.files import EncoderError

logger = logging.getLogger("stratamem")

# The first wait and the longest. Asking a server costs little, and another download may cost much.
SERVER_WAITS, FILE_WAITS = (0.5, 10.0), (300.0, 300.0)


class ModelLoader(ABC):
    def __init__(self, name: str, meanwhile: str, waits: tuple[float, float]) -> None:
        self._name, self._meanwhile, self._waits = name, meanwhile, waits
        self._stopped = threading.Event()
        self.problem: str | None = None
        """Why a model that was asked for is missing."""

    @abstractmethod
    def _load(self) -> None:
        """Does nothing if the model is not wanted, or is there."""

    def _close(self) -> None:
        return

    def load(self) -> None:
        """This may download the model, so no transaction may be open."""
        try:
            self._load()
        except (EmbeddingError, EncoderError) as error:
            if self.problem is None:
                logger.warning("No %s, so %s: %s", self._name, self._meanwhile, error)
            self.problem = str(error)
        else:
            self.problem = None

    def keep_loading(self) -> Callable[[], None]:
        """Load the model, and if that fails try again now and then. Returns how to stop trying, and close it."""
        self.load()
        if self.problem:
            threading.Thread(target=self._retry, name="stratamem-model", daemon=True).start()
        return self._stop

    def _retry(self) -> None:
        wait, longest = self._waits
        while self.problem and not self._stopped.wait(wait):
            self.load()
            wait = min(2 * wait, longest)
        if self._stopped.is_set():
            self._close()
        else:
            logger.info("The %s works now.", self._name)

    def _stop(self) -> None:
        self._stopped.set()
        self._close()
