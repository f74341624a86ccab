"""A Celery worker. Each child process opens its own engine after the fork, and runs one stage at a time."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import celery.apps.worker
from celery import signals

from stratamem._cluster.engine import ClusterEngine
from stratamem._jobs.runner import run_stage
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.settings import Settings
from stratamem._store import deferred
from stratamem._store.spaces import Due
from stratamem._telemetry import logs
from stratamem_workers.queues import TASK, Dispatcher, make_app, queue_name

logger = logging.getLogger("stratamem.worker")

_STAGES_WITH_MODEL = {"index", "reconcile", "consolidate"}
_STAGES_WITH_READER = {"extract", "reconcile", "consolidate", "profile"}
_BULK_NICENESS = 19


class _Child:
    def __init__(self, settings: Settings, stages: Sequence[str]) -> None:
        self.engine = ClusterEngine(settings, "worker")
        if not _STAGES_WITH_READER.isdisjoint(stages):
            self.engine.start_reading(extracts="extract" in stages)
        self._stage_context = self.engine.stage_context(with_model=not _STAGES_WITH_MODEL.isdisjoint(stages))
        self._dispatcher = Dispatcher(self.engine)
        if self._stage_context.llm and "extract" in stages:
            with suppress(UnavailableError), self.engine.database.write() as connection:
                deferred.wake(connection)

    def run(self, due: Due) -> None:
        self._dispatcher.started(due)
        # The store has logged the outage, and the sweep sends the task again.
        with suppress(UnavailableError):
            if run_stage(self._stage_context, due.space_id, due.stage, due.bulk):
                logger.debug("Ran %s in space %d", due.stage, due.space_id)


def run_worker(settings: Settings, stages: Sequence[str], classes: Sequence[bool], concurrency: int, ready: Any) -> int:
    """Work until a signal. `ready` is a shared count of the children that have their engine."""
    app = make_app(settings, consuming=True)
    children: list[_Child] = []

    def start_child(**_: object) -> None:
        children.append(_Child(settings, stages))
        if list(classes) == [True]:
            # Imports take what is left of a machine that they share with requests.
            os.nice(_BULK_NICENESS)
        with ready.get_lock():
            ready.value += 1

    def stop_child(**_: object) -> None:
        for child in children:
            with ready.get_lock():
                ready.value -= 1
            child.engine.close()

    @app.task(name=TASK, bind=True)
    def run(task: Any, *fields: Any) -> None:
        logs.request_id.set(task.request.id)
        children[0].run(Due(*fields[:4]))

    # Celery would print its farewell among the JSON lines.
    celery.apps.worker.safe_say = lambda message, *_: logger.info("%s", message)  # type: ignore[attr-defined]
    # With a receiver here, Celery leaves the logging as it is.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_process_init.connect(start_child, weak=False)
    signals.worker_process_shutdown.connect(stop_child, weak=False)
    worker = app.Worker(
        queues=[queue_name(stage, bulk) for bulk in classes for stage in stages],
        concurrency=concurrency,
        pool="prefork",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return int(worker.exitcode or 0)
