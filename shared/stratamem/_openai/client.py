"""One OpenAI-compatible server: its client, its retries, and how long it asked to be left alone."""

import math
import os
import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import SecretStr
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential, wait_random

from stratamem._openai.retry_after import retry_after

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")

_FIRST_WAIT_SECONDS = 0.25
_MAX_RETRY_AFTER_SECONDS = 3600
_WORTH_RETRYING = (408, 409, 429)


class ServerError(Exception):
    """A call failed for good. The message repeats nothing from the server, which may quote what it was sent."""

    def __init__(self, message: str, status: int | None = None, transient: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.transient = transient


class ServerTimeoutError(ServerError):
    """The last try ran out of time."""


class BadAnswerError(Exception):
    """Raised by a request whose answer is of no use, so that it is tried again."""


class Server:
    def __init__(self, base_url: str, api_key: SecretStr | None, seconds: float, retries: int, max_wait: float) -> None:
        """`max_wait` is the longest `Retry-After` that a call waits out. A longer one fails calls until it is over."""
        self._base_url = base_url
        self._api_key = api_key
        self._seconds = seconds
        self._retries = retries
        self._max_wait = max_wait
        self._not_before = 0.0
        self._closed = threading.Event()

    @cached_property
    def _client(self) -> "OpenAI":
        # Imported here, so that a process with no such server does not pay for it.
        from openai import OpenAI, omit

        # Left to itself, the SDK would send the host application's OPENAI_* secrets to this server.
        key = self._api_key.get_secret_value() if self._api_key else "none"
        ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers: dict[str, Any] = dict.fromkeys([*filter(None, ambient), "OpenAI-Organization", "OpenAI-Project"], omit)
        headers["Authorization"] = f"Bearer {key}"
        return OpenAI(
            base_url=self._base_url, api_key=key, timeout=self._seconds, max_retries=0, default_headers=headers
        )

    def call(self, request: Callable[["OpenAI"], T], on_retry: Callable[[str], None] = lambda _: None) -> T:
        """`on_retry` hears the cause of each failed try that is followed by another."""
        backoff = wait_exponential(_FIRST_WAIT_SECONDS) + wait_random(0, _FIRST_WAIT_SECONDS)
        retrying = Retrying(
            sleep=self._sleep,
            stop=stop_after_attempt(self._retries + 1),
            # What the server itself asked for is waited out by `_rest`.
            wait=lambda state: 0 if self._not_before > time.monotonic() else backoff(state),
            retry=retry_if_exception(lambda error: isinstance(error, ServerError) and error.transient),
            before_sleep=lambda state: on_retry(str(state.outcome and state.outcome.exception())),
            reraise=True,
        )
        answer: T = retrying(self._try, request)
        return answer

    def _try(self, request: Callable[["OpenAI"], T]) -> T:
        import httpx2
        import openai

        self._wait_as_asked()
        try:
            return request(self._client)
        except openai.APIStatusError as error:
            status = error.status_code
            transient = status >= 500 or status in _WORTH_RETRYING
            asked = min(retry_after(error.response.headers) or 0, _MAX_RETRY_AFTER_SECONDS) if transient else 0
            self._not_before = max(self._not_before, time.monotonic() + asked)
            failure = ServerError(f"the server answered {status}", status, transient and asked <= self._max_wait)
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            failure = ServerTimeoutError(f"the server did not answer within {self._seconds:g} s", transient=True)
        except (openai.APIConnectionError, httpx2.HTTPError):
            failure = ServerError("the server cannot be reached", transient=True)
        except BadAnswerError as error:
            failure = ServerError(str(error), transient=True)
        except (openai.OpenAIError, ValueError):
            failure = ServerError("the server's answer does not follow the protocol", transient=True)
        raise failure

    def _sleep(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise ServerError("the store is closing")

    def _wait_as_asked(self) -> None:
        left = self._not_before - time.monotonic()
        if left > self._max_wait:
            raise ServerError(f"the server asked not to be called for another {math.ceil(left)} s")
        self._sleep(max(left, 0))

    def close(self) -> None:
        self._closed.set()
        if "_client" in vars(self):
            self._client.close()
