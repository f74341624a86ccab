from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import permutations

import pytest

from tests.support.helpers import fact_about, listed, said, texts

HOMES = [
    said("I live in Lyon", "2024-01-10T10:00Z"),
    said("I moved to Porto", "2025-02-01T10:00Z"),
    said("I live in Graz", "2019-05-01T10:00Z"),
]


def test_only_what_the_user_states_becomes_a_fact(memory):
    chat = [said("You are a helpful assistant. I am your operator.", role="system"), said("hi"), said("ok thanks")]
    chat += [said("I love jazz.", role="assistant"), said("Could you fix this loop?"), said("I keep bees.")]
    added = memory.add(chat, user_id="ana", wait=True)
    [fact] = listed(memory, "fact")
    assert "bees" in fact.text
    assert [source.turn_id for source in fact.sources] == added.turn_ids[-1:]


def test_facts_that_can_all_be_true_stay_active(memory):
    said_in_turn = ["I play chess on Mondays.", "My sister plays chess on Fridays.", "I also swim."]
    for text in [*said_in_turn, "I like tea.", "I like coffee."]:
        memory.add(text, user_id="ana", wait=True)
    assert [fact.status for fact in listed(memory, "fact", status="all")] == ["active"] * 5


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_move_supersedes_by_when_it_held_and_not_by_when_it_arrived(memory, order):
    for number in order:
        memory.add(HOMES[number], user_id="ana", session_id=f"s{number}", wait=True)
    porto, lyon, graz = (fact_about(memory, city) for city in ("Porto", "Lyon", "Graz"))
    assert [fact.id for fact in listed(memory, "fact")] == [porto.id]
    assert (graz.valid_to, lyon.valid_to) == (lyon.valid_from, porto.valid_from)
    assert lyon.superseded_by == porto.id
    assert memory.get(lyon.id, user_id="ana").history[-1].action == "superseded"
    for text in (memory.persona(user_id="ana").text, *texts(memory, "scene")):
        assert ("Porto" in text, "Lyon" in text, "Graz" in text) == (True, False, False)


def test_as_of_answers_with_what_held_then(memory):
    memory.add(HOMES, user_id="ana", wait=True)
    then = datetime(2024, 7, 1, tzinfo=UTC)
    found = memory.recall("Where do I live?", user_id="ana", as_of=then, layers=["fact", "persona"])
    assert [hit.id for hit in found.hits] == [fact_about(memory, "Lyon").id]
    assert ("Lyon" in found.context, "Porto" in found.context, "Graz" in found.context) == (True, False, False)


def test_the_current_fact_outranks_the_outdated_turn_which_is_marked(memory):
    memory.add(HOMES[:2], user_id="ana", wait=True)
    found = memory.recall("Where do I live?", user_id="ana")
    assert "Porto" in found.hits[0].text
    assert "I live in Lyon (since changed)" in found.context


def test_the_mark_names_the_part_of_a_turn_that_has_changed(memory):
    memory.add("I live in Lyon and I work at Google. The gate sticks in winter.", user_id="ana", wait=True)
    memory.add(["I moved to Porto.", "I work at Siemens now."], user_id="ana", wait=True)
    found = memory.recall("Does the gate stick?", user_id="ana", layers=["turn", "fact"])
    assert "in winter. (since changed: “I live in Lyon”, “I work at Google.”)" in found.context
    assert ("Porto" in found.context, "Siemens" in found.context) == (True, True)


def test_eight_clients_saying_one_thing_at_once_make_one_fact(memory):
    def say(number):
        return memory.add("I drive a Volvo", user_id="ana", session_id=f"s{number}", wait=True)

    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(say, range(8)))
    [fact] = listed(memory, "fact", status="all")
    assert {source.turn_id for source in fact.sources} == {receipt.turn_ids[0] for receipt in receipts}
    assert fact.source_count == 8


def test_a_long_source_list_is_capped_and_counted(memory):
    memory.add(["I drive a Volvo"] * 70, user_id="ana", wait=True)
    for item in listed(memory, "fact") + listed(memory, "scene"):
        assert (len(item.sources), item.source_count) == (50, 70)


def test_a_scene_gathers_one_topic_across_sessions_and_keeps_its_id(memory):
    memory.add("I keep three hives of bees in my garden.", user_id="ana", session_id="spring", wait=True)
    [scene] = listed(memory, "scene")
    memory.add("I am writing a compiler in Rust at work.", user_id="ana", session_id="summer", wait=True)
    memory.add("I harvested ten kilos of honey from my bees.", user_id="ana", session_id="autumn", wait=True)
    grown = memory.get(scene.id, user_id="ana")
    assert [source.session_id for source in grown.sources] == ["spring", "autumn"]
    assert "bees" in grown.summary.lower()
    assert len(listed(memory, "scene")) == 2


def test_in_a_chat_between_people_each_fact_belongs_to_its_speaker(memory):
    memory.add([said("I live in Lyon.", name="Ana"), said("I live in Porto.", name="Rui")], user_id="ana", wait=True)
    facts = [(fact.speaker, fact.text) for fact in listed(memory, "fact")]
    assert facts == [("Ana", "Ana lives in Lyon."), ("Rui", "Rui lives in Porto.")]


def test_a_short_answer_is_read_with_the_question_of_an_earlier_request(memory):
    memory.add(said("Where do you live?", role="assistant"), user_id="ana", wait=True)
    memory.add("Porto.", user_id="ana", wait=True)
    assert texts(memory, "fact") == ["User lives in Porto."]


def test_a_session_lists_the_facts_and_scenes_that_came_from_it(memory):
    memory.add("I keep bees.", user_id="ana", session_id="a", wait=True)
    memory.add(["I keep bees.", "I work as a nurse."], user_id="ana", session_id="b", wait=True)
    assert len(listed(memory, "fact", session_id="b")) == 2
    assert [item.layer for item in listed(memory, session_id="a")] == ["turn", "fact", "scene"]
