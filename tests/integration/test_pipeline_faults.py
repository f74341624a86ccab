import threading
from dataclasses import replace

import pytest

from stratamem import JobFailedError, UnavailableError
from stratamem._pipeline.facts import working_set
from stratamem._pipeline.persona import selection
from stratamem._schemas.requests import FailedJobsRequest
from stratamem._store import lanes
from tests.support.helpers import ended, everything_readable, fact_about, listed, texts
from tests.support.scripted_reader import ScriptedReader

pytestmark = pytest.mark.usefixtures("scripted_reader")

EAGER = {"idle_seconds": 0}
DISTILLING = ["extract", "reconcile", "consolidate", "profile"]


def drain(memory):
    while memory.engine.workers.run_one():
        pass


def interrupt(memory, stage, action):
    """Run `action` once, after the stage has read the space and before it commits."""
    stages = memory.engine.stages
    original = stages[stage]

    def prepare(*arguments):
        stages[stage] = original
        commit = original.prepare(*arguments)
        action()
        return commit

    stages[stage] = replace(original, prepare=prepare)


@pytest.mark.parametrize("stage", DISTILLING)
def test_a_forget_during_a_run_voids_what_the_run_had_read(open_memory, stage):
    memory = open_memory(pipeline=EAGER)
    memory.add("My locker code word is quillfern", user_id="ana", session_id="secret")
    kept = memory.add("I keep bees.", user_id="ana", session_id="other")
    interrupt(memory, stage, lambda: memory.forget(user_id="ana", session_id="secret"))
    drain(memory)
    assert "quillfern" not in everything_readable(memory, "locker code")
    assert texts(memory, "fact") == ["User keeps bees."]
    assert memory.job(kept.job_id, user_id="ana").status == "done"


def test_a_repeat_that_is_still_in_the_pipeline_does_not_bring_a_forgotten_fact_back(open_memory):
    memory = open_memory(pipeline=EAGER)
    memory.add("My locker code word is quillfern", user_id="ana", wait=True)
    memory.add("My locker code word is quillfern", user_id="ana")
    memory.delete(fact_about(memory, "quillfern").id, user_id="ana")
    drain(memory)
    assert listed(memory, status="all") == []


@pytest.mark.parametrize("stage", DISTILLING)
def test_a_run_whose_lease_was_taken_over_commits_nothing(open_memory, stage):
    memory = open_memory(pipeline=EAGER)
    memory.add("I'm allergic to sesame.", user_id="ana")

    def outlive_the_lease():
        with memory.engine.store.database.write() as connection:
            connection.exec_driver_sql("UPDATE lanes SET lease_until = 0")
        drain(memory)

    interrupt(memory, stage, outlive_the_lease)
    drain(memory)
    assert [(item.layer, item.source_count) for item in listed(memory)] == [
        (layer, 1) for layer in ("turn", "fact", "scene", "persona")
    ]


def test_a_long_run_keeps_its_lease(open_memory):
    memory = open_memory(pipeline={**EAGER, "lease_seconds": 1.5})
    memory.add("I keep bees.", user_id="ana")
    stolen = []

    def dawdle():
        threading.Event().wait(3)
        stolen.append(lanes.claim(memory.engine.store.database, 1, "extract", 10))

    interrupt(memory, "extract", dawdle)
    drain(memory)
    assert stolen == [None]


def test_a_turn_that_keeps_failing_is_set_aside_and_the_rest_go_on(open_memory, monkeypatch, caplog):
    real = ScriptedReader.extract

    def extract(reader, turns):
        for turn in turns.values():
            if "poison" in turn.text:
                raise ValueError(turn.text)
        return real(reader, turns)

    monkeypatch.setattr(ScriptedReader, "extract", extract)
    memory = open_memory(pipeline=EAGER)
    before = memory.add("I keep bees.", user_id="ana")
    with pytest.raises(JobFailedError, match="ValueError"):
        memory.add(["I collect poison bottles.", "I drive a Volvo."], user_id="ana", wait=True)
    assert texts(memory, "fact") == ["User keeps bees.", "User drives a Volvo."]
    assert memory.job(before.job_id, user_id="ana").status == "done"
    assert "poison bottles" in memory.recall("poison", user_id="ana").context
    assert "Stage extract failed" in caplog.text
    assert "bottles" not in caplog.text


