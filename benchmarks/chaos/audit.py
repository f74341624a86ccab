"""After the faults: waits for the cluster to settle by itself, then reads back everything."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx2
import psycopg

from benchmarks.chaos.checks import Account, Document, Finding, check_index, check_listing, check_text
from benchmarks.chaos.client import Client
from benchmarks.chaos.workload import markers_in
from scripts.local_cluster.cluster import Cluster
from stratamem._schemas.results import Job
from stratamem._store import clock

_REPORT_SECONDS = 15
# The schedule's probe never stops writing, so its space is left out.
_OTHERS = "SELECT id FROM spaces WHERE NOT starts_with(tenant, 'tenant-')"
_OURS = f"space_id NOT IN ({_OTHERS})"
_OPEN_JOBS = f"SELECT count(*) FROM jobs WHERE ended_at IS NULL AND {_OURS}"
# A purge runs once more, minutes after its forget. That is waited for only if the index is not clean without it.
_LATER = "stage = 'purge' AND due_at > %(now)s"
_LATER_PURGES = f"SELECT count(*) FROM lanes WHERE {_LATER} AND {_OURS}"
_LANES = f"""
SELECT stage, count(due_at) FILTER (WHERE NOT ({_LATER})), sum(done_revision + done_key)
FROM lanes WHERE {_OURS} GROUP BY stage ORDER BY stage
"""
_INDEXED = f"SELECT space_id, key FROM memories WHERE layer != 'persona' AND {_OURS}"


def settle(cluster: Cluster, client: Client, patience: float, report: Callable[[str], object]) -> list[Finding]:
    """Give what is still wrong once all is well, or nothing has changed for `patience` seconds.

    It only looks at SQL and the index, since a request to the API might set work going.
    """
    last: object = None
    changed = reported = time.monotonic()
    while True:
        progress, wrong = _look(cluster)
        purge_may_help = wrong and wrong[0][:2] == ("resurrected", "index") and _query(cluster, _LATER_PURGES)[0][0]
        if purge_may_help or (progress, len(wrong)) != last:
            last, changed = (progress, len(wrong)), time.monotonic()
        if not wrong or time.monotonic() - changed > patience:
            return wrong + list(_compare_index(cluster)) if wrong and wrong[0].place != "index" else wrong
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            report(wrong[0].what)
        client.pause(1)


def _look(cluster: Cluster) -> tuple[object, list[Finding]]:
    if down := [name for name, process in cluster.processes.items() if not process.ready()]:
        return down, [Finding("unconverged", "API", f"{name} is not ready") for name in down]
    [(jobs,)], lanes = _query(cluster, _OPEN_JOBS), _query(cluster, _LANES)
    due = {stage: count for stage, count, _ in lanes if count}
    if jobs or due:
        return (jobs, lanes), [Finding("unconverged", "API", f"{jobs} jobs are open, and these stages are due: {due}")]
    return lanes, list(_compare_index(cluster))


def _query(cluster: Cluster, query: str) -> list[Any]:
    with psycopg.connect(cluster.postgres.url, connect_timeout=30) as connection:
        return connection.execute(query.encode(), {"now": clock.now()}).fetchall()


def _compare_index(cluster: Cluster) -> Iterator[Finding]:
    rows, others = set(_query(cluster, _INDEXED)), {space for (space,) in _query(cluster, _OTHERS)}
    try:
        yield from check_index(rows, [document for document in documents(cluster) if document.space not in others])
    except httpx2.HTTPError as error:
        yield Finding("unconverged", "index", f"it cannot be read: {error}")


def documents(cluster: Cluster) -> Iterator[Document]:
    """Those of every index with the alias's prefix, since one left behind would keep what was forgotten."""
    with httpx2.Client(base_url=cluster.search.url, timeout=60, trust_env=False) as search:
        search.post(f"/{cluster.search_alias}*/_refresh").raise_for_status()
        query = {"size": 5000, "sort": ["_doc"], "_source": False, "docvalue_fields": ["space", "key"]}
        page = search.post(f"/{cluster.search_alias}*/_search?scroll=1m", json=query).raise_for_status().json()
        while hits := page["hits"]["hits"]:
            for hit in hits:
                if not hit["_id"].endswith(":marker"):
                    yield Document(hit["_id"], int(hit["fields"]["space"][0]), int(hit["fields"]["key"][0]))
            onward = {"scroll": "1m", "scroll_id": page["_scroll_id"]}
            page = search.post("/_search/scroll", json=onward).raise_for_status().json()
        if "_scroll_id" in page:
            search.request("DELETE", "/_search/scroll", json={"scroll_id": page["_scroll_id"]})


def read_back(client: Client, account: Account, degraded_until: float) -> Iterator[Finding]:
    """Check one user through the API. A recall may be degraded until the monotonic `degraded_until`."""
    user = account.user
    items = list(client.memories(user))
    yield from check_listing(account, items)
    for layer in ("turn", "fact"):
        client.count(f"{layer}s read back", sum(item.layer == layer for item in items))
    yield from check_text(user, account.gone, client.get(user, "/v1/persona").text, "API")

    for job_id, must_exist in account.jobs.items():
        answer = client.get(user, f"/v1/jobs/{job_id}")
        job = Job.model_validate_json(answer.content) if answer.is_success else None
        if job and job.status == "done":
            client.count("jobs done")
        elif job:
            yield Finding("unconverged", "API", f"{user}'s job {job_id} is {job.status}: {job.error}")
        elif must_exist:
            yield Finding("lost", "API", f"{user}'s job {job_id} is not known")

    kept = sorted({turn.marker for turn in account.kept.values()})
    for word in [*kept[:: math.ceil(len(kept) / 3) or 1], *sorted(account.gone)[:2]]:
        while (found := client.recall(user, word)).degraded and time.monotonic() < degraded_until:
            client.pause(0.5)
        yield from check_text(user, account.gone, found.model_dump_json(), "API")
        if found.degraded:
            yield Finding("unconverged", "API", f"{user}'s recall is still without {found.degraded}")
        elif word in kept and word not in markers_in(found.context):
            yield Finding("lost", "API", f"{user} cannot recall {word}")
