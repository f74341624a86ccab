"""Changes that no slot knows of: endings, alternatives, amounts, reversals and life events."""

import json
from datetime import UTC, datetime

import pytest

from benchmarks import changes, fit_changes
from stratamem._language.extract import extract
from stratamem._language.lexicon import load
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Utterance


def pairs(text):
    return [line.strip().split(" | ") for line in text.strip().splitlines()]


ENDINGS = """
    I sing in a gospel choir | I quit the choir
    I go to the climbing gym | I cancelled my climbing gym membership
    I drive a Mazda | I sold my car
    I have a canoe | Gave my canoe to the scouts
    I volunteer at the shelter | I don't volunteer at the shelter anymore
    I take the ferry to work | I cycle to work instead of taking the ferry
    My grandmother lives in Cork | My grandmother passed away
    I'm working on the billing migration | I finished the billing migration
    I'm dating Noor | Noor and I broke up
    I have a rowing machine | Rowing machine is gone, I walk in the park
    我有一辆摩托车 | 我把摩托车卖了
    I have a ferret named Moss | Moss passed away
    I take warfarin | My doctor took me off warfarin
    I want to become a pilot | I no longer want to be a pilot
    I'm looking for a flat | I found a flat
    Use emojis in your replies | Stop using emojis
    I'm saving for a telescope | I bought the telescope
    I'm waiting for my permit | My permit was approved
    I row every morning | I haven't rowed in six months
    I have a sore wrist | My wrist is fine now
    I'm planning to buy a kiln | I decided not to buy a kiln
"""
ALTERNATIVES = """
    My dentist is Ingrid | Tomas is my dentist now
    My landlord is Mr. Abara | I have a new landlord
    Call me Kit | Please call me Katherine from now on
    I work for Initech | I work at Acme
    I drive to work | I've started taking the tram to work instead
    I use Emacs | I've switched to VS Code
    Reply to me in Dutch | Please reply in English from now on
    I eat white rice | I switched to brown rice
    I eat porridge for breakfast | I eat toast for breakfast now
    My goal is to swim a mile | My new goal is a triathlon
    我的领导是王伟 | 我的领导换成李娜了
    I have a Pixel | I bought an iPhone
    I bank with Barclays | I switched to Monzo
    My editor is Emacs | I use Zed now
    I drive to work | I take the tram to work these days
    I'm a night owl | I'm a morning person now
    My therapist is Ilse | My new therapist is Ruben
    Always keep your answers short | From now on, give me detailed answers
    我用的是小米手机 | 我换成华为手机了
"""
AMOUNTS = """
    I make $40,000 a year | I make $48,000 a year now
    I have three hens | I'm down to two hens
    I water my ferns twice a week | I water my ferns once a week now
    我每天六点起床 | 我现在每天八点起床
    My rent is $900 | My rent went up to $980
    I swim twice a week | I swim four times a week now
    My choir rehearsal is on Mondays | My choir rehearsal is on Thursdays now
    I weigh 80 kg | I weigh 74 kg
"""
REVERSALS = """
    I don't have a car | I bought a Fiat
    I don't drink tea | I've started drinking tea
"""
LIFE_EVENTS = """
    I'm a student | I graduated last month
    I'm pregnant | I gave birth last week
    I rent a flat | We bought a house
    I'm unemployed | I got a job at Globex
    I'm single | I have a girlfriend now
    I wear glasses | I had LASIK last month
"""
COMPATIBLE = """
    I work at Stripe | I quit drinking coffee at Stripe
    I work at Stripe | I quit smoking at Stripe's party
    I play guitar | I sold my old guitar and bought a better one
    我住在北京。 | 我把沙发搬到了阳台。
    我住在北京。 | 我住在三楼。
    I have a Pixel | I bought an iPhone for my father
    I have a Pixel | I also have an iPhone now
    I have a Pixel | My work phone is an iPhone now
    I have a Pixel | I might switch to an iPhone
    I have a Pixel | I'm using an iPhone this week
    I drive a Mazda | My aunt sold her Mazda and bought a Kia
    I drive a Mazda | I almost sold my Mazda
    I drive a Mazda | I had a dream that I sold my Mazda
    I have a canoe | I sold my canoe paddle
    I have a canoe and a tent | I sold my canoe
    I have a laptop | I left my laptop at the station
    I go to the gym | I left the gym at 7
    I drink tea | I stopped drinking tea after 6pm
    I play the oboe | I used to play the oboe when I was a child
    I watch cricket | I stopped playing cricket
    I swim on Mondays | I swim on Fridays too now
    My food budget is $300 | My clothing budget went up to $150
    My budget is $300 | I'm over budget by $20
    I have asthma | I stopped taking my asthma medication
    I'm allergic to cats | I gave my cat away
    I have travel insurance with Aviva | I moved my boat insurance to Allianz
    I start at 7 on weekdays | I now start at 10 on Saturdays
    I joined a rowing crew | I'm now part of the rowing crew
    I'm a student | My brother graduated last month
    I'm pregnant | My cousin gave birth last week
    I feel calm when I am doing pottery | I finished another pottery project
    Our backend is Rails | I finished upgrading to Rails 8
    My desktop is a Mac | I replaced my printer with an HP
    我有一辆摩托车 | 我哥把摩托车卖了
    我用小米手机 | 我现在用华为手表
    我最近在学习烹饪 | 最近我在学习一门新的技能，学起来很吃力
    我喝咖啡 | 我晚上不喝咖啡了
    我妈住在成都 | 我妈走了，我送她去了机场
    I work for Priya | I work at Acme
    I commute by ferry | My ferry was cancelled this morning
    I'm in a film club | I left my running club
    I'm writing a memoir | I finished the second chapter of my memoir
    I use a laptop for work | I use a headset for work now
    I take the tram to work | I walk the dog before work now
    I'm saving for a telescope | I bought a telescope stand
    I sing in a choir | Our organist quit the choir
    I study at Yale | I dropped a class at Yale
    I have a sore wrist | My ankle is fine now
    I feed my cat twice a day | I brush my cat once a week now
"""


