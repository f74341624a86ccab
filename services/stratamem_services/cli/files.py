"""`sync-files`. The mirror and the engine are imported inside it."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stratamem._schemas.callers import check_tenant
from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import parse
from stratamem._schemas.requests import SpaceRequest
from stratamem._schemas.settings import load_settings
from stratamem_services.cli import options as opt
from stratamem_services.cli.engines import EngineOptions
from stratamem_services.cli.output import as_json, counted, one_line, say

if TYPE_CHECKING:
    from stratamem._mirror.report import FileMessage, Report
    from stratamem._mirror.sync import Mirror

_MAX_LINES = 50
_KEY_ID_CHARS = 12
_NO_FOLDER = "give --dir FOLDER, or set files.folder"
_NOT_MIRRORING = {"files": {"folder": None}}


def sync_files(
    store: opt.MemoryOptions,
    user: opt.User,
    directory: Annotated[
        str | None, typer.Option("--dir", metavar="FOLDER", help="The mirror, if not this user's in files.folder.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    keep_file: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Settle conflicts here for the files. May be repeated.")
    ] = None,
    keep_store: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Discard edits and deletions here. May be repeated.")
    ] = None,
    allow_deletions: Annotated[
        bool, typer.Option("--allow-deletions", help="Forget the memories of deleted files, however many.")
    ] = False,
    json: opt.Json = False,
) -> None:
    """Mirror a user's memory as Markdown, and take edits back. Exits with 1 while a file needs attention."""
    from stratamem._mirror.sync_run import Choices

    user = parse(SpaceRequest, {"user_id": user}).user_id
    folder = None if directory is None else opt.path_of(directory, "--dir")
    if folder and folder.exists() and not folder.is_dir():
        raise InvalidInputError(f"--dir: {directory} is not a folder")
    with (_over_http if store.data is None else _embedded)(store, user, folder, dry_run) as mirror:
        for_file, for_store = (
            _paths("--keep-file", keep_file, mirror.path),
            _paths("--keep-store", keep_store, mirror.path),
        )
        if both := sorted({*for_file} & {*for_store}):
            raise InvalidInputError(f"{both[0]}: give either --keep-file or --keep-store for it")
        report = mirror.sync(Choices(for_file, for_store, allow_deletions))
    if json:
        say(as_json({"folder": str(mirror.path), "dry_run": dry_run, **report.as_dict()}))
    else:
        _describe(report, mirror.path, dry_run)
    if not report.settled:
        raise typer.Exit(1)


@contextmanager
def _embedded(store: opt.MemoryOptions, user: str, folder: Path | None, dry_run: bool) -> Iterator["Mirror"]:
    from stratamem._engine import operations

    tenant = check_tenant(store.tenant_name)
    own = _own_folder(store.config, lambda: tenant, user)
    if (folder := folder or own) is None:
        raise InvalidInputError(_NO_FOLDER)
    overrides: dict[str, Any] = {}
    if dry_run:
        overrides = {
            **opt.WITHOUT_MODEL,
            **_NOT_MIRRORING,
            "retention": {"sweep_seconds": 0},
            "backup": {"folder": None},
        }
    elif own and own.resolve() == folder.resolve():
        # Or the engine would mend this folder first, and leave the command nothing to report.
        overrides = _NOT_MIRRORING
    with EngineOptions(store.data, store.config).open(overrides) as engine:
        yield operations.mirror(engine, tenant, user, folder, dry_run)


@contextmanager
def _over_http(store: opt.MemoryOptions, user: str, folder: Path | None, dry_run: bool) -> Iterator["Mirror"]:
    from stratamem._mirror.sync import Mirror

    with store.open() as memory:
        if (folder := folder or _own_folder(None, lambda: memory.tenant().name, user)) is None:
            raise InvalidInputError(_NO_FOLDER)
        # A key belongs to one tenant of one store, whatever its address. Its id is no secret.
        key_id = opt.server_and_key(store.url, store.api_key)[1].strip()[:_KEY_ID_CHARS]
        yield Mirror(memory._link.backend(), user, folder, hashlib.sha256(key_id.encode()).hexdigest()[:32], dry_run)


def _own_folder(config: Path | None, tenant: Callable[[], str], user: str) -> Path | None:
    if (root := load_settings(file=config).files.folder) is None:
        return None
    from stratamem._mirror.paths import MirrorPaths

    return MirrorPaths(root).of(tenant(), user)


def _paths(option: str, given: list[str] | None, folder: Path) -> tuple[str, ...]:
    """A path is as the report gives it, or as the shell completes it from outside the folder."""
    paths, root = [], folder.resolve()
    for each in given or ():
        path = Path(each).resolve()
        if not path.is_relative_to(root) or (not path.exists() and (root / each).exists()):
            path = Path(os.path.normpath(root / each))
        if not each or not path.is_relative_to(root):
            raise InvalidInputError(f"{option}: {each!r} is not in the folder")
        paths.append(path.relative_to(root).as_posix())
    return tuple(paths)


def _describe(report: "Report", folder: Path, dry_run: bool) -> None:
    verbs = ("would add", "would update", "would forget") if dry_run else ("added", "updated", "forgot")
    for verb, edits in zip(verbs, (report.added, report.updated, report.forgotten), strict=True):
        _say_some([f"{verb} {each.file} ({', '.join(each.fields) or each.id})" for each in edits])
    if dry_run:
        _say_some([f"would write {path}" for path in report.written])
        _say_some([f"would remove {path}" for path in report.removed])
    for label, messages in (("note", report.notices), ("conflict", report.conflicts), ("problem", report.problems)):
        _say_some([f"{label}: {_where(message, folder)}: {message.message}" for message in messages])
    will = "to be " if dry_run else ""
    counts = {"added": report.added, "updated": report.updated, "forgotten": report.forgotten}
    parts = [f"{len(each):,} {will}{name}" for name, each in counts.items() if each]
    changed = {"written": report.written, "removed": report.removed}
    parts += [f"{counted(len(each), 'file')} {will}{name}" for name, each in changed.items() if each]
    left = {"conflict": report.conflicts, "problem": report.problems}
    parts += [counted(len(each), name) for name, each in left.items() if each]
    say(one_line(f"{'Dry run of' if dry_run else 'Synced'} {folder}: {', '.join(parts) or 'nothing to do'}."))


def _where(message: "FileMessage", folder: Path) -> str:
    return (
        str(folder) if message.file == "." else f"{message.file}, line {message.line}" if message.line else message.file
    )


def _say_some(lines: list[str]) -> None:
    for line in lines[:_MAX_LINES]:
        say(one_line(line))
    if more := len(lines[_MAX_LINES:]):
        say(f"... and {more:,} more; --json lists them all")
