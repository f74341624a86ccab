"""Makes the async twin of a client: every method is the client's own, run in a thread."""

import inspect
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import partial
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, get_args

from anyio import CancelScope, CapacityLimiter, to_thread

from stratamem._client.calls import Client
from stratamem._client.fork import reset_after_fork
from stratamem._client.signatures import present_as

P = ParamSpec("P")
T = TypeVar("T")

_THREADS = 32


class AsyncWrapper:
    def _attach(self, client: Client[Any]) -> Self:
        self._client = client
        self._link = client._link
        self._after_fork()
        reset_after_fork(self)
        return self

    def _after_fork(self) -> None:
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


def awaited(
    method: Callable[Concatenate[Any, P], T], *, waits: bool = False
) -> Callable[Concatenate[AsyncWrapper, P], Coroutine[Any, Any, T]]:
    async def call(self: AsyncWrapper, /, *args: P.args, **kwargs: P.kwargs) -> T:
        threads = self._waiting_threads if waits or kwargs.get("wait") else self._threads
        return await _run(partial(method, self._client, *args, **kwargs), threads)

    present_as(call, method, inspect.signature(method))
    return call


def iterated(
    method: Callable[Concatenate[Any, P], Iterator[T]],
) -> Callable[Concatenate[AsyncWrapper, P], AsyncIterator[T]]:
    def call(self: AsyncWrapper, /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        # The call only checks its arguments; all I/O is in the steps.
        return _steps(method(self._client, *args, **kwargs), self._threads)

    signature = inspect.signature(method)
    returns = AsyncIterator[get_args(signature.return_annotation)[0]]  # type: ignore[misc,valid-type]
    present_as(call, method, signature.replace(return_annotation=returns))
    return call


async def _steps(items: Iterator[T], threads: CapacityLimiter) -> AsyncIterator[T]:
    while (item := await _run(lambda: next(items, None), threads)) is not None:
        yield item


async def _run(work: Callable[[], T], threads: CapacityLimiter) -> T:
    return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=threads)
