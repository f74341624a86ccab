import threading
import time

import pytest

from stratamem import _priority as priority


def long_work():
    for _ in priority.yielding(range(5)):
        time.sleep(0.001)


@pytest.fixture
def worker(monkeypatch):
    """A thread, not yet started, that would wait for a request for as long as it lasts."""
    monkeypatch.setattr(priority, "_MAX_WAIT_SECONDS", 600)
    monkeypatch.setattr(priority, "_MAX_SAVED_SECONDS", 600)
    return threading.Thread(target=long_work)


def ends(thread, seconds=30):
    thread.join(seconds)
    return not thread.is_alive()


def test_long_work_waits_until_the_request_is_over(worker):
    with priority.urgent():
        worker.start()
        assert not ends(worker, 0.1)
    assert ends(worker)


def test_a_request_does_not_wait_for_itself_nor_hold_up_the_job_that_it_awaits(worker):
    with priority.urgent():
        long_work()
        worker.start()
        priority.waive()
        assert ends(worker)


def test_a_request_that_has_had_its_time_holds_nothing_up(worker):
    with priority.urgent(0):
        worker.start()
        assert ends(worker)


def test_a_request_that_never_ends_does_not_stop_long_work():
    worker = threading.Thread(target=long_work)
    with priority.urgent():
        worker.start()
        assert ends(worker)


def test_a_quick_job_goes_before_bulk_work_and_after_requests(worker):
    quick = threading.Thread(target=priority.urgent(rank=priority.Rank.QUICK_JOB)(long_work))
    with priority.urgent(rank=priority.Rank.QUICK_JOB):
        worker.start()
        with priority.urgent():
            quick.start()
            assert not ends(quick, 0.1)
        assert ends(quick)
        assert worker.is_alive()
    assert ends(worker)
