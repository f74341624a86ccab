"""A mirror, through the API that every way of running shares."""

from tests.support.helpers import eventually
from tests.support.mirrors import Desk, is_quiet


def test_editing_a_facts_file_and_syncing_changes_recall_and_the_persona(memory, tmp_path):
    desk = Desk(memory, "ana", tmp_path / "ana").tell()
    desk.sync()
    desk.edit("sesame", "peanuts")
    desk.file("cello").unlink()
    desk.put("notes/gate.md", "The gate code is 47x11.\n")
    report = desk.sync()
    assert (report.settled, len(report.updated), len(report.forgotten), len(report.added)) == (True, 1, 1, 1)

    for text in (memory.persona(user_id="ana").text, (desk.folder / "persona.md").read_text()):
        assert "allergic to peanuts" in text
        assert "sesame" not in text
    found = memory.recall("What is Ana allergic to?", user_id="ana", layers=["fact"])
    assert found.hits[0].text == "Ana is allergic to peanuts."
    context = memory.recall("What is Ana allergic to?", user_id="ana").context
    assert context.count("sesame") == context.count("sesame. (since changed)") == 1
    assert "47x11" in memory.recall("gate code", user_id="ana").context
    assert desk.holding("cello") == []
    eventually(lambda: is_quiet(desk.sync()))


def test_an_old_file_does_not_bring_back_a_forgotten_note(memory, tmp_path):
    desk = Desk(memory, "ana", tmp_path / "ana")
    desk.put("notes/safe.md", "The safe opens with walrus.")
    [added] = desk.sync().added
    desk.forget(memory_id=added.id)
    desk.sync()
    desk.put("notes/safe.md", "The safe opens with walrus.")
    assert [each.file for each in desk.sync().conflicts] == ["notes/safe.md"]
    assert desk.facts() == []