def test_an_outage_sets_no_turn_aside(open_memory, monkeypatch):
    memory = open_memory(pipeline=EAGER)
    added = memory.add("I keep bees.", user_id="ana")

    def away(*_):
        raise UnavailableError("away")

    with monkeypatch.context() as patch:
        patch.setattr(ScriptedReader, "extract", away)
        for _ in range(12):
            drain(memory)
            with memory.engine.store.database.write() as connection:
                connection.exec_driver_sql("UPDATE lanes SET lease_until = 0")
    drain(memory)
    assert memory.job(added.job_id, user_id="ana").status == "done"
    assert texts(memory, "fact") == ["User keeps bees."]


def test_turns_wait_for_a_full_batch_while_the_idle_time_lasts(open_memory):
    memory = open_memory(pipeline={"idle_seconds": 3600, "batch_turns": 3})
    first = memory.add(["I keep bees.", "ok"], user_id="ana")
    drain(memory)
    assert (memory.job(first.job_id, user_id="ana").status, texts(memory, "fact")) == ("queued", [])
    memory.add("thanks", user_id="ana")
    drain(memory)
    assert (memory.job(first.job_id, user_id="ana").status, texts(memory, "fact")) == ("done", ["User keeps bees."])


def test_a_large_import_takes_turns_with_other_spaces(open_memory):
    memory = open_memory(pipeline=EAGER)
    large = memory.add([f"I visited museum number {number}." for number in range(1500)], user_id="bulk")
    small = memory.add("I keep bees.", user_id="ana")
    while memory.job(small.job_id, user_id="ana").status != "done":
        memory.engine.workers.run_one()
    assert memory.job(large.job_id, user_id="bulk").status == "running"


def test_work_left_by_one_process_is_finished_by_the_next(open_memory):
    first = open_memory(pipeline=EAGER)
    added = first.add("I keep bees.", user_id="ana")
    first.close()
    assert ended(open_memory(pipeline={"workers": 2}), added.job_id).status == "done"


def test_closing_distils_what_was_still_waiting_for_the_idle_time(open_memory):
    first = open_memory(pipeline={"workers": 2, "idle_seconds": 3600, "close_seconds": 60})
    first.add("I keep bees.", user_id="ana")
    first.close()
    assert texts(open_memory(), "fact") == ["User keeps bees."]


def test_the_number_of_scenes_is_capped(open_memory):
    memory = open_memory(pipeline={"max_scenes": 2})
    for number, text in enumerate(["I keep bees.", "I drive a Volvo.", "I play the oboe.", "I work as a nurse."]):
        memory.add(text, user_id="ana", session_id=str(number), wait=True)
    assert [scene.source_count for scene in listed(memory, "scene")] in ([3, 1], [2, 2], [1, 3])


@pytest.mark.parametrize(
    ("module", "name"),
    [
        (ScriptedReader, "extract"),
        (working_set, "decide"),
        (ScriptedReader, "scene_title"),
        (selection, "candidate_facts"),
    ],
    ids=DISTILLING,
)
def test_a_failed_job_is_listed_and_its_retry_does_only_what_was_left(open_memory, monkeypatch, module, name):
    memory = open_memory(pipeline=EAGER)
    memory.add("I keep bees.", user_id="ana", wait=True)
    with monkeypatch.context() as patch:
        patch.setattr(module, name, None)
        with pytest.raises(JobFailedError):
            memory.add("I'm allergic to sesame.", user_id="ana", wait=True)
    later = memory.add("I drive a Volvo.", user_id="ana", session_id="later")
    [job] = memory.failed_jobs()
    assert (job.user_id, job.status, "TypeError" in job.error) == ("ana", "failed", True)
    assert list(memory.failed_jobs(user_id="rui")) == []
    assert memory.engine.backend("another").failed_jobs(FailedJobsRequest()).items == []

    memory.retry(job.id, user_id="ana")
    drain(memory)
    assert [memory.job(job_id, user_id="ana").status for job_id in (job.id, later.job_id)] == ["done", "done"]
    assert list(memory.failed_jobs()) == []
    assert [fact.source_count for fact in listed(memory, "fact")] == [1, 1, 1]
    assert all("sesame" in " ".join(texts(memory, layer)) for layer in ("fact", "scene", "persona"))
    assert memory.retry(job.id, user_id="ana").status == "done"
