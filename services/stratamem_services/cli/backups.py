"""The commands that back a store up and restore it. The engine is imported inside them, to keep `--help` quick."""

import os
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.settings import load_settings
from stratamem_services.cli import options as opt
from stratamem_services.cli.engines import EngineOptions
from stratamem_services.cli.output import counted, note, say

if TYPE_CHECKING:
    from stratamem._backup.replay import Erased


def backup(
    data: opt.Folder,
    out: Annotated[str, typer.Option(metavar="PATH", help="A file, or a folder to put a dated file in.")],
) -> None:
    """Write a verified copy of a data folder, which may be in use. Prints the file's path."""
    from stratamem._backup import backup_file

    folder, target = opt.existing_folder(data), opt.path_of(out, "--out")
    if out.endswith(("/", os.sep)):
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
    written = backup_file.write(folder, target).path
    if written.resolve().is_relative_to(folder.resolve()):
        note("warning: the backup is inside the data folder, and would be lost with it")
    say(str(written))


def restore(
    backup: Annotated[str, typer.Argument(metavar="BACKUP", help="A file that `backup` wrote.")],
    data: opt.Folder,
    replace: Annotated[bool, typer.Option("--replace", help="Give up what the folder holds now.")] = False,
    ledger: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="One more ledger to apply. May be repeated.")
    ] = None,
    config: opt.Config = None,
) -> None:
    """Put a backup into a data folder, without what has been forgotten or revoked since."""
    from stratamem._backup.restore import restore as restore_folder

    path, ledgers = opt.path_of(backup, "BACKUP"), [opt.path_of(each, "--ledger") for each in ledger or ()]
    done = restore_folder(path, opt.data_folder(data), load_settings(file=config), replace=replace, ledgers=ledgers)
    say(f"Restored the backup of {_moment(done.taken_at)} into {data}.")
    if done.ledger_as_of is None:
        note(
            "warning: no ledger is newer than the backup, so whatever was forgotten or revoked after it is back. If "
            "you have one, run `stratamem apply-ledger FILE --data DIR`"
        )
    else:
        _report(done.erased, done.ledger_as_of)


def save_ledger(
    store: EngineOptions,
    out: Annotated[str, typer.Option(metavar="FILE", help="The ledger file. An earlier one is added to.")],
) -> None:
    """Write what a store has forgotten and revoked to a file that holds no text."""
    from stratamem._engine import operations

    path = opt.path_of(out, "--out")
    if path.is_dir():
        raise InvalidInputError(f"--out: {out} is a folder; name a file")
    with store.open() as engine:
        operations.save_ledger(engine, path)
    say(str(path))


def apply_ledger(
    store: EngineOptions,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Ledger files of this store.")],
) -> None:
    """Have a restored store forget and revoke all that a ledger says. Safe to repeat."""
    from stratamem._engine import operations

    paths = [opt.path_of(each, "FILE") for each in files]
    with store.open() as engine:
        _report(*operations.apply_ledger(engine, paths))


def _moment(micros: int) -> str:
    return f"{datetime.fromtimestamp(micros // 10**6, UTC):%Y-%m-%d %H:%M:%S} UTC"


def _report(erased: "Erased", as_of: int) -> None:
    say(
        f"Applied the ledger of {_moment(as_of)}: erased {counted(erased.memories['turn'], 'turn')}, "
        f"{counted(erased.memories['fact'], 'fact')}, {counted(erased.users, 'user')} and "
        f"{counted(erased.tenants, 'tenant')}, shortened {counted(erased.shortened_turns, 'turn')}, and ended "
        f"{counted(erased.keys, 'key')}."
    )
