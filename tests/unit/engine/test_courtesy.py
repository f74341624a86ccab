import threading

from stratamem._pipeline import courtesy
from stratamem._pipeline.courtesy import Courtesy


def test_a_worker_waits_until_the_recall_is_over(monkeypatch):
    monkeypatch.setattr(courtesy, "_LONGEST_WAIT_SECONDS", 60)
    monkeypatch.setattr(courtesy, "_MOST_SAVED_SECONDS", 60)
    rule = Courtesy()
    worker = threading.Thread(target=rule.give_way)
    with rule.recalling():
        worker.start()
        worker.join(0.1)
        assert worker.is_alive()
    worker.join(30)
    assert not worker.is_alive()


def test_a_recall_that_never_ends_does_not_stop_a_worker():
    rule = Courtesy()
    worker = threading.Thread(target=lambda: [rule.give_way() for _ in range(5)])
    with rule.recalling():
        worker.start()
        worker.join(30)
        assert not worker.is_alive()
