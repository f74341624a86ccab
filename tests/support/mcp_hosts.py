"""The SDK's real client, held open for a synchronous test, and a server for it."""

import os
import re
import sys
import threading
from contextlib import asynccontextmanager, closing, contextmanager
from types import SimpleNamespace

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from stratamem._engine.embedded import EmbeddedEngine
from stratamem._schemas.settings import load_settings
from stratamem_services.server import Server, listen
from tests.support.helpers import eventually


class Host:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def call(self, tool, failing=False, **arguments):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        [content] = result.content
        assert failing in (None, result.is_error), content.text
        return content.text

    def refused(self, tool, **arguments):
        return self.call(tool, failing=True, **arguments)

    def resources(self):
        return [resource.uri for resource in self._portal.call(self.client.list_resources).resources]

    def read(self, uri="stratamem://persona"):
        return self._portal.call(self.client.read_resource, uri).contents[0].text


def id_of(result, word):
    """The id of the one line of a result that has the word."""
    [found] = re.findall(rf"^- \[([^\]]+)\].*{word}", result, re.MULTILINE)
    return found


@contextmanager
def _host(connecting):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connecting) as client:
        yield Host(portal, client)


def over_http(url, key, mode="auto", **query):
    @asynccontextmanager
    async def connecting():
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60) as http:
            address = str(httpx2.URL(f"{url}/mcp", params=query))
            async with Client(streamable_http_client(address, http_client=http), mode=mode) as client:
                yield client

    return _host(connecting())


def why_not_connected(url, key, **query):
    try:
        with over_http(url, key, **query):
            raise AssertionError("it connected")
    except ExceptionGroup as group:
        error = group
        while isinstance(error, ExceptionGroup):
            [error] = error.exceptions
        assert isinstance(error, MCPError)
        return str(error)


@contextmanager
def over_stdio(log, *arguments, mode="auto", prelude="", **environment):
    """`prelude` is Python that runs in the server's process before the command does."""
    program = f"{prelude}\nfrom stratamem_services.cli import main\nmain()"
    command = ["-c", program, "mcp", *map(str, arguments)]
    server = StdioServerParameters(command=sys.executable, args=command, env={**os.environ, **environment})
    with log.open("a") as errors, _host(Client(stdio_client(server, errors), mode=mode)) as host:
        yield host


@contextmanager
def serving(**groups):
    with closing(EmbeddedEngine(None, load_settings(groups))) as engine, listen("127.0.0.1", 0) as listener:
        url, server = f"http://127.0.0.1:{listener.getsockname()[1]}", Server(engine)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started)
            yield SimpleNamespace(url=url, engine=engine)
        finally:
            server.should_exit = True
            thread.join()
