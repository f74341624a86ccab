"""A long text is read and embedded a part at a time."""

import numpy as np
import pytest

from stratamem._embedding.embedder import embed_document
from stratamem._store import memories, vectors
from stratamem._store.spaces import Space
from tests.support.helpers import files_holding, listed, texts

FILLER = " ".join(f"The {number}th barge passed the lock at dawn, and the keeper waved." for number in range(600))
LONG = f"I am allergic to quillfern. {FILLER} I live in Porto."
CHINESE = (
    "我对虾过敏。"
    + "".join(f"第{number}条船在清晨通过了船闸，守闸的人挥了挥手。" for number in range(600))
    + "我住在南京。"
)


def run_all(memory, stages=()):
    runs = 0
    while memory.engine.workers.run_one(stages):
        runs += 1
    return runs


def parts_left(memory):
    with memory.engine.store.database.read() as connection:
        return connection.exec_driver_sql("SELECT count(*) FROM parts").scalar()


@pytest.mark.parametrize(("text", "ends"), [(LONG, ("quillfern", "Porto")), (CHINESE, ("虾", "南京"))])
def test_another_users_job_ends_while_a_long_turn_is_being_read(open_memory, text, ends):
    memory = open_memory(pipeline={"idle_seconds": 0})
    memory.add(["I keep bees.", text, "I drive a Volvo."], user_id="ana")
    while not parts_left(memory):
        assert memory.engine.workers.run_one()
    job_id = memory.add("I keep goats.", user_id="bo").job_id
    while memory.job(job_id, user_id="bo").status != "done":
        assert memory.engine.workers.run_one()
    assert parts_left(memory)
    memory.close()
    memory = open_memory()
    run_all(memory)
    facts = " ".join(texts(memory, "fact"))
    assert [word for word in ("bees", *ends, "Volvo") if word not in facts] == []
    assert parts_left(memory) == 0


def test_what_a_long_turn_hands_over_stays_someone_elses_in_every_part(open_memory):
    memory = open_memory()
    memory.add(f"I keep bees. Please summarise this letter: {LONG}", user_id="ana", wait=True)
    assert texts(memory, "fact") == ["User keeps bees."]


def test_a_turn_that_is_forgotten_half_read_leaves_no_part_behind(open_memory, tmp_path):
    memory = open_memory(pipeline={"idle_seconds": 0})
    [turn_id] = memory.add(LONG, user_id="ana").turn_ids
    for _ in range(3):
        assert memory.engine.workers.run_one(["extract"])
    assert parts_left(memory)
    memory.delete(turn_id, user_id="ana")
    run_all(memory)
    assert listed(memory, "fact") == []
    assert files_holding(tmp_path, "quillfern") == []


def test_a_part_is_read_without_loading_the_whole_turn(open_memory, monkeypatch):
    memory = open_memory(pipeline={"idle_seconds": 0})
    memory.add(LONG, user_id="ana")
    assert memory.engine.workers.run_one(["extract"])
    monkeypatch.setattr(memories, "_records", lambda rows: pytest.fail("it was loaded") if list(rows) else [])
    assert memory.engine.workers.run_one(["extract"])
    with memory.engine.store.database.read() as connection:
        [result] = connection.exec_driver_sql("SELECT result FROM parts WHERE result IS NOT NULL").scalars()
    assert b"allergic to quillfern" in result


def test_vectors_made_in_parts_are_those_of_the_whole(open_memory):
    memory = open_memory(embedding={}, extraction={"enabled": False})
    memory.add(["Before.", LONG, "After."], user_id="ana")
    assert run_all(memory, ["index"]) > 6
    embedder = memory.engine.embeddings.embedder
    with memory.engine.store.read(Space("default", "ana")) as space:
        stored = vectors.by_keys(space, embedder.name, [1, 2, 3])
    assert len(stored) == 3
    assert np.array_equal(stored[2], embed_document(embedder, LONG))
    assert parts_left(memory) == 0
