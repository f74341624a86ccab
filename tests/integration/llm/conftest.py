import pytest

from benchmarks.scripted_llm import ScriptedLlm


@pytest.fixture
def llm():
    with ScriptedLlm() as server:
        yield server


@pytest.fixture
def memory(open_memory, llm):
    return open_memory(llm=llm.settings(retries=0))


@pytest.fixture
def with_model(open_memory, llm):
    """Finds similar facts by meaning too."""
    return open_memory(embedding={}, llm=llm.settings(retries=0))
