"""`jobs list` and `jobs retry`."""

from typing import Annotated

import typer

from stratamem import InvalidInputError
from stratamem_services.cli import options as opt
from stratamem_services.cli.options import WITHOUT_MODEL, as_typed, open_memory
from stratamem_services.cli.output import counted, one_line, say, say_list

jobs = typer.Typer(help="See and retry failed jobs.", rich_markup_mode=None)

_User = Annotated[str | None, typer.Option("--user", metavar="ID", help="Only this user's.", callback=as_typed)]


@jobs.command("list")
def list_failed(
    user: _User = None,
    json: opt.Json = False,
    data: opt.Data = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    tenant: opt.Tenant = None,
    config: opt.Config = None,
) -> None:
    """List the tenant's failed jobs: id, user and cause."""
    with open_memory(data, url, api_key, tenant, config, overrides=WITHOUT_MODEL) as memory:
        failed = list(memory.failed_jobs(user_id=user))
    say_list(failed, lambda job: one_line(f"{job.id} {job.user_id} {job.error}"), json=json, empty="No job has failed.")


@jobs.command()
def retry(
    job_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="One job; without it, every failed one.")] = None,
    user: _User = None,
    data: opt.Data = None,
    url: opt.Url = None,
    api_key: opt.ApiKey = None,
    tenant: opt.Tenant = None,
    config: opt.Config = None,
) -> None:
    """Run failed jobs again."""
    with open_memory(data, url, api_key, tenant, config) as memory:
        failed = [job for job in memory.failed_jobs(user_id=user) if job_id in (None, job.id)]
        if job_id and not failed:
            raise InvalidInputError("ID: no failed job has this id")
        for job in failed:
            memory.retry(job.id, user_id=job.user_id)
    say(f"Queued {counted(len(failed), 'job')} again.")
