"""`mcp`. The SDK is imported inside it, to keep `--help` quick."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from stratamem import InvalidInputError, Memory
from stratamem._client.lazy_backend import embedded_link
from stratamem._schemas.fields import parse
from stratamem._schemas.requests import DEFAULT_TENANT
from stratamem._schemas.settings import load_settings
from stratamem_services.cli import options as opt
from stratamem_services.cli.options import as_typed, data_folder, existing_folder, open_memory


def mcp(
    user: opt.User,
    also: opt.Also = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer no tool that writes.")] = False,
    data: opt.Data = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    tenant: opt.Tenant = None,
    config: opt.Config = None,
) -> None:
    """Serve one user's memory to an MCP host, on stdio."""
    from stratamem_services.mcp.connection import Connection, Spaces

    spaces = parse(Spaces, {"user_id": user, "also": [as_typed(team) for team in also or ()]})
    if data is None:
        memory = open_memory(data, url, api_key, tenant, config)
    elif url is not None or api_key is not None:
        raise InvalidInputError("give either --data, or --url and --api-key")
    else:
        memory = _unopened(existing_folder(data) if read_only else data_folder(data), tenant, config)
    from stratamem_services.mcp.stdio import serve

    # Python's own handler would wait for the thread that reads standard input. Every write is committed by now.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with memory:
        serve(Connection(memory, spaces), read_only=read_only, keyed=data is None)


def _unopened(folder: Path, tenant: str | None, config: Path | None) -> Memory:
    """It opens on first use, so that the handshake does not wait for the model."""
    tenant = DEFAULT_TENANT if tenant is None else tenant
    return Memory._over(embedded_link(folder, tenant, load_settings(file=config), None))


COMMANDS: dict[str, Callable[..., None]] = {"mcp": mcp}
