"""The scripted reader in the place of the trained one, with a model that a test can take away and give back."""

from stratamem._encoder.files import EncoderError
from tests.support.scripted_reader import VERSION, ScriptedReader

TRAINED = {"model": "a folder"}


class ScriptedModel:
    """Serves the engines that are opened with `reader=TRAINED`. Without it they have the real model-free reader."""

    def __init__(self, monkeypatch):
        self.is_there = True
        self.reader = ScriptedReader()
        self.reader.version = VERSION
        monkeypatch.setattr("stratamem._pipeline.reader.ModelFreeReader.version", VERSION)
        monkeypatch.setattr("stratamem._pipeline.reader.load_reader", self._load)

    def _load(self, _settings):
        if not self.is_there:
            raise EncoderError("the disk is away")
        return self.reader

    def arrive(self, memory):
        self.is_there = True
        memory.engine.reader_loader.load()


def work_off(memory):
    """Run all that is due, in a store with no threads."""
    for _ in range(500):
        if not memory.engine.workers.run_one():
            return
    raise AssertionError("the lanes never come to rest")
