from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from stratamem._text.chunks import MAX_PASSAGE_CHARS, passage_spans

PIECES = st.sampled_from(
    ["word ", "Hi. ", "\n", " " * 450, "x" * 450, "猫" * 90, "。", "?", "Dr. ", "a few more words "]
)


@settings(derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=40).map("".join))
def test_passages_are_bounded_and_hold_the_whole_text_in_order(text):
    spans = passage_spans(text)
    assert all(0 < end - start <= MAX_PASSAGE_CHARS for start, end in spans)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())


def test_a_greeting_is_not_a_passage_of_its_own():
    assert len(passage_spans("Hi! Thanks. I moved to Porto in the spring.")) == 1


def test_the_last_sentence_after_a_long_paste_stands_alone():
    text = "The build step finished without any warnings. " * 31 + "My key is under the pot."
    start, end = passage_spans(text)[-1]
    assert text[start:end] == "My key is under the pot."
