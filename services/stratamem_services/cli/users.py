"""`stratamem users`."""

from typing import Annotated

import typer

from stratamem import SessionInfo, User
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import as_json, by_layer, counted, say, say_list


def list_users(
    store: opt.MemoryOptions,
    held: Annotated[bool, typer.Option("--held", help="Only those with memories that the guard holds.")] = False,
    json: opt.Json = False,
) -> None:
    """List the users that have any memory, with how much."""
    with store.open(model=False) as memory:
        say_list(memory.users(held=held), _user_line, json=json, empty="no users")


def sessions(store: opt.MemoryOptions, user: opt.User, json: opt.Json = False) -> None:
    """List a user's sessions: id, first and last day, and turns."""
    with store.open(model=False) as memory:
        say_list(memory.sessions(user_id=user), _line, json=json, empty="no sessions")


def merge(
    store: opt.MemoryOptions,
    user: opt.User,
    into: Annotated[str, typer.Option(metavar="ID", help="The user that takes it all.", callback=opt.as_typed)],
    json: opt.Json = False,
) -> None:
    """Move all of a user's memory to another user, such as a visitor's to their account."""
    with store.open() as memory:
        job = memory.merge(user_id=user, into=into, wait=True)
    say(as_json(job) if json else f"Merged {user} into {into}.")


def _user_line(user: User) -> str:
    return f"{user.user_id}  {by_layer(user.memories)}" + (f"  ({user.held} held)" if user.held else "")


def _line(session: SessionInfo) -> str:
    days = f"{session.first_at.date()}  {session.last_at.date()}"
    return f"{session.session_id}  {days}  {counted(session.turn_count, 'turn')}"


COMMANDS: opt.Commands = {"list": list_users, "sessions": sessions, "merge": merge}
