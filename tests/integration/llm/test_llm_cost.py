import random
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.llm_tokens import MAX_RATIO, measure
from stratamem._schemas.messages import Message

DEEDS = ["repaired", "painted", "photographed", "borrowed", "ordered", "cleaned", "sketched", "measured"]
THINGS = ["canoe", "violin", "greenhouse", "telescope", "quilt", "tandem", "beehive", "kiln", "loom", "drum"]
PLACES = ["harbour", "library", "market", "station", "orchard", "museum", "school"]


def conversation():
    pick = random.Random(4).choice

    def turn(session, number):
        text = (
            f"Oh, that sounds like a lovely way to spend an afternoon! I {pick(DEEDS)} the old {pick(THINGS)} "
            f"near the {pick(PLACES)}. How is everything going with the {pick(THINGS)} these days?"
        )
        at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(weeks=session)
        return Message(role="user", name=("Ben", "Eva")[number % 2], content=text, id=f"{session}-{number}", at=at)

    return {f"s{session}": [turn(session, number) for number in range(20)] for session in range(6)}


@pytest.mark.parametrize("at_once", [True, False], ids=["imported", "session by session"])
def test_a_conversation_costs_at_most_four_times_its_own_tokens(at_once):
    cost = measure(conversation(), at_once=at_once)
    assert set(cost.sent) == {"extract", "reconcile", "scenes", "persona"}
    assert cost.facts_a_turn > 0.4
    assert 1 < cost.ratio <= MAX_RATIO
