"""Counts a recall's round trips on the wire, so that a BEGIN or a ping that no code names is counted too."""

import select
import socket
import socketserver
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from os import environ

from benchmarks.speed.cluster.usage import shards
from benchmarks.speed.timing import recall_until_whole
from scripts.local_cluster.cluster import Cluster
from scripts.local_cluster.process import HOST, Process, free_port
from stratamem import Memory

_WARM_UP = 8


@contextmanager
def relay(port: int, trips: list[str], name: str) -> Iterator[int]:
    """A port that leads to `port`. `name` is added to `trips` whenever a client speaks anew after an answer."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            client, answered = self.request, True
            with suppress(ConnectionError), socket.create_connection((HOST, port)) as server:
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while True:
                    speaker = select.select([server, client], [], [])[0][0]
                    if not (data := speaker.recv(2**20)):
                        return
                    if speaker is client and answered:
                        trips.append(name)
                    answered = speaker is server
                    (client if answered else server).sendall(data)

    with socketserver.ThreadingTCPServer((HOST, 0), Handler) as listener:
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()


def count_trips(
    cluster: Cluster, key: str, users: Sequence[str], queries: Sequence[str]
) -> dict[str, Mapping[str, list[int]]]:
    """For each user and server, the trips of each warm recall. A second recall service makes them, through relays."""
    servers = [("PostgreSQL", cluster.postgres), ("search server", cluster.search), ("Redis", cluster.redis)]
    trips: list[str] = []
    counts: dict[str, Mapping[str, list[int]]] = {}
    with ExitStack() as stack:
        settings = cluster.environment
        for name, server in [*servers, *(("shards", shard) for shard in shards(cluster))]:
            port = stack.enter_context(relay(server.port, trips, name))
            settings = {k: value.replace(f"{HOST}:{server.port}", f"{HOST}:{port}") for k, value in settings.items()}
        port = free_port()
        command = [sys.executable, "-m", "stratamem_services", "cluster", "recall", "--host", HOST, "--port", str(port)]
        variables = {**environ, **settings, "no_proxy": HOST, "NO_PROXY": HOST}
        service = stack.enter_context(Process("counted", cluster.logs / "counted.log", port, command, variables))
        memory = stack.enter_context(Memory.connect(service.url, key))
        for user in users:
            # Connections are opened, and statements prepared, by the first few.
            for number in range(_WARM_UP):
                recall_until_whole(memory, user, f"What happened on day {number}?")
            each = []
            for query in queries:
                trips.clear()
                memory.recall(query, user_id=user)
                each.append(Counter(trips))
            counts[user] = {name: [one[name] for one in each] for name in [*dict(servers), "shards"]}
    return counts
