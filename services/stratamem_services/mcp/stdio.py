"""MCP on standard input and output, for a host that starts the process."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import anyio
from anyio import to_thread
from mcp.server.stdio import stdio_server

from stratamem import StratamemError, UnavailableError
from stratamem_services.mcp.connection import MAX_TEAMS, Connection
from stratamem_services.mcp.protocol import server_for

_log = logging.getLogger("stratamem.mcp")

T = TypeVar("T")

# Less than the minute after which hosts commonly give a call up.
CALL_SECONDS = 30.0
_SCOPE_SECONDS = 3.0


class _Stdio:
    def __init__(self, connection: Connection, *, read_only: bool, keyed: bool) -> None:
        self._connection = connection
        self._read_only = read_only
        self._key_unknown = keyed

    async def _learn_of_the_key(self) -> None:
        """While the server cannot say what the key may do, every tool is offered: it checks each call anyway."""
        if self._key_unknown:
            with suppress(StratamemError):
                scope = await _within(_SCOPE_SECONDS, self._connection.memory.scope, "")
                self._key_unknown = False
                self._read_only |= scope.access == "read" or self._connection.user_id in scope.read_teams
                if not (also := self._connection.spaces.also):
                    also.extend(sorted([*scope.teams, *scope.read_teams])[:MAX_TEAMS])

    async def may_write(self) -> bool:
        await self._learn_of_the_key()
        return not self._read_only

    async def run(self, call: Callable[[], str], *, writes: bool) -> str:
        await self._learn_of_the_key()
        return await _within(CALL_SECONDS, call, "; the change may still take effect" if writes else "")


async def _within(seconds: float, call: Callable[[], T], caveat: str) -> T:
    with anyio.move_on_after(seconds):
        return await to_thread.run_sync(call, abandon_on_cancel=True)
    raise UnavailableError(f"it is slow or still starting, and gave no answer in {seconds:g} seconds{caveat}")


def serve(connection: Connection, *, read_only: bool, keyed: bool) -> None:
    """Until the host closes standard input. `keyed` says that the memory is a server's, whose key may be read-only."""
    server = server_for(connection, _Stdio(connection, read_only=read_only, keyed=keyed))

    async def talk() -> None:
        async with stdio_server() as (incoming, outgoing):
            # Only in here does the SDK send what a library prints to standard error.
            threading.Thread(target=_open, args=(connection,), name="stratamem-open", daemon=True).start()
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(talk)


def _open(connection: Connection) -> None:
    """Load the store and its model beside the handshake, and name a wrong folder or key before any tool is called."""
    try:
        connection.memory.persona(user_id=connection.user_id)
    except StratamemError as error:
        _log.warning("memory cannot be read, and each call will try again: %s", error)
