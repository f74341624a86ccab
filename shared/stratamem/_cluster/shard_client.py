"""Finds a space's vector shard by rendezvous hashing, and falls back on the next when it is down."""

import hashlib
import socket
import ssl
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress

import httpx2

from stratamem._cluster.circuit_breaker import CircuitBreaker
from stratamem._cluster.required import required
from stratamem._cluster.shard_protocol import SpaceAt
from stratamem._schemas.errors import InvalidInputError, UnavailableError
from stratamem._schemas.settings import ClusterSettings

_DNS = "dns+"
_DNS_SECONDS = 5
_CONNECT_SECONDS = 0.3
_MAX_TRIES = 3


def in_order(space_id: int, shards: Sequence[str]) -> list[str]:
    """A shard that joins or leaves changes the first choice only of the spaces that it takes or gives up."""
    return sorted(shards, key=lambda shard: hashlib.blake2b(f"{space_id} {shard}".encode(), digest_size=8).digest())


class Shards:
    def __init__(self, settings: ClusterSettings, timeout: float) -> None:
        self._given = [url.strip().rstrip("/") for url in required(settings, "shard_urls").split(",")]
        if not all(url.removeprefix(_DNS).startswith(("http://", "https://")) for url in self._given):
            raise InvalidInputError(
                "settings: cluster.shard_urls must look like http://host:port or dns+http://name:port"
            )
        try:
            trust = ssl.create_default_context(cafile=settings.shard_ca_file)
        except OSError as error:
            raise InvalidInputError(f"settings: cluster.shard_ca_file: {error.strerror}") from None
        self._client = httpx2.Client(
            headers={
                "Authorization": f"Bearer {required(settings, 'shard_token')}",
                "Content-Type": "application/json",
            },
            timeout=httpx2.Timeout(timeout, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=3),
            verify=trust,
            trust_env=False,
        )
        self._outages: dict[str, CircuitBreaker] = {}
        self._resolving = threading.Lock()
        self._resolved_at = 0.0
        self._names: dict[str, str] = {}
        """Each shard's address, and the name that its certificate must have."""

    def call(self, route: str, request: SpaceAt) -> bytes:
        up = [shard for shard in self._members() if not self._outage(shard).current]
        for shard in in_order(request.space_id, up)[:_MAX_TRIES]:
            if (response := self._post(shard, route, request)) is not None:
                if response.status_code == 503:
                    # It is loading the space. Asking the next would only load it twice.
                    raise UnavailableError("the vector shard is not ready for this space")
                return response.content
        raise UnavailableError("no vector shard is answering")

    def refresh_everywhere(self, space_id: int, revision: int) -> None:
        """A shard that is down loses its memory anyway, and one that is cut off catches up before it next answers."""
        for shard in self._members():
            self._post(shard, "refresh", SpaceAt(space_id=space_id, revision=revision))

    def everywhere(self, route: str, request: SpaceAt, but: Collection[str] = ()) -> dict[str, bytes | None]:
        """Each shard's answer, or None where there was none."""
        members = self._members()
        if not members:
            return dict.fromkeys(self._given)
        responses = {shard: self._post(shard, route, request) for shard in members if shard not in but}
        return {shard: r.content if r is not None and r.is_success else None for shard, r in responses.items()}

    def any_answers(self) -> bool:
        for shard in self._members():
            with suppress(httpx2.TransportError):
                if self._client.get(f"{shard}/healthz", extensions=self._naming(shard)).is_success:
                    return True
        return False

    def _post(self, shard: str, route: str, request: SpaceAt) -> httpx2.Response | None:
        try:
            response = self._client.post(
                f"{shard}/{route}", content=request.model_dump_json(), extensions=self._naming(shard)
            )
        except httpx2.TransportError as error:
            self._outage(shard).begin(type(error).__name__)
            return None
        if response.status_code not in (200, 503):
            self._outage(shard).begin(f"status {response.status_code}")
            return None
        self._outage(shard).end()
        return response

    def _naming(self, shard: str) -> dict[str, str]:
        return {"sni_hostname": self._names.get(shard, "")}

    def _outage(self, shard: str) -> CircuitBreaker:
        return self._outages.get(shard) or self._outages.setdefault(shard, CircuitBreaker(f"The vector shard {shard}"))

    def _members(self) -> list[str]:
        # While one caller asks the resolver, the others go on with what was known.
        if time.monotonic() - self._resolved_at > _DNS_SECONDS and self._resolving.acquire(blocking=not self._names):
            try:
                self._names = {address: name for url in self._given for address, name in _resolve(url)} or self._names
                self._outages = {
                    shard: outage for shard, outage in self._outages.copy().items() if shard in self._names
                }
                self._resolved_at = time.monotonic()
            finally:
                self._resolving.release()
        return list(self._names)

    def close(self) -> None:
        self._client.close()


def _resolve(given: str) -> list[tuple[str, str]]:
    url = httpx2.URL(given.removeprefix(_DNS))
    if not given.startswith(_DNS):
        return [(given, url.host)]
    try:
        found = socket.getaddrinfo(url.host, url.port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []
    return [(str(url.copy_with(host=address[0])), url.host) for *_, address in found]
