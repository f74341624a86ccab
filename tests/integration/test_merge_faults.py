"""Merges that meet resent messages, forgets and each other."""

import pytest

from stratamem import ConflictError
from stratamem._lifecycle.retention import CleanUp
from tests.support.helpers import fact_about, said, texts

pytestmark = pytest.mark.usefixtures("scripted_reader")

SECRET = said("My locker code word is quillfern.", id="m1")
TWO_THINGS = said("I keep bees. My locker code word is quillfern.", id="m1")
MODES = ["append", "transcript"]


@pytest.mark.parametrize("mode", MODES)
def test_what_a_visitor_forgot_stays_out_of_each_account_that_it_was_merged_into(open_memory, mode):
    memory = open_memory()
    memory.add(SECRET, user_id="visitor")
    memory.forget(user_id="visitor", session_id="default")
    for account in ("ana", "rui", "ana", "bea"):
        memory.merge(user_id="visitor", into=account)
    memory.merge(user_id="rui", into="caio")
    for account in ("ana", "bea", "caio"):
        assert memory.add(SECRET, user_id=account, mode=mode).stored == 0


def test_what_a_visitor_said_after_the_merge_is_not_taken_for_forgotten(open_memory):
    memory = open_memory()
    memory.add("I keep bees.", user_id="visitor")
    memory.merge(user_id="visitor", into="ana")
    memory.add("I drive a Volvo.", user_id="visitor")
    memory.add(["I keep bees.", "I drive a Volvo."], user_id="ana", mode="transcript")
    assert texts(memory, "turn") == ["I keep bees.", "I drive a Volvo."]


@pytest.mark.parametrize("mode", MODES)
def test_both_users_messages_can_be_sent_again_when_they_shared_an_id(open_memory, mode):
    memory = open_memory()
    sent = {"ana": said("I keep bees.", id="m1"), "visitor": said("I drive a Volvo.", id="m1")}
    first = {user: memory.add(message, user_id=user).turn_ids for user, message in sent.items()}
    memory.merge(user_id="visitor", into="ana")
    assert {user: memory.add(message, user_id="ana", mode=mode).turn_ids for user, message in sent.items()} == first
    with pytest.raises(ConflictError):
        memory.add(said("I play the oboe.", id="m1"), user_id="ana", mode=mode)


@pytest.mark.parametrize("mode", MODES)
def test_a_shortened_turn_that_was_merged_there_and_back_can_be_sent_again(open_memory, mode):
    memory = open_memory()
    memory.add(TWO_THINGS, user_id="ana", wait=True)
    memory.delete(fact_about(memory, "quillfern").id, user_id="ana")
    memory.merge(user_id="ana", into="rui")
    memory.merge(user_id="rui", into="ana")
    assert memory.add(TWO_THINGS, user_id="ana", mode=mode).stored == 0
    assert texts(memory, "turn") == ["I keep bees. […]"]


def test_a_fact_stays_superseded_through_a_merge_after_its_successor_was_forgotten(open_memory):
    memory = open_memory()
    moves = [said("I live in Lisbon.", "2024-01-05"), said("I live in Porto.", "2025-01-05")]
    memory.add(moves, user_id="visitor", wait=True)
    memory.delete(fact_about(memory, "Porto", "visitor").id, user_id="visitor")
    memory.merge(user_id="visitor", into="ana", wait=True)
    assert fact_about(memory, "Lisbon").status == "superseded"
    assert memory.persona(user_id="ana").text == ""


def test_a_fact_that_outlived_the_talk_around_it_survives_a_merge(open_memory):
    memory = open_memory(retention={"turn_days": 30})
    talk = [said("Where do you live?", "2024-01-05", role="assistant"), said("Porto.", "2024-01-05")]
    memory.add(talk, user_id="visitor", wait=True)
    CleanUp(memory.engine).run()
    assert texts(memory, "fact", "visitor") == ["User lives in Porto."]
    memory.merge(user_id="visitor", into="ana", wait=True)
    assert texts(memory, "fact") == ["User lives in Porto."]
