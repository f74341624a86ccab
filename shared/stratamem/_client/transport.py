"""Sends calls to a server, sends them again where that is safe, and turns its refusals into errors."""

import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from stratamem._client.retries import retrying
from stratamem._openai.retry_after import retry_after
from stratamem._schemas import errors
from stratamem._schemas.errors import InvalidInputError, RateLimitedError, StratamemError, UnavailableError
from stratamem._schemas.fields import ModelT

_BY_CODE = {
    kind.code: kind for kind in vars(errors).values() if isinstance(kind, type) and issubclass(kind, StratamemError)
}
# For answers that are not Stratamem's own, such as a proxy's.
_BY_STATUS: dict[int, type[StratamemError]] = {
    401: errors.AuthenticationError,
    413: errors.TooLargeError,
    **dict.fromkeys((429, 502, 503, 504), UnavailableError),
}


class _Cause(BaseModel):
    code: str
    message: str


class _Failure(BaseModel):
    error: _Cause


@dataclass(frozen=True)
class Connection:
    url: httpx2.URL
    api_key: str = field(repr=False)
    timeout: float


def check_connection(url: object, api_key: object, timeout: object) -> Connection:
    try:
        address = httpx2.URL(url if isinstance(url, str) else "")
    except (httpx2.InvalidURL, UnicodeError):
        address = httpx2.URL("")
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise InvalidInputError("url: must be an http:// or https:// address, such as http://127.0.0.1:8000")
    if address.userinfo or address.query or address.fragment:
        raise InvalidInputError("url: must not hold a user name, a password, a query or a fragment")
    if not isinstance(api_key, str) or not re.fullmatch("[!-~]+", api_key.strip()):
        raise InvalidInputError("api_key: must be a key from `stratamem keys create`")
    if not isinstance(timeout, int | float) or not 0 < timeout < 1e6:
        raise InvalidInputError("timeout: must be a positive number of seconds")
    return Connection(address, api_key.strip(), timeout)


class Transport:
    def __init__(self, connection: Connection) -> None:
        self._url = connection.url
        self._timeout = connection.timeout
        self._client = httpx2.Client(
            base_url=connection.url,
            headers={"Authorization": f"Bearer {connection.api_key}"},
            timeout=connection.timeout,
            # Uncapped, so that waiting adds never hold up a recall. Idle connections are dropped well before
            # the server drops them, because a forget that meets a closing connection cannot be sent again.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=2),
        )

    def close(self) -> None:
        self._client.close()

    def _get(self, result: type[ModelT], path: str, request: BaseModel | None = None) -> ModelT:
        return self._call(result, self._with_query(path, request))

    def _post(self, result: type[ModelT], path: str, request: BaseModel, *, repeatable: bool = True) -> ModelT:
        return self._call(result, self._with_body("POST", path, request), repeatable=repeatable)

    def _with_body(
        self, method: str, path: str, request: BaseModel, headers: Mapping[str, str] | None = None
    ) -> httpx2.Request:
        headers = {"Content-Type": "application/json", **(headers or {})}
        body = request.model_dump_json(exclude_unset=True)
        return self._client.build_request(method, path, content=body, headers=headers)

    def _with_query(self, path: str, request: BaseModel | None = None, method: str = "GET") -> httpx2.Request:
        values = (
            request.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude={"id"}) if request else None
        )
        return self._client.build_request(method, path, params=values)

    def _call(self, result: type[ModelT], call: httpx2.Request, *, repeatable: bool = True) -> ModelT:
        return self._read(result, self._send(call, repeatable=repeatable).content)

    def _send(self, call: httpx2.Request, *, repeatable: bool = True, stream: bool = False) -> httpx2.Response:
        try:
            return retrying(repeatable, self._sleep)(self._send_once, call, stream)
        except httpx2.RequestError as error:
            raise self._unreachable(error) from error
        except httpx2.HTTPStatusError as error:
            refusal = self._error(error.response.status_code, error.response.content)
            if isinstance(refusal, RateLimitedError):
                refusal.retry_after = math.ceil(retry_after(error.response.headers) or 1)
            raise refusal from None

    @contextmanager
    def _streamed(self, call: httpx2.Request) -> Iterator[httpx2.Response]:
        with closing(self._send(call, stream=True)) as response:
            try:
                yield response
            except httpx2.RequestError as error:
                raise self._unreachable(error) from error

    def _send_once(self, call: httpx2.Request, stream: bool) -> httpx2.Response:
        response = self._client.send(call, stream=stream)
        if not response.is_success:
            with closing(response):
                response.read()
        return response.raise_for_status()

    def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)
        if self._client.is_closed:
            raise StratamemError("this memory was closed during the call")

    def _read(self, result: type[ModelT], body: str | bytes) -> ModelT:
        try:
            return result.model_validate_json(body)
        except ValidationError:
            raise StratamemError(f"the answer from {self._url} is not Stratamem's; check the URL") from None

    def _error(self, status: int, body: str | bytes) -> StratamemError:
        by_status = _BY_STATUS.get(status, StratamemError)
        try:
            cause = _Failure.model_validate_json(body).error
        except ValidationError:
            return by_status(f"{self._url} answered {status} {httpx2.codes.get_reason_phrase(status)}".strip())
        return _BY_CODE.get(cause.code, by_status)(cause.message)

    def _unreachable(self, error: httpx2.RequestError) -> UnavailableError:
        return UnavailableError(f"no answer from {self._url}: {str(error) or type(error).__name__}")


def segment(name: str) -> str:
    # Dots too, or an id of ".." would be resolved as a step up the path.
    return quote(name, safe="").replace(".", "%2E")
