from tests.support.helpers import eventually, everything_readable, fact_about, files_holding, said, texts

ANA = {"user_id": "ana"}


def test_a_corrected_fact_loses_what_only_a_forgotten_session_said(deployment, memory):
    memory.add("I work as a nurse.", **ANA, session_id="s1", wait=True)
    memory.add("I work as a nurse at Mercy Hospitl in Thrupwold.", **ANA, session_id="s2", wait=True)
    memory.update(fact_about(memory, "nurse").id, **ANA, text="User works as a nurse at Mercy Hospital in Thrupwold.")
    memory.commit(**ANA, session_id="s1")
    memory.forget(**ANA, session_id="s2")
    assert texts(memory, "fact") == ["User works as a nurse."]
    assert "Mercy" not in everything_readable(memory, "nurse")
    assert files_holding(deployment.logs, "Thrupwold") == []


def test_a_forgotten_fact_leaves_the_reply_that_repeated_it(memory):
    chat = [said("I have HIV."), said("Thanks for telling me that you have HIV. How can I help?", role="assistant")]
    memory.add(chat, **ANA, mode="transcript", wait=True)
    memory.delete(fact_about(memory, "HIV").id, **ANA)
    assert memory.add(chat, **ANA, mode="transcript", wait=True).stored == 0
    assert texts(memory, "turn") == ["[…] How can I help?"]
    assert "HIV" not in everything_readable(memory, "HIV")


def test_a_correction_stays_in_its_section(memory):
    memory.add("I am allergic to sesame.", **ANA, wait=True)
    assert memory.update(fact_about(memory, "sesame").id, **ANA, text="Allergic to peanuts").kind == "constraint"
    assert memory.persona(**ANA).text == "## Constraints\n- Allergic to peanuts"


def test_a_fact_that_a_correction_retired_returns_to_every_layer_when_that_is_undone(memory):
    memory.add(said("I live in Lyon.", "2024-01-01T00:00Z"), **ANA, wait=True)
    memory.add("I keep bees.", **ANA, wait=True)
    bees = fact_about(memory, "bees")
    memory.update(bees.id, **ANA, text="User lives in Porto.")
    assert fact_about(memory, "Lyon").status == "superseded"
    memory.update(bees.id, **ANA, text=bees.text)
    assert "Lyon" in memory.persona(**ANA).text
    assert "Lyon" in memory.recall("Lyon", **ANA, layers=["fact"]).context
    eventually(lambda: any("Lyon" in scene for scene in texts(memory, "scene")))


def test_a_new_text_takes_the_old_value_out_of_the_summary(memory):
    note = memory.write("The van is on level 2.", **ANA, summary="Van: level 2")
    memory.update(note.id, **ANA, text="The van is on level 5.")
    context = memory.recall("Where is the van?", **ANA).context
    assert "level 5" in context
    assert "level 2" not in context
