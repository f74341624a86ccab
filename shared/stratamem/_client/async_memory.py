"""`Memory` for async code. Every method is `Memory`'s own, run in a thread."""

import inspect
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import partial
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, get_args

from anyio import CancelScope, CapacityLimiter, to_thread

from stratamem._client.link import Link, PathLike, SettingsLike, embedded_link, remote_link
from stratamem._client.memory import DEFAULT_TIMEOUT, Memory
from stratamem._client.signatures import present_as
from stratamem._contract.requests import DEFAULT_TENANT

P = ParamSpec("P")
T = TypeVar("T")

_THREADS = 32


def _awaited(
    method: Callable[Concatenate[Memory, P], T],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, T]]:
    async def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> T:
        threads = self._waiting_threads if kwargs.get("wait") or method is Memory.commit else self._threads
        return await _run(partial(method, self._memory, *args, **kwargs), threads)

    present_as(call, method, inspect.signature(method))
    return call


def _iterated(
    method: Callable[Concatenate[Memory, P], Iterator[T]],
) -> Callable[Concatenate["AsyncMemory", P], AsyncIterator[T]]:
    def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        # The call only checks its arguments; all I/O is in the steps.
        return _steps(method(self._memory, *args, **kwargs), self._threads)

    signature = inspect.signature(method)
    returns = AsyncIterator[get_args(signature.return_annotation)[0]]  # type: ignore[misc,valid-type]
    present_as(call, method, signature.replace(return_annotation=returns))
    return call


async def _steps(items: Iterator[T], threads: CapacityLimiter) -> AsyncIterator[T]:
    while (item := await _run(lambda: next(items, None), threads)) is not None:
        yield item


async def _run(work: Callable[[], T], threads: CapacityLimiter) -> T:
    return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=threads)


class AsyncMemory:
    """`Memory` with awaited methods, for asyncio and Trio. The store opens at `async with`, or at the first call.

    A cancelled call returns at once, and may still take effect.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        tenant: str = DEFAULT_TENANT,
        settings: SettingsLike | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> None:
        self._attach(embedded_link(path, tenant, settings, count_tokens))

    @classmethod
    def connect(cls, url: str, api_key: str, *, timeout: float = DEFAULT_TIMEOUT) -> Self:
        """Use the server at `url`, as the key's tenant. `timeout` is in seconds, for each attempt of a call."""
        memory = cls.__new__(cls)
        memory._attach(remote_link(url, api_key, timeout))
        return memory

    def _attach(self, link: Link) -> None:
        self._link = link
        self._memory = Memory._over(link)
        # Limits of its own, so that waiting adds starve neither recalls nor the application's other threads.
        self._threads = CapacityLimiter(_THREADS)
        self._waiting_threads = CapacityLimiter(_THREADS)

    async def close(self) -> None:
        """Release the store or the connections. Unfinished jobs go on when the folder is next opened."""
        with CancelScope(shield=True):
            await to_thread.run_sync(self._link.close)

    async def __aenter__(self) -> Self:
        try:
            await _run(self._link.backend, self._threads)
        except BaseException:
            # After a cancellation the thread still opens the store, and no `__aexit__` would close it.
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    add = _awaited(Memory.add)
    commit = _awaited(Memory.commit)
    session = _awaited(Memory.session)
    job = _awaited(Memory.job)
    failed_jobs = _iterated(Memory.failed_jobs)
    retry = _awaited(Memory.retry)
    used = _awaited(Memory.used)
    recall = _awaited(Memory.recall)
    recall_stream = _iterated(Memory.recall_stream)
    memories = _iterated(Memory.memories)
    get = _awaited(Memory.get)
    write = _awaited(Memory.write)
    update = _awaited(Memory.update)
    delete = _awaited(Memory.delete)
    persona = _awaited(Memory.persona)
    persona_versions = _awaited(Memory.persona_versions)
    entities = _iterated(Memory.entities)
    graph = _awaited(Memory.graph)
    forget = _awaited(Memory.forget)
    tenant = _awaited(Memory.tenant)
    update_tenant = _awaited(Memory.update_tenant)
    health = _awaited(Memory.health)
    metrics = _awaited(Memory.metrics)
