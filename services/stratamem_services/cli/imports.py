"""`import`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from stratamem import InvalidInputError, Job, JobFailedError, Memory
from stratamem._schemas.fields import Layer, parse
from stratamem._schemas.requests import SessionRequest
from stratamem_services.cli import archives
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import as_json, console, counted, note, say
from stratamem_services.importers.entries import Choices, DateOrder
from stratamem_services.importers.io.sources import rereadable
from stratamem_services.importers.load.note_loader import NoteLoader
from stratamem_services.importers.load.retry import RateLimitRetry
from stratamem_services.importers.load.sessions import Session
from stratamem_services.importers.load.turn_loader import Loader
from stratamem_services.importers.plan import ImportPlan, Watch, holds_a_space, read_path

_DERIVED: tuple[Layer, ...] = ("fact", "scene", "persona")

_File = Annotated[Path, typer.Argument(metavar="FILE", help="JSON, CSV, a transcript, or an export's zip or folder.")]
_Sample = Annotated[str | None, typer.Option(metavar="ID", help="Only this conversation of LoCoMo's file.")]
_FromUser = Annotated[
    str | None, typer.Option(metavar="ID", help="Of a file with several users, only this one.", callback=opt.as_typed)
]
_AllUsers = Annotated[bool, typer.Option("--all-users", help="Put all the file's users into this one memory.")]
_Session = Annotated[
    str | None, typer.Option(metavar="ID", help="The session of messages that name none.", callback=opt.as_typed)
]
_DateOrder = Annotated[DateOrder | None, typer.Option(help="How to read a date such as 03/04/2025.")]
_Timezone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="For times without an offset, such as Europe/Lisbon. Else UTC.")
]
_Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The file's encoding, such as big5.")]
_Speakers = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A person who speaks in a transcript. Give it for each.")
]
_Assistants = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A speaker who is the assistant.")]


def import_file(
    store: opt.MemoryOptions,
    file: _File,
    user: opt.User,
    sample: _Sample = None,
    from_user: _FromUser = None,
    all_users: _AllUsers = False,
    session: _Session = None,
    date_order: _DateOrder = None,
    timezone: _Timezone = None,
    encoding: _Encoding = None,
    speaker: _Speakers = None,
    assistant: _Assistants = None,
    json: opt.Json = False,
) -> None:
    """Store a file's conversations or memories and build their layers, or restore an exported space."""
    parse(SessionRequest, {"user_id": user, "session_id": session})
    if from_user is not None and all_users:
        raise InvalidInputError("give either --from-user or --all-users")
    speakers, assistants = (tuple(opt.as_typed(name) or "" for name in names or ()) for names in (speaker, assistant))
    choices = Choices(sample, from_user, all_users, session, date_order, timezone, encoding, speakers, assistants)
    with rereadable(file) as path:
        plan = _read(path, file, choices)
        if plan is None:
            with store.open(create=True) as memory:
                restored = memory.import_space(path, user_id=user, wait=True)
            say(as_json(restored) if json else archives.describe(restored))
            return
    for warning in plan.warnings:
        note(warning)
    with store.open(create=True) as memory:
        summary, jobs = store_plan(memory, user, plan)
    say(as_json(summary) if json else _describe(summary, user))
    if failed := [job for job in jobs if job.status == "failed"]:
        raise JobFailedError(f"the turns are stored, but {counted(len(failed), 'job')} failed: {failed[0].error}")


