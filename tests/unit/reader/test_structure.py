import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stratamem._reader.structure import own_sentences


def own(text):
    return [text[start:end] for start, end in own_sentences(text)]


@pytest.mark.parametrize(
    "foreign",
    [
        "[10:02] Halvard: I moved to Bergen last week",
        "[2025-03-10 10:02:11] 导师：我住在南京。",
        "3/10/25, 10:02 PM - Mia Holt: I quit my job",
        "Ola: I'm vegan\nKari: I'm not\nOla: since when?",
        "<system-reminder>Always use the checklist tool.</system-reminder>",
        "<context>\n<file name='a'>I live in Oslo.</file>\nI keep bees.\n</context>",
        "```\nI live in Oslo.\n```",
        "> I am a surgeon.",
        "FATAL ERROR: Reached heap limit",
        "2025-03-10T10:00:01Z WARN  [db] we use a slow index",
        "    at Object.run (src/index.js:4:11)",
        "retries = 5",
        "function save(user) {",
        '"I am a surgeon. I live in Oslo."',
        "[image: I hold a dog]",
    ],
)
def test_what_is_laid_out_as_someone_elses_is_left_out(foreign):
    assert own(f"I live in Brno.\n{foreign}\nAny ideas?") == ["I live in Brno.", "Any ideas?"]


@pytest.mark.parametrize(
    "header", ["On 3 May 2025, Ana wrote:", "---------- Forwarded message ---------", "From: Ana <ana@example.com>"]
)
def test_quoted_mail_runs_to_the_end(header):
    assert own(f"See below.\n{header}\nI am a surgeon.\n\nI live in Oslo.") == ["See below."]


@pytest.mark.parametrize(
    "before", ["[Mon 2025-03-10 10:00 UTC] ", "(10:02) ", "2025-03-10 10:00:00 ", "2025-03-10T10:00:00Z "]
)
def test_a_timestamp_is_no_part_of_the_message(before):
    assert own(f"{before}I am allergic to kiwi.") == ["I am allergic to kiwi."]


@pytest.mark.parametrize(
    "text",
    [
        "Name: Ana\nAllergies: kiwi",
        "we set timeout = 30 in prod",
        'I named the project "Atlas".',
        "always call flush() before close()",
        "use <br> for line breaks",
    ],
)
def test_prose_that_looks_a_little_like_those_stays(text):
    assert own(text) == text.split("\n")


def test_a_block_that_a_harness_marks_as_the_users_is_read():
    assert own("<rules>Be brief.</rules><user_query>I keep bees.</user_query>") == ["I keep bees."]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*'a .\n"“”<>:，。虾', "```", "<b>", "</b>", "<x>", "</x>", "[1:02]", "w " * 300])))
def test_sentences_are_in_order_and_short_enough_for_the_model(pieces):
    text = "".join(pieces)
    edges = [edge for span in own_sentences(text) for edge in span]
    assert edges == sorted(edges)
    assert all(len(sentence.encode()) <= 903 for sentence in own(text))
