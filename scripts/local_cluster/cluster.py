"""Every process of a cluster and its servers, kept running as Kubernetes would keep them."""

import json
import os
import shlex
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Self

from pydantic import SecretStr

from scripts.local_cluster.process import (
    HOST,
    START_SECONDS,
    Process,
    StartError,
    free_port,
    is_free,
    remembered_secret,
    tail,
    write_private,
)
from scripts.local_cluster.proxy import Proxy
from scripts.local_cluster.servers import OpenSearch, Postgres, Redis, Server, settings_for
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._schemas.admin import CreateKeyRequest
from stratamem._schemas.fields import parse
from stratamem._schemas.settings import ClusterSettings
from stratamem._store import keys

_COMMAND = [sys.executable, "-m", "stratamem_services"]
# The first word is the command under `stratamem cluster`, and the `component` label.
ROLES = {
    "ingest": "ingest",
    "recall": "recall",
    "shard-1": "shard",
    "shard-2": "shard",
    "worker-quick": "worker --only quick --concurrency 2",
    "worker-bulk": "worker --only bulk --concurrency 2",
    "schedule": "schedule",
}
# A slow LLM can keep every child of those workers waiting, so with one there is a worker that only indexes.
_WITH_AN_LLM = {"worker-index": "worker --stages index,search,purge --concurrency 1"}


class Cluster:
    """`with Cluster(folder) as cluster` starts everything, and afterwards stops it and deletes its data.

    `start` and `stop` keep the data. `environment` adds to this process's `STRATAMEM_*` variables, but neither can
    point the cluster at servers other than its own. `search` is a running server to use, under an alias of its own.
    """

    def __init__(
        self,
        folder: Path,
        environment: Mapping[str, str] | None = None,
        *,
        port: int | None = None,
        search: OpenSearch | None = None,
        report: Callable[[str], object] = lambda _: None,
    ) -> None:
        self.folder = Path(folder).absolute()
        self.logs = self.folder / "logs"
        self.logs.mkdir(parents=True, exist_ok=True)
        self.targets = self.folder / "targets.json"
        """The processes, as a Prometheus `file_sd` file."""
        self.postgres = Postgres(self.folder / "postgres")
        self.redis = Redis(self.folder / "redis")
        self.search = search or OpenSearch(self.folder / "opensearch")
        self._servers: list[Server] = [*([] if search else [self.search]), self.postgres, self.redis]

        given = {name: value for name, value in os.environ.items() if name.startswith("STRATAMEM_")}
        given |= environment or {}
        self._commands = ROLES | (_WITH_AN_LLM if "STRATAMEM_LLM__BASE_URL" in given else {})
        ports = {name: free_port(self.folder / "ports" / name) for name in self._commands}
        shards = [f"http://{HOST}:{ports[name]}" for name, role in ROLES.items() if role == "shard"]
        self.environment = {
            **given,
            **settings_for(self.postgres, self.redis, self.search),
            "STRATAMEM_CLUSTER__SHARD_URLS": ",".join(shards),
            "STRATAMEM_CLUSTER__SHARD_TOKEN": remembered_secret(self.folder / "shard_token"),
        }
        alias = f"stratamem_{remembered_secret(self.folder / 'alias')[:8]}" if search else "stratamem"
        self.search_alias = self.environment.setdefault("STRATAMEM_CLUSTER__SEARCH_ALIAS", alias)
        direct = ",".join(filter(None, [HOST, os.environ.get("no_proxy") or os.environ.get("NO_PROXY")]))
        self._variables = {**os.environ, **self.environment, "no_proxy": direct, "NO_PROXY": direct}

        self._roles = {name: self._role(name, ports[name]) for name in self._commands}
        ingest, recall = self._roles["ingest"], self._roles["recall"]
        self._proxy = Proxy(self.folder / "proxy", self.logs / "proxy.log", ingest, recall, port)
        self.url = self._proxy.url
        self.processes = {one.name: one for one in (*self._servers, *self._roles.values(), self._proxy)}
        self.revived: list[str] = []
        """The name of each process that was started again, in order."""
        self._report = report
        self._stopping = threading.Event()
        self._keeper: threading.Thread | None = None

    def start(self) -> None:
        """Return when everything is ready. If anything fails, nothing is left running."""
        if not is_free(self._proxy.port):
            raise StartError(f"Port {self._proxy.port} is in use.")
        self._describe()
        try:
            self._start_together(self._servers)
            self._report("Migrating")
            self.run("cluster", "migrate")
            self._start_together([*self._roles.values(), self._proxy])
        except BaseException:
            self.stop()
            raise
        self._stopping.clear()
        self._keeper = threading.Thread(target=self._keep_running, name="cluster keeper", daemon=True)
        self._keeper.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._keeper:
            self._keeper.join()
        # The servers go last, since the processes need them to finish their work.
        for group in ([self._proxy, *self._roles.values()], self._servers):
            with ThreadPoolExecutor(len(group)) as pool:
                list(pool.map(Process.stop, group))

    def run(self, *arguments: str) -> str:
        """Run a `stratamem` command with the cluster's settings, and give what it printed."""
        log = self.logs / "commands.log"
        with log.open("ab") as errors:
            try:
                return subprocess.check_output(
                    [*_COMMAND, *arguments], env=self._variables, stderr=errors, text=True, timeout=START_SECONDS
                )
            except subprocess.SubprocessError:
                raise StartError(f"`stratamem {shlex.join(arguments)}` failed. {tail(log)}") from None

    def create_key(self, tenant: str | None) -> str:
        """Without a tenant, an operator's."""
        request = parse(CreateKeyRequest, {"tenant": tenant, "access": "operator" if tenant is None else "write"})
        # Not through the command, which would spend seconds on its imports for each tenant.
        settings = ClusterSettings(database_url=SecretStr(self.postgres.url))
        with closing(PostgresDatabase(settings)) as database, database.write() as connection:
            return str(keys.create(connection, request).secret)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for server in (*self._servers, self._proxy):
            server.remove()

    def _role(self, name: str, port: int) -> Process:
        command = [*_COMMAND, "cluster", *self._commands[name].split(), "--host", HOST, "--port", str(port)]
        return Process(name, self.logs / f"{name}.log", port, command, self._variables)

    def _describe(self) -> None:
        exports = (f"export {name}={shlex.quote(value)}\n" for name, value in sorted(self.environment.items()))
        write_private(self.folder / "env", "".join(exports))
        targets = [
            {
                "targets": [f"{HOST}:{one.port}"],
                "labels": {"job": "stratamem", "component": self._commands[name].split()[0]},
            }
            for name, one in self._roles.items()
        ]
        self.targets.write_text(json.dumps(targets, indent=2))

    def _start_together(self, processes: Iterable[Process]) -> None:
        waiting = list(processes)
        self._report(f"Starting {', '.join(process.name for process in waiting)}")
        for process in waiting:
            process.launch()
        for process in waiting:
            process.wait_until_ready()

    def _keep_running(self) -> None:
        while not self._stopping.wait(0.1):
            for name, process in self.processes.items():
                try:
                    if process.revive():
                        self.revived.append(name)
                        self._report(f"Started {name} again")
                except (OSError, StartError) as error:
                    self._report(f"Cannot start {name} again: {error}")
                    self._stopping.wait(1)
