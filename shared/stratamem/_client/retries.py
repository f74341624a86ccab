"""When a failed HTTP call may be sent again, and after how long."""

import random
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx2

ATTEMPTS = 4
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_REFUSED = {429, 503}
_OUTCOME_UNKNOWN = {502, 504}


def pause_before_retry(failure: httpx2.Response | httpx2.RequestError, attempt: int, repeatable: bool) -> float | None:
    """Seconds to wait after failed attempt number `attempt` (from 1), or None to give up.

    A call that is not `repeatable` is sent again only when it surely did nothing the first time.
    """
    if attempt >= ATTEMPTS:
        return None
    backoff = _FIRST_PAUSE * 2.0 ** (attempt - 1) * random.uniform(0.75, 1.25)
    if not isinstance(failure, httpx2.Response):
        return backoff if repeatable or isinstance(failure, _NEVER_SENT) else None
    if failure.status_code not in (_REFUSED | _OUTCOME_UNKNOWN if repeatable else _REFUSED):
        return None
    asked = retry_after(failure)
    if asked is None:
        return backoff
    return asked if asked <= _LONGEST_PAUSE else None


def retry_after(response: httpx2.Response) -> float | None:
    value = response.headers.get("retry-after", "")
    if value.isascii() and value.isdigit() and len(value) < 20:
        return float(value)
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
