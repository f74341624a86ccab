import threading

import pytest

from stratamem._embedding.embedder import EmbeddingError
from tests.support.helpers import eventually, texts

pytestmark = pytest.mark.usefixtures("scripted_reader")

MODEL = {"enabled": True}


class Wrapped:
    """The real model, with something done before each call."""

    def __init__(self, embedder, before, name=None):
        self._embedder, self._before = embedder, before
        self.name = name or embedder.name

    def __getattr__(self, name):
        return getattr(self._embedder, name)

    def embed(self, texts):
        self._before(texts)
        return self._embedder.embed(texts)

    embed_now = embed

    def embed_query(self, text):
        return self.embed([text])[0]


def wrap(memory, before, name=None):
    embeddings = memory.engine.embeddings
    embeddings.embedder = Wrapped(embeddings.embedder, before, name)


def by_meaning(memory):
    return memory.recall("car wheels", user_id="ana", strategy="embedding", layers=["turn"])


def test_recall_answers_by_keyword_while_the_model_hangs(open_memory):
    memory = open_memory(MODEL, recall={"deadline_seconds": 0.2})
    memory.add("I keep bees.", user_id="ana", wait=True)
    released = threading.Event()
    stuck = []
    wrap(memory, lambda _: (stuck.append(1), released.wait()))
    try:
        # Were recall to wait for the model, this loop would never end.
        for _ in range(20):
            found = memory.recall("bees", user_id="ana")
            assert (found.degraded, "bees" in found.context) == (["vector"], True)
        assert len(stuck) < 20
    finally:
        released.set()
    eventually(lambda: memory.recall("bees", user_id="ana").degraded == [])


def test_without_the_model_it_works_by_keyword_says_so_and_catches_up_later(open_memory, tmp_path, caplog):
    (tmp_path / "empty").mkdir()
    memory = open_memory({"model": str(tmp_path / "empty")})
    added = memory.add("My automobile needs new tyres.", user_id="ana", wait=True)
    assert "keyword only" in caplog.text
    assert "keyword only" in added.warnings[0]
    found = memory.recall("tyres", user_id="ana")
    assert (found.degraded, memory.health().degraded, "tyres" in found.context) == (["vector"], ["vector"], True)
    assert memory.recall("tyres", user_id="ana", strategy="keyword").degraded == []
    memory.close()

    memory = open_memory(MODEL, pipeline={"workers": 1})

    def stored_vectors():
        with memory.engine.store.database.read() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM vectors").scalar()

    eventually(lambda: stored_vectors() == len(texts(memory, "turn") + texts(memory, "fact") + texts(memory, "scene")))
    assert by_meaning(memory).hits


def test_a_failing_model_holds_up_no_job(open_memory):
    def fail(_texts):
        raise EmbeddingError("out of order")

    memory = open_memory(MODEL)
    wrap(memory, fail)
    added = memory.add("I keep bees.", user_id="ana", wait=True)
    assert (added.status, texts(memory, "fact")) == ("done", ["User keeps bees."])
    assert "out of order" in added.warnings[0]
    assert memory.recall("bees", user_id="ana").degraded == ["vector"]


def test_reopening_embeds_nothing_but_the_query(open_memory):
    first = open_memory(MODEL)
    first.add(["My automobile needs new tyres.", "I keep bees."], user_id="ana", wait=True)
    expected = by_meaning(first).hits
    first.close()
    memory, embedded = open_memory(MODEL), []
    wrap(memory, embedded.extend)
    assert by_meaning(memory).hits == expected != []
    assert embedded == ["car wheels"]


@pytest.mark.parametrize(("turns", "degraded"), [(3, []), (200, ["vector_backlog"])])
def test_recall_covers_the_newest_turns_that_no_worker_has_embedded(open_memory, turns, degraded):
    memory = open_memory(MODEL)
    memory.add([*(f"Filler line {number}" for number in range(turns)), "My automobile needs new tyres."], user_id="ana")
    found = by_meaning(memory)
    assert ("automobile" in found.hits[0].text, found.degraded) == (True, degraded)


def test_vectors_of_another_model_are_not_compared_and_are_made_again(open_memory):
    memory, embedded = open_memory(MODEL), []
    memory.add([f"Filler line {number}" for number in range(100)], user_id="ana", wait=True)
    wrap(memory, embedded.extend, name="another")
    assert by_meaning(memory).degraded == ["vector_backlog"]
    memory.add("My automobile needs new tyres.", user_id="ana", wait=True)
    assert "Filler line 0" in embedded
    assert by_meaning(memory).degraded == []
