"""Runs the app under uvicorn until a signal stops it."""

import logging
import os
import signal
import socket
import ssl
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

import uvicorn
from fastapi import APIRouter

from stratamem._engine.engine import Engine
from stratamem._schemas.errors import InvalidInputError, UnavailableError
from stratamem_services.app import PUBLIC, create_app

_log = logging.getLogger("stratamem.http")

_GRACE_SECONDS = 10


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 0
    certificate: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise InvalidInputError("--tls-key: needs --tls-cert")
        if self.certificate:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, password="")
            except OSError as error:
                cause = (
                    "they are not a PEM certificate and its key" if isinstance(error, ssl.SSLError) else error.strerror
                )
                raise InvalidInputError(f"--tls-cert and --tls-key cannot be used: {cause}") from None

    def listen(self) -> socket.socket:
        return listen(self.host, self.port)


def exit_on_signal() -> None:
    """Until a server takes the signals over, they end a process that is still waiting for its servers."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))


def listen(host: str, port: int) -> socket.socket:
    """Take the port, or say in one line why not."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        bound = socket.create_server(address, family=family, backlog=2048)
    except (socket.gaierror, UnicodeError):
        raise UnavailableError(f"cannot listen on {host}: no such host") from None
    except OSError as error:
        raise UnavailableError(f"cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}") from None
    # asyncio turns Nagle's delay off only on sockets that name TCP as their protocol.
    return socket.socket(family, kind, protocol, bound.detach())


class Server(uvicorn.Server):
    def __init__(self, engine: Engine, routers: Sequence[APIRouter] = PUBLIC, address: Address | None = None) -> None:
        self._stopping = threading.Event()
        address = address or Address()
        config = uvicorn.Config(
            create_app(engine, routers, self._stopping),
            log_config=None,
            # Uvicorn's access log would hold the user ids of query strings; `Observe` logs instead.
            access_log=False,
            ws="none",
            # Longer than a proxy keeps an idle connection, so that none is closed under a request.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            ssl_certfile=address.certificate,
            ssl_keyfile=address.key,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or []:
            host, port = listener.getsockname()[:2]
            _log.info(
                "Listening on %s://%s:%d",
                "https" if self.config.is_ssl else "http",
                f"[{host}]" if ":" in host else host,
                port,
            )

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Uvicorn's own handler raises the signal again afterwards, which would end the process with the engine open.
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stopping.set()
        await super().shutdown(sockets)
