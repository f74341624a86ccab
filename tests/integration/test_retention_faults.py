"""Clean-ups that follow a change of policy."""

from datetime import UTC, datetime, timedelta

import pytest

from stratamem._lifecycle.retention import CleanUp
from tests.support.helpers import listed, said, texts

pytestmark = pytest.mark.usefixtures("scripted_reader")

LONG_AGO = datetime.now(UTC) - timedelta(days=40)


def test_what_was_kept_for_facts_goes_once_facts_are_no_longer_kept(open_memory):
    memory = open_memory(retention={"turn_days": 30})
    memory.add(said("Good morning! I keep bees.", LONG_AGO), user_id="ana", wait=True)
    CleanUp(memory.engine).run()
    assert texts(memory, "turn") == ["[…]I keep bees."]
    CleanUp(open_memory(retention={"turn_days": 30, "keep_facts": False}).engine).run()
    assert listed(memory, status="all") == []
