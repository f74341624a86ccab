"""`export`, and the part of `import` that reads it back."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stratamem import Imported, Memory
from stratamem_services.cli import options as opt
from stratamem_services.cli.options import WITHOUT_MODEL, open_memory
from stratamem_services.cli.output import by_layer, note


def export(
    user: opt.User,
    out: Annotated[str, typer.Option(metavar="FILE", help="JSON Lines; gzipped if it ends in .gz. `-` is stdout.")],
    data: opt.Data = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    tenant: opt.Tenant = None,
    config: opt.Config = None,
) -> None:
    """Write all that a user's space holds to one file, which `import` reads back."""
    with open_memory(data, url, api_key, tenant, config, overrides=WITHOUT_MODEL) as memory:
        memory.export_space(sys.stdout.buffer if out == "-" else out, user_id=user)
    if out != "-":
        note(f"wrote {out}")


def restore_archive(memory: Memory, user_id: str, path: Path) -> Imported:
    return memory.import_space(path, user_id=user_id, wait=True)


def describe(imported: Imported) -> str:
    stored = by_layer(imported.stored)
    if imported.exact and stored:
        return f"Restored {stored}."
    told = f"Added {stored} to the space; the rest was distilled again." if stored else "Nothing was added."
    if imported.forgotten:
        return f"{told} Left out, because this user's space has forgotten them: {imported.forgotten} of its memories."
    return told if stored else "Nothing in the archive is new to this space."
