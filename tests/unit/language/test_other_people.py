"""The people of a user's life, once they go by their names alone."""

import pytest


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Oddny is allergic to kiwi, what can I bake?", "Oddny is allergic to kiwi."),
        ("Noah has a sesame allergy", "Noah has a sesame allergy."),
        ("Nina is vegan", "Nina is vegan."),
        ("豆豆对花生过敏", "用户提到豆豆对花生过敏。"),
        ("从小对花粉过敏", "用户从小对花粉过敏。"),
    ],
)
def test_a_limit_is_kept_under_the_name_of_the_one_who_has_it(ledger, text, fact):
    (known,) = ledger.say(text).facts
    assert (known.claim.text, known.claim.section) == (fact, "constraints")
    assert not [triple for triple in known.claim.relations if "豆豆" in triple.object]


@pytest.mark.parametrize("text", ["Hummus is vegan", "Cats are allergic to onions", "Nobody is allergic to water"])
def test_a_first_word_is_no_name_for_its_capital(ledger, text):
    assert ledger.say(text).active == []


@pytest.mark.parametrize(
    ("old", "new", "outdated"),
    [
        ("My sister Emily lives in Denver", "Emily moved to Oslo", True),
        ("My cousin James works at Google", "James works at Siemens now", True),
        ("My husband Yusuf is vegetarian", "Yusuf is not vegetarian anymore", True),
        ("My mum Ann lives in Leeds", "My mum moved to York", True),
        ("Emily lives in Denver", "My sister Emily moved to Oslo", True),
        ("My sister Emily lives in Denver", "Emma moved to Oslo", False),
        ("My sister Emily lives in Denver", "My sister moved to Oslo", False),
        ("My sister Emily lives in Denver", "My friend Emily moved to Oslo", False),
        ("My sister Emily lives in Denver", "Emily lives in Oslo", False),
    ],
)
def test_news_of_a_name_outdates_what_was_said_of_its_bearer(ledger, old, new, outdated):
    ledger.say(old, "2025-01-05").say(new)
    assert (ledger.facts[0].valid_to is not None) is outdated


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Hello, this is Ines Okafor", ["User's name is Ines Okafor."]),
        ("hi this is Tove from Brightwell", ["User is Tove from Brightwell."]),
        ("This is Ines Okafor", []),
        ("Hi, this is Great", []),
        ("coeliac btw", ["User is coeliac."]),
    ],
)
def test_users_introduce_themselves(ledger, text, facts):
    assert ledger.say(text).active == facts


def test_what_follows_a_job_is_no_name(ledger):
    assert ledger.say("I'm a designer, mostly Sketch").active == ["User is a designer, mostly Sketch."]
