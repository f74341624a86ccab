import threading

import numpy as np
import pytest

from stratamem._jobs import thread_workers
from tests.support.embedding_server import ScriptedEmbeddings, vector_of
from tests.support.helpers import eventually, texts
from tests.support.llama import embedding_server
from tests.support.paraphrases import CHINESE, CHINESE_UNRELATED, ENGLISH, ENGLISH_UNRELATED, first_hits, remember

DEFAULT = {"enabled": True}
PATIENT = {"deadline_seconds": 60}
TYRES = "My automobile needs new tyres."


@pytest.fixture
def server():
    with ScriptedEmbeddings() as running:
        yield running


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    with embedding_server(tmp_path_factory.mktemp("llama")) as running:
        running.settings = {
            "provider": "openai",
            "base_url": running.base_url,
            "model": running.model,
            "query_timeout_seconds": 60,
        }
        yield running


def wheels(memory):
    found = memory.recall("car wheels", user_id="ana", layers=["turn"])
    return [hit.text for hit in found.hits[:1]], found.degraded


def stored(memory):
    """The layer of each memory that should have vectors, with their model and width."""
    query = "SELECT DISTINCT layer, model, width FROM memories LEFT JOIN vectors USING (space_id, key)"
    with memory.engine.store.database.read() as connection:
        return {tuple(row) for row in connection.exec_driver_sql(query) if row[0] != "persona"}


def all_embedded(memory, width):
    name = memory.engine.embeddings.embedder.name
    return stored(memory) == {(layer, name, width) for layer in ("turn", "fact", "scene")}


def test_a_real_server_finds_by_meaning_and_nothing_for_an_unrelated_query(open_memory, llama):
    memory = open_memory(llama.settings, recall=PATIENT)
    remember(memory, ENGLISH)
    assert first_hits(memory, ENGLISH.values()) == list(ENGLISH)
    assert set(first_hits(memory, ENGLISH_UNRELATED)) == {None}


@pytest.mark.long
def test_a_real_server_embeds_texts_that_are_past_its_window(open_memory, llama):
    memory = open_memory({**llama.settings, "max_tokens": 4000}, recall=PATIENT)
    added = memory.add(["蜜蜂采花" * 200, "I keep bees.", "\0 \ud800 🐝", TYRES], user_id="ana", wait=True)
    assert (added.warnings, wheels(memory), all_embedded(memory, 384)) == ([], ([TYRES], []), True)
    assert memory.recall("蜜蜂采花" * 200, user_id="ana").degraded == []


def test_a_real_server_that_dies_and_returns_is_used_again(open_memory, llama):
    memory = open_memory(llama.settings, recall=PATIENT)
    llama.kill()
    added = memory.add(TYRES, user_id="ana", wait=True)
    assert ("cannot be reached" in added.warnings[0], wheels(memory)) == (True, ([], ["vector"]))
    llama.start()
    assert wheels(memory) == ([TYRES], [])


def test_a_model_that_puts_all_texts_close_together_still_tells_them_apart(open_memory, server):
    server.model = lambda text: np.append(vector_of(text), 2)
    memory = open_memory(server.settings(), recall=PATIENT)
    remember(memory, ENGLISH)
    assert first_hits(memory, ENGLISH.values()) == list(ENGLISH)
    assert set(first_hits(memory, ENGLISH_UNRELATED)) == {None}


def test_an_english_model_on_a_server_is_not_believed_in_chinese(open_memory, server):
    memory = open_memory(server.settings(), recall=PATIENT)
    remember(memory, CHINESE)
    assert memory.engine.embeddings.embedder.scripts == {"latin"}
    assert first_hits(memory, ["轮胎", CHINESE_UNRELATED[1]]) == ["我的汽车需要换轮胎。", None]


def test_many_memories_share_a_request(open_memory, server):
    memory = open_memory(server.settings(), extraction={"enabled": False})
    server.requests.clear()
    memory.add([f"Filler line {number}" for number in range(120)], user_id="ana", wait=True)
    assert 2 <= len(server.requests) <= 6


def test_a_server_that_is_down_at_the_start_is_picked_up(open_memory, monkeypatch):
    monkeypatch.setattr(thread_workers, "_UPKEEP_SECONDS", 0.1)
    server = ScriptedEmbeddings()
    memory = open_memory(server.settings(), recall=PATIENT, pipeline={"workers": 1})
    added = memory.add([TYRES, "I keep bees."], user_id="ana", wait=True)
    assert "cannot be reached" in added.warnings[0]
    assert (wheels(memory), memory.health().degraded) == (([], ["vector"]), ["vector"])
    with server:
        eventually(lambda: memory.health().degraded == [] and all_embedded(memory, 384))
        assert wheels(memory) == ([TYRES], [])


def test_recall_answers_by_keyword_while_the_server_hangs(open_memory, server):
    memory, released = open_memory(server.settings(), recall={"deadline_seconds": 0.2}), threading.Event()
    memory.add(TYRES, user_id="ana", wait=True)
    server.fault = lambda _: released.wait() and None
    try:
        found = memory.recall("tyres", user_id="ana")
        assert (found.degraded, "tyres" in found.context) == (["vector"], True)
    finally:
        released.set()


@pytest.fixture
def old_store(open_memory):
    """Filled under the default model, with more than a recall embeds by itself."""
    memory = open_memory(DEFAULT)
    memory.add([TYRES, "I keep bees.", *(f"Filler line {number}" for number in range(110))], user_id="ana", wait=True)
    assert all_embedded(memory, 384)
    before = {layer: texts(memory, layer) for layer in ("turn", "fact", "scene")}
    memory.close()
    return before


@pytest.mark.parametrize("width", [384, 256])
def test_after_a_change_of_model_recall_goes_on_and_says_so_until_all_is_embedded(
    open_memory, old_store, server, width
):
    released = threading.Event()
    server.fault = lambda sent: (released.wait() and None) if TYRES in sent else None
    memory = open_memory(server.settings(dimensions=width), recall=PATIENT, pipeline={"workers": 1})
    try:
        # The old vector is nearly the new one, so it would be found if the two were ever compared.
        found, degraded = wheels(memory)
        assert (TYRES in found, degraded) == (False, ["vector_backlog"])
        assert "tyres" in memory.recall("tyres", user_id="ana", layers=["turn"]).context
    finally:
        released.set()
    eventually(lambda: all_embedded(memory, width))
    assert wheels(memory) == ([TYRES], [])
    assert "bees" in memory.recall("a beekeeper with a worn car tire", user_id="ana", layers=["scene"]).context
    assert {layer: texts(memory, layer) for layer in old_store} == old_store


@pytest.mark.long
def test_a_store_moves_to_a_real_server_and_back(open_memory, old_store, llama):
    for settings in (llama.settings, DEFAULT):
        with open_memory(settings, recall=PATIENT) as idle:
            assert wheels(idle)[1] == ["vector_backlog"]
        with open_memory(settings, recall=PATIENT, pipeline={"workers": 1}) as memory:
            eventually(lambda memory=memory: all_embedded(memory, 384))
            assert wheels(memory) == ([TYRES], [])
