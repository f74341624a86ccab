"""The one place that chooses the engine's reader, and loads its model."""

from contextlib import suppress

from stratamem._embedding.loader import FILE_WAITS, ModelLoader
from stratamem._encoder.files import EncoderError, open_encoder
from stratamem._language.reader import RuleReader
from stratamem._reader.model import Model
from stratamem._reader.reader import ModelFreeReader, TrainedReader
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.reader import Reader
from stratamem._schemas.settings import ReaderSettings
from stratamem._store import checkpoints, deferred
from stratamem._store.spaces import Store


def first_reader(settings: ReaderSettings) -> Reader:
    """What a store starts with. It has no model, and serves a process that reads nothing new."""
    return RuleReader() if settings.model == "rules" else ModelFreeReader("this process does not load it")


def load_reader(settings: ReaderSettings | None = None) -> Reader:
    """This may download the model, and raises `EncoderError` if it cannot be had."""
    settings = settings or ReaderSettings()
    if settings.model == "rules":
        return RuleReader()
    encoder = open_encoder(settings.model, settings.threads)
    try:
        return TrainedReader(Model(encoder))
    except OSError as error:
        raise EncoderError(f"cannot read the reader's weights ({error.strerror}); install Stratamem again") from error


class ReaderLoader(ModelLoader):
    """Gives a store the reader with its model. A transaction or a run keeps the reader that it began with."""

    def __init__(self, store: Store, settings: ReaderSettings) -> None:
        super().__init__("model for the reader", "facts wait", FILE_WAITS)
        self._store, self._settings = store, settings
        self.wakes_lanes = False
        """Set in a process whose workers extract facts."""

    def _load(self) -> None:
        if not (self._store.reader.problem and self._settings.enabled):
            return
        try:
            self._store.reader = load_reader(self._settings)
        except EncoderError as error:
            self._store.reader = ModelFreeReader(str(error))
            raise
        if self.wakes_lanes and not self._stopped.is_set():
            # Deferred turns have timers too, and a space's next turn has its facts converted.
            with suppress(UnavailableError):
                self._wake_lanes()

    def _wake_lanes(self) -> None:
        with self._store.database.write() as connection:
            deferred.wake(connection)
        if version := self._store.reader.version:
            checkpoints.wake_unconverted(self._store.database, version)
