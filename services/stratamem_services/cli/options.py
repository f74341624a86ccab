"""The options that commands share, and the memory that they point to."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from stratamem import InvalidInputError, Memory, NotFoundError
from stratamem._client.lazy_backend import embedded_link
from stratamem._schemas.requests import DEFAULT_TENANT
from stratamem._schemas.settings import load_settings

Commands = dict[str, Callable[..., None]]

_STORE_FILE = "stratamem.db"

# For commands that neither search nor distil, which then start at once and download nothing.
WITHOUT_MODEL = {"embedding": {"enabled": False}, "reader": {"enabled": False}, "pipeline": {"workers": 0}}


def as_typed(value: str | None) -> str | None:
    """Under an ASCII locale, Python hands over the bytes of a UTF-8 argument as surrogates."""
    return value and value.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


User = Annotated[str, typer.Option("--user", metavar="ID", help="Whose memory.", callback=as_typed)]
_DATA = typer.Option("--data", metavar="DIR", help="The data folder.")
Folder = Annotated[str, _DATA]
Url = Annotated[
    str | None, typer.Option("--url", metavar="URL", help="A server, in place of --data. Or set STRATAMEM_URL.")
]
ApiKey = Annotated[
    str | None, typer.Option("--api-key", metavar="KEY", help="The server's key. Or set STRATAMEM_API_KEY.")
]
_TENANT_HELP = "The tenant in the data folder, if not `default`."
Tenant = Annotated[str | None, typer.Option("--tenant", metavar="NAME", help=_TENANT_HELP, callback=as_typed)]
Config = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="Settings, as YAML.")]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]
Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")]
TlsCert = Annotated[Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this certificate chain.")]
TlsKey = Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key, if that is a file of its own.")]
Also = Annotated[
    list[str] | None, typer.Option("--also", metavar="ID", help="A team's space to search too. May be repeated.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Expires = Annotated[str | None, typer.Option("--expires", metavar="WHEN", help="An ISO 8601 date or time.")]
Session = Annotated[str | None, typer.Option("--session", metavar="ID", help="A session id.", callback=as_typed)]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no shared options, so a parameter whose type is a dataclass stands for that class's fields."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)}
    flat = [each for name, each in own.items() if name not in groups]
    flat += [each for group in groups.values() for each in inspect.signature(group).parameters.values()]

    @wraps(command)
    def call(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    vars(call)["__signature__"] = inspect.Signature(flat)
    return call


@dataclass(frozen=True)
class MemoryOptions:
    """A tenant's memory, in a data folder or on a server."""

    data: Annotated[str | None, _DATA] = None
    url: Url = None
    api_key: ApiKey = None
    tenant: Tenant = None
    config: Config = None

    def __post_init__(self) -> None:
        check_one_store(self.data, self.url, self.api_key)

    @property
    def tenant_name(self) -> str:
        return DEFAULT_TENANT if self.tenant is None else self.tenant

    def open(self, *, create: bool = False, model: bool = True, lazy: bool = False) -> Memory:
        """A `lazy` one loads its folder and its model on first use."""
        if self.data is None:
            return self._connect()
        folder = data_folder(self.data) if create else existing_folder(self.data)
        settings = load_settings(None if model else WITHOUT_MODEL, self.config)
        if lazy:
            return Memory._over(embedded_link(folder, self.tenant_name, settings, None))
        return Memory(folder, tenant=self.tenant_name, settings=settings)

    def _connect(self) -> Memory:
        url, api_key = server_and_key(self.url, self.api_key)
        if self.tenant is not None:
            raise InvalidInputError("--tenant: is for --data; on a server, the key names the tenant")
        if self.config is not None:
            raise InvalidInputError("--config: is for --data; a server has its own settings")
        return Memory.connect(url, api_key)


def check_one_store(data: str | None, url: str | None, api_key: str | None) -> None:
    if data is not None and (url is not None or api_key is not None):
        raise InvalidInputError("give either --data, or --url and --api-key")


def path_of(given: str, option: str) -> Path:
    if not given:
        # An unset shell variable must not stand for the working directory.
        raise InvalidInputError(f"{option}: must not be empty")
    return Path(os.path.expanduser(given))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def data_folder(data: str) -> Path:
    return path_of(data, "--data")


def existing_folder(data: str) -> Path:
    folder = data_folder(data)
    if not (folder / _STORE_FILE).is_file():
        raise NotFoundError(f"{data} holds no Stratamem store; `stratamem import` or `stratamem write` makes one")
    return folder


def server_and_key(url: str | None, api_key: str | None) -> tuple[str, str]:
    url = os.environ.get("STRATAMEM_URL") if url is None else url
    api_key = os.environ.get("STRATAMEM_API_KEY") if api_key is None else api_key
    if not url:
        raise InvalidInputError("give --data DIR, or --url and --api-key for a server")
    if not api_key:
        raise InvalidInputError("--api-key: a server needs one; give it, or set STRATAMEM_API_KEY")
    return url, api_key
