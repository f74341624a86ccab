"""Everyday wordings, and their lookalikes that state nothing."""

import pytest


@pytest.mark.parametrize("days", ["Tuesday through Saturday", "from Monday to Thursday", "Monday-Friday"])
def test_a_run_of_weekdays_is_no_date(ledger, days):
    (fact,) = ledger.say(f"I teach {days}").facts
    assert (fact.claim.text, fact.claim.date) == (f"User teaches {days}.", None)


def test_a_move_from_one_weekday_to_another_is_dated(ledger):
    assert "2025-03-" in ledger.say("I moved my exam from Monday to Friday").active[0]


@pytest.mark.parametrize(
    "text",
    [
        "Tell me how to sleep better and avoid headaches in the future",
        "Any ways to save money and always keep a buffer?",
        "Give me advice on how to relax and avoid cramp when I write",
    ],
)
def test_advice_that_is_asked_for_is_no_instruction(ledger, text):
    assert ledger.say(text).active == []
