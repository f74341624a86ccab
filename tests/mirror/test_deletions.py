"""What counts as a deletion, and all that only looks like one."""

import shutil

import pytest

from stratamem import ConflictError, IncompatibleDataError, Memory
from tests.support.mirrors import Desk, is_quiet, replace, snapshot, took, visible


def test_a_deleted_file_forgets_its_memory_in_every_file(desk):
    path = desk.file("sesame")
    desk.put(f"{desk.name(path)}~", path.read_text().replace("tags: []", "tags: [old]"))
    shutil.copy(desk.folder / "persona.md", desk.folder / ".persona.md.swp")
    path.unlink()
    assert [each.file for each in desk.sync().forgotten] == [desk.name(path)]
    assert "sesame" not in str(desk.items())
    assert desk.holding("sesame") == []


def test_a_fact_can_be_replaced_by_a_note_that_contradicts_it(empty_desk):
    empty_desk.memory.add("I live in Lyon.", user_id=empty_desk.user, wait=True)
    empty_desk.sync()
    empty_desk.file("Lyon").unlink()
    empty_desk.put("notes/home.md", "I live in Porto.")
    assert empty_desk.sync().settled
    assert empty_desk.facts() == ["I live in Porto."]


def test_a_deletion_of_what_has_changed_in_the_store_is_a_conflict(desk):
    desk.file("47x11").unlink()
    desk.update("gate", text="The gate code is 22x22.")
    assert len(desk.sync().conflicts) == 1
    assert desk.fact("22x22")
    desk.file("22x22").unlink()
    assert len(desk.sync().forgotten) == 1


def _remove(folder, *patterns):
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.mark.parametrize("allowed", [False, True])
@pytest.mark.parametrize(
    "lost",
    [["*"], ["[!.]*"], ["*/*.md", "*.*[dl]"], [".stratamem", "facts"], ["notes", "index.yaml"], [".stratamem/state*"]],
    ids=" ".join,
)
def test_a_folder_that_has_lost_its_files_or_its_state_is_written_again(desk, lost, allowed):
    files, items = visible(desk.folder), desk.items()
    _remove(desk.folder, *lost)
    for _ in range(2):
        assert desk.sync(allow_deletions=allowed).settled
    assert (visible(desk.folder), desk.items()) == (files, items)


def test_a_copy_that_stopped_anywhere_forgets_nothing(desk, tmp_path):
    files, items, whole = snapshot(desk.folder), desk.items(), visible(desk.folder)
    order = sorted(files)
    for count in range(len(order)):
        desk.folder = tmp_path / f"copy-{count}"
        for name in order[:count]:
            desk.put(name, files[name])
        desk.put(order[count], files[order[count]][:-4])
        desk.sync()
        assert desk.items() == items
        assert desk.sync(keep_store=(".",)).settled
        assert visible(desk.folder) == whole


@pytest.mark.parametrize(("notes", "deleted"), [(40, 11), (3, 2)])
def test_deleting_many_files_takes_a_flag(empty_desk, notes, deleted):
    for number in range(notes):
        empty_desk.write(f"Shelf {number} holds jars.", id=f"shelf-{number}")
    empty_desk.sync()
    for number in range(deleted):
        (empty_desk.folder / f"notes/shelf-{number}.md").unlink()
    for _ in range(2):
        assert "--allow-deletions" in empty_desk.sync().problems[0].message
    assert len(empty_desk.facts()) == notes
    assert len(empty_desk.sync(allow_deletions=True).forgotten) == deleted
    assert len(empty_desk.facts()) == notes - deleted


def test_deletions_can_be_taken_back(desk):
    files = visible(desk.folder)
    _remove(desk.folder, "facts")
    assert not desk.sync().settled
    assert desk.sync(keep_store=("facts",)).settled
    assert visible(desk.folder) == files


