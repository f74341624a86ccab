from contextlib import ExitStack

import pytest

from stratamem import Memory
from tests.support.scripted_reader import ScriptedReader

NO_MODEL = {"enabled": False}


@pytest.fixture
def scripted_reader():
    """Every engine that the test opens in this process gets the scripted reader."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("stratamem._pipeline.reader.RuleReader", ScriptedReader)
        yield


@pytest.fixture
def open_memory(tmp_path):
    """Opens the test's data folder, by default with no model and no threads, so that the test runs each stage."""
    with ExitStack() as stack:

        def open_one(embedding=NO_MODEL, **groups):
            settings = {"embedding": embedding, **groups, "pipeline": {"workers": 0, **groups.get("pipeline", {})}}
            memory = stack.enter_context(Memory(tmp_path / "store", settings=settings))
            memory.engine = memory._link.backend()._engine
            return memory

        yield open_one
