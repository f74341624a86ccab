"""Waits out a server's 429. The client tries a few times by itself, but an import's own backlog can last longer."""

import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from tenacity import RetryCallState, Retrying, retry_if_exception_type

from stratamem import RateLimitedError

P = ParamSpec("P")
T = TypeVar("T")

_MAX_SECONDS = 3600


class RateLimitRetry:
    def __init__(self, tell: Callable[[str], None] | None = None) -> None:
        self._tell = tell

    def __call__(self, call: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return Retrying(
            retry=retry_if_exception_type(RateLimitedError),
            wait=lambda state: max(1, _refusal(state).retry_after),
            stop=lambda state: state.idle_for + state.upcoming_sleep > _MAX_SECONDS,
            before_sleep=self._tell_once,
            sleep=time.sleep,
            reraise=True,
        )(call, *args, **kwargs)

    def _tell_once(self, state: RetryCallState) -> None:
        if self._tell:
            self._tell(f"waiting for the server: {_refusal(state)}")
            self._tell = None


def _refusal(state: RetryCallState) -> RateLimitedError:
    return cast(RateLimitedError, state.outcome and state.outcome.exception())
