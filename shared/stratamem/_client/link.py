"""A `Memory`'s hold on its backend: opened once, on first use, and closed once."""

import os
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from stratamem._client.http import HttpBackend
from stratamem._client.http_admin import HttpAdmin
from stratamem._client.transport import check_connection
from stratamem._contract.admin import AdminBackend
from stratamem._contract.backend import Backend
from stratamem._contract.callers import check_tenant
from stratamem._contract.errors import InvalidInputError, StratamemError
from stratamem._contract.settings import Settings, load_settings

PathLike = str | os.PathLike[str]
SettingsLike = Settings | Mapping[str, Any] | PathLike
BackendT = TypeVar("BackendT")
_Opened = tuple[BackendT, Callable[[], None]]


class Link(Generic[BackendT]):
    """Making one does no I/O, which lets `AsyncMemory` check arguments on the event loop and open in a thread."""

    def __init__(self, opener: Callable[[], _Opened[BackendT]]) -> None:
        self._opener = opener
        self._opened: _Opened[BackendT] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def check_open(self) -> None:
        if self._closed:
            raise StratamemError("this memory is closed; open a new one")

    def backend(self) -> BackendT:
        with self._lock:
            self.check_open()
            if self._opened is None:
                self._opened = self._opener()
            return self._opened[0]

    def close(self) -> None:
        with self._lock:
            opened, self._opened, self._closed = self._opened, None, True
        if opened is not None:
            opened[1]()


def embedded_link(
    path: PathLike | None, tenant: str, settings: SettingsLike | None, count_tokens: Callable[[str], int] | None
) -> Link[Backend]:
    folder = None if path is None else _folder(path)
    tenant = check_tenant(tenant)
    _check_settings(settings)
    if count_tokens is not None and not callable(count_tokens):
        raise InvalidInputError("count_tokens: must be a function from a text to its number of tokens")

    def open_engine() -> _Opened[Backend]:
        # Imported here, so that a program that only talks to a server never loads the engine.
        from stratamem._engine.embedded import EmbeddedEngine

        engine = EmbeddedEngine(folder, _settings(settings), count_tokens=count_tokens)
        return engine.backend(tenant), engine.close

    return Link(open_engine)


def remote_link(url: str, api_key: str, timeout: float) -> Link[Backend]:
    connection = check_connection(url, api_key, timeout)

    def open_client() -> _Opened[Backend]:
        backend = HttpBackend(connection)
        return backend, backend.close

    return Link(open_client)


def embedded_admin_link(path: PathLike, settings: SettingsLike | None) -> Link[AdminBackend]:
    folder = _folder(path)
    _check_settings(settings)

    def open_engine() -> _Opened[AdminBackend]:
        from stratamem._engine.embedded import EmbeddedEngine

        engine = EmbeddedEngine(folder, _without_model(_settings(settings)))
        return engine.admin(), engine.close

    return Link(open_engine)


def remote_admin_link(url: str, api_key: str, timeout: float) -> Link[AdminBackend]:
    connection = check_connection(url, api_key, timeout)

    def open_client() -> _Opened[AdminBackend]:
        backend = HttpAdmin(connection)
        return backend, backend.close

    return Link(open_client)


def _without_model(settings: Settings) -> Settings:
    """Managing a store neither searches nor distils."""
    embedding = settings.embedding.model_copy(update={"enabled": False})
    pipeline = settings.pipeline.model_copy(update={"workers": 0, "close_seconds": 0})
    return settings.model_copy(update={"embedding": embedding, "pipeline": pipeline})


def _check_settings(settings: object) -> None:
    if not isinstance(settings, Settings | Mapping | str | os.PathLike | None):
        raise InvalidInputError("settings: must be a Settings, a mapping or the path of a YAML file")


def _folder(path: PathLike) -> Path:
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or not name or "\x00" in name:
        raise InvalidInputError("path: must be the path of a folder, or None to keep nothing")
    if name.startswith(("http://", "https://")):
        raise InvalidInputError("path: is a URL; use Memory.connect(url, api_key) for a server")
    # Made absolute now, so that a later chdir cannot move the store.
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 - Path.expanduser raises on an unknown user


def _settings(given: SettingsLike | None) -> Settings:
    if isinstance(given, Settings):
        return given
    return load_settings(given) if isinstance(given, Mapping | None) else load_settings(file=given)
