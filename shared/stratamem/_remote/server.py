"""One OpenAI-compatible server: its client, its retries, and how long it asked to be left alone."""

import math
import os
import random
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import SecretStr

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")

_FIRST_WAIT_SECONDS = 0.25
_LONGEST_REST_SECONDS = 3600
_WORTH_RETRYING = (408, 409, 429)


class ServerError(Exception):
    """A call failed for good. The message repeats nothing from the server, which may quote what it was sent."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ServerTimeoutError(ServerError):
    """The last try ran out of time."""


class BadAnswerError(Exception):
    """Raised by a request whose answer is of no use, so that it is tried again."""


class Server:
    def __init__(self, base_url: str, api_key: SecretStr | None, seconds: float, retries: int, patience: float) -> None:
        """`patience` is the longest `Retry-After` that a call waits out. A longer one fails calls until it is over."""
        self._base_url = base_url
        self._api_key = api_key
        self._seconds = seconds
        self._retries = retries
        self._patience = patience
        self._resting_until = 0.0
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

    def call(self, request: Callable[["OpenAI"], T], setback: Callable[[str], None] = lambda _: None) -> T:
        """`setback` hears the cause of each failed try that is followed by another."""
        import httpx2
        import openai

        attempt = 0
        while True:
            self._rest()
            asked = None
            try:
                return request(self._client)
            except openai.APIStatusError as error:
                failure = ServerError(f"the server answered {error.status_code}", error.status_code)
                if error.status_code < 500 and error.status_code not in _WORTH_RETRYING:
                    raise failure from None
                asked = retry_after(error.response.headers)
            except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
                failure = ServerTimeoutError(f"the server did not answer within {self._seconds:g} s")
            except (openai.APIConnectionError, httpx2.HTTPError):
                failure = ServerError("the server cannot be reached")
            except BadAnswerError as error:
                failure = ServerError(str(error))
            except (openai.OpenAIError, ValueError):
                failure = ServerError("the server's answer does not follow the protocol")
            if asked is not None:
                self._resting_until = max(self._resting_until, time.monotonic() + asked)
            if attempt == self._retries or (asked or 0) > self._patience:
                raise failure
            setback(str(failure))
            if asked is None:
                self._closed.wait(_FIRST_WAIT_SECONDS * 2**attempt * random.uniform(1, 1.5))
            attempt += 1

    def _rest(self) -> None:
        left = self._resting_until - time.monotonic()
        if left > self._patience:
            raise ServerError(f"the server asked not to be called for another {math.ceil(left)} s")
        if self._closed.wait(max(left, 0)):
            raise ServerError("the store is closing")

    def close(self) -> None:
        self._closed.set()
        if "_client" in vars(self):
            self._client.close()


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for, as a number or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value, seconds = headers.get(name, ""), math.nan
        try:
            seconds = float(value) * unit
        except ValueError:
            with suppress(ValueError, OverflowError):
                seconds = parsedate_to_datetime(value).timestamp() - time.time()
        if not math.isnan(seconds):
            return min(max(seconds, 0), _LONGEST_REST_SECONDS)
    return None
