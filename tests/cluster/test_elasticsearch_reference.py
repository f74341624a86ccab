"""No Elasticsearch server runs here, so every request is checked against the types that Elastic generates from its
API specification. The `elasticsearch` client's real requests are recorded on their way to OpenSearch."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, unquote, urlsplit

from scripts.local_cluster.programs import find
from stratamem._cluster.search.reindex import reindex
from tests.support.bench_cluster import Bench
from tests.support.helpers import said
from tests.support.relay import relay

PACKAGES = ["@elastic/elasticsearch@9.4.3", "typescript@5.9"]
ENDPOINTS = {
    r"POST /_msearch": "MsearchRequest",
    r"(?:PUT|POST) /(?P<index>[^_/][^/]*)/_bulk": "BulkRequest",
    r"GET /(?P<index>[^/]+)/_doc/(?P<id>[^/]+)": "GetRequest",
    r"GET /(?P<index>[^/]+)/_alias": "IndicesGetAliasRequest",
    r"PUT /(?P<index>[^_/][^/]*)": "IndicesCreateRequest",
    r"POST /(?P<index>[^/]+)/_refresh": "IndicesRefreshRequest",
    r"DELETE /(?P<index>[^/]+)": "IndicesDeleteRequest",
    r"POST /_aliases": "IndicesUpdateAliasesRequest",
}


def use_everything(bench):
    memory, at = bench.memory, "2025-03-12T09:00Z"
    memory.add([said("I live in Porto.", at, name="Ana"), said("I love tea.", at)], user_id="ana", tags=["t"])
    memory.add("Soon forgotten.", user_id="ana", session_id="gone")
    bench.drain()
    memory.forget(user_id="ana", session_id="gone")
    bench.drain()
    for filters in ({}, {"as_of": "2026-01-01", "since": "2020-01-01", "until": "2030-01-01", "tags": ["t"]}):
        found = memory.recall("Did I like Porto in March 2025?", user_id="ana", **filters)
        assert (bool(found.hits), found.degraded) == (True, ["vector"])
    with ThreadPoolExecutor(1) as pool:
        swap = pool.submit(reindex, bench.engine.database, bench.search, lambda _: None)
        while not swap.done():
            bench.step("search")
    swap.result()


def typed_values(request):
    """The request as `(type, value)` pairs."""
    url = urlsplit(request.path)
    line = f"{request.method} {unquote(url.path)}"
    [(kind, path)] = [(kind, m.groupdict()) for rule, kind in ENDPOINTS.items() if (m := re.fullmatch(rule, line))]
    fields = path | {name: {"true": True}.get(value, value) for name, value in parse_qsl(url.query)}
    lines = [json.loads(line) for line in request.body.splitlines()]
    if kind == "MsearchRequest":
        yield from (("MsearchMultisearchHeader", header) for header in lines[::2])
        yield from (("SearchSearchRequestBody", body) for body in lines[1::2])
    elif kind == "BulkRequest":
        yield from (("BulkOperationContainer", action) for action in lines if "space" not in action)
    else:
        fields |= lines[0] if lines else {}
    yield kind, fields


def test_every_request_is_one_that_elasticsearch_specifies(servers, tmp_path):
    npm = find("npm", "nodejs")
    environment = {**os.environ, "PATH": f"{npm.parent}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
    subprocess.run(
        [npm, "install", "--prefix", ".", "--ignore-scripts", "--no-audit", *PACKAGES], check=True, **options
    )
    settings = {"embedding": {"enabled": False}, "search_client": "elasticsearch"}
    with relay(servers.search.url) as between, Bench(servers, search_url=between.url, **settings) as bench:
        use_everything(bench)
        values = sorted({(kind, json.dumps(value)) for sent in between.requests for kind, value in typed_values(sent)})
    assert set(ENDPOINTS.values()) <= {kind for kind, _ in values}

    wrong = ("SearchSearchRequestBody", json.dumps({"query": {"bool": {"filters": []}}}))
    lines = [f"const v{n}: estypes.{kind} = {value};" for n, (kind, value) in enumerate([wrong, *values])]
    (tmp_path / "requests.ts").write_text("\n".join([*lines, 'import type { estypes } from "@elastic/elasticsearch";']))
    check = ["node_modules/.bin/tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "node16", "requests.ts"]
    output = subprocess.run(check, check=False, **options).stdout
    assert re.findall(r"^requests\.ts\((\d+),", output, re.MULTILINE) == ["1"], output
