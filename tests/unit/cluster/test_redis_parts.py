import time

import fakeredis
import pytest

from stratamem import UnavailableError
from stratamem._cluster.redis import RedisLink, RedisRecallLog, Tickets
from stratamem._recall.usage import LocalRecallLog
from stratamem._store.spaces import Due


@pytest.fixture
def server():
    return fakeredis.FakeServer()


@pytest.fixture
def link(server):
    return RedisLink(fakeredis.FakeRedis(server=server, decode_responses=True))


def due(space, tenant="red", stage="index", bulk=False):
    return Due(tenant, space, stage, bulk)


def test_a_space_is_queued_once_and_a_tenant_twice(link):
    tickets = Tickets(link)
    assert [tickets.take(due(space)) for space in (1, 1, 2, 3)] == [True, False, True, False]
    assert all(map(tickets.take, [due(4, "blue"), due(3, stage="extract"), due(3, bulk=True)]))
    assert [tickets.give_back(due(1)), tickets.give_back(due(2))] == [True, False]
    assert tickets.take(due(3))


def test_the_ticket_of_a_task_that_was_lost_expires(link, monkeypatch):
    tickets, later = Tickets(link), time.time() + 60
    tickets.take(due(1))
    monkeypatch.setattr(time, "time", lambda: later)
    assert tickets.take(due(1))


def test_an_outage_fails_no_recall_and_is_not_waited_for_twice(link, server):
    server.connected = False
    RedisRecallLog(link).note("owner", "r1", ["a"])
    server.connected = True
    with pytest.raises(UnavailableError):
        Tickets(link).take(due(1))


@pytest.mark.parametrize("kind", ["local", "redis"])
def test_a_recalls_hits_are_kept_for_its_owner_and_marked_once(link, kind):
    log = LocalRecallLog() if kind == "local" else RedisRecallLog(link)
    log.note("ana", "r1", ["a", "b"])
    log.note("ana", "r2", [])
    assert [log.hits(*name) for name in (("ana", "r1"), ("ana", "r2"), ("rui", "r1"))] == [{"a", "b"}, set(), None]
    assert [log.mark("ana", "r1", ids) for ids in ([], ["a", "a"], ["a", "b"])] == [(0, 0), (1, 1), (1, 2)]
