"""One request of MCP's streamable HTTP. Nothing outlives it, so any replica can answer the next."""

from collections.abc import Callable
from dataclasses import dataclass

from anyio import CapacityLimiter, to_thread
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from stratamem_services.mcp.connection import Connection
from stratamem_services.mcp.protocol import server_for


@dataclass(frozen=True, slots=True)
class _Http:
    read_only: bool
    write_threads: CapacityLimiter

    async def may_write(self) -> bool:
        return not self.read_only

    async def run(self, call: Callable[[], str], *, writes: bool) -> str:
        return await to_thread.run_sync(call, limiter=self.write_threads if writes else None)


class Exchange(Response):
    """Hands the SDK a body that has been read already, and lets it answer."""

    def __init__(self, connection: Connection, body: bytes, *, read_only: bool, write_threads: CapacityLimiter) -> None:
        super().__init__()
        self._server = server_for(connection, _Http(read_only, write_threads))
        self._unread: list[Message] = [{"type": "http.request", "body": body}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def replay() -> Message:
            return self._unread.pop() if self._unread else await receive()

        # `Origin` is not looked at: keys travel in a header, so a page of another site gains nothing.
        manager = StreamableHTTPSessionManager(self._server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, replay, send)