@pytest.mark.parametrize("damage", [b"", b"\xff\x00", b"<<<<<<< HEAD\n", None])
def test_a_damaged_state_forgets_nothing(desk, damage):
    state = desk.folder / ".stratamem/state.jsonl"
    state.write_bytes(state.read_bytes()[:-30] if damage is None else damage)
    desk.file("47x11").unlink()
    desk.edit("sesame", "peanuts")
    report = desk.sync()
    assert ([each.file for each in report.notices], report.forgotten) == ([".stratamem/state.jsonl"], [])
    assert desk.file("47x11")
    assert desk.fact("peanuts")


def test_the_state_holds_no_text(desk):
    state = (desk.folder / ".stratamem/state.jsonl").read_text()
    assert [word for word in ("sesame", "Lyon", "code is", "home") if word in state] == []


@pytest.mark.parametrize("name", [".stratamem/state.jsonl", "index.yaml"])
def test_a_newer_format_is_refused(desk, name):
    path = desk.folder / name
    path.write_text(path.read_text().replace(": 1", ": 2", 1))
    files = snapshot(desk.folder)
    with pytest.raises(IncompatibleDataError, match="newer version"):
        desk.sync()
    assert snapshot(desk.folder) == files


@pytest.mark.parametrize("lost", [[], [".stratamem"], [".stratamem", "index.yaml", "persona.md", "scenes", "turns"]])
def test_another_users_folder_is_refused_and_left_as_it_is(desk, lost):
    other = Desk(desk.memory, desk.user.upper(), desk.folder)
    other.write("The shed is blue.", id="gate")
    desk.put("notes/private.md", "Not for anyone else.")
    _remove(desk.folder, *lost)
    files = snapshot(desk.folder)
    with pytest.raises(ConflictError, match="another user"):
        other.sync(allow_deletions=True)
    assert (snapshot(desk.folder), other.facts()) == (files, ["The shed is blue."])


@pytest.mark.parametrize("lost", [[], [".stratamem"]])
def test_a_wrong_store_does_not_empty_the_folder(desk, lost):
    _remove(desk.folder, *lost)
    files = snapshot(desk.folder)
    with Memory(settings={"embedding": {"enabled": False}}) as memory:
        wrong = Desk(memory, desk.user, desk.folder, "another store")
        wrong.write("The shed is blue.", id="gate")
        with pytest.raises(ConflictError, match="another store"):
            wrong.sync()
    assert snapshot(desk.folder) == files


def test_the_same_memories_under_another_key_or_in_a_cluster_keep_their_folder(desk):
    desk.origin = "a new key"
    desk.edit("sesame", "peanuts")
    assert len(desk.sync().updated) == 1


@pytest.mark.parametrize("inside", ["docs/guide.md", "persona.md", "ana/.stratamem/state.jsonl"])
def test_a_folder_with_another_purpose_is_refused(empty_desk, inside):
    empty_desk.put(inside, "Something else.")
    with pytest.raises(ConflictError, match="no mirror"):
        empty_desk.tell().sync()
    assert list(snapshot(empty_desk.folder)) == [inside]


def test_another_users_file_is_named_and_left(desk, tmp_path):
    other = Desk(desk.memory, f"{desk.user}-other", tmp_path / "other")
    other.write("The shed is blue.", id="gate")
    other.sync()
    shutil.copy(other.file("shed"), desk.folder / "notes/gate.md")
    shutil.copy(other.file("shed"), desk.folder / "notes/shed.md")
    report = desk.sync()
    assert (sorted(each.file for each in report.problems), took(report)) == (["notes/gate.md", "notes/shed.md"], [])
    assert desk.holding("shed is") == ["notes/gate.md", "notes/shed.md"]


