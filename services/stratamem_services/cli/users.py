"""`stratamem users`."""

from typing import Annotated

import typer

from stratamem import SessionInfo, User
from stratamem_services.cli import options as opt
from stratamem_services.cli.options import WITHOUT_MODEL, as_typed, open_memory
from stratamem_services.cli.output import as_json, by_layer, counted, say, say_list

users = typer.Typer(help="List a tenant's users and their sessions, and merge two users.", rich_markup_mode=None)


@users.command("list")
def list_users(
    held: Annotated[bool, typer.Option("--held", help="Only those with memories that the guard holds.")] = False,
    json: opt.Json = False,
    data: opt.Data = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    tenant: opt.Tenant = None,
    config: opt.Config = None,
) -> None:
    """List the users that have any memory, with how much."""
    with open_memory(data, url, api_key, tenant, config, overrides=WITHOUT_MODEL) as memory:
        say_list(memory.users(held=held), _user_line, json=json, empty="no users")


@users.command()
def sessions(
    user: opt.User,
    json: opt.Json = False,
    data: opt.Data = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    tenant: opt.Tenant = None,
    config: opt.Config = None,
) -> None:
    """List a user's sessions: id, first and last day, and turns."""
    with open_memory(data, url, api_key, tenant, config, overrides=WITHOUT_MODEL) as memory:
        say_list(memory.sessions(user_id=user), _line, json=json, empty="no sessions")


@users.command()
def merge(
    user: opt.User,
    into: Annotated[str, typer.Option(metavar="ID", help="The user that takes it all.", callback=as_typed)],
    json: opt.Json = False,
    data: opt.Data = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    tenant: opt.Tenant = None,
    config: opt.Config = None,
) -> None:
    """Move all of a user's memory to another user, such as a visitor's to their account."""
    with open_memory(data, url, api_key, tenant, config) as memory:
        job = memory.merge(user_id=user, into=into, wait=True)
    say(as_json(job) if json else f"Merged {user} into {into}.")


def _user_line(user: User) -> str:
    return f"{user.user_id}  {by_layer(user.memories)}" + (f"  ({user.held} held)" if user.held else "")


def _line(session: SessionInfo) -> str:
    days = f"{session.first_at.date()}  {session.last_at.date()}"
    return f"{session.session_id}  {days}  {counted(session.turn_count, 'turn')}"
