"""One run of one stage for one space. Threads and Celery tasks both call this, and may call it twice or late."""

import logging
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from stratamem._jobs.stage import Commit, StageContext
from stratamem._priority import QUICK_SECONDS, Rank, urgent, yield_to_requests
from stratamem._schemas.errors import StratamemError, UnavailableError
from stratamem._store import jobs, lanes
from stratamem._store.lanes import Lane

logger = logging.getLogger("stratamem.pipeline")

# The slice shrinks with each failed attempt until the item at fault stands alone, and then that is set aside.
_SLICE_BY_ATTEMPT = (256, 64, 8, 1, 1, 1)
LONGEST_RUN_SECONDS = 600
_OUTAGE_SECONDS = 3


def run_stage(stage_context: StageContext, space_id: int, name: str, bulk: bool | None = None) -> bool:
    """Returns False if the stage was not due, or another worker has it."""
    database, seconds = stage_context.store.database, stage_context.settings.pipeline.lease_seconds
    metrics = stage_context.metrics
    with urgent(QUICK_SECONDS, Rank.QUICK_JOB):
        yield_to_requests()
        lease = lanes.claim(database, space_id, name, seconds, bulk)
    if lease is None:
        return False
    try:
        priority = urgent(0 if lease.bulk else 2 * QUICK_SECONDS, Rank.QUICK_JOB)
        with priority, metrics.stage(name), _kept_alive(stage_context, lease):
            settled = _commit(stage_context, lease, _prepare(stage_context, lease))
    except Exception as error:  # noqa: BLE001 - retried, and in the end reported on the job
        # An exception's message may quote a turn, so only the product's own are repeated.
        cause = str(error) if isinstance(error, StratamemError) else type(error).__name__
        outage = isinstance(error, UnavailableError)
        where = "" if outage else "".join(traceback.format_tb(error.__traceback__))
        logger.warning("Stage %s failed in space %d, attempt %d: %s\n%s", name, space_id, lease.attempts, cause, where)
        metrics.stage_failures.labels(name).inc()
        # An outage of a server says nothing against the item, so it brings no item closer to being set aside.
        lanes.back_off(
            database, lease, cause, _OUTAGE_SECONDS if outage else 0.02 * 2 ** min(lease.attempts, 8), counts=not outage
        )
        return True
    metrics.jobs_moved(settled)
    return True


def _prepare(stage_context: StageContext, lease: Lane) -> Commit:
    yield_to_requests()
    stage = stage_context.stages[lease.stage]
    if (dead_letter := stage.dead_letter) and lease.attempts > len(_SLICE_BY_ATTEMPT):
        return lambda space: dead_letter(space, lease, lease.cause or "its worker kept dying")
    size = _SLICE_BY_ATTEMPT[min(lease.attempts, len(_SLICE_BY_ATTEMPT)) - 1]
    return stage.prepare(stage_context, lease, size if lease.bulk else min(size, lanes.QUICK_ITEMS))


def _commit(stage_context: StageContext, lease: Lane, commit: Commit) -> jobs.Settled:
    yield_to_requests()
    if stage_context.closed.is_set():
        return jobs.Settled()
    with stage_context.store.write(lease.space_id) as space:
        if not lanes.release(space, lease):
            return jobs.Settled()
        space.bulk = lease.bulk
        progress = commit(space)
        lanes.advance(space, progress.lane, more=progress.more, at=progress.at)
        return jobs.settle(space)


@contextmanager
def _kept_alive(stage_context: StageContext, lease: Lane) -> Iterator[None]:
    """Renew the lease while the run lasts. That lets leases be short, so a dead worker's space is soon taken over."""
    seconds = stage_context.settings.pipeline.lease_seconds
    finished = threading.Event()
    give_up = (
        time.monotonic() + LONGEST_RUN_SECONDS + (2 * stage_context.llm.longest_seconds if stage_context.llm else 0)
    )

    def renew() -> None:
        while not finished.wait(seconds / 3) and time.monotonic() < give_up and not stage_context.closed.is_set():
            # If the store stays away the lease runs out, and the commit is refused.
            with suppress(UnavailableError):
                lanes.renew(stage_context.store.database, lease, seconds)

    threading.Thread(target=renew, name="stratamem-lease", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