@pytest.mark.parametrize("name", ["notes/Front Gate.md", "house/doors/gate.markdown", "notes/GATE.MD"])
def test_a_renamed_file_keeps_its_memory_and_its_new_name(desk, name):
    moved = desk.put(name, desk.file("47x11").read_bytes())
    (desk.folder / "notes/gate.md").unlink()
    assert took(desk.sync()) == []
    desk.update("gate", text="The gate code is 22x22.")
    desk.sync()
    assert "22x22" in moved.read_text()
    assert desk.holding("22x22") == sorted(["index.yaml", name])
    assert name in (desk.folder / "index.yaml").read_text()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("notes/gate.txt", None),
        ("notes/gate.md.bak", None),
        ("scenes/gate.md", None),
        ("conflicts/gate.md", None),
        ("notes/door.md", (r"^tags: \[home\]", "tags: [home")),
        ("notes/door.md", ("^id: gate", "id: door")),
        ("notes/door.md", ("^id: gate\n", "")),
        ("notes/door.md", (r"(?s)\A---.*---\n", "")),
        ("notes/door.md", (r"\A---\n", "")),
    ],
)
def test_a_file_that_was_renamed_out_of_shape_is_no_deletion_and_no_duplicate(desk, name, change):
    moved = desk.put(name, desk.file("47x11").read_bytes())
    (desk.folder / "notes/gate.md").unlink()
    if change:
        replace(moved, *change)
    for _ in range(2):
        assert took(desk.sync()) == []


def test_a_file_that_another_was_moved_over_is_written_again(desk):
    facts = desk.facts()
    desk.file("cello").replace(desk.file("sesame"))
    assert took(desk.sync()) == []
    assert desk.file("sesame") != desk.file("cello")
    assert desk.facts() == facts


@pytest.mark.parametrize("header", [True, False])
def test_a_copy_is_no_duplicate_and_goes_with_its_memory(desk, header):
    desk.put("notes/a copy.md", desk.file("47x11").read_bytes() if header else "The gate code is 47x11.\n")
    shutil.copy(desk.folder / "persona.md", desk.folder / "notes/who.md")
    report = desk.sync()
    assert (took(report), [each.file for each in report.notices]) == ([], ["notes/a copy.md"])
    desk.forget(memory_id="gate")
    assert took(desk.sync()) == []
    assert desk.holding("47x11") == []


def test_an_edited_copy_changes_nothing_until_it_gives_up_the_id(desk):
    copy = desk.put("notes/back.md", desk.file("47x11").read_text().replace("47x11", "9999"))
    report = desk.sync()
    assert (took(report), [(each.file, each.line) for each in report.problems]) == ([], [("notes/back.md", 2)])
    replace(copy, r"^id: .*\n", "")
    replace(copy, r"^synced: .*\n", "")
    assert len(desk.sync().added) == 1
    assert desk.fact("9999").tags == desk.fact("47x11").tags == ["home"]


@pytest.mark.parametrize("state", ["old", "new", "none"])
@pytest.mark.parametrize("only_those", [False, True])
def test_an_old_copy_brings_nothing_back_and_takes_nothing_away(desk, state, only_those):
    desk.put("notes/pin.md", "The safe opens with walrus.")
    old = snapshot(desk.folder)
    desk.sync()
    for word in ("sesame", "walrus"):
        desk.forget(memory_id=desk.fact(word).id)
    desk.update("gate", text="The gate code is 22x22.")
    desk.write("Bins go out on Monday.")
    desk.sync()
    items = desk.items()
    if only_those:
        _remove(desk.folder, "[!.]*")
    for name, content in old.items():
        if state == "old" or not name.startswith("."):
            desk.put(name, content)
    if state == "none":
        _remove(desk.folder, ".stratamem")
    for _ in range(2):
        report = desk.sync()
        assert desk.items() == items
        assert ([each.file for each in report.conflicts], report.problems) == (["notes/pin.md"], [])
    assert desk.holding("sesame") == desk.holding("47x11") == []
    assert len(desk.sync(keep_file=("notes/pin.md",)).added) == 1
    assert is_quiet(desk.sync())


def test_an_erased_space_leaves_only_an_empty_index(desk):
    desk.forget(everything=True)
    assert desk.sync().settled
    assert list(visible(desk.folder)) == ["index.yaml"]
