from dataclasses import replace
from datetime import UTC, datetime
from itertools import permutations

import pytest

from stratamem._language.extract import parse_statement

EARLY = datetime(2024, 1, 1, tzinfo=UTC)


def pairs(text):
    return [line.strip().split(" | ") for line in text.strip().splitlines()]


CHANGES = pairs("""
    I live in Lyon | I moved to Porto
    I live in Lyon. | I live in Porto now.
    I'm based in Berlin | We relocated to Lisbon last month
    i live in denver | just moved to austin
    My home is in Leeds | I've moved from Leeds to York
    I live in Lyon | I don't live in Lyon anymore
    I live in Lyon | I used to live in Lyon
    I live in Boston | These days I'm living in Seattle
    I love steak | I no longer eat meat
    I love steak | I've gone vegetarian
    I really enjoy eating bacon | I stopped eating meat
    I eat a lot of cheese | I gave up dairy
    My favourite food is steak | I don't eat meat anymore
    I'm vegetarian | I'm not vegetarian anymore
    I'm vegan | I eat meat again
    I'm a vegetarian | I'm vegan now
    I work at Acme | I started at Globex last week
    I work at Acme | I joined Globex
    I work at Acme | I started a new job at Globex
    I work for Acme | I left Acme
    I work at Acme | I quit my job
    I work at Acme | I got laid off
    I'm a nurse at Mercy | I work at Globex now
    I work at Acme as a designer | I'm a teacher now
    I'm a nurse | I work as a teacher now
    I'm a teacher | I retired last year
    I drive a Volvo | I sold my Volvo
    I drive a Volvo | I drive a Tesla now
    I have a Volvo | I sold the Volvo
    I have a dog named Rex | My dog Rex passed away
    I smoke | I quit smoking
    I drink coffee every morning | I've stopped drinking coffee
    I play chess on Mondays | I don't play chess anymore
    I go to the gym every day | I no longer go to the gym
    I like jazz | I can't stand jazz
    I hate olives | I love olives now
    I'm allergic to sesame | I'm not allergic to sesame
    I'm single | I got married last month
    I'm married | I'm divorced
    I'm 34 | I just turned 35
    I have two kids | I have three kids now
    My name is Ana | My name is Anna
    My favorite color is blue | My favourite colour is green
    My phone number is 555-0100 | My new phone number is 555-0199
    My budget is $500 | My budget is now $800
    The deadline is March 15 | The deadline is now April 2
    My sister lives in Rome | My sister moved to Milan
    I use Vim | I switched from Vim to Emacs
    I live in Lyon | Actually, I live in Lisbon, not Lyon
    I wake up at 6am | I wake up at 8am now
    I prefer window seats | I prefer aisle seats now
    I am learning Spanish | I stopped learning Spanish
    I am allergic to eggs | I have outgrown my egg allergy
    I prefer tea over coffee | I prefer coffee over tea
    Always answer in French | From now on, reply in German
    We decided to use Postgres | We decided to use MySQL instead of Postgres
    我住在北京 | 我搬到上海了
    我喜欢吃牛排 | 我不再吃肉了
    我在腾讯工作 | 我辞职了
    我在腾讯工作 | 我现在在华为上班
    我对虾过敏 | 我对虾不过敏
    我喜欢喝咖啡 | 我戒咖啡了
    我抽烟 | 我戒烟了
    我喜欢跑步 | 我不喜欢跑步了
""")

COMPATIBLE = pairs("""
    I play chess on Mondays | My sister plays chess on Fridays
    I play chess on Mondays | I play chess on Fridays
    I play chess on Mondays | I don't play chess on Fridays
    I like tea | I like coffee
    I like tea | I don't like green tea
    I like tea | I like green tea
    I love coffee | I don't like coffee cake
    I live in Porto | I might move to Oslo
    I live in Porto | I'm moving to Oslo next year
    I live in Porto | I want to live in Oslo
    I live in Porto | I'm thinking about moving to Oslo
    I live in Porto | I almost moved to Oslo
    I live in Porto | I lived in Graz for three years
    I live in Porto | I moved to Graz when I was ten
    I live in Porto | I moved to Graz in 2010
    I live in Porto | I live in Portugal
    I live in Porto | I live in a small flat
    I live in Porto | I moved to the platform team
    I live in Porto | We moved to Postgres
    I live in Porto | I left Porto on Friday for a conference
    I live in Porto | My brother lives in Oslo
    I live in Porto | I'm from Graz
    My friend lives in Oslo | My friend lives in Rome
    I work at Acme | I also work at Globex
    I work at Acme | I work at night
    I work at Acme | I joined Toastmasters Club
    I'm a nurse | I'm a mother
    I'm a nurse | I'm a good driver
    I have a dog | I have a cat
    I have a dog named Rex | I have a dog named Bo
    I speak French | I speak German
    I work at Acme | I work at the library on Saturdays
    I prefer window seats | I prefer green tea now
    I use Python | I use Rust now
    I'm allergic to nuts | I'm allergic to pine nuts
    I'm allergic to nuts and sesame | I'm not allergic to nuts
    I'm vegetarian | I'm gluten-free
    I love oat milk | I gave up dairy
    I love steak | I no longer eat pork
    I love steak | I no longer eat meat on Fridays
    I don't eat meat | I don't eat meat on Fridays
    I drink coffee | I didn't drink coffee yesterday
    I ran a 10k on 2024-03-02 | I ran a 10k on 2024-04-06
    My goal is to run a marathon | My goal is to learn Welsh
    We decided to use Postgres | We decided to use Redis
    我对虾过敏 | 我对蟹过敏
    我喜欢茶 | 我喜欢咖啡
    我住在北京 | 我可能搬到上海
    我住在北京 | 我以前住在上海
    我住在北京 | 我姐姐住在上海
""")


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_change_retires_the_old_fact(ledger, old, new):
    ledger.say(old, "2024-01-01").say(new)
    assert [fact.valid_to is not None for fact in ledger.facts] == [True, False]


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_an_old_statement_that_arrives_late_is_already_outdated(ledger, old, new):
    ledger.say(new).say(old, "2019-01-01")
    assert [fact.valid_to is not None for fact in ledger.facts] == [False, True]


