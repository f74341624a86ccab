"""`write`, `list`, `release`, `persona`, `commit` and `forget`."""

from typing import Annotated, Literal

import typer

from stratamem import InvalidInputError, MemoryItem, NotFoundError, Persona
from stratamem._schemas.fields import Layer, parse
from stratamem._schemas.requests import DEFAULT_SESSION, CommitRequest, WriteRequest
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import as_json, by_layer, note, one_line, say, say_list


def write(
    store: opt.MemoryOptions,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What to remember.", callback=opt.as_typed)],
    user: opt.User,
    note_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="An id of your own.")] = None,
    summary: Annotated[str | None, typer.Option(metavar="TEXT", help="A short header.", callback=opt.as_typed)] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="May be repeated.")] = None,
    expires: opt.Expires = None,
    json: opt.Json = False,
) -> None:
    """Store a note as it is given, and print its id."""
    # Checked first, so that a refused note leaves no new store behind.
    fields = {"user_id": user, "text": text, "id": note_id, "summary": summary, "tags": tags, "expires_at": expires}
    parse(WriteRequest, fields)
    with store.open(create=True) as memory:
        item = memory.write(text, user_id=user, id=note_id, summary=summary, tags=tags, expires_at=expires)
    if item.held:
        note(f"the guard holds this note back ({item.held}); `stratamem release` lets it through")
    say(as_json(item) if json else item.id)


def list_memories(
    store: opt.MemoryOptions,
    user: opt.User,
    layer: Annotated[Layer | None, typer.Option(help="Only this layer.")] = None,
    session: opt.Session = None,
    status: Annotated[Literal["active", "superseded", "all"], typer.Option(help="Which ones.")] = "active",
    held: Annotated[bool, typer.Option("--held", help="Only what the guard holds back.")] = False,
    json: opt.Json = False,
) -> None:
    """List a user's memories, oldest first, one a line."""
    with store.open(model=False) as memory:
        items = memory.memories(user_id=user, layer=layer, session_id=session, status=status, held=held or None)
        say_list(items, _line, json=json, empty="no memories")


def release(
    store: opt.MemoryOptions,
    memory_id: Annotated[str, typer.Argument(metavar="ID", help="From `stratamem list --held`.")],
    user: opt.User,
    json: opt.Json = False,
) -> None:
    """Let a memory that the guard holds into facts, the persona and recall."""
    with store.open() as memory:
        item = memory.release(memory_id, user_id=user)
    say(as_json(item) if json else _line(item))


def persona(
    store: opt.MemoryOptions,
    user: opt.User,
    versions: Annotated[bool, typer.Option("--versions", help="Every version that is kept, newest first.")] = False,
    json: opt.Json = False,
) -> None:
    """Print who the user is and what must always be respected."""
    with store.open(model=False) as memory:
        found = memory.persona_versions(user_id=user) if versions else [memory.persona(user_id=user)]
    if json:
        say("[" + ",\n ".join(map(as_json, found)) + "]" if versions else as_json(found[0]))
    elif found and found[0].text:
        say("\n\n".join(map(_with_version, found)) if versions else found[0].text)
    else:
        note("this user has no persona yet")


def commit(store: opt.MemoryOptions, user: opt.User, session: opt.Session = None, json: opt.Json = False) -> None:
    """Run every layer now, store a session's summary, and print it."""
    # Checked first, so that a mistake is reported before a model is loaded.
    request = parse(CommitRequest, {"user_id": user, "session_id": DEFAULT_SESSION if session is None else session})
    with store.open() as memory:
        try:
            done = memory.commit(user_id=user, session_id=request.session_id)
        except NotFoundError as error:
            raise NotFoundError(f"{error}; give --session one that `stratamem users sessions` lists") from None
    say(as_json(done) if json else done.summary or "")


def forget(
    store: opt.MemoryOptions,
    user: opt.User,
    memory_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="A memory's id.")] = None,
    session: opt.Session = None,
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="All that this person said.", callback=opt.as_typed)
    ] = None,
    everything: Annotated[bool, typer.Option("--everything", help="The user's whole memory.")] = False,
    json: opt.Json = False,
) -> None:
    """Erase a memory, a session, what a speaker said or everything, for good."""
    if sum(name is not None for name in (memory_id, session, speaker)) + everything != 1:
        raise InvalidInputError("give exactly one of --id, --session, --speaker and --everything")
    with store.open(model=False) as memory:
        gone = memory.forget(
            user_id=user, memory_id=memory_id, session_id=session, speaker=speaker, everything=everything
        )
        tenant_name = memory.scope().tenant if everything and not any(gone.removed.values()) else ""
    removed = by_layer(gone.removed)
    if tenant_name:
        note(f"warning: the tenant {tenant_name} has no memory of {user}; check --user and the tenant")
    say(as_json(gone) if json else f"Forgot {removed}." if removed else "There was nothing to forget.")


def _with_version(found: Persona) -> str:
    return f"# Version {found.version}, {found.written_at:%Y-%m-%d %H:%M} UTC\n{found.text}"


def _line(item: MemoryItem) -> str:
    text = item.summary if item.layer == "scene" else item.text or item.summary
    if item.layer == "turn":
        text = f"{item.speaker or item.role}: {text}"
    kind = item.kind if item.layer == "fact" else item.layer
    mark = "(superseded) " if item.status == "superseded" else f"(held: {item.held}) " if item.held else ""
    return f"{item.id}  {item.at.date()}  {kind:<10}  {mark}{one_line(text)}"
