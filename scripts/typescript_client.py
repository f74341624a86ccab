"""Rewrites the generated files of the TypeScript client and the OpenClaw plugin: python -m scripts.typescript_client"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts import node_tools
from stratamem_services.app import PUBLIC, _app
from stratamem_services.mcp.tools import TOOLS

COMMAND = "scripts/dev run python -m scripts.typescript_client"
_HEADER = f"// Generated. To bring it up to date: {COMMAND}\n\n"
_CLIENT = node_tools.INTEGRATIONS / "typescript"


def files() -> dict[Path, str]:
    types = _types()
    texts = {
        _CLIENT / "schema.d.ts": types,
        **_compiled(types),
        node_tools.INTEGRATIONS / "openclaw" / "tools.ts": _search_tools(),
    }
    return {path: _HEADER + text for path, text in texts.items()}


def _types() -> str:
    generator = node_tools.packages("typescript") / "openapi-typescript" / "bin" / "cli.js"
    # Without the option, a request would have to give every field that has a default.
    command = [str(node_tools.node()), str(generator), "--default-non-nullable=false"]
    types = subprocess.check_output(command, input=json.dumps(_app(PUBLIC).openapi()), encoding="utf-8")
    return types[types.index("export ") :]


def _compiled(types: str) -> dict[Path, str]:
    """Node runs no TypeScript from `node_modules`, so the package is JavaScript with declarations."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(_CLIENT / "package.json", folder)
        shutil.copy(_CLIENT / "client.ts", folder / "index.ts")
        (folder / "schema.d.ts").write_text(types, "utf-8")
        if errors := node_tools.tsc("--declaration", "index.ts", folder=folder):
            raise SystemExit(f"client.ts, compiled as index.ts, has errors:\n{errors}")
        return {_CLIENT / file: (folder / file).read_text("utf-8") for file in ("index.js", "index.d.ts")}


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
