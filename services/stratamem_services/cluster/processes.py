"""Each long-running process but the worker: which parts of the engine it starts, and which routes it serves."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from fastapi import APIRouter

from stratamem._cluster.engine import ClusterEngine
from stratamem._cluster.required import required
from stratamem._cluster.shard import Shard
from stratamem._schemas.settings import Settings
from stratamem_services.app import ALL_BUT_RECALL, RECALLING
from stratamem_services.cluster.shard_app import shard_router
from stratamem_services.server import Address, Server, exit_on_signal
from stratamem_workers.queues import Dispatcher
from stratamem_workers.schedule import Schedule

# A small request makes many short calls, and after each it may wait this long for a large one to yield.
_SWITCH_SECONDS = 0.001


def _ingest(engine: ClusterEngine, stack: ExitStack) -> Sequence[APIRouter]:
    engine.start_reading()
    stack.enter_context(closing(Dispatcher(engine)))
    return ALL_BUT_RECALL


def _recall(engine: ClusterEngine, stack: ExitStack) -> Sequence[APIRouter]:
    engine.start_reading()
    engine.start_recalling()
    # MCP's tools and Mem0's routes write as well.
    stack.enter_context(closing(Dispatcher(engine)))
    return RECALLING


def _shard(engine: ClusterEngine, stack: ExitStack) -> Sequence[APIRouter]:
    shard = stack.enter_context(closing(Shard(engine.store, engine.settings.recall.cache_megabytes * 2**20)))
    engine.metrics.registry.register(shard)
    return (shard_router(shard, required(engine.settings.cluster, "shard_token")),)


def _schedule(engine: ClusterEngine, stack: ExitStack) -> Sequence[APIRouter]:
    schedule = Schedule(engine)
    schedule.start()
    stack.callback(schedule.stop)
    return ()


_COMPONENTS: dict[str, Callable[[ClusterEngine, ExitStack], Sequence[APIRouter]]] = {
    "ingest": _ingest,
    "recall": _recall,
    "shard": _shard,
    "schedule": _schedule,
}


def run(component: str, settings: Settings, address: Address) -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    exit_on_signal()
    with ExitStack() as stack:
        engine = stack.enter_context(closing(ClusterEngine(settings, component)))
        routers = _COMPONENTS[component](engine, stack)
        # Taken last, so that callers are refused, and go elsewhere, until this process can answer.
        listener = stack.enter_context(address.listen())
        Server(engine, routers, address).run([listener])
