"""`mcp`. The SDK is imported inside it, to keep `--help` quick."""

import signal
from typing import Annotated

import typer

from stratamem._schemas.fields import parse
from stratamem_services.cli import options as opt


def mcp(
    store: opt.MemoryOptions,
    user: opt.User,
    also: opt.Also = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer no tool that writes.")] = False,
) -> None:
    """Serve one user's memory to an MCP host, on stdio."""
    from stratamem_services.mcp.connection import Connection, Spaces

    spaces = parse(Spaces, {"user_id": user, "also": [opt.as_typed(team) for team in also or ()]})
    # Lazy, so that the handshake does not wait for the model.
    memory = store.open(create=not read_only, lazy=True)
    from stratamem_services.mcp.stdio import serve

    # Python's own handler would wait for the thread that reads standard input. Every write is committed by now.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with memory:
        serve(Connection(memory, spaces), read_only=read_only, keyed=store.data is None)
