"""`stratamem model`."""

from typing import Annotated

import typer

from stratamem import UnavailableError
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import say

_Folder = Annotated[str | None, typer.Argument(metavar="[FOLDER]", help="Without it, this machine's cache.")]


def model(folder: _Folder = None) -> None:
    """Fetch the reader's model for a machine with no network, and print its folder. Set reader.model to that."""
    from stratamem._encoder import files

    target = files.cache_folder() if folder is None else opt.path_of(folder, "FOLDER")
    try:
        say(str(files.prepare(target).absolute()))
    except files.EncoderError as error:
        raise UnavailableError(str(error)) from None
