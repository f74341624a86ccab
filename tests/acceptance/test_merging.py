"""A visitor's memory follows them into their account."""

import pytest

from stratamem import InvalidInputError
from tests.support.helpers import everything_readable, fact_about, listed, said, texts


def test_the_account_takes_everything_and_the_later_word_wins(memory):
    memory.add([said("I live in Lisbon.", "2024-01-05T10:00Z"), said("I am vegetarian.")], user_id="ana", wait=True)
    visit = [said("I moved to Porto.", "2025-03-01T10:00+01:00", id="v1"), said("I am vegetarian.", id="v2")]
    added = memory.add(visit, user_id="visitor", session_id="web", tags=["trial"], wait=True)
    memory.commit(user_id="visitor", session_id="web")
    memory.write("Invoices go out on Mondays.", user_id="visitor", id="invoices")

    job = memory.merge(user_id="visitor", into="ana", wait=True)

    assert (job.user_id, job.status) == ("ana", "done")
    assert listed(memory, user_id="visitor", status="all") == []
    assert [user.user_id for user in memory.users()] == ["ana"]
    moved = memory.get(added.turn_ids[0], user_id="ana")
    assert (moved.at.isoformat(), moved.session_id, moved.tags) == ("2025-03-01T10:00:00+01:00", "web", ["trial"])
    assert fact_about(memory, "Lisbon").status == "superseded"
    assert fact_about(memory, "vegetarian").source_count == 2
    assert "Porto" in memory.persona(user_id="ana").text
    assert "Porto" in memory.session(user_id="ana", session_id="web").summary
    assert memory.recall("When do invoices go out?", user_id="ana").hits[0].id == "invoices"
    assert memory.add(visit, user_id="ana", session_id="web").stored == 0
    assert memory.merge(user_id="visitor", into="ana", wait=True).status == "done"
    assert len(texts(memory, "turn")) == 4


def test_a_correction_moves_with_its_history_and_is_not_undone(memory):
    memory.add("I am allergic to peanuts.", user_id="visitor", wait=True)
    fact = fact_about(memory, "peanuts", "visitor")
    memory.update(fact.id, user_id="visitor", text="User is allergic to walnuts.")
    memory.merge(user_id="visitor", into="ana", wait=True)
    assert texts(memory, "fact", status="all") == ["User is allergic to walnuts."]
    assert [step.action for step in memory.get(fact.id, user_id="ana").history] == ["added", "edited"]
    assert "walnuts" in memory.persona(user_id="ana").text


def test_notes_and_sessions_of_the_same_name_lose_nothing(memory):
    for user, word in (("ana", "tea"), ("visitor", "coffee")):
        memory.add(f"Make some {word}.", user_id=user)
        memory.write(f"The usual is {word}.", user_id=user, id="usual")
        memory.write("The office shuts at six.", user_id=user, id="hours")
    memory.merge(user_id="visitor", into="ana", wait=True)
    assert texts(memory, "turn", session_id="default") == ["Make some tea.", "Make some coffee."]
    notes = sorted(item.text for item in listed(memory, "fact", status="all") if item.kind == "note")
    assert notes == ["The office shuts at six.", "The usual is coffee.", "The usual is tea."]
    assert memory.get("usual", user_id="ana").text == "The usual is tea."


@pytest.mark.parametrize("mode", ["transcript", "append"])
def test_what_the_visitor_had_forgotten_stays_out_of_the_account(memory, mode):
    lines = ["My code word is quillfern.", "Hello there. I am allergic to wrenroot. The sky is grey.", "I like tea."]
    talk = [said(line, id=f"m{number}" if mode == "append" else None) for number, line in enumerate(lines)]
    added = memory.add(talk, user_id="visitor", session_id="web", wait=True)
    memory.delete(added.turn_ids[0], user_id="visitor")
    memory.delete(fact_about(memory, "wrenroot", "visitor").id, user_id="visitor")
    memory.merge(user_id="visitor", into="halfway")
    memory.merge(user_id="halfway", into="ana")

    assert memory.add([*talk, "Bye."], user_id="ana", session_id="web", mode=mode, wait=True).stored == 1
    readable = everything_readable(memory, "code word, allergy")
    assert "quillfern" not in readable
    assert "wrenroot" not in readable


def test_a_user_is_not_merged_into_itself(memory):
    with pytest.raises(InvalidInputError, match="into: must be another user"):
        memory.merge(user_id="ana", into="ana")


def test_a_merge_brings_no_scene_that_has_outlived_its_time(admin, memory):
    memory.add([said("I keep bees.", "2020-01-01T00:00Z"), said("I live in Porto.")], user_id="guest", wait=True)
    admin.set_tenant(memory.tenant().name, retention={"scene_days": 30})
    memory.merge(user_id="guest", into="ana", wait=True)
    assert ["Porto" in scene and "bees" not in scene for scene in texts(memory, "scene")] == [True]
    assert len(texts(memory, "fact")) == 2
