"""Expiry and retention times."""

from datetime import UTC, datetime, timedelta

import pytest

from stratamem import Admin, InvalidInputError, Memory
from stratamem._lifecycle.retention import CleanUp
from stratamem._store import clock
from tests.support.helpers import eventually, everything_readable, fact_about, files_holding, listed, said, texts

pytestmark = pytest.mark.usefixtures("scripted_reader")

TALK = "Good morning, Wrenmarsh! I am allergic to quillfern. What should I cook?"


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def clean_up(memory):
    return CleanUp(memory.engine).run()


@pytest.fixture
def pass_days(monkeypatch):
    def skip(days):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + int(days * 86_400 * clock.SECOND))

    return skip


def test_an_expired_turn_goes_with_what_came_of_it_and_stays_out(open_memory, pass_days, tmp_path):
    memory = open_memory()
    talk = [said(TALK, id="m1")]
    memory.add(talk, user_id="ana", expires_at=days_ago(-2), wait=True)
    memory.add("I live in Porto.", user_id="ana", wait=True)
    assert not clean_up(memory)
    pass_days(3)
    assert "Wrenmarsh" not in memory.recall("Wrenmarsh", user_id="ana", layers=["turn"]).context

    assert clean_up(memory)["turn"] == 1
    assert memory.add(talk, user_id="ana").stored == 0
    assert texts(memory, "fact") == ["User lives in Porto."]
    assert "quillfern" not in everything_readable(memory, "allergy")
    assert files_holding(tmp_path, "quillfern") == []
    with Admin(tmp_path / "store") as admin:
        [entry] = admin.audit("default")
    assert (entry.actor, entry.action, entry.details["turn"]) == ("retention", "expire", 1)


def test_an_expiry_can_be_set_on_a_fact_and_taken_away(open_memory, pass_days):
    memory = open_memory()
    memory.add(TALK, user_id="ana", wait=True)
    memory.write("The gate code changes weekly.", user_id="ana", id="gate", expires_at=days_ago(-1))
    memory.write("The lift is out of order.", user_id="ana", expires_at=days_ago(-1))
    soon = days_ago(-1)
    assert memory.update(fact_about(memory, "quillfern").id, user_id="ana", expires_at=soon).expires_at == soon
    assert memory.update("gate", user_id="ana", expires_at="never").expires_at is None
    with pytest.raises(InvalidInputError, match="expires_at: must be an ISO 8601 date or time, or `never`"):
        memory.update("gate", user_id="ana", expires_at="soon")
    pass_days(2)
    clean_up(memory)
    assert texts(memory) == ["Good morning, Wrenmarsh! […] What should I cook?", "The gate code changes weekly."]


def test_clean_up_runs_by_itself_at_the_start_and_on_schedule(tmp_path):
    settings = {"embedding": {"enabled": False}}
    with Memory(tmp_path, settings=settings) as memory:
        memory.write("Gone by the next start.", user_id="ana", expires_at=days_ago(1))
    with Memory(tmp_path, settings={**settings, "retention": {"sweep_seconds": 0.05}}) as memory:
        assert listed(memory) == []
        memory.write("Gone by the next sweep.", user_id="ana", expires_at=days_ago(1))
        eventually(lambda: not listed(memory))


def test_facts_outlive_their_turns_with_only_the_sentences_that_they_rest_on(open_memory, tmp_path):
    memory = open_memory(retention={"turn_days": 30})
    old = [said(TALK, days_ago(31)), said("Try a Wrenmarsh stew.", days_ago(31), "assistant")]
    memory.add(old, user_id="ana", session_id="old")
    assert not clean_up(memory), "a turn is not trimmed before it has been distilled"
    memory.commit(user_id="ana", session_id="old")
    memory.add([said("Hello again.", days_ago(29))], user_id="ana", wait=True)

    assert clean_up(memory) == {"turn": 2}
    assert not clean_up(memory)
    source = memory.get(fact_about(memory, "quillfern").sources[0].turn_id, user_id="ana")
    assert (source.kind, source.text) == ("excerpt", "[…]I am allergic to quillfern.[…]")
    assert texts(memory, "turn") == [source.text, "Hello again."]
    assert "quillfern" in memory.persona(user_id="ana").text
    assert memory.add(old, user_id="ana", session_id="old", mode="transcript").stored == 0
    assert files_holding(tmp_path, "Wrenmarsh") == []
    memory.forget(user_id="ana", session_id="old")
    assert "quillfern" not in everything_readable(memory, "allergy")


