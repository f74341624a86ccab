"""The options that commands share, and the memory that they point to."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from stratamem import InvalidInputError, Memory, NotFoundError
from stratamem._schemas.requests import DEFAULT_TENANT
from stratamem._schemas.settings import load_settings

_STORE_FILE = "stratamem.db"

# For commands that neither search nor distil, which then start at once and download nothing.
WITHOUT_MODEL = {"embedding": {"enabled": False}, "pipeline": {"workers": 0}}


def as_typed(value: str | None) -> str | None:
    """Under an ASCII locale, Python hands over the bytes of a UTF-8 argument as surrogates."""
    return value and value.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


User = Annotated[str, typer.Option("--user", metavar="ID", help="Whose memory.", callback=as_typed)]
Data = Annotated[str | None, typer.Option("--data", metavar="DIR", help="The data folder.")]
Url = Annotated[
    str | None, typer.Option("--url", metavar="URL", help="A server, in place of --data. Or set STRATAMEM_URL.")
]
ApiKey = Annotated[
    str | None, typer.Option("--api-key", metavar="KEY", help="The server's key. Or set STRATAMEM_API_KEY.")
]
Tenant = Annotated[
    str | None,
    typer.Option(
        "--tenant", metavar="NAME", help="The tenant in the data folder, if not `default`.", callback=as_typed
    ),
]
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


def data_folder(data: str) -> Path:
    if not data:
        # An unset shell variable must not turn the working directory into a store.
        raise InvalidInputError("--data: must not be empty")
    return Path(os.path.expanduser(data))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def existing_folder(data: str) -> Path:
    folder = data_folder(data)
    if not (folder / _STORE_FILE).is_file():
        raise NotFoundError(f"{data} holds no Stratamem store; `stratamem import` or `stratamem write` makes one")
    return folder


def open_memory(
    data: str | None,
    url: str | None,
    api_key: str | None,
    tenant: str | None,
    config: Path | None,
    *,
    create: bool = False,
    overrides: Mapping[str, Any] | None = None,
) -> Memory:
    if data is None:
        return _connect(url, api_key, tenant, config)
    if url is not None or api_key is not None:
        raise InvalidInputError("give either --data, or --url and --api-key")
    folder = data_folder(data) if create else existing_folder(data)
    return Memory(
        folder, tenant=DEFAULT_TENANT if tenant is None else tenant, settings=load_settings(overrides, config)
    )


def server_and_key(url: str | None, api_key: str | None) -> tuple[str, str]:
    url = os.environ.get("STRATAMEM_URL") if url is None else url
    api_key = os.environ.get("STRATAMEM_API_KEY") if api_key is None else api_key
    if not url:
        raise InvalidInputError("give --data DIR, or --url and --api-key for a server")
    if not api_key:
        raise InvalidInputError("--api-key: a server needs one; give it, or set STRATAMEM_API_KEY")
    return url, api_key


def _connect(url: str | None, api_key: str | None, tenant: str | None, config: Path | None) -> Memory:
    url, api_key = server_and_key(url, api_key)
    if tenant is not None:
        raise InvalidInputError("--tenant: is for --data; on a server, the key names the tenant")
    if config is not None:
        raise InvalidInputError("--config: is for --data; a server has its own settings")
    return Memory.connect(url, api_key)
