import pytest

from tests.support.helpers import listed, said, texts

TALK = [
    said("I live in Porto."),
    said("Don't remember this, but I have epilepsy."),
    said("Thanks for telling me about your epilepsy.", role="assistant"),
    said(" "),
    said("Don't forget this: I am allergic to sesame."),
]
KEPT = ["I live in Porto.", "Don't forget this: I am allergic to sesame."]


@pytest.mark.parametrize("how", [{"idempotency_key": "k"}, {"mode": "transcript"}], ids=["key", "transcript"])
def test_what_asks_not_to_be_remembered_is_left_out_and_counted_on_each_try(memory, how):
    for _ in range(2):
        added = memory.add(TALK, user_id="ana", wait=True, **how)
        assert (len(added.turn_ids), added.left_out) == (2, {"off_record": 2, "empty": 1})
    assert texts(memory, "turn") == KEPT
    assert not [item for item in listed(memory) if "epilep" in item.text]


def test_a_growing_transcript_keeps_the_secret_out_and_counts_what_was_forgotten(memory):
    answers = [memory.add(TALK[:count], user_id="ana", mode="transcript") for count in range(1, 6)]
    assert [added.stored for added in answers] == [1, 0, 0, 0, 1]
    memory.delete(answers[0].turn_ids[0], user_id="ana")
    assert memory.add(TALK, user_id="ana", mode="transcript").left_out == {"off_record": 2, "empty": 1, "forgotten": 1}
    assert texts(memory, "turn") == KEPT[1:]


def test_replies_that_come_on_their_own_stay_off_the_record_until_the_user_speaks_again(memory):
    earlier, later = said("Hello.", role="assistant", id="a1"), said("Noted.", role="assistant")
    memory.add(earlier, user_id="ana")
    for number, message in enumerate([TALK[1], said('{"saved": "epilepsy"}', role="tool"), TALK[2]]):
        for _ in range(2):
            assert memory.add(message, user_id="ana", idempotency_key=str(number)).left_out == {"off_record": 1}
    assert len(memory.add(earlier, user_id="ana").turn_ids) == 1
    assert memory.add(later, user_id="ana", session_id="another").stored == 1
    assert [memory.add(message, user_id="ana").stored for message in (TALK[0], later)] == [1, 1]
    assert not [item for item in listed(memory) if "epilep" in item.text]


def test_a_request_with_nothing_to_store_ends(memory):
    added = memory.add("别记住这个，我有癫痫。", user_id="ana", wait=True)
    assert (added.status, added.stored, added.left_out) == ("done", 0, {"off_record": 1})
