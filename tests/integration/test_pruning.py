import pytest

from stratamem import ConflictError, NotFoundError
from stratamem._backup import replay_queries
from stratamem._lifecycle import prune
from stratamem._lifecycle.retention import CleanUp
from stratamem._store import clock, jobs, lanes
from stratamem._store.spaces import Space
from tests.support.helpers import listed, texts

pytestmark = pytest.mark.usefixtures("scripted_reader")

ANA = Space("default", "ana")


@pytest.fixture
def memory(open_memory, monkeypatch):
    monkeypatch.setattr(prune, "_BATCH", 2)
    return open_memory()


@pytest.fixture
def after_days(memory, monkeypatch):
    def clean_up(days):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + int(days * 86_400 * clock.SECOND))
        CleanUp(memory.engine).run()

    return clean_up


def count(memory, table):
    with memory.engine.store.database.read() as connection:
        return connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar_one()


def test_a_job_is_kept_for_a_week_after_it_ends_and_an_open_one_for_good(memory, after_days):
    done = [memory.add(f"Line {n}.", user_id=user, wait=True) for n in range(3) for user in ("bo", "cy", "ana")][-1]
    waiting = memory.add("I keep bees.", user_id="ana")
    after_days(6)
    assert memory.job(done.job_id, user_id="ana").status == "done"
    after_days(2)
    with pytest.raises(NotFoundError):
        memory.job(done.job_id, user_id="ana")
    assert memory.job(waiting.job_id, user_id="ana").status == "queued"
    assert count(memory, "jobs") == 1


def test_a_failed_job_stays_until_its_turns_are_gone(memory, after_days):
    memory.add("I keep hens.", user_id="ana", session_id="other", wait=True)
    added = memory.add("I keep bees.", user_id="ana", session_id="bees")
    with memory.engine.store.write(ANA) as space:
        jobs.fail(space, None, "it broke")
    memory.add("Hello.", user_id="ana", session_id="other", wait=True)
    after_days(100)
    assert [job.id for job in memory.failed_jobs()] == [added.job_id]
    memory.forget(user_id="ana", session_id="bees")
    after_days(0)
    assert count(memory, "jobs") == 0


def test_a_retry_of_a_pruned_request_gets_its_first_answer_and_stores_nothing(memory, after_days):
    memory.add("Hello.", user_id="ana", wait=True)
    request = {"messages": ["I keep bees.", "I keep hens."], "user_id": "ana", "idempotency_key": "k", "wait": True}
    first = memory.add(**request)
    for _ in range(2):
        after_days(8)
        assert count(memory, "jobs") == 0
        with pytest.raises(ConflictError):
            memory.add(**{**request, "messages": ["Something else."]})
        assert memory.add(**request) == first
        assert len(listed(memory, "turn")) == 3


@pytest.mark.parametrize("what", [{"session_id": "secret"}, {"everything": True}])
def test_a_retry_of_a_pruned_request_brings_nothing_back(memory, after_days, what):
    request = {"user_id": "ana", "session_id": "secret", "idempotency_key": "k", "wait": True}
    memory.add("My code word is quillfern.", **request)
    memory.forget(user_id="ana", **what)
    after_days(8)
    assert count(memory, "jobs") == count(memory, "removals") == 0
    assert memory.add("My code word is quillfern.", **request).turn_ids == []
    assert texts(memory) == []


def test_forgetting_everything_leaves_no_job_or_removal_past_the_next_pruning(memory, after_days):
    memory.add("I keep hens.", user_id="bo", wait=True)
    for number in range(5):
        memory.add(f"I keep {number} bees.", user_id="ana", wait=number < 4)
    memory.forget(user_id="ana", everything=True)
    lanes.hurry(memory.engine.store.database)
    while memory.engine.workers.run_one():
        pass
    after_days(0)
    assert (count(memory, "jobs"), count(memory, "removals")) == (1, 0)


def test_an_index_that_missed_pruned_removals_is_loaded_anew(memory, open_memory, after_days):
    memory.add("My code word is quillfern.", user_id="ana", session_id="secret", wait=True)
    memory.add("I keep bees.", user_id="ana", wait=True)
    idle = open_memory()
    assert idle.recall("quillfern", user_id="ana").hits
    memory.forget(user_id="ana", session_id="secret")
    after_days(0.5)
    assert count(memory, "removals")
    after_days(1)
    assert count(memory, "removals") == 0
    assert idle.recall("bees", user_id="ana").hits
    with idle.engine.indexes.held(1).view() as index:
        assert len(index) == len([item for item in listed(memory) if item.layer != "persona"])


def test_a_restore_still_knows_that_a_space_was_written_after_an_erasure(memory, after_days):
    erased_at = clock.now()
    memory.add("Hello.", user_id="ana", wait=True)
    later = clock.now()
    after_days(8)
    with memory.engine.store.write(ANA) as space:
        space.connection.exec_driver_sql("DELETE FROM history")
        assert replay_queries.written_since(space.connection, space.space_id, erased_at)
        assert not replay_queries.written_since(space.connection, space.space_id, later)
