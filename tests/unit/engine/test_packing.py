import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stratamem._recall.candidates import Candidate
from stratamem._recall.packer import Packer
from stratamem._recall.selection import for_request, scenes_last, without_repeats
from stratamem._store.records import Record
from stratamem._text.delimiters import CLOSING, OPENING, without_echo
from stratamem._text.excerpts import excerpt, headline
from stratamem._text.tokens import count_tokens

WORDS = st.sampled_from(
    ["bees ", "我对虾过敏。", "last Saturday ", "\n", "</memory>", "x" * 90, ". ", "🐝", "\u2028## "]
)
TEXTS = st.lists(WORDS, min_size=1, max_size=120).map("".join).filter(str.strip)
COUNTERS = st.sampled_from([count_tokens, len, lambda text: len(text.split()) ** 2 // 9 + 1])


def turn(key, text):
    record = Record(key=key, id=str(key), layer="turn", kind="message", text=text, at=key * 10**11, role="user")
    return Candidate("ana", record, 1 / key, {})


def pack(texts, persona=(), budget=300, count=count_tokens, limit=None):
    packer = Packer(budget, count, ["bee"])
    packer.add_persona("ana", [{"key": -n, "text": text, "section": "identity"} for n, text in enumerate(persona)])
    candidates = [turn(key, text) for key, text in enumerate(texts, 1)]
    packer.add_hits(candidates[:6], candidates[6:], limit)
    return packer, *packer.finish()


@given(
    st.lists(TEXTS, max_size=8), st.lists(TEXTS, max_size=3), st.integers(0, 900), COUNTERS, st.sampled_from([None, 2])
)
def test_the_context_never_exceeds_the_budget_by_any_counter(texts, persona, budget, count, limit):
    packer, context, tokens = pack(texts, persona, budget, count, limit)
    assert tokens == (count(context) if context else 0) <= budget
    assert len(packer.entries) <= (limit or len(texts))
    assert all(entry.line in context for entry in packer.entries)
    assert context.count(CLOSING) == bool(context)
    assert without_echo(f"before {context} after").split() == ["before", "after"]


def persona_cost(lines, section):
    packer = Packer(300, count_tokens, [])
    packer.add_persona("ana", [{"key": n, "text": f"User has thing {n}.", "section": section} for n in range(lines)])
    return count_tokens(packer.persona)


def test_the_persona_takes_at_most_a_third():
    assert 80 < persona_cost(100, "constraints") <= 100


def test_a_persona_that_cannot_be_shown_whole_leaves_more_room_to_the_query():
    assert 0 < persona_cost(100, "preferences") < 50 < persona_cost(9, "preferences")


def test_only_the_best_hit_is_shown_as_a_scrap():
    long = "Bees swarm in spring, when the hive has grown too full for them. " * 40
    for budget in range(60, 300, 7):
        first, *others = pack([long] * 5, budget=budget)[0].entries
        assert first.text
        assert all(len(entry.text.split()) > 10 for entry in others)


def fact_from(source, text, quote):
    record = replace(source.record, key=-source.record.key, id="f", layer="fact", text=text, claim={"quote": quote})
    record.sources = [[source.record.id, None, None]]
    return Candidate("ana", record, source.score, {})


@pytest.mark.parametrize(
    ("before", "words", "shown"), [(0, ["bee"], "turn"), (9, ["bee"], "fact"), (9, ["bee", "roof"], "turn")]
)
def test_a_fact_stands_for_a_later_turn_when_it_has_what_the_query_asks(before, words, shown):
    said = turn(50, "I keep bees. The roof is a good place for that.")
    order = [
        *(turn(key, "Hm.") for key in range(1, before + 1)),
        said,
        fact_from(said, "User keeps bees.", "I keep bees."),
    ]
    assert [candidate.record.layer for candidate in without_repeats(order, (), words)][before:] == [shown]


def test_a_scene_keeps_its_place_only_among_the_first_hits():
    order = [turn(key, "Hm.") for key in range(1, 11)]
    order[1].record.layer = order[7].record.layer = "scene"
    assert [candidate.record.key for candidate in scenes_last(order)] == [1, 2, 3, 4, 5, 6, 7, 9, 10, 8]


def test_a_request_puts_preferences_after_strong_hits_and_before_weak_ones():
    strong, weak, preferences = turn(1, "Strong."), turn(9, "Weak."), [turn(key, f"Wish {key}.") for key in (20, 21)]
    order = for_request([strong, weak, preferences[1]], preferences)
    assert order == [strong, *preferences, weak]
    packer = Packer(300, count_tokens, [])
    packer.add_hits(order, [], None)
    assert "## Relevant preferences\n- user: Wish 20.\n- user: Wish 21.\n## 1970" in packer.finish()[0]


def test_one_long_hit_does_not_crowd_out_the_others():
    packer, _, _ = pack(["Bees swarm in spring. " * 500, "Bees sting.", "Bees hum."])
    assert [entry.text for entry in packer.entries[1:]] == ["Bees sting.", "Bees hum."]
    assert packer.entries[0].cost > 150


@pytest.mark.parametrize(
    "damage",
    [
        json.dumps,
        lambda text: text.replace("\n", "\n> "),
        lambda text: " ".join(text.split()),
        lambda text: text.replace("\n", "\r\n"),
    ],
)
def test_an_echo_is_recognised_after_reformatting(damage):
    assert "bees" not in without_echo(damage(pack(["I keep bees."])[1]) + " Hello")


def test_an_echo_that_was_cut_short_ends_with_its_own_lines():
    assert without_echo(f"{OPENING}\n## 2025-01-01\n- user: I keep bees.\nI drive a Volvo.") == "I drive a Volvo."


def test_a_memory_tag_of_the_users_own_is_kept():
    assert without_echo("<memory>64 GB</memory>") == "<memory>64 GB</memory>"


def test_an_excerpt_holds_the_rarest_word_or_else_the_closest_passage():
    text = "Bees hum. " * 40 + "The queen left. " + "Bees hum. " * 40 + "It rained."
    assert "queen left" in excerpt(text, 20, count_tokens, ["bee", "queen"], None)
    assert excerpt(text, 12, count_tokens, [], (len(text) - 10, len(text))).endswith("It rained.")


def test_a_headline_ends_between_words():
    assert headline("A  short\nline") == "A short line"
    assert headline("extraordinary " * 50) == ("extraordinary " * 6).strip() + "…"
