"""Rewrites the TypeScript that is made from the server's own definitions: python -m scripts.typescript_client"""

import json
import subprocess
from pathlib import Path

from scripts import node_tools
from stratamem_services.api.app import PUBLIC, _app
from stratamem_services.mcp.tools import TOOLS

COMMAND = "scripts/dev run python -m scripts.typescript_client"
_HEADER = f"// Generated. To bring it up to date: {COMMAND}\n\n"


def files() -> dict[Path, str]:
    return {
        node_tools.INTEGRATIONS / "typescript" / "schema.d.ts": _HEADER + _types(),
        node_tools.INTEGRATIONS / "openclaw" / "tools.ts": _HEADER + _search_tools(),
    }


def _types() -> str:
    generator = node_tools.packages("typescript") / "openapi-typescript" / "bin" / "cli.js"
    # Without the option, a request would have to give every field that has a default.
    command = [str(node_tools.node()), str(generator), "--default-non-nullable=false"]
    types = subprocess.check_output(command, input=json.dumps(_app(PUBLIC).openapi()), encoding="utf-8")
    return types[types.index("export ") :]


def _search_tools() -> str:
    """OpenClaw needs its tools' definitions before any server has answered."""
    tools = []
    for name in ("memory_search", "conversation_search"):
        tool = TOOLS[name]
        schema = tool.takes.model_json_schema()
        for titled in (schema, *schema["properties"].values()):
            del titled["title"]
        tools.append({"name": name, "label": tool.title, "description": tool.description, "parameters": schema})
    return f"export const TOOLS = {json.dumps(tools, indent=2)};\n"


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, "utf-8")
