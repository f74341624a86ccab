"""Makes sure that there is a search index, and replaces it while it goes on serving."""

import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from stratamem._cluster.forward_index import Tokens
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._cluster.search.bodies import arms, frequencies, mentions, summary
from stratamem._cluster.search.client import SearchError, SearchServer
from stratamem._index.documents import Scope
from stratamem._index.view import Probe
from stratamem._store import lanes
from stratamem._store.spaces import Store

_POLL_SECONDS = 1
_DRAIN_SECONDS = 5


def ensure_index(database: PostgresDatabase, server: SearchServer) -> str:
    """Create the index if it is missing. Returns what a search lane that is up to date has as its `model`."""
    if not (any(server.indexes().values()) and server.targets()):
        with database.alone("search index"):
            targets, served = server.targets(), any(server.indexes().values())
            if not targets:
                server.create_index(serving=not served)
            elif not served:
                server.serve(targets[0])
    return ",".join(server.targets())


def warm_up(store: Store, server: SearchServer) -> None:
    """A search server compiles the scoring script on first use, which would cost some recall its deadline."""
    with store.read(0) as nowhere:
        tokens = Tokens(nowhere)
    probe = Probe(Scope(), 1, ["word"], np.ones(1, np.float32), 1, None, said=[(1, 1)])
    words = tokens.terms(probe.terms)
    searches = [summary(), frequencies(words), mentions(words, probe.scope, tokens, 1), *arms(probe, tokens)]
    # Recall says so itself if the server is away.
    with suppress(SearchError):
        server.search(nowhere.space_id, searches)


def reindex(database: PostgresDatabase, server: SearchServer, report: Callable[[int], None]) -> str:
    """Have the workers fill a new index beside the old, then swap the alias. An interrupted run is taken up again."""
    ensure_index(database, server)
    with database.alone("search index"):
        serving = server.indexes()
        unfinished = [name for name in server.targets() if not serving[name]]
        name = unfinished[0] if unfinished else server.create_index(serving=False)
    while True:
        targets = server.targets()
        if name not in targets:
            raise SearchError("the new index was deleted while it was being filled")
        lanes.wake_stale(database, "search", ",".join(targets))
        left = lanes.count_stale(database, "search", ",".join(targets))
        report(left)
        if not left:
            server.serve(name)
            # Searches that began before the swap would fail if their index went from under them.
            time.sleep(_DRAIN_SECONDS)
            for old in server.indexes().keys() - {name}:
                server.delete_index(old)
            return name
        time.sleep(_POLL_SECONDS)
