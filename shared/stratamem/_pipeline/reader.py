"""The one place that chooses the engine's reader."""

from stratamem._encoder.encoder import Encoder
from stratamem._encoder.files import find
from stratamem._language.reader import RuleReader
from stratamem._reader.model import Model
from stratamem._reader.reader import TrainedReader
from stratamem._schemas.reader import Reader
from stratamem._schemas.settings import ReaderSettings


def load_reader(settings: ReaderSettings | None = None) -> Reader:
    if not settings or settings.model == "rules":
        return RuleReader()
    return TrainedReader(Model(Encoder(find(settings.model), settings.threads)))