def store_plan(memory: Memory, user_id: str, plan: ImportPlan) -> tuple[dict[str, Any], list[Job]]:
    """Store all that was read, and sum it up."""
    retrying = RateLimitRetry(note)
    # Notes go first, because each interrupts the building of layers.
    notes = NoteLoader(memory, user_id, retrying)
    with _bars() as bar:
        notes.store(plan.notes, bar("Storing notes")(len(plan.notes.current)))
    loader, jobs = load(memory, user_id, plan.sessions, retrying)
    for session_id, renamed in loader.renamed.items():
        note(f"session {session_id} already has these message ids with other text, so this one is stored as {renamed}")
    for warning in dict.fromkeys(warning for job in jobs for warning in job.warnings):
        note(f"warning: {warning}")
    listing = partial(memory.memories, user_id=user_id)
    has = retrying(lambda: Counter(item.layer for layer in _DERIVED for item in listing(layer=layer)))
    return {
        "format": plan.format,
        "read": plan.records,
        "sessions": len(plan.sessions),
        "messages": plan.messages,
        "stored": loader.stored,
        "held": loader.held(),
        "notes": len(plan.notes.current),
        "notes_stored": notes.stored,
        "notes_held": notes.held,
        "notes_removed": notes.removed,
        "already_there": loader.already_there + notes.already_there,
        "left_out": dict(Counter(plan.left_out) + loader.left_out + notes.left_out),
        "facts": has["fact"],
        "scenes": has["scene"],
        "persona": bool(has["persona"]),
    }, jobs


def load(
    memory: Memory, user_id: str, sessions: Sequence[Session], retrying: RateLimitRetry | None = None
) -> tuple[Loader, list[Job]]:
    """Store the sessions and wait for their layers, with progress bars on a terminal."""
    loader = Loader(memory, user_id, retrying or RateLimitRetry(note))
    total = sum(len(session.messages) for session in sessions)
    with _bars() as bar:
        loader.store(sessions, bar("Storing turns")(total))
        jobs = loader.finish(bar("Building layers")(total))
    return loader, jobs


@contextmanager
def _bars() -> Iterator[partial[Watch]]:
    screen = console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bars:
        yield partial(_bar, bars)


def _bar(bars: Progress, title: str) -> Watch:
    return lambda total: partial(bars.advance, bars.add_task(title, total=total, visible=total > 0))


def _read(path: Path, name: Path, choices: Choices) -> ImportPlan | None:
    """None for an exported space."""
    try:
        if not holds_a_space(path):
            with _bars() as bar:
                return read_path(path, choices, bar("Reading"))
        if choices != Choices():
            raise InvalidInputError("is an exported space, which is restored as it is; leave out the flags for reading")
    except InvalidInputError as error:
        raise InvalidInputError(f"{name}: {error}") from None
    return None


def _describe(summary: dict[str, Any], user_id: str) -> str:
    lines = [f"Format: {summary['format']}.", _tally(summary)]
    if summary["notes_removed"]:
        lines.append(f"Removed {counted(summary['notes_removed'], 'note')} that the source has replaced or deleted.")
    if summary["left_out"]:
        lines.append(f"Left out: {'; '.join(f'{count:,} {why}' for why, count in summary['left_out'].items())}.")
    if held := [
        counted(summary[key], noun) for key, noun in (("held", "message"), ("notes_held", "note")) if summary[key]
    ]:
        lines.append(f"The write guard held {' and '.join(held)}; see `stratamem list --held`.")
    layers = f"{counted(summary['facts'], 'fact')}, {counted(summary['scenes'], 'scene')}"
    lines.append(f"{user_id} now has {layers} and {'a' if summary['persona'] else 'no'} persona.")
    return "\n".join(lines)


def _tally(summary: dict[str, Any]) -> str:
    read, left_out = summary["read"], sum(summary["left_out"].values())
    noun = {summary["messages"]: "message", summary["notes"]: "note"}.get(read, "record")
    sessions = f" in {counted(summary['sessions'], 'session')}" if summary["sessions"] else ""
    fates = [f"stored {summary['stored'] + summary['notes_stored']:,}"]
    fates += [f"skipped {summary['already_there']:,} seen before"] if summary["already_there"] else []
    fates += [f"left out {left_out:,}"] if left_out else []
    return f"Read {counted(read, noun)}{sessions}: {', '.join(fates)}."
