from collections import Counter

import pytest
from sqlalchemy import event

from stratamem._schemas.requests import AddRequest
from stratamem._store import clock, lanes
from stratamem._store.spaces import Space
from stratamem._store.sweep import Sweep


@pytest.fixture
def engine(open_memory):
    return open_memory().engine


def make_due(engine, tenant, count, lane="index", **options):
    with engine.store.write_together([Space(tenant, f"user-{number}") for number in range(count)]) as spaces:
        for space in spaces:
            lanes.wake(space, lane, **options)
    return [space.space_id for space in spaces]


@pytest.mark.parametrize("items", [1, 1000], ids=["quick", "bulk"])
def test_a_job_ends_without_waiting_for_the_backlog_of_another_tenant(engine, items):
    for lane in ("index", "distil"):
        make_due(engine, "crowd", 100, lane, items=items)
    request = AddRequest.model_validate({"user_id": "ana", "messages": ["I keep bees."], "wait": True})
    engine.backend("small").add(request, None)
    for _ in range(25):
        engine.workers.run_one()
    with engine.store.database.read() as connection:
        assert connection.exec_driver_sql("SELECT ended_at IS NOT NULL FROM jobs").scalar_one()


@pytest.mark.parametrize(("tenants", "each"), [(1, 1), (2, 2), (3, 3), (7, 2), (50, 2), (50, 5)])
def test_sweeps_go_round_the_tenants_and_give_each_its_longest_waiting(engine, tenants, each):
    sizes = {"": 2, "a": 40, "b": 1, "c": 29, "d": 3, "e": 1, "f": 35}
    waiting = {tenant: make_due(engine, tenant, count) for tenant, count in sizes.items()}
    sweep, turns = Sweep(engine.store.database), Counter()
    for _ in sizes:
        found = sweep.of_every_queue(["index", "extract"], tenants, each)
        served = {due.tenant for due in found}
        assert len(served) == min(tenants, len(sizes))
        assert {due.tenant for due in found[: len(served)]} == served
        for tenant in served:
            assert [due.space_id for due in found if due.tenant == tenant] == waiting[tenant][:each]
        turns.update(served)
    assert turns == dict.fromkeys(sizes, min(tenants, len(sizes)))


def test_a_sweep_passes_over_timers_and_leases(engine):
    database = engine.store.database
    make_due(engine, "later", 3, at=clock.after(60))
    leased, first, second = make_due(engine, "now", 3)
    assert lanes.claim(database, leased, "index", 60)
    found = Sweep(database).of_every_queue(["index"], 10, 10)
    assert [due.space_id for due in found] == [first, second]
    assert Sweep(database).behind(found[0], 5) == found[1:]


def test_finding_and_claiming_work_takes_as_many_steps_with_a_backlog_as_without(engine):
    database, steps = engine.store.database, []

    @event.listens_for(database._engine, "checkout")
    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    def cost():
        steps.clear()
        sweep = Sweep(database)
        due = sweep.of_every_queue(["index", "extract"], 100, 2)[0]
        assert sweep.of_next_queue(["extract", "index"], 2)
        assert sweep.behind(due, 4)
        assert lanes.claim(database, due.space_id, "index", 0)
        return len(steps)

    make_due(engine, "crowd", 40)
    few = cost()
    make_due(engine, "crowd", 400)
    assert cost() <= 1.1 * few


def test_a_change_of_model_wakes_every_space_for_its_own_tenant(engine, monkeypatch):
    monkeypatch.setattr(lanes, "_SPACES_A_TRANSACTION", 2)
    database = engine.store.database
    spaces = make_due(engine, "red", 5)
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE lanes SET due_at = NULL")
    lanes.wake_stale(database, "index", "another model")
    found = Sweep(database).of_every_queue(["index"], 10, 10)
    assert sorted((due.tenant, due.space_id) for due in found) == [("red", space) for space in spaces]
