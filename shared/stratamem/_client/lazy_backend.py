"""A `Memory`'s hold on its backend: opened on first use in each process, and closed once."""

import ctypes
import os
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from stratamem._client.fork import reset_after_fork
from stratamem._client.transport import Connection, check_connection
from stratamem._schemas.admin import AdminBackend
from stratamem._schemas.backend import Backend
from stratamem._schemas.callers import check_tenant
from stratamem._schemas.errors import InvalidInputError, StratamemError
from stratamem._schemas.settings import Settings, load_settings

if TYPE_CHECKING:
    from stratamem._engine.embedded import EmbeddedEngine

PathLike = str | os.PathLike[str]
SettingsLike = Settings | Mapping[str, Any] | PathLike
BackendT = TypeVar("BackendT")
_Opened = tuple[BackendT, Callable[[], None]]


class LazyBackend(Generic[BackendT]):
    """Making one does no I/O, which lets `AsyncMemory` check arguments on the event loop and open in a thread."""

    def __init__(self, opener: Callable[[], _Opened[BackendT]], release: Callable[[], None] = lambda: None) -> None:
        """`release` lets go of what a process holds even if it only inherited the link."""
        self._opener = opener
        self._release = release
        self._opened: _Opened[BackendT] | None = None
        self._closed = False
        self._lock = threading.Lock()
        reset_after_fork(self)

    def _after_fork(self) -> None:
        if self._opened:
            # Never freed, even at exit: a model's destructor would wait for threads that the child does not have.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._opened))
        self._opened, self._lock = None, threading.Lock()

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
        self._release()


def _engine_link(
    folder: Path | None,
    settings: Callable[[], Settings],
    view: Callable[["EmbeddedEngine"], BackendT],
    count_tokens: Callable[[str], int] | None = None,
) -> LazyBackend[BackendT]:
    engine: EmbeddedEngine | None = None

    def open_engine() -> _Opened[BackendT]:
        # Imported here, so that a program that only talks to a server never loads the engine.
        from stratamem._engine.embedded import EmbeddedEngine

        nonlocal engine
        engine = engine.reopened() if engine else EmbeddedEngine(folder, settings(), count_tokens=count_tokens)
        return view(engine), engine.close

    def release() -> None:
        nonlocal engine
        if engine:
            engine.close_inherited()
        engine = None

    return LazyBackend(open_engine, release)


def embedded_link(
    path: PathLike | None, tenant: str, settings: SettingsLike | None, count_tokens: Callable[[str], int] | None
) -> LazyBackend[Backend]:
    folder = None if path is None else _folder(path)
    tenant = check_tenant(tenant)
    _check_settings(settings)
    if count_tokens is not None and not callable(count_tokens):
        raise InvalidInputError("count_tokens: must be a function from a text to its number of tokens")
    return _engine_link(folder, lambda: _settings(settings), lambda engine: engine.backend(tenant), count_tokens)


def embedded_admin_link(path: PathLike, settings: SettingsLike | None) -> LazyBackend[AdminBackend]:
    folder = _folder(path)
    _check_settings(settings)
    return _engine_link(folder, lambda: _without_model(_settings(settings)), lambda engine: engine.admin())


def remote_link(kind: Callable[[Connection], Any], url: str, api_key: str, timeout: float) -> LazyBackend[Any]:
    connection = check_connection(url, api_key, timeout)
    return LazyBackend(lambda: (backend := kind(connection), backend.close))


def _without_model(settings: Settings) -> Settings:
    """Managing a store neither searches nor distils."""
    embedding = settings.embedding.model_copy(update={"enabled": False})
    reader = settings.reader.model_copy(update={"enabled": False})
    pipeline = settings.pipeline.model_copy(update={"workers": 0, "close_seconds": 0})
    return settings.model_copy(update={"embedding": embedding, "reader": reader, "pipeline": pipeline})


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
