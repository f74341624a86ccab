"""`model` and `reread`."""

from typing import Annotated

import typer

from stratamem import UnavailableError
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import as_json, note, say

_Folder = Annotated[str | None, typer.Argument(metavar="[FOLDER]", help="Without it, this machine's cache.")]


def model(folder: _Folder = None) -> None:
    """Fetch the reader's model for a machine with no network, and print its folder. Set reader.model to that."""
    from stratamem._encoder import files

    target = files.cache_folder() if folder is None else opt.path_of(folder, "FOLDER")
    try:
        say(str(files.prepare(target).absolute()))
    except files.EncoderError as error:
        raise UnavailableError(str(error)) from None


def reread(store: opt.MemoryOptions, user: opt.User, json: opt.Json = False) -> None:
    """Extract a user's facts again from their stored turns, with today's reader. Notes, edits and erasures stay."""
    with store.open() as memory:
        job = memory.reread(user_id=user, wait=True)
    for warning in job.warnings:
        note(f"warning: {warning}")
    say(as_json(job) if json else f"Read the turns of {user} again.")
