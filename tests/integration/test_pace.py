from dataclasses import replace

import pytest

from stratamem._schemas.requests import CommitRequest
from stratamem._store import clock, lanes
from tests.support.helpers import eventually, listed, said, texts

pytestmark = pytest.mark.usefixtures("scripted_reader")

LIKES = [f"I love {pastime}." for pastime in ("chess", "rowing", "origami", "fencing", "pottery")]
SLOW = {
    "pipeline": {"batch_turns": 1, "scene_batch_facts": 3, "scene_idle_seconds": 1000},
    "persona": {"batch_facts": 4, "idle_seconds": 2000},
}


@pytest.fixture
def pass_time(monkeypatch):
    def skip(seconds):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + seconds * clock.SECOND)

    return skip


def drain(memory):
    """Fails if a lane spins."""
    assert any(not memory.engine.workers.run_one() for _ in range(80))


def tell(memory, *messages):
    for message in messages:
        added = memory.add(message, user_id="ana")
        drain(memory)
        assert memory.job(added.job_id, user_id="ana").status == "done"


def reached(memory):
    """How many statements are in facts, in scenes and in the persona."""
    in_scenes = sum(scene.source_count for scene in listed(memory, "scene"))
    return len(listed(memory, "fact")), in_scenes, len(memory.persona(user_id="ana").lines)


def distil_lane(memory):
    with memory.engine.store.read(1) as space:
        return lanes.get(space, "distil")


def before_commit(memory, stage, action):
    original = memory.engine.stages[stage]

    def prepare(*arguments):
        memory.engine.stages[stage] = original
        commit = original.prepare(*arguments)
        action()
        return commit

    memory.engine.stages[stage] = replace(original, prepare=prepare)


def test_each_layer_waits_for_its_own_batch(open_memory):
    memory = open_memory(**SLOW)
    for text, expected in zip(LIKES, [(1, 0, 0), (2, 0, 0), (3, 3, 0), (4, 3, 4), (5, 3, 4)], strict=True):
        tell(memory, text)
        assert reached(memory) == expected


@pytest.mark.parametrize("restart", [False, True])
def test_each_layer_catches_up_after_its_own_silence_and_then_the_lane_rests(open_memory, pass_time, restart):
    memory = open_memory(**SLOW)
    tell(memory, LIKES[0])
    if restart:
        memory.close()
        memory = open_memory(**SLOW)
    for seconds, expected in ((600, (1, 0, 0)), (600, (1, 1, 0)), (1000, (1, 1, 1))):
        pass_time(seconds)
        drain(memory)
        assert reached(memory) == expected
    assert distil_lane(memory).due_at is None


def test_small_talk_ends_the_silence_but_not_the_timer(open_memory, pass_time):
    memory = open_memory(**SLOW)
    tell(memory, LIKES[0])
    pass_time(600)
    tell(memory, "thanks!")
    for expected in ((1, 0, 0), (1, 1, 0)):
        pass_time(600)
        drain(memory)
        assert reached(memory) == expected


def test_work_that_was_put_off_is_done_after_the_pace_is_set_back(open_memory, pass_time):
    first = open_memory(**SLOW)
    tell(first, LIKES[0])
    first.close()
    memory = open_memory()
    pass_time(1200)
    drain(memory)
    assert (reached(memory), distil_lane(memory).due_at) == ((1, 1, 1), None)


@pytest.mark.parametrize("how", ["wait", "wait with no fact", "commit"])
def test_a_caller_who_waits_overrides_the_pace(open_memory, how):
    memory = open_memory(**SLOW)
    tell(memory, LIKES[0])
    if how == "commit":
        memory.commit(user_id="ana")
    else:
        memory.add(LIKES[0] if how == "wait" else "thanks!", user_id="ana", wait=True)
    assert all(reached(memory))
    assert distil_lane(memory).due_at is None


def test_closing_does_what_was_put_off(open_memory):
    memory = open_memory(**{**SLOW, "pipeline": {**SLOW["pipeline"], "workers": 1, "close_seconds": 60}})
    memory.add(LIKES[0], user_id="ana")
    eventually(lambda: listed(memory, "fact"))
    memory.close()
    assert reached(open_memory()) == (1, 1, 1)


def test_a_close_in_the_middle_of_a_run_runs_the_timers_out_too(open_memory):
    memory = open_memory(**SLOW)
    before_commit(memory, "profile", lambda: lanes.hurry(memory.engine.store.database))
    tell(memory, LIKES[0])
    assert reached(memory) == (1, 1, 1)


def test_a_constraint_or_a_change_is_never_put_off(open_memory):
    memory = open_memory(**SLOW)
    tell(memory, said("I live in Lyon.", "2024-01-01"), "I'm allergic to sesame.")
    assert "sesame" in memory.persona(user_id="ana").text
    tell(memory, "I moved to Porto.")
    persona = memory.persona(user_id="ana").text
    assert ("Porto" in persona, "Lyon" in persona) == (True, False)


@pytest.mark.parametrize("most", [1, 2])
def test_max_facts_bounds_a_run_and_loses_nothing(open_memory, most):
    memory = open_memory(extraction={"max_facts": most}, pipeline={"batch_turns": 1})
    memory.add([*LIKES, "hi", "I keep bees. I drive a Volvo. I live in Porto.", "I swim."], user_id="ana")
    while not listed(memory, "fact"):
        assert memory.engine.workers.run_one()
    assert len(listed(memory, "fact")) == most
    assert "Porto" in memory.commit(user_id="ana").summary
    assert [fact.source_count for fact in listed(memory, "fact")] == [1] * 9


@pytest.mark.parametrize("job", ["commit", "add"])
def test_a_job_ends_though_its_session_is_forgotten_in_the_middle_of_a_pass(open_memory, job):
    memory = open_memory(pipeline={"batch_turns": 1})
    memory.add("I keep bees.", user_id="ana", session_id="kept")
    memory.add("I drive a Volvo.", user_id="ana", session_id="gone")
    while distil_lane(memory).stage != "profile":
        assert memory.engine.workers.run_one()
    if job == "commit":
        job_id = memory.engine.backend("default").commit(CommitRequest(user_id="ana", session_id="gone")).id
    else:
        job_id = memory.add("I swim.", user_id="ana", session_id="gone").job_id
    memory.forget(user_id="ana", session_id="gone")
    drain(memory)
    assert (memory.job(job_id, user_id="ana").status, texts(memory, "fact")) == ("done", ["User keeps bees."])


def test_more_commits_than_a_run_takes_are_all_summed_up(open_memory):
    memory, names = open_memory(), [f"s{number}" for number in range(20)]
    for name in names:
        memory.add(f"Why does build {name} fail?", user_id="ana", session_id=name)
        memory.engine.backend("default").commit(CommitRequest(user_id="ana", session_id=name))
    drain(memory)
    assert all(f"build {name} fail" in memory.session(user_id="ana", session_id=name).summary for name in names)


def test_waiting_on_a_resent_transcript_runs_what_was_put_off(open_memory):
    memory = open_memory(**SLOW)
    tell(memory, LIKES[0])
    assert reached(memory) == (1, 0, 0)
    assert memory.add(LIKES[:1], user_id="ana", mode="transcript", wait=True).stored == 0
    assert reached(memory) == (1, 1, 1)
