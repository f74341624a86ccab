import pytest
from hypothesis import given
from hypothesis import strategies as st

from stratamem._pipeline.capture.dedup import align


def new_in(known, sent):
    return "".join(message for message, place in zip(sent, align(known, sent), strict=True) if place is None)


@pytest.mark.parametrize(
    ("known", "sent", "new"),
    [
        pytest.param("", "ab", "ab", id="first request"),
        pytest.param("ayb", "ayby", "y", id="the same word again"),
        pytest.param("abcd", "ab", "", id="a late resend"),
        pytest.param("abc", "aXcd", "Xd", id="an edited message"),
        pytest.param("Sabc", "Tabcd", "Td", id="a changed system prompt"),
        pytest.param("yabc", "bcy", "y", id="a trimmed history"),
        pytest.param("Syabc", "Sbcy", "y", id="a trimmed history under its system prompt"),
    ],
)
def test_only_what_is_new_is_kept(known, sent, new):
    assert new_in(known, sent) == new


@given(st.text("abc", max_size=30), st.lists(st.integers(0, 30), max_size=10))
def test_resending_any_beginnings_of_a_chat_stores_each_message_once(chat, ends):
    stored = ""
    for end in [*ends, len(chat)]:
        stored += new_in(stored, chat[:end])
    assert stored == chat


@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_a_message_is_only_ever_matched_with_its_equal_and_once(known, sent):
    places = [(message, place) for message, place in zip(sent, align(known, sent), strict=True) if place is not None]
    assert all(known[place] == message for message, place in places)
    assert len({place for _, place in places}) == len(places)
