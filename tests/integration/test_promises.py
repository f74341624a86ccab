"""Random steps over five spaces of two tenants. `PROMISE_RUNS=500` makes it longer, and different each time."""

import os

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.support.promises.machine import Promises

_LONG = os.environ.get("PROMISE_RUNS")


@pytest.mark.timeout(0 if _LONG else 900)
def test_the_promises_hold_whatever_the_order_of_steps():
    chosen = settings(
        max_examples=int(_LONG or 6),
        stateful_step_count=25,
        derandomize=not _LONG,
        suppress_health_check=list(HealthCheck),
        # Shrinking would take many minutes, and a failure already prints what each step did.
        phases=[Phase.generate],
    )
    run_state_machine_as_test(Promises, settings=chosen)
