"""The one place that chooses the engine's reader."""

from stratamem._language.reader import RuleReader
from stratamem._schemas.reader import Reader


def load_reader() -> Reader:
    return RuleReader()
