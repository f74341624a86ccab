"""Schemathesis over every route. `API_EXAMPLES=500` makes a run longer, and different each time."""

from contextlib import closing

import pytest

from stratamem._schemas.admin import CreateKeyRequest
from tests.support.api_fuzzing import PATIENCE, Target, operation_names


@pytest.fixture(scope="module")
def target(live):
    with closing(
        Target(live.url, live.engine.admin().create_key(CreateKeyRequest(access="operator")).secret)
    ) as opened:
        yield opened


@PATIENCE
@pytest.mark.parametrize("name", operation_names())
def test_no_request_gets_a_5xx_or_an_answer_outside_the_document(target, name):
    statuses = target.fuzz(name, examples=10)
    assert min(statuses) < 300, "no request got past validation, so the route itself was not tried"
    assert target.failed_jobs() == []
