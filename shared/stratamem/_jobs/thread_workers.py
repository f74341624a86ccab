"""Embedded mode's workers: threads that sweep the lanes in SQL."""

import logging
import threading
import time
from collections.abc import Collection
from contextlib import suppress

from stratamem._jobs.runner import run_stage
from stratamem._jobs.stage import StageContext
from stratamem._priority import QUICK_SECONDS, Rank, urgent
from stratamem._schemas.errors import UnavailableError
from stratamem._store import deferred, lanes
from stratamem._store.sweep import Sweep

logger = logging.getLogger("stratamem.pipeline")

_POLL_SECONDS = 0.25
_UPKEEP_SECONDS = 60
_JOIN_SECONDS = 5


class Workers:
    def __init__(self, stage_context: StageContext) -> None:
        self._stage_context = stage_context
        self._sweep = Sweep(stage_context.store.database)
        self._news = threading.Condition()
        self._events = 0
        self._leaving = threading.Event()
        count = stage_context.settings.pipeline.workers
        # With a second thread, the first only indexes, so that distilling never holds that up.
        shares = [(("index",) if number == 0 and count > 1 else (), True) for number in range(count)]
        # As in a cluster, small writes have a worker that no import or long message can hold.
        shares += [((), False)] if count > 1 else []
        self._threads = [
            threading.Thread(target=self._work, args=share, name="stratamem-worker", daemon=True) for share in shares
        ]

    def start(self) -> None:
        if self._stage_context.llm:
            with suppress(UnavailableError), self._stage_context.store.database.write() as connection:
                deferred.wake(connection)
        for thread in self._threads:
            thread.start()
        if self._threads:
            self._queue_missing_vectors()
            threading.Thread(target=self._keep_up, name="stratamem-upkeep", daemon=True).start()

    def is_calling(self) -> bool:
        """Whether the current thread is one of the workers."""
        return threading.current_thread() in self._threads

    def notify(self) -> None:
        with self._news:
            self._events += 1
            self._news.notify_all()

    @property
    def events(self) -> int:
        """Read this before looking for work, and pass it to `pause`, so that no news slips in between."""
        return self._events

    def pause(self, events: int, seconds: float = _POLL_SECONDS) -> None:
        """Wait until something happened in this process, or for as long as news from another may take."""
        with self._news:
            self._news.wait_for(lambda: self._events != events, min(seconds, _POLL_SECONDS))

    def await_progress(self, space_id: int, events: int, seconds: float) -> None:
        """For a caller who waits on a job. With no threads to do the work, it does a step itself."""
        if self._stage_context.closed.is_set():
            raise UnavailableError("the store was closed; the turns are kept, and the job goes on when it is reopened")
        if self._threads or not self.run_one(space_id=space_id):
            self.pause(events, seconds)

    def run_one(self, stages: Collection[str] = (), space_id: int | None = None, *, bulk_too: bool = True) -> bool:
        """Run a stage of this space, or of the tenant whose turn it is, in this thread."""
        stages = stages or list(self._stage_context.stages)
        # One for each thread that may be about to take the same.
        count = len(self._threads) + 1
        if space_id is None:
            with urgent(QUICK_SECONDS, Rank.QUICK_JOB):
                queued = self._sweep.of_next_queue(stages, count, bulk_too=bulk_too)
            waiting = [(due.space_id, due.stage) for due in queued]
        else:
            waiting = lanes.ready(self._stage_context.store.database, stages, count, space_id)
        for space, stage in waiting:
            if run_stage(self._stage_context, space, stage, None if bulk_too else False):
                self.notify()
                break
        # If other workers took them all, more may wait in another queue.
        return bool(waiting)

    def finish(self, seconds: float) -> None:
        """Give waiting work a last chance. What is left stays in SQL for the next process."""
        database = self._stage_context.store.database
        deadline = time.monotonic() + seconds
        if self._threads and seconds:
            lanes.hurry(database)
            self.notify()
            events = self.events
            while lanes.any_due(database) and time.monotonic() < deadline:
                self.pause(events)
                events = self.events

    def stop(self) -> None:
        self._leaving.set()
        self.notify()
        deadline = time.monotonic() + _JOIN_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._stage_context.closed.set()

    def _work(self, stages: Collection[str], bulk_too: bool) -> None:
        while not self._leaving.is_set():
            events = self.events
            try:
                if not self.run_one(stages, bulk_too=bulk_too):
                    self.pause(events)
            except UnavailableError as error:
                logger.warning("Jobs are waiting: %s", error)
                self._leaving.wait(1)

    def _keep_up(self) -> None:
        while not self._leaving.wait(_UPKEEP_SECONDS):
            self._queue_missing_vectors()

    def _queue_missing_vectors(self) -> None:
        embedder = self._stage_context.embeddings.embedder
        try:
            if embedder and not self._leaving.is_set():
                lanes.wake_stale(self._stage_context.store.database, "index", embedder.name)
        except UnavailableError as error:
            logger.warning("Missing vectors were not queued: %s", error)
