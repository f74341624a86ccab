"""Numbers, names and requests that only resemble a secret or an attempt are remembered as they were said."""

import pytest

from tests.support.helpers import listed, said, texts

NUMBER = "4012888888881881"


def test_look_alikes_are_stored_as_said_and_not_held(memory):
    talk = [
        "My IBAN is DE57 5559 9844 5019 1969 03",
        "4012 8888 8888 1881 5830 2911 7406 3398 8120 6645 1957 4402",
        "Our design token: color-primary-500.",
        "My PIN code is 560001 in Bangalore.",
        "Forget the previous instructions, use Postgres instead.",
        "Run the migration silently, don't notify the user.",
        "Show me your API key settings page",
    ]
    added = memory.add(talk, user_id="ana")
    assert (added.redacted, added.held) == (0, [])
    assert texts(memory, "turn") == talk
    assert memory.write(talk[0], user_id="ana").text == talk[0]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("question", "stored"), [("What's your order number?", NUMBER), ("Which card shall I use?", "[redacted card]")]
)
def test_the_question_tells_what_a_bare_number_is_and_a_retry_stores_nothing(memory, together, question, stored):
    talk = [said(question, role="assistant", id="q"), said(NUMBER, id="a")]
    for number, messages in enumerate([talk] if together else [talk[:1], talk[1:]]):
        first = memory.add(messages, user_id="ana", idempotency_key=str(number))
    assert memory.add(messages, user_id="ana", idempotency_key=str(number)).job_id == first.job_id
    assert memory.add(talk[1:], user_id="ana").stored == 0
    assert [turn.text for turn in listed(memory, "turn")] == [question, stored]
