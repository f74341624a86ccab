import pytest

from stratamem import Admin
from stratamem._lifecycle.retention import CleanUp
from tests.support.helpers import eventually, everything_readable, fact_about, said, texts
from tests.support.missing_model import TRAINED, ScriptedModel, work_off


@pytest.fixture
def model(monkeypatch):
    return ScriptedModel(monkeypatch)


def test_a_folder_without_the_model_costs_only_the_facts_and_everything_says_why(open_memory, tmp_path, caplog):
    memory = open_memory(reader={"model": str(tmp_path / "nowhere")})
    added = memory.add(["I keep bees.", "A long story. " * 2000], user_id="ana", wait=True)
    assert (added.status, texts(memory, "fact")) == ("done", [])
    assert "I keep bees." in memory.recall("bees", user_id="ana").context
    assert memory.commit(user_id="ana").summary
    health = memory.health()
    assert health.degraded == ["vector", "reader"]
    for told in (added.warnings[0], health.causes["reader"], caplog.text):
        assert "nowhere" in told and "stratamem model" in told


def test_the_facts_follow_by_themselves_once_the_model_is_there(open_memory, model, monkeypatch):
    monkeypatch.setattr("stratamem._pipeline.reader.FILE_WAITS", (0.01, 0.01))
    model.is_there = False
    memory = open_memory(reader=TRAINED, pipeline={"workers": 1})
    memory.add(
        [said("I live in Lyon.", "2024-01-05"), said("I moved to Porto.", "2025-01-05")], user_id="ana", wait=True
    )
    model.is_there = True
    eventually(lambda: "Porto" in memory.persona(user_id="ana").text)
    assert (texts(memory, "fact"), memory.health().causes) == (["User lives in Porto."], {})


def test_notes_edits_and_forgetting_need_no_model(open_memory, model):
    with open_memory(reader=TRAINED) as memory:
        memory.add(["I keep bees.", "I play chess.", "My code word is quillfern."], user_id="ana", wait=True)
    model.is_there = False
    memory = open_memory(reader=TRAINED)
    memory.add("My code word is quillfern.", user_id="ana", session_id="later", wait=True)
    memory.write("Refunds take five days.", user_id="ana")
    memory.update(fact_about(memory, "bees").id, user_id="ana", text="User keeps goats.")
    memory.update(fact_about(memory, "chess").id, user_id="ana", kind="preference", tags=["games"])
    memory.delete(fact_about(memory, "quillfern").id, user_id="ana")
    for _ in ("while it is missing", "once it is there"):
        assert texts(memory, "fact") == ["User keeps goats.", "User plays chess.", "Refunds take five days."]
        assert "quillfern" not in everything_readable(memory, "code word")
        model.arrive(memory)
        work_off(memory)


def test_claims_that_were_extracted_but_not_compared_wait_for_the_model(open_memory, model):
    with open_memory(reader=TRAINED, pipeline={"batch_turns": 1}) as memory:
        memory.add(said("I live in Lyon.", "2024-01-05"), user_id="ana", wait=True)
        added = memory.add(said("I moved to Porto.", "2025-01-05"), user_id="ana")
        assert memory.engine.workers.run_one(["extract"])
    model.is_there = False
    memory = open_memory(reader=TRAINED)
    work_off(memory)
    job = memory.job(added.job_id, user_id="ana")
    assert (job.status, texts(memory, "fact")) == ("done", ["User lives in Lyon."])
    assert "the disk is away" in job.warnings[0]
    model.arrive(memory)
    work_off(memory)
    assert texts(memory, "fact") == ["User lives in Porto."]


def test_an_old_turn_is_not_trimmed_before_its_facts_are_read(open_memory, model):
    model.is_there = False
    memory = open_memory(reader=TRAINED, retention={"turn_days": 30})
    memory.add(said("I keep bees.", "2020-01-05"), user_id="ana", wait=True)
    CleanUp(memory.engine).run()
    model.arrive(memory)
    work_off(memory)
    assert texts(memory, "fact") == ["User keeps bees."]


def test_managing_a_store_loads_no_model(tmp_path, monkeypatch):
    monkeypatch.setattr("stratamem._pipeline.reader.load_reader", lambda _: pytest.fail("it was loaded"))
    with Admin(tmp_path, settings={"reader": TRAINED}) as admin:
        assert admin.create_key("red").secret
