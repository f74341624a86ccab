"""Talks to `stratamem mcp` as an MCP host does: one conversation saves a fact, and the next finds it."""

import asyncio
import os
import sys
import tempfile

from mcp import Client, StdioServerParameters


async def main(folder: str) -> None:
    # A host's configuration would say `stratamem` in place of `python -m stratamem_services`.
    arguments = ["-m", "stratamem_services", "mcp", "--user", "ana", "--data", folder]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async with Client(server) as first:
        print("Tools:", ", ".join(tool.name for tool in (await first.list_tools()).tools))
        saved = await first.call_tool("remember", {"text": "User moved to Porto."})
        print(saved.content[0].text)

    async with Client(server) as second:
        found = await second.call_tool("memory_search", {"query": "Where do I live?"})
        print(found.content[0].text)
        persona = await second.read_resource("stratamem://persona")
        print(persona.contents[0].text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(temporary))
