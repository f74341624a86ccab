from dataclasses import replace
from datetime import UTC, datetime

import pytest

from stratamem._language.extract import parse_statement

CORRECTED_AT = datetime(2024, 6, 1, tzinfo=UTC)


def corrected(ledger, said, edit):
    (fact,) = ledger.say(said, "2024-01-01").facts
    claim = parse_statement(edit, kind=None, speaker=None, at=fact.claim.said_at)
    claim = claim.model_copy(update={"corrected_at": CORRECTED_AT})
    ledger.facts[0] = replace(fact, claim=claim, corrected_from=fact.claim)
    return ledger


@pytest.mark.parametrize(
    ("said", "edit"),
    [
        ("I live in Lyon", "User lives in Paris."),
        ("I moved to Lyon", "User lives in Paris."),
        ("I live in Lyon", "Paris!"),
        ("I have a dog named Rex", "User has a dog."),
        ("我住在北京", "用户住在上海。"),
    ],
)
def test_a_plain_repeat_does_not_undo_a_correction(ledger, said, edit):
    assert corrected(ledger, said, edit).say(said).active == [edit]


@pytest.mark.parametrize(
    ("said", "edit", "news"),
    [
        ("I live in Lyon", "User lives in Paris.", "I just moved to Lyon last week"),
        ("I live in Lyon", "User lives in Paris.", "I live in Lyon now"),
        ("我住在北京", "用户住在上海。", "我搬到北京了"),
    ],
)
def test_a_real_change_supersedes_a_correction_and_takes_later_repeats(ledger, said, edit, news):
    corrected(ledger, said, edit).say(news).say(said, "2025-04-01")
    assert (ledger.retired, len(ledger.active), ledger.decisions[-1].target) == ([edit], 1, 1)


@pytest.mark.parametrize(
    ("said", "edit"), [("I am allergic to sesame", "User is allergic to peanuts."), ("我对虾过敏", "用户对蟹过敏。")]
)
@pytest.mark.parametrize(("when", "facts"), [("2024-03-01", 1), ("2024-07-01", 2)])
def test_a_compatible_statement_is_its_own_fact_only_after_the_correction(ledger, said, edit, when, facts):
    assert len(corrected(ledger, said, edit).say(said, when).active) == facts


def test_a_superseded_correction_swallows_nothing(ledger):
    corrected(ledger, "I live in Lyon", "User lives in Paris.").say("I moved to Porto", "2024-09-01")
    assert ledger.say("I live in Lyon").active == ["User lives in Lyon."]