def test_without_keep_facts_a_fact_goes_with_its_last_turn(open_memory):
    memory = open_memory(retention={"turn_days": 30, "keep_facts": False})
    talk = [said(TALK, days_ago(40)), said("I live in Porto.", days_ago(40)), said("I live in Porto.", days_ago(1))]
    memory.add(talk, user_id="ana", wait=True)
    clean_up(memory)
    assert [(fact.text, fact.source_count) for fact in listed(memory, "fact")] == [("User lives in Porto.", 1)]
    assert "quillfern" not in everything_readable(memory, "allergy")


@pytest.mark.parametrize(("turn_days", "left"), [(None, [TALK]), (10, [])])
def test_a_fact_ages_from_when_it_was_last_said(open_memory, turn_days, left):
    memory = open_memory(retention={"fact_days": 100, "turn_days": turn_days})
    talk = [said(TALK, days_ago(101)), said("I live in Porto.", days_ago(300)), said("I live in Porto.", days_ago(9))]
    memory.add(talk, user_id="ana", wait=True)
    clean_up(memory)
    assert texts(memory, "fact") == ["User lives in Porto."]
    assert "quillfern" not in str([*memory.persona_versions(user_id="ana"), *texts(memory, "scene")])
    assert [text for text in texts(memory, "turn") if "Porto" not in text] == left


def test_old_scenes_versions_and_audit_entries_go_and_the_facts_stay(open_memory, pass_days, tmp_path):
    memory = open_memory(retention={"scene_days": 5, "persona_days": 5, "audit_days": 5})
    for line in ("I live in Porto.", "I am allergic to quillfern."):
        memory.add(line, user_id="ana", wait=True)
    memory.write("Stand-up is at nine.", user_id="team")
    assert not clean_up(memory)
    scenes, persona = len(listed(memory, "scene")), memory.persona(user_id="ana")
    pass_days(6)
    assert clean_up(memory) == {"scene": scenes, "persona": 1}
    assert memory.persona_versions(user_id="ana") == [persona]
    assert (len(listed(memory, "fact")), listed(memory, "scene")) == (2, [])
    with Admin(tmp_path / "store") as admin:
        assert [entry.action for entry in admin.audit("default")] == ["expire"]


def test_a_tenants_own_retention_time_touches_no_other(open_memory, tmp_path):
    memory = open_memory()
    with (
        Admin(tmp_path / "store") as admin,
        Memory(tmp_path / "store", tenant="brief", settings=memory.engine.settings) as brief,
    ):
        admin.set_tenant("brief", retention={"turn_days": 1})
        for each in (memory, brief):
            each.add([said("Hello.", days_ago(2))], user_id="ana", wait=True)
        clean_up(memory)
        assert (texts(memory), texts(brief)) == (["Hello."], [])


@pytest.mark.parametrize("longer", ["never", "2099-01-01"])
def test_a_fact_is_not_promised_a_longer_life_than_its_turn(open_memory, longer):
    memory = open_memory()
    added = memory.add("I'm allergic to quince.", user_id="ana", expires_at="2090-01-31", wait=True)
    (fact,) = memory.memories(user_id="ana", layer="fact")
    with pytest.raises(InvalidInputError, match=r"expires_at: .* 2090-01-31"):
        memory.update(fact.id, user_id="ana", expires_at=longer)
    memory.update(added.turn_ids[0], user_id="ana", expires_at="never")
    assert (memory.update(fact.id, user_id="ana", expires_at=longer).expires_at is None) == (longer == "never")
