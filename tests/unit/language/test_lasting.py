from datetime import UTC, datetime

import pytest

from stratamem._language.extract import extract
from stratamem._schemas.reader import Utterance


def claims(text):
    return extract(Utterance(text, datetime(2025, 3, 12, tzinfo=UTC)))


TEMPORARY = [
    ("I'm vegan for this week only", "for the week of 2025-03-10"),
    ("I can't run for six weeks", "from 2025-03-12 until 2025-04-23"),
    ("I'm on a keto diet for the next month", "from 2025-03-12 until 2025-04-11"),
    ("I moved to Berlin for three months", "until 2025-06-12"),
    ("I'm not vegetarian today", "on 2025-03-12"),
    ("This week I'm not eating meat", "the week of 2025-03-10"),
    ("I'm not drinking until Friday", "until 2025-03-14"),
    ("I live in Berlin for now", "as of 2025-03-12"),
    ("I gave up meat for Lent", "as of 2025-03-12"),
    ("I can't run until my knee heals", "as of 2025-03-12"),
    ("I'm vegan while I'm in India", "as of 2025-03-12"),
    ("我这周吃素", "2025-03-10至2025-03-16"),
    ("我六周不能跑步", "2025-03-12至2025-04-23"),
    ("我暂时住在上海", "截至2025-03-12"),
]


@pytest.mark.parametrize(("text", "dates"), TEMPORARY)
def test_a_temporary_state_is_dated_and_stays_out_of_the_persona(text, dates):
    (claim,) = claims(text)
    assert dates in claim.text
    assert claim.section is None


@pytest.mark.parametrize("text", [text for text, _ in TEMPORARY])
def test_a_temporary_state_retires_nothing(ledger, text):
    ledger.say("I'm vegetarian. I run every day. I live in Porto. I drink wine. 我喜欢吃牛排。", "2024-01-01")
    assert ledger.say(text).retired == []


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("I've lived in Porto for six years", "identity"),
        ("I moved to Porto this week", "identity"),
        ("I'm vegan for 3 months now", "constraints"),
        ("I'm vegan as of today", "constraints"),
        ("I'm vegan and cooking for friends tonight", "constraints"),
        ("Peanuts give me anaphylaxis.", "constraints"),
        ("I get hives from shrimp", "constraints"),
        ("My doctor told me I'm allergic to penicillin", "constraints"),
        ("I take metformin twice a day", "constraints"),
        ("I take a pottery class on Thursdays", "preferences"),
        ("I'm a cancer researcher", "identity"),
        ("我吃素三年了", "constraints"),
        ("我一吃虾就起疹子", "constraints"),
        ("我每周四上陶艺课", "preferences"),
    ],
)
def test_what_lasts_has_a_place_in_the_persona(text, section):
    assert [claim.section for claim in claims(text)] == [section]


@pytest.mark.parametrize(
    "text",
    [
        *("I'm eating lunch", "I'm writing an email to my boss", "I chose option B", "I like the second one"),
        *("I can't find the button", "I'm not a doctor", "My guest is allergic to nuts", "I was sick on Monday"),
        *("I drove home and got into an argument", "I love the colours", "我不能登录"),
        "The shells were a present and always remind me of the coast",
    ],
)
def test_what_passes_has_none(text):
    assert [claim.text for claim in claims(text) if claim.section] == []
