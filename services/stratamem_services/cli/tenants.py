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
from stratamem_services.cli.engines import DataOrCluster, open_admin, open_engine
from stratamem_services.cli.options import WITHOUT_MODEL, as_typed
from stratamem_services.cli.output import as_json, by_layer, note, say, say_list

tenants = typer.Typer(help="List, inspect, limit and delete tenants.", rich_markup_mode=None)

_Name = Annotated[str, typer.Argument(metavar="NAME", help="The tenant.", callback=as_typed)]


@tenants.command("list")
def list_tenants(
    json: opt.Json = False,
    data: DataOrCluster = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    config: opt.Config = None,
) -> None:
    """List the tenants' names."""
    with open_admin(data, url, api_key, config) as admin:
        names = list(admin.tenants())
    if json or names:
        say(dumps(names) if json else "\n".join(names))
    else:
        note("no tenants")


@tenants.command()
def show(
    name: _Name,
    json: opt.Json = False,
    data: DataOrCluster = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    config: opt.Config = None,
) -> None:
    """Print what a tenant stores and spends, with its limits and retention times."""
    with open_admin(data, url, api_key, config) as admin:
        _print(admin.tenant(name), json)


@tenants.command("set")
def set_tenant(
    name: _Name,
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SETTING=VALUE]...",
            help="Such as limits.llm_tokens_per_month=5000000 or retention.turn_days=30. No value clears one.",
        ),
    ] = None,
    json: opt.Json = False,
    data: DataOrCluster = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    config: opt.Config = None,
) -> None:
    """Create a tenant, or give it limits and retention times of its own."""
    groups = _groups(values or [])
    parse(SetTenantRequest, {**groups, "tenant": name})
    with open_admin(data, url, api_key, config, create=True) as admin:
        report = admin.set_tenant(name, **groups)
        if not report.users and next(admin.keys(name), None) is None:
            note(f"warning: the tenant {name} has no keys or memories yet; check its spelling")
    _print(report, json)


@tenants.command()
def delete(
    name: _Name,
    yes: Annotated[bool, typer.Option("--yes", help="Needed, since this cannot be undone.")] = False,
    json: opt.Json = False,
    data: DataOrCluster = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    config: opt.Config = None,
) -> None:
    """Revoke a tenant's keys, and erase its memories, settings, usage and audit log."""
    if not yes:
        raise InvalidInputError("--yes: is needed, since deleting a tenant cannot be undone")
    with open_admin(data, url, api_key, config) as admin:
        gone = admin.delete_tenant(name)
    say(as_json(gone) if json else f"Deleted the tenant, with {by_layer(gone.removed) or 'no memories'}.")


def audit(
    tenant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose log, if not `default` or the key's.", callback=as_typed)
    ] = None,
    user: Annotated[str | None, typer.Option(metavar="ID", help="Only this user's space.", callback=as_typed)] = None,
    operators: Annotated[bool, typer.Option("--operators", help="The log of the operators' own keys.")] = False,
    json: opt.Json = False,
    data: DataOrCluster = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    config: opt.Config = None,
) -> None:
    """List who changed or erased what, newest first."""
    if operators and tenant is not None:
        raise InvalidInputError("give either --tenant or --operators")
    if tenant is None and not operators and data is not None:
        tenant = DEFAULT_TENANT
    with open_admin(data, url, api_key, config) as admin:
        say_list(admin.audit(tenant, user_id=user), _line, json=json, empty="no entries")


def clean_up(data: DataOrCluster = None, config: opt.Config = None) -> None:
    """Forget now what has expired, or has outlived its retention time."""
    from stratamem._lifecycle.retention import CleanUp

    with open_engine(data, config, overrides={**WITHOUT_MODEL, "retention": {"sweep_seconds": 0}}) as engine:
        removed = by_layer(CleanUp(engine).run())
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
