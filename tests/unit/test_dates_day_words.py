from datetime import datetime

import pytest

from stratamem._language.extract import extract
from stratamem._schemas.reader import Utterance
from stratamem._text.dates import find_periods

WEDNESDAY = datetime.fromisoformat("2025-03-12T09:00-08:00")


def labels(text):
    return [period.label for period in find_periods(text, WEDNESDAY)]


@pytest.mark.parametrize(
    "text",
    [
        "I bought a TV on Black Friday.",
        "My cat is called Wednesday.",
        "I work at Monday.com.",
        "My favourite day is Friday.",
        "I read USA Today.",
        "I love Saturday Night Live.",
        "我在黑色星期五买了电视。",
        "我喜欢看今日头条。",
    ],
)
def test_a_day_word_in_a_name_is_no_date(text):
    assert labels(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "I play in a Sunday football league.",
        "I go to Sunday school.",
        "I run the Monday meeting.",
        "I missed my Friday evening flight.",
        "I have my weekly Friday call with Berlin.",
        "I was born on a Sunday.",
    ],
)
def test_a_day_that_labels_a_thing_is_no_date(text):
    assert labels(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "I have yoga on Monday evenings.",
        "I signed up for pottery on Wednesday nights.",
        "I have yoga every Monday and Thursday.",
        "We meet every last Friday.",
        "I usually have lunch with Bo on Monday.",
        "I have choir on Tuesday each week.",
        "I work Tuesday, Wednesday and Saturday.",
        "Our bins go out on Wednesday.",
        "我每周一、周三和周五去健身。",
        "我通常周六去爬山。",
    ],
)
def test_a_day_that_comes_every_week_is_no_date(text):
    assert labels(text) == []


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("I leave on Friday.", ["2025-03-14"]),
        ("I have to work on Saturday.", ["2025-03-15"]),
        ("I run a marathon on Sunday.", ["2025-03-16"]),
        ("I have a meeting Tuesday afternoon.", ["2025-03-18"]),
        ("I never showed up on Friday.", ["2025-03-07"]),
        ("I met Tom Friday and saw her Monday.", ["2025-03-07", "2025-03-10"]),
        ("We arrived on the Friday.", ["2025-03-07"]),
        ("I was called Tuesday about the job.", ["2025-03-11"]),
        ("On Friday things went wrong.", ["2025-03-07"]),
        ("hi Today I ran", ["2025-03-12"]),
        ("I swam on Monday and Tuesday.", ["2025-03-10", "2025-03-11"]),
        ("My sister gets married Saturday.", ["2025-03-15"]),
        ("I'm invited on Sunday.", ["2025-03-16"]),
    ],
)
def test_one_day_keeps_its_date_on_the_side_that_its_tense_gives(text, dates):
    assert labels(text) == dates


def test_a_fact_keeps_a_weekly_day_as_it_was_said():
    (claim,) = extract(Utterance("I teach Sunday school on Friday evenings.", WEDNESDAY, None, None))
    assert (claim.text, claim.date) == ("User teaches Sunday school on Friday evenings.", None)
