"""`stratamem tenants`, `audit` and `clean-up`."""

from json import dumps
from typing import Annotated, Any

import typer
import yaml

from stratamem import AuditEntry, InvalidInputError, TenantReport
from stratamem._schemas.admin import SetTenantRequest
from stratamem._schemas.fields import parse
from stratamem._schemas.requests import DEFAULT_TENANT
from stratamem_services.cli import options as opt
from stratamem_services.cli.engines import AdminOptions, EngineOptions
from stratamem_services.cli.output import as_json, by_layer, note, say, say_list

_Name = Annotated[str, typer.Argument(metavar="NAME", help="The tenant.", callback=opt.as_typed)]


def list_tenants(store: AdminOptions, json: opt.Json = False) -> None:
    """List the tenants' names."""
    with store.open() as admin:
        names = list(admin.tenants())
    if json or names:
        say(dumps(names) if json else "\n".join(names))
    else:
        note("no tenants")


def show(store: AdminOptions, name: _Name, json: opt.Json = False) -> None:
    """Print what a tenant stores and spends, with its limits and retention times."""
    with store.open() as admin:
        _print(admin.tenant(name), json)


def set_tenant(
    store: AdminOptions,
    name: _Name,
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SETTING=VALUE]...",
            help="Such as limits.llm_tokens_per_month=5000000 or retention.turn_days=30. No value clears one.",
        ),
    ] = None,
    json: opt.Json = False,
) -> None:
    """Create a tenant, or give it limits and retention times of its own."""
    groups = _groups(values or [])
    parse(SetTenantRequest, {**groups, "tenant": name})
    with store.open(create=True) as admin:
        report = admin.set_tenant(name, **groups)
        if not report.users and next(admin.keys(name), None) is None:
            note(f"warning: the tenant {name} has no keys or memories yet; check its spelling")
    _print(report, json)


def delete(
    store: AdminOptions,
    name: _Name,
    yes: Annotated[bool, typer.Option("--yes", help="Needed, since this cannot be undone.")] = False,
    json: opt.Json = False,
) -> None:
    """Revoke a tenant's keys, and erase its memories, settings, usage and audit log."""
    if not yes:
        raise InvalidInputError("--yes: is needed, since deleting a tenant cannot be undone")
    with store.open() as admin:
        gone = admin.delete_tenant(name)
    say(as_json(gone) if json else f"Deleted the tenant, with {by_layer(gone.removed) or 'no memories'}.")


def audit(
    store: AdminOptions,
    tenant: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose log, if not `default` or the key's.", callback=opt.as_typed),
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this user's space.", callback=opt.as_typed)
    ] = None,
    operators: Annotated[bool, typer.Option("--operators", help="The log of the operators' own keys.")] = False,
    json: opt.Json = False,
) -> None:
    """List who changed or erased what, newest first."""
    if operators and tenant is not None:
        raise InvalidInputError("give either --tenant or --operators")
    if tenant is None and not operators and store.data is not None:
        tenant = DEFAULT_TENANT
    with store.open() as admin:
        say_list(admin.audit(tenant, user_id=user), _line, json=json, empty="no entries")


def clean_up(store: EngineOptions) -> None:
    """Forget now what has expired, or has outlived its retention time."""
    from stratamem._engine import operations

    with store.open({**opt.WITHOUT_MODEL, "retention": {"sweep_seconds": 0}}) as engine:
        removed = by_layer(operations.clean_up(engine))
    say(f"Cleared {removed}." if removed else "Nothing has expired.")


def _groups(assignments: list[str]) -> dict[str, dict[str, Any]]:
    groups: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        setting, equals, value = assignment.partition("=")
        group, _, field = setting.partition(".")
        if not equals or not field or group not in ("limits", "retention"):
            raise InvalidInputError(f"{setting[:60]}: must look like limits.NAME=VALUE or retention.NAME=VALUE")
        groups.setdefault(group, {})[field] = value or None
    return groups


def _print(report: TenantReport, json: bool) -> None:
    say(as_json(report) if json else yaml.safe_dump(report.model_dump(), sort_keys=False, allow_unicode=True).rstrip())


def _line(entry: AuditEntry) -> str:
    parts = (entry.actor, entry.action, entry.user_id, entry.target, entry.details and dumps(entry.details))
    return "  ".join([entry.at.isoformat(timespec="seconds"), *(str(part) for part in parts if part)])


COMMANDS: opt.Commands = {"list": list_tenants, "show": show, "set": set_tenant, "delete": delete}
