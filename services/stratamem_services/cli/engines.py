"""The store itself, for the commands that an operator runs beside it: a data folder, or else the cluster."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stratamem import Admin
from stratamem._client.lazy_backend import LazyBackend
from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.settings import load_settings
from stratamem_services.cli import options as opt
from stratamem_services.cli.cluster import cluster_settings

if TYPE_CHECKING:
    from stratamem._engine.engine import Engine

DataOrCluster = Annotated[
    str | None, typer.Option("--data", metavar="DIR", help="The data folder. Without it, the cluster.")
]


@dataclass(frozen=True)
class EngineOptions:
    data: DataOrCluster = None
    config: opt.Config = None

    def open(self, overrides: Mapping[str, Any] = opt.WITHOUT_MODEL, *, create: bool = False) -> "closing[Engine]":
        settings = load_settings(overrides, self.config)
        if self.data is not None:
            from stratamem._engine.embedded import EmbeddedEngine

            folder = opt.data_folder(self.data) if create else opt.existing_folder(self.data)
            return closing(EmbeddedEngine(folder, settings))
        if settings.cluster.database_url is None:
            raise InvalidInputError("give --data DIR, or set STRATAMEM_CLUSTER__DATABASE_URL for a cluster")
        settings = cluster_settings(self.config)
        from stratamem._cluster.engine import ClusterEngine

        return closing(ClusterEngine(settings, "command", 0))


@dataclass(frozen=True)
class AdminOptions:
    data: DataOrCluster = None
    url: opt.Url = None
    api_key: opt.ApiKey = None
    config: opt.Config = None

    @contextmanager
    def open(self, *, create: bool = False) -> Iterator[Admin]:
        """The options decide. Without any, the cluster of the settings comes before the server of `STRATAMEM_URL`."""
        opt.check_one_store(self.data, self.url, self.api_key)
        remote = self.url is not None or self.api_key is not None
        if self.data is None and os.environ.get("STRATAMEM_URL"):
            remote = remote or load_settings(file=self.config).cluster.database_url is None
        if remote:
            with Admin.connect(*opt.server_and_key(self.url, self.api_key)) as admin:
                yield admin
        else:
            with EngineOptions(self.data, self.config).open(create=create) as engine:
                yield Admin._over(LazyBackend(lambda: (engine.admin(), lambda: None)))
