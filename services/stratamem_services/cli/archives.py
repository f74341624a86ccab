"""`export`, and the part of `import` that reads it back."""

import sys
from typing import Annotated

import typer

from stratamem import Imported
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import by_layer, note


def export(
    store: opt.MemoryOptions,
    user: opt.User,
    out: Annotated[str, typer.Option(metavar="FILE", help="JSON Lines; gzipped if it ends in .gz. `-` is stdout.")],
) -> None:
    """Write all that a user's space holds to one file, which `import` reads back."""
    with store.open(model=False) as memory:
        memory.export_space(sys.stdout.buffer if out == "-" else out, user_id=user)
    if out != "-":
        note(f"wrote {out}")


def describe(imported: Imported) -> str:
    stored = by_layer(imported.stored)
    if imported.exact and stored:
        return f"Restored {stored}."
    told = f"Added {stored} to the space; the rest was distilled again." if stored else "Nothing was added."
    if imported.forgotten:
        return f"{told} Left out, because this user's space has forgotten them: {imported.forgotten} of its memories."
    return told if stored else "Nothing in the archive is new to this space."
