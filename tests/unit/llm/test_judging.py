from datetime import UTC, datetime

import pytest

from stratamem._llm.judge import judge
from stratamem._pipeline.reader import load_reader


def verdict_on(old, new, op):
    reader = load_reader()
    claims = {
        key: reader.parse_statement(text, kind=None, speaker=None, at=datetime(2025, key, 1, tzinfo=UTC))
        for key, text in ((1, old), (2, new))
    }
    return judge(lambda _: {"verdicts": [{"id": 2, "op": op, "targets": [1]}]}, reader, claims, {2: [1]})


@pytest.mark.parametrize(
    ("new", "op"),
    [
        ("User's son is allergic to peanuts.", "UPDATE"),
        ("User's son is allergic to peanuts.", "NOOP"),
        ("User's son is not allergic to peanuts.", "DELETE"),
        ("User is allergic to sesame.", "DELETE"),
    ],
)
def test_no_verdict_loses_an_allergy_to_another_persons_or_to_another_allergen(new, op):
    judged = verdict_on("User is allergic to peanuts.", new, op)
    assert (judged.by_key, judged.refused) == ({}, 1)


def test_an_allergy_ends_on_a_statement_that_names_its_allergen():
    judged = verdict_on("User is allergic to peanuts.", "User outgrew their peanut allergy.", "DELETE")
    assert judged.by_key == {2: {1: "conflict"}}
