"""Holds the model, or the reason why there is none."""

from stratamem._embedding.loader import FILE_WAITS, SERVER_WAITS, ModelLoader
from stratamem._embedding.model import Model, load_model
from stratamem._schemas.settings import EmbeddingSettings


class Embeddings(ModelLoader):
    def __init__(self, settings: EmbeddingSettings) -> None:
        waits = SERVER_WAITS if settings.provider == "openai" else FILE_WAITS
        super().__init__("embedding model", "recall is by keyword only", waits)
        self._settings = settings
        self.embedder: Model | None = None

    def _load(self) -> None:
        if self.embedder is None and self._settings.enabled:
            self.embedder = load_model(self._settings)

    def _close(self) -> None:
        if self.embedder:
            self.embedder.close()
