"""`jobs list` and `jobs retry`."""

from typing import Annotated

import typer

from stratamem import InvalidInputError
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import counted, one_line, say, say_list

_User = Annotated[str | None, typer.Option("--user", metavar="ID", help="Only this user's.", callback=opt.as_typed)]


def list_failed(store: opt.MemoryOptions, user: _User = None, json: opt.Json = False) -> None:
    """List the tenant's failed jobs: id, user and cause."""
    with store.open(model=False) as memory:
        failed = list(memory.failed_jobs(user_id=user))
    say_list(failed, lambda job: one_line(f"{job.id} {job.user_id} {job.error}"), json=json, empty="No job has failed.")


def retry(
    store: opt.MemoryOptions,
    job_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="One job; without it, every failed one.")] = None,
    user: _User = None,
) -> None:
    """Run failed jobs again."""
    with store.open() as memory:
        failed = [job for job in memory.failed_jobs(user_id=user) if job_id in (None, job.id)]
        if job_id and not failed:
            raise InvalidInputError("ID: no failed job has this id")
        for job in failed:
            memory.retry(job.id, user_id=job.user_id)
    say(f"Queued {counted(len(failed), 'job')} again.")


COMMANDS: opt.Commands = {"list": list_failed, "retry": retry}
