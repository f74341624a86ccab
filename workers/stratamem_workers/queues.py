"""The Celery app, and how work gets into its queues. A message holds ids, and losing one only delays its work."""

import ssl
from contextlib import suppress
from dataclasses import astuple

from celery import Celery
from kombu.exceptions import KombuError

from stratamem._cluster import redis
from stratamem._cluster.engine import ClusterEngine
from stratamem._cluster.redis import QUEUED_A_TENANT, Tickets
from stratamem._cluster.required import required
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.settings import Settings
from stratamem._store.spaces import Due
from stratamem._store.sweep import Sweep
from stratamem._telemetry.metrics import STAGES

TASK = "stratamem.run_stage"
# For each queue. The next sweep goes on with the tenants after these.
TENANTS_A_SWEEP = 100


def queue_name(stage: str, bulk: bool) -> str:
    return f"stratamem.{stage}.{'bulk' if bulk else 'quick'}"


def make_app(settings: Settings, *, consuming: bool = False) -> Celery:
    url = required(settings.cluster, "redis_url")
    app = Celery("stratamem", set_as_current=consuming, fixups=[])
    # A request must not wait for Redis, while a worker has nothing else to do.
    waiting = {"socket_timeout": redis.TIMEOUT_SECONDS, "max_retries": 0}
    app.conf.update(
        broker_read_url=url,
        broker_write_url=url,
        broker_transport_options={"socket_connect_timeout": redis.TIMEOUT_SECONDS, "socket_keepalive": True}
        | ({} if consuming else waiting),
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        task_ignore_result=True,
        accept_content=["json"],
        # So that a busy worker reserves no task that an idle one could start. Leases, not acks, survive a kill.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_proc_alive_timeout=600,
    )
    if url.startswith("rediss://"):
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    return app


class Dispatcher:
    """Queues a process's due work, as its store announces it or as a sweep finds it."""

    def __init__(self, engine: ClusterEngine) -> None:
        self._engine = engine
        self._app = make_app(engine.settings)
        self._tickets = Tickets(engine.redis)
        self._sweep = Sweep(engine.database)
        engine.store.on_due = self.send

    def send(self, due: Due) -> None:
        """Never fails: the work is in SQL, and the sweep sends what Redis did not take."""
        try:
            if self._tickets.take(due):
                self._publish(due)
        except UnavailableError:
            self._engine.metrics.queue_failures.inc()

    def _publish(self, due: Due) -> None:
        queue = queue_name(due.stage, due.bulk)
        with self._engine.redis.use():
            try:
                self._app.send_task(TASK, astuple(due), queue=queue, ignore_result=True)
            except KombuError as error:
                raise ConnectionError(type(error).__name__) from error

    def started(self, due: Due) -> None:
        """A task left its queue, which makes room for its tenant's next."""
        with suppress(UnavailableError):
            if self._tickets.give_back(due):
                for waiting in self._sweep.behind(due, 2 * QUEUED_A_TENANT):
                    self.send(waiting)

    def sweep(self) -> None:
        for due in self._sweep.of_every_queue(STAGES, TENANTS_A_SWEEP, QUEUED_A_TENANT):
            self.send(due)

    def close(self) -> None:
        self._app.close()
