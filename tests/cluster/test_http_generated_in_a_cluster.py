"""PostgreSQL refuses values that SQLite takes, so Schemathesis runs here too. `API_EXAMPLES` makes it longer."""

from contextlib import closing

import pytest

from tests.support.api_fuzzing import PATIENCE, Target, operation_names


@pytest.fixture(scope="module")
def target(cluster):
    with closing(Target(cluster.url, cluster.run("keys", "create", "--operator").strip())) as opened:
        yield opened


@PATIENCE
@pytest.mark.parametrize("name", operation_names())
def test_no_request_gets_a_5xx_or_an_answer_outside_the_document(target, name):
    statuses = target.fuzz(name, examples=6)
    assert min(statuses) < 300, "no request got past validation, so the route itself was not tried"
    assert target.failed_jobs() == []
