"""The tools and the persona as the SDK serves them, on either transport. Importing the SDK takes a second or more."""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Protocol

from mcp import MCPError, types
from mcp.server import Server

from stratamem import ForbiddenError, InvalidInputError, NotFoundError, StratamemError, UnavailableError, __version__
from stratamem._schemas.fields import parse
from stratamem_services.mcp import descriptions, tools
from stratamem_services.mcp.connection import Connection

_log = logging.getLogger("stratamem.mcp")

_PERSONA = types.Resource(
    uri="stratamem://persona", name="persona", title="Persona", description=descriptions.PERSONA, mime_type="text/plain"
)


class Transport(Protocol):
    async def may_write(self) -> bool: ...

    async def run(self, call: Callable[[], str], *, writes: bool) -> str:
        """Make a blocking call, off the event loop."""


def server_for(connection: Connection, transport: Transport) -> Server[Any]:
    async def answer(name: str, call: Callable[[], str], *, writes: bool = False) -> str:
        try:
            return await transport.run(call, writes=writes)
        except (InvalidInputError, NotFoundError):
            raise
        except StratamemError as error:
            _log.warning("%s failed: %s", name, error)
            raise
        except Exception as error:  # noqa: BLE001 - the SDK would log and send its message, which may quote user text
            from stratamem_services.api.errors import fault

            raise fault(error) from None

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        writing = await transport.may_write()
        offered = [name for name, tool in tools.TOOLS.items() if writing or not tool.writes]
        return types.ListToolsResult(tools=list(map(_described, offered)))

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if (tool := tools.TOOLS.get(params.name)) is None:
            raise MCPError(types.INVALID_PARAMS, "name: there is no such tool")
        try:
            if tool.writes and not await transport.may_write():
                raise ForbiddenError("this connection is read-only")
            call = partial(tool.run, connection, parse(tool.takes, params.arguments or {}))
            text = await answer(params.name, call, writes=tool.writes)
        except StratamemError as error:
            # A result rather than a protocol error, so that the model reads it and the conversation goes on.
            return types.CallToolResult(content=[types.TextContent(text=_told(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    async def list_resources(_: object, __: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_PERSONA])

    async def list_templates(_: object, __: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(_: object, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if params.uri != _PERSONA.uri:
            raise MCPError(types.INVALID_PARAMS, f"uri: the only resource is {_PERSONA.uri}")
        try:
            text = await answer(_PERSONA.name, partial(tools.persona, connection))
        except StratamemError as error:
            raise MCPError(types.INTERNAL_ERROR, _told(error)) from None
        contents = types.TextResourceContents(uri=_PERSONA.uri, mime_type=_PERSONA.mime_type, text=text)
        return types.ReadResourceResult(contents=[contents])

    return Server(
        "stratamem",
        title="Stratamem",
        version=__version__,
        instructions=descriptions.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )


def _told(error: StratamemError) -> str:
    if isinstance(error, UnavailableError):
        return f"Memory is not available just now, so go on without it. The cause: {error}"
    return str(error)


@cache
def _described(name: str) -> types.Tool:
    tool = tools.TOOLS[name]
    schema = tool.takes.model_json_schema()
    # Pydantic's titles only repeat the names, and a host sends the schema with every prompt.
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    hints = types.ToolAnnotations(
        read_only_hint=not tool.writes, destructive_hint=tool.erases, idempotent_hint=True, open_world_hint=False
    )
    return types.Tool(name=name, title=tool.title, description=tool.description, input_schema=schema, annotations=hints)