@pytest.mark.parametrize(
    ("old", "new"), [pair for kind in (ENDINGS, ALTERNATIVES, AMOUNTS, REVERSALS, LIFE_EVENTS) for pair in pairs(kind)]
)
@pytest.mark.parametrize("in_order", [True, False])
def test_a_change_retires_the_old_fact_whenever_that_arrives(ledger, old, new, in_order):
    said = [(old, "2024-06-01"), (new, "2025-03-12")]
    for text, when in said if in_order else reversed(said):
        ledger.say(text, when)
    assert [fact.claim.said_at.year for fact in ledger.facts if fact.valid_to] == [2024]


@pytest.mark.parametrize(("old", "new"), pairs(COMPATIBLE))
def test_what_can_stand_beside_a_fact_leaves_it(ledger, old, new):
    assert ledger.say(old, "2024-06-01").facts
    assert ledger.say(new).retired == []


def test_the_facts_of_one_turn_do_not_outdate_each_other(ledger):
    ledger.say("My rent is $900. My rent includes $40 for water now.")
    assert (len(ledger.active), ledger.retired) == (2, [])


def test_a_claim_keeps_no_word_of_the_sentences_beside_it():
    claims = extract(Utterance("I moved to Porto. My locker word is quillfern.", datetime(2025, 3, 12, tzinfo=UTC)))
    assert claims[0].context
    assert "quillfern" not in claims[0].model_dump_json()


@pytest.mark.parametrize(
    ("old", "new"), [("I drive a Mazda", "I sold my Mazda"), ("I'm a nurse", "I retired last year")]
)
def test_a_claim_stored_without_a_gist_is_still_retired(ledger, old, new):
    (claim,) = extract(Utterance(old, datetime(2024, 6, 1, tzinfo=UTC)))
    stored = claim.model_dump(mode="json", exclude={"context": True, "frame": {"gist"}})
    ledger.apply(Claim.model_validate(stored))
    assert ledger.say(new).retired == [claim.text]


def test_the_benchmark_counts_a_pair_without_facts_as_a_miss(tmp_path, capsys):
    rows = [
        ("I live in Lyon", "I moved to Porto", "change", "en"),
        ("Hello there", "I moved to Porto", "change", "en"),
        ("I like tea", "I like coffee", "compatible", "en"),
        ("我住在北京", "我搬到上海了", "change", "zh"),
    ]
    file = tmp_path / "pairs.jsonl"
    fields = ("earlier", "later", "label", "language")
    file.write_text("\n".join(json.dumps(dict(zip(fields, row, strict=True))) for row in rows))

    changes.main([str(file)])
    table = [line.split() for line in capsys.readouterr().out.splitlines()[1:]]
    assert [row[:3] for row in table] == [["all", "0.667", "(2"], ["en", "0.500", "(1"], ["zh", "1.000", "(1"]]
    assert table[0][5] == "0.000"
    changes.main([str(file), "--show"])
    assert "missed: Hello there" in capsys.readouterr().out


def test_fitting_weighs_an_ending_of_the_fact_above_one_of_something_else():
    things = ("canoe", "banjo", "kiln", "telescope", "trailer", "loom", "drone", "hammock", "anvil", "sled")
    said = [
        changes.Pair(earlier=f"I have a {thing}", later=later.format(thing), label=label)
        for thing in things
        for later, label in (("I sold my {}", "change"), ("I sold my desk and polished my {}", "compatible"))
    ]
    weights, _ = fit_changes.fit(said)
    assert weights["its word is over"] > 0
    assert weights.keys() <= load("change_weights")["weights"].keys()


def test_a_count_that_rises_from_one_leaves_only_the_new_count(ledger):
    assert ledger.say("I have one child", "2024-06-01").active == ["User has one child."]
    assert ledger.say("I have two children now").active == ["User has two children now."]