@pytest.mark.parametrize(("old", "new"), COMPATIBLE)
def test_compatible_statements_are_both_kept(ledger, old, new):
    ledger.say(old, "2024-06-01").say(new)
    assert ledger.facts[0].valid_to is None
    assert all(decision.action == "add" for decision in ledger.decisions)


@pytest.mark.parametrize(
    ("first", "again"),
    pairs("""
        I drive a Volvo | i drive a volvo!
        I live in Porto | I'm based in Porto
        I moved to Porto | I still live in Porto
        I'm allergic to sesame | I have a sesame allergy
        I love jazz | I'm a big fan of jazz
        I have a dog named Rex | I have a dog
        我对虾过敏 | 我对虾过敏啊
    """),
)
def test_a_repeat_adds_no_fact(ledger, first, again):
    ledger.say(first).say(again)
    assert [decision.action for decision in ledger.decisions] == ["add", "repeat"]


def test_more_detail_updates_the_fact(ledger):
    assert ledger.say("I have a dog").say("I have a dog named Rex").active == ["User has a dog named Rex."]


@pytest.mark.parametrize(
    "order",
    list(
        permutations(
            [("I live in Lyon", "2024-01-10"), ("I moved to Porto", "2025-02-01"), ("I live in Graz", "2019-05-05")]
        )
    ),
)
def test_the_timeline_is_the_same_in_any_order_of_arrival(ledger, order):
    for text, when in order:
        ledger.say(text, when)
    assert ledger.active == ["User moved to Porto."]
    assert ledger.as_of("2024-07-01") == ["User lives in Lyon."]
    assert ledger.as_of("2020-01-01") == ["User lives in Graz."]


def test_moving_back_is_a_new_fact_even_at_one_timestamp(ledger):
    ledger.say("I live in Lyon").say("I moved to Porto").say("I live in Lyon")
    assert (ledger.active, len(ledger.retired)) == (["User lives in Lyon."], 2)


def test_a_late_repeat_inside_a_retired_interval_is_a_repeat(ledger):
    ledger.say("I live in Lyon", "2020-01-01").say("I moved to Porto").say("I live in Lyon", "2022-01-01")
    assert (ledger.decisions[-1].action, ledger.active) == ("repeat", ["User moved to Porto."])


def test_a_late_statement_does_not_retire_a_fact_confirmed_since(ledger):
    ledger.say("I live in Lyon", "2020-01-01").say("I live in Lyon").say("I live in Graz", "2022-01-01")
    assert ledger.active == ["User lives in Lyon."]


def test_speakers_never_merge_or_collide(ledger):
    ledger.say("I live in Lyon", speaker="Ana").say("I live in Lyon", speaker="Bo").say("I live in Oslo", speaker="Cy")
    assert len(ledger.active) == 3


def test_repeating_a_corrected_statement_leaves_the_correction(ledger):
    (fact,) = ledger.say("I live in Lyon", "2024-01-01").facts
    corrected = parse_statement("User lives in Lille.", kind=None, speaker=None, at=EARLY)
    ledger.facts[0] = replace(fact, claim=corrected, corrected_from=fact.claim)
    assert ledger.say("I live in Lyon").active == ["User lives in Lille."]


def test_a_note_is_retired_only_in_a_single_valued_slot(ledger):
    for text in ("User lives in Lyon.", "User loves steak."):
        ledger.apply(parse_statement(text, kind="note", speaker=None, at=EARLY))
    assert ledger.say("I moved to Porto. I no longer eat meat.").retired == ["User lives in Lyon."]
