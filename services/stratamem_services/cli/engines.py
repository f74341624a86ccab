"""The store itself, for the commands that an operator runs beside it: a data folder, or else the cluster."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stratamem import Admin
from stratamem._client.lazy_backend import LazyBackend
from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.settings import load_settings
from stratamem_services.cli.cluster import cluster_settings
from stratamem_services.cli.options import WITHOUT_MODEL, data_folder, existing_folder, server_and_key

if TYPE_CHECKING:
    from stratamem._engine.engine import Engine

DataOrCluster = Annotated[
    str | None, typer.Option("--data", metavar="DIR", help="The data folder. Without it, the cluster.")
]


@contextmanager
def open_engine(
    data: str | None, config: Path | None, *, create: bool = False, overrides: Mapping[str, Any] = WITHOUT_MODEL
) -> Iterator["Engine"]:
    settings = load_settings(overrides, config)
    engine: Engine
    if data is not None:
        from stratamem._engine.embedded import EmbeddedEngine

        engine = EmbeddedEngine(data_folder(data) if create else existing_folder(data), settings)
    elif settings.cluster.database_url is None:
        raise InvalidInputError("give --data DIR, or set STRATAMEM_CLUSTER__DATABASE_URL for a cluster")
    else:
        settings = cluster_settings(config)
        from stratamem._cluster.engine import ClusterEngine

        engine = ClusterEngine(settings, "command", patience=0)
    with closing(engine):
        yield engine


@contextmanager
def open_admin(
    data: str | None, url: str | None, api_key: str | None, config: Path | None, *, create: bool = False
) -> Iterator[Admin]:
    """The options decide. Without any, the cluster of the settings comes before the server of `STRATAMEM_URL`."""
    remote = url is not None or api_key is not None
    if remote and data is not None:
        raise InvalidInputError("give either --data, or --url and --api-key")
    if data is None and os.environ.get("STRATAMEM_URL"):
        remote = remote or load_settings(file=config).cluster.database_url is None
    if remote:
        with Admin.connect(*server_and_key(url, api_key)) as admin:
            yield admin
    else:
        with open_engine(data, config, create=create) as engine:
            yield Admin._over(LazyBackend(lambda: (engine.admin(), lambda: None)))
