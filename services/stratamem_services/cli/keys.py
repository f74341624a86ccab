"""`stratamem keys`."""

from typing import Annotated

import typer

from stratamem import InvalidInputError, Key
from stratamem._schemas.admin import CreateKeyRequest
from stratamem._schemas.fields import parse
from stratamem._schemas.requests import DEFAULT_TENANT
from stratamem_services.cli import options as opt
from stratamem_services.cli.engines import AdminOptions
from stratamem_services.cli.output import as_json, say, say_list

_Id = Annotated[str, typer.Argument(metavar="ID", help="A key's first 12 characters, as `keys list` shows them.")]


def create(
    store: AdminOptions,
    tenant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose key, if not `default`.", callback=opt.as_typed)
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="It recalls and lists, and changes nothing.")] = False,
    admin: Annotated[bool, typer.Option("--admin", help="It also manages its tenant's keys.")] = False,
    operator: Annotated[bool, typer.Option("--operator", help="It manages every tenant, and opens no memory.")] = False,
    user: Annotated[str | None, typer.Option(metavar="ID", help="Bind it to this user.", callback=opt.as_typed)] = None,
    teams: Annotated[
        list[str] | None, typer.Option("--team", metavar="ID", help="A space beside the user's. May be repeated.")
    ] = None,
    read_teams: Annotated[
        list[str] | None, typer.Option("--read-team", metavar="ID", help="One that it may only read. May be repeated.")
    ] = None,
    expires: opt.Expires = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="A label.", callback=opt.as_typed)] = None,
    json: opt.Json = False,
) -> None:
    """Print a new key. Only its hash is kept, so it cannot be shown again."""
    if read_only + admin + operator > 1:
        raise InvalidInputError("give at most one of --read-only, --admin and --operator")
    if operator and tenant is not None:
        raise InvalidInputError("--tenant: an operator's key belongs to no tenant; --admin makes a tenant's")
    # Checked first, so that a refused key leaves no new store behind.
    request = parse(
        CreateKeyRequest,
        {
            "tenant": DEFAULT_TENANT if tenant is None and not operator else tenant,
            "access": "read" if read_only else "admin" if admin else "operator" if operator else "write",
            "name": name,
            "user_id": user,
            "teams": [opt.as_typed(team) for team in teams or ()],
            "read_teams": [opt.as_typed(team) for team in read_teams or ()],
            "expires_at": expires,
        },
    )
    with store.open(create=True) as manager:
        key = manager.create_key(**request.model_dump())
    say(as_json(key) if json else str(key.secret))


def list_keys(
    store: AdminOptions,
    tenant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this tenant's.", callback=opt.as_typed)
    ] = None,
    json: opt.Json = False,
) -> None:
    """List keys: id, status, access, tenant and scope."""
    with store.open() as admin:
        say_list(admin.keys(tenant), _line, json=json, empty="no keys")


def rotate(
    store: AdminOptions,
    key_id: _Id,
    grace: Annotated[float, typer.Option(metavar="SECONDS", help="How long the old key goes on working.")] = 0,
    json: opt.Json = False,
) -> None:
    """Print a new key with the same scope and expiry, and end the old one."""
    with store.open() as admin:
        key = admin.rotate_key(key_id, grace_seconds=grace)
    say(as_json(key) if json else str(key.secret))


def revoke(store: AdminOptions, key_id: _Id, json: opt.Json = False) -> None:
    """Refuse a key from the next request on."""
    with store.open() as admin:
        key = admin.revoke_key(key_id)
    say(as_json(key) if json else _line(key))


def _line(key: Key) -> str:
    expiry = key.expires_at and key.expires_at.isoformat(timespec="seconds")
    teams, reads = ", ".join(key.teams), ", ".join(key.read_teams)
    scope = {"user": key.user_id, "teams": teams, "reads": reads, "until": expiry, "name": key.name}
    told = "".join(f"  {label}: {value}" for label, value in scope.items() if value)
    return f"{key.id}  {key.status:<7}  {key.access:<5}  {key.tenant or '-'}{told}"


COMMANDS: opt.Commands = {"create": create, "list": list_keys, "rotate": rotate, "revoke": revoke}
