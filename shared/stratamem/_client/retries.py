"""When a failed HTTP call may be sent again, and after how long."""

from collections.abc import Callable

import httpx2
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential, wait_random

from stratamem._openai.retry_after import retry_after

ATTEMPTS = 4
_BACKOFF = wait_exponential(0.2) + wait_random(0, 0.1)
_MAX_PAUSE_SECONDS = 30.0

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_REFUSED = {429, 503}
_OUTCOME_UNKNOWN = {502, 504}


def retrying(repeatable: bool, sleep: Callable[[float], None]) -> Retrying:
    """A call that is not `repeatable` is sent again only when it surely did nothing the first time."""

    def may_retry(error: BaseException) -> bool:
        if not isinstance(error, httpx2.HTTPStatusError):
            return isinstance(error, httpx2.RequestError if repeatable else _NEVER_SENT)
        statuses = _REFUSED | _OUTCOME_UNKNOWN if repeatable else _REFUSED
        return error.response.status_code in statuses and (_asked(error) or 0) <= _MAX_PAUSE_SECONDS

    return Retrying(sleep, stop_after_attempt(ATTEMPTS), _pause, retry_if_exception(may_retry), reraise=True)


def _asked(error: BaseException | None) -> float | None:
    return retry_after(error.response.headers) if isinstance(error, httpx2.HTTPStatusError) else None


def _pause(state: RetryCallState) -> float:
    asked = _asked(state.outcome.exception() if state.outcome else None)
    return _BACKOFF(state) if asked is None else asked
