"""New files, and a sync that is cut short at any step."""

import errno
import itertools
import os

import pytest

from stratamem import UnavailableError
from stratamem._mirror.folder import Folder
from tests.support.mirrors import Desk, is_quiet, replace, snapshot, took, visible


class Killed(BaseException):
    pass


def test_plain_files_become_notes_where_they_are(desk):
    for name in ("notes/Shopping list.md", "idea.md", "facts/mine.md"):
        desk.put(name, f"# {name}\n\n---\n\nSomething.\n")
    assert len(desk.sync().added) == 3
    note = desk.fact("Shopping")
    assert (note.kind, note.text) == ("note", "# notes/Shopping list.md\n\n---\n\nSomething.")
    assert f"id: {note.id}\n" in (desk.folder / "notes/Shopping list.md").read_text()
    assert is_quiet(desk.sync())


def test_a_first_sync_takes_the_notes_that_are_there(empty_desk):
    empty_desk.put("notes/a.md", "Water the fern.")
    empty_desk.put("notes/b.md", "Water the fern.")
    empty_desk.put("README.md", "About this folder.")
    for _ in range(2):
        assert empty_desk.sync().settled
    assert empty_desk.facts() == ["Water the fern."]


def test_a_new_file_keeps_its_header_and_another_tools_fields(desk):
    header = "ID: fern\nkind: preference\nTags: plants, home\nat: 2024-05-01\ntitle: Ferns\naliases: [f]"
    desk.put("notes/x.md", f"---\n{header}\n---\nI love ferns.")
    assert desk.sync().settled
    note = desk.fact("ferns")
    assert (note.id, note.kind, note.tags, note.at.year) == ("fern", "preference", ["plants", "home"], 2024)
    assert note.metadata == {"title": "Ferns", "aliases": ["f"]}
    assert is_quiet(desk.sync())


def test_a_new_file_with_a_taken_id_replaces_nothing(desk):
    desk.put("notes/mine.md", "---\nid: shed\n---\nThe shed is red.")
    desk.write("The shed is blue.", id="shed")
    for _ in range(2):
        assert [each.file for each in desk.sync().conflicts] == ["notes/mine.md"]
    assert desk.fact("shed").text == "The shed is blue."


def test_a_new_note_in_the_store_does_not_overwrite_a_new_file_of_its_name(desk):
    desk.put("notes/shed.md", "The shed is red.")
    desk.write("The shed is blue.", id="shed")
    assert desk.sync().settled
    assert (desk.file("is red").name, desk.file("is blue").name) == ("shed.md", "shed+2.md")


def test_a_refused_id_can_be_corrected(desk):
    path = desk.put("notes/me.md", "---\nid: persona\n---\nAbout me.")
    assert [(each.file, each.line) for each in desk.sync().problems] == [("notes/me.md", 2)]
    replace(path, "persona", "me")
    assert [each.id for each in desk.sync().added] == ["me"]


def _dying(patch, desk, steps):
    """The sync dies just before its nth step, be that a change to the store or to a file."""
    count, backend = itertools.count(), desk.memory._link.backend()

    def guard(owner, name):
        real = getattr(owner, name)

        def step(*given):
            if next(count) == steps:
                raise Killed
            return real(*given)

        patch.setattr(owner, name, step)

    for owner, name in (
        (backend, "write"),
        (backend, "update"),
        (backend, "forget"),
        (os, "replace"),
        (Folder, "remove"),
    ):
        guard(owner, name)


@pytest.mark.parametrize("afterwards", ["nothing", "rename", "edit"])
def test_a_sync_that_dies_at_any_step_is_finished_by_the_next(plain_memory, tmp_path, monkeypatch, afterwards):
    for steps in itertools.count():
        desk = Desk(plain_memory, f"{tmp_path.name}-{steps}", tmp_path / str(steps))
        desk.tell({"s": ["I am allergic to sesame.", "I play the cello."]}).sync()
        desk.edit("sesame", "peanuts")
        desk.file("cello").unlink()
        new = desk.put("notes/new.md", "Water the fern.\n")
        desk.put("notes/rule.md", "---\nkind: constraint\n---\nNever call at night.\n")
        with monkeypatch.context() as patch:
            _dying(patch, desk, steps)
            try:
                desk.sync()
                break
            except Killed:
                pass
        if afterwards == "rename":
            new.rename(desk.folder / "notes/fern.md")
        if afterwards == "edit":
            replace(new, "the fern", "the palm")
        assert desk.sync().settled
        plant = "palm" if afterwards == "edit" else "fern"
        assert desk.facts() == ["Ana is allergic to peanuts.", "Never call at night.", f"Water the {plant}."]
        assert desk.fact("night").kind == "constraint"
        assert desk.holding("cello") == []
        assert is_quiet(desk.sync())
    assert steps > 10


def test_a_full_disk_leaves_every_file_whole(desk, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    desk.update("gate", text="The gate code is 22x22.")
    files = visible(desk.folder)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        desk.sync()
    assert visible(desk.folder) == files
    desk.forget(memory_id="gate")
    assert took(desk.sync()) == []
    assert desk.holding("22x22") == []


def test_two_syncs_of_one_folder_do_not_run_at_once(desk):
    files = snapshot(desk.folder)
    with Folder(desk.folder).locked("sync"), pytest.raises(UnavailableError, match="another process"):
        desk.sync()
    assert snapshot(desk.folder) == files
