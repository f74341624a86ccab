"""`stratamem cluster`: one command for each process. The engine is imported inside them, to keep `--help` quick."""

import os
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.settings import Settings, load_settings
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import counted, note, say

cluster = typer.Typer(help="Run a cluster's processes. They read the `cluster` settings.", rich_markup_mode=None)

_SERVICES = {
    "ingest": "Serve every route but recall.",
    "recall": "Serve the recall routes.",
    "shard": "Serve vector searches to the recall service.",
    "schedule": "Queue due work, keep the search index in being, and run the probe.",
}


def cluster_settings(config: Path | None) -> Settings:
    if not all(map(find_spec, ("celery", "psycopg", "redis", "elasticsearch", "opensearchpy"))):
        raise InvalidInputError(
            "a cluster needs Stratamem installed with its `cluster` extra: pip install '.[cluster]'"
        )
    return load_settings(file=config)


def _logged(config: Path | None) -> Settings:
    from stratamem._telemetry import logs

    settings = cluster_settings(config)
    logs.configure(settings.report, "json")
    return settings


def _add_service(component: str, summary: str) -> None:
    @cluster.command(component, help=summary)
    def service(
        host: opt.Host = "127.0.0.1",
        port: opt.Port = 8000,
        tls_cert: opt.TlsCert = None,
        tls_key: opt.TlsKey = None,
        config: opt.Config = None,
    ) -> None:
        settings = _logged(config)
        from stratamem_services.cluster import processes
        from stratamem_services.server import Address

        processes.run(component, settings, Address(host, port, tls_cert, tls_key))


for _component, _summary in _SERVICES.items():
    _add_service(_component, _summary)


@cluster.command()
def worker(
    stages: Annotated[str | None, typer.Option(metavar="A,B", help="Only these stages, parted by commas.")] = None,
    only: Annotated[Literal["quick", "bulk"] | None, typer.Option(help="Only small writes, or only imports.")] = None,
    concurrency: Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Child processes.")] = 2,
    host: opt.Host = "127.0.0.1",
    port: opt.Port = 8000,
    config: opt.Config = None,
) -> None:
    """Run pipeline stages from the Celery queues. The port answers probes and /metrics."""
    settings = _logged(config)
    with tempfile.TemporaryDirectory(prefix="stratamem-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        from stratamem._telemetry.metrics import STAGES
        from stratamem_services.cluster import worker_process
        from stratamem_services.server import Address

        chosen = list(STAGES) if stages is None else [name.strip() for name in stages.split(",")]
        if unknown := [name for name in chosen if name not in STAGES]:
            raise InvalidInputError(f"--stages: {unknown[0]!r} is not one of {', '.join(STAGES)}")
        classes = [False, True] if only is None else [only == "bulk"]
        raise typer.Exit(worker_process.run(settings, Address(host, port), chosen, classes, concurrency))


@cluster.command()
def migrate(config: opt.Config = None) -> None:
    """Bring the database to this release's schema, and create the search index. Safe to repeat."""
    settings = _logged(config)
    from stratamem._cluster import operations

    operations.migrate(settings)
    note("The database and the search index are ready.")


@cluster.command()
def reindex(config: opt.Config = None) -> None:
    """Build a new search index while the old one serves, then swap them. The workers must be running."""
    settings = cluster_settings(config)
    from stratamem._cluster import operations

    say(operations.reindex(settings, spaces_left()))


def spaces_left() -> Callable[[int], None]:
    """Notes a reindex's progress whenever it changes."""
    reported = -1

    def report(left: int) -> None:
        nonlocal reported
        if left != reported:
            note(f"{counted(left, 'space')} left")
            reported = left

    return report
