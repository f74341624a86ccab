"""Nothing here is timed. Steps are counted, or the input is so long that a quadratic cost would take an hour."""

import re
import sys
from datetime import UTC, datetime
from itertools import product

import pytest

from benchmarks import patterns
from stratamem._language.chinese import script
from stratamem._language.chinese import statements as chinese_statements
from stratamem._language.chinese.changes import gist_of_matter
from stratamem._language.extract import extract, parse_statement
from stratamem._language.graph import chinese, english
from stratamem._language.graph.kinds import of_noun
from stratamem._language.outline import amount_kinds, is_plain
from stratamem._mirror import documents
from stratamem._schemas.reader import Utterance
from stratamem._text.terms import fold, terms

AT = datetime(2025, 3, 12, tzinfo=UTC)
MILLION = 1_000_000


def steps_to_read(text):
    steps = 0

    def count(*_):
        nonlocal steps
        steps += 1
        return count

    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        extract(Utterance(text, AT))
        parse_statement(text, kind=None, speaker=None, at=AT)
    finally:
        sys.settrace(tracer)
    return steps


@pytest.mark.parametrize(
    ("before", "repeated", "after"),
    [("", "I sold ", "my van."), ("", "I can't ", "eat figs anymore."), ("", "I think ", "I like tea.")],
)
def test_twice_the_sentence_takes_about_twice_the_steps(before, repeated, after):
    times = 580 // len(repeated)
    steps_to_read(before + repeated + after)
    short, long = (steps_to_read(before + repeated * each + after) for each in (times, 2 * times))
    assert long < 2.4 * short


@pytest.mark.parametrize(("finder", "me", "link"), [(chinese, "用户", "的妈妈"), (english, "User", "'s sister")])
def test_a_chain_of_owners_does_not_name_every_link_by_all_before_it(finder, me, link):
    text = me + link * 1000
    assert 0 < sum(len(entity.name) for entity in finder.find(text, me, having=True).entities) < 2 * len(text)


@pytest.mark.parametrize("marks", ["\u0f73", "\u0316\u0301\u0334", "\u20d0\u0640\u20d2", "\uff9e\u0334\u0301"])
def test_a_word_is_found_after_a_million_combining_marks(marks):
    assert terms("a" + marks * (MILLION // len(marks)) + " Cafe\u0301")[-1] == "cafe"


@pytest.mark.parametrize("word", ["Cafe\u0301 ", "か\u3099", "\u1112\u1161\u11ab ", "Ёлка ", "ｶﾞ茶"])
@pytest.mark.parametrize("shift", range(4))
def test_a_long_text_is_folded_as_its_words_are(word, shift):
    assert fold("x" * shift + word * 400) == "x" * shift + fold(word) * 400


def test_a_million_stops_are_no_words():
    assert is_plain("User sails " + "." * MILLION)


@pytest.mark.parametrize("unit", ["1", "1 "])
def test_a_million_digits_that_end_badly_are_no_amount(unit):
    assert not list(amount_kinds([unit * (MILLION // len(unit)) + "\nx"]))


def test_particles_are_taken_from_the_end_only():
    text = "吧" * MILLION + "好"
    assert chinese_statements._ENDING.sub("", text + "吧！") == text


def test_a_date_is_dropped_only_from_what_has_happened():
    assert gist_of_matter("租约于2024年到期了") == gist_of_matter("租约到期了")


@pytest.mark.parametrize(
    ("pattern", "spoiler"), [(r"key=\s*\s*x", "key=    "), (r"<(?:a+)+>", "<aaaa"), (r"(?:ab,)*c", "ab,ab,")]
)
def test_the_sweep_of_patterns_builds_the_input_that_makes_one_backtrack(pattern, spoiler):
    texts = [attack.text(12) for attack in patterns.attacks(re.compile(pattern))]
    assert any(text.startswith(spoiler) for text in texts)


def test_the_kind_of_a_long_chinese_phrase_is_read_from_its_end():
    assert of_noun("很" * MILLION + "医院") == of_noun("医院") is not None


@pytest.mark.parametrize("unit", ["Ana's friend . ", "examples?"])
def test_twice_the_note_takes_about_twice_the_steps(unit):
    short, long = (steps_to_read("Do you want more " + unit * times) for times in (300, 600))
    assert long < 2.1 * short


def test_a_name_with_endless_aliases_keeps_the_first_ones():
    names = ["Z" + "".join(letters) for letters in product("bdfgk", "aeiou", "lmnpr")]
    note = parse_statement(" ".join(f"Ana, also called {name}." for name in names), kind=None, speaker=None, at=AT)
    assert note.entities[0].aliases == names[:32]


def test_a_long_note_in_traditional_characters_is_read_once_for_all_its_names(monkeypatch):
    text, read, simplified = "我的貓叫豆豆，" * 200, [], script.simplified
    monkeypatch.setattr(script, "simplified", lambda source: read.append(source) or simplified(source))
    assert "豆豆" in [entity.name for entity in chinese.find(text, "用户", having=True).entities]
    assert read.count(text) == 1


@pytest.mark.parametrize("lead", ["\n" * MILLION, "id" + "." * MILLION + " x\n"], ids=["blank lines", "stops"])
def test_a_mirrored_files_id_is_found_after_a_million_characters_that_are_not_it(lead):
    text = f"{lead}id: gate\n"
    assert (documents._ID_LINE.search(text)[1], documents._STAMP_LINE.search(text)) == ("gate", None)
