import pytest

from tests.support.helpers import everything_readable, fact_about, files_holding, listed, said


def test_each_line_has_its_section_its_fact_and_its_sources(memory):
    chat = ["I'm building a boat.", "I love jazz.", "I work as a nurse.", "I'm allergic to sesame.", "My name is Ana."]
    added = memory.add([*chat, "I love jazz."], user_id="ana", wait=True)
    persona = memory.persona(user_id="ana")
    words = {"sesame": [3], "Ana": [4], "nurse": [2], "jazz": [1, 5], "boat": [0]}
    assert [line.section for line in persona.lines] == ["constraints", "identity", "identity", "preferences", "work"]
    for line, (word, turns) in zip(persona.lines, words.items(), strict=True):
        assert line.fact_ids == [fact_about(memory, word).id]
        assert [source.turn_id for source in line.sources] == [added.turn_ids[turn] for turn in turns]
        assert f"- {line.text}" in persona.text.splitlines()
    assert (persona.source_count, persona.text) == (6, listed(memory, "persona")[0].text)


def test_the_persona_and_its_block_are_byte_identical_while_no_line_changes(memory):
    pastimes = ["chess", "rowing", "origami", "fencing", "pottery", "astronomy", "sudoku", "karaoke"]
    memory.add([f"I love {pastime}." for pastime in pastimes], user_id="ana", wait=True)

    def seen():
        persona = memory.persona(user_id="ana")
        block = memory.recall("anything", user_id="ana", layers=["persona"], budget=120).context
        return persona.text, persona.version, persona.written_at, block

    before = seen()
    assert 0 < before[-1].count("loves") < len(pastimes)
    memory.add(["thanks!", "I love chess.", "I love chess.", "I visited a museum."], user_id="ana", wait=True)
    assert seen() == before


def test_a_changed_preference_says_what_it_replaced_and_when_but_an_old_home_never_shows(memory):
    memory.add(said("I love coffee. I live in Lyon.", "2024-01-10T10:00Z"), user_id="ana", wait=True)
    memory.add(said("I don't like coffee anymore. I moved to Porto.", "2025-02-01T10:00Z"), user_id="ana", wait=True)
    now, before = memory.persona_versions(user_id="ana")
    assert now == memory.persona(user_id="ana")
    [line] = [line for line in now.lines if line.section == "preferences"]
    old = fact_about(memory, "loves coffee")
    assert line.text.endswith("(Until 2025-02-01: User loves coffee.)")
    assert (line.fact_ids, len(line.sources)) == ([old.superseded_by, old.id], 2)
    assert ("Lyon" in now.text, "Lyon" in before.text, now.version - before.version) == (False, True, 1)

    memory.delete(old.id, user_id="ana")
    assert "loves coffee" not in everything_readable(memory, "coffee")
    assert "coffee" in memory.persona(user_id="ana").text


def test_an_unknown_user_has_no_lines_and_no_versions(memory):
    persona = memory.persona(user_id="nobody")
    assert (persona.lines, persona.version, memory.persona_versions(user_id="nobody")) == ([], 0, [])


@pytest.mark.parametrize("target", ["turn", "fact", "scene", "persona", "session", "everything"])
def test_what_is_forgotten_is_in_no_version_summary_or_file(deployment, memory, target):
    first = memory.add(["I'm allergic to marrowroot.", "How do I sharpen a chisel?"], user_id="ana", session_id="s1")
    assert "marrowroot" in memory.commit(user_id="ana", session_id="s1").summary
    memory.add("I love jazz.", user_id="ana", session_id="s2", wait=True)
    assert ["marrowroot" in each.text for each in memory.persona_versions(user_id="ana")] == [True, True]

    if target in ("session", "everything"):
        memory.forget(user_id="ana", **({"session_id": "s1"} if target == "session" else {"everything": True}))
    else:
        [item] = [item for item in listed(memory, target) if "marrowroot" in item.text]
        assert first.turn_ids[0] in [source.turn_id for source in item.sources]
        memory.delete(item.id, user_id="ana")
        assert "chisel" in memory.session(user_id="ana", session_id="s1").summary
    assert "marrowroot" not in everything_readable(memory, "allergy", sessions=["s1"])
    assert files_holding(deployment.logs, "marrowroot") == []
    assert ("jazz" in memory.persona(user_id="ana").text) == (target not in ("persona", "everything"))


def test_a_forgotten_detail_leaves_the_versions_and_the_other_sessions_summary(memory):
    memory.add("I work as a nurse.", user_id="ana", session_id="a", wait=True)
    memory.add("I work as a paediatric nurse.", user_id="ana", session_id="b", wait=True)
    assert "paediatric" not in memory.commit(user_id="ana", session_id="a").summary
    memory.forget(user_id="ana", session_id="b")
    assert "paediatric" not in everything_readable(memory, "nurse", sessions=["b"])
    assert all("nurse" in each.text for each in memory.persona_versions(user_id="ana"))
