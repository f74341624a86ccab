"""A data folder with `files.folder` set."""

import random
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from stratamem import Admin, Memory, NotFoundError
from stratamem._client.lazy_backend import LazyBackend
from stratamem._health import checker
from stratamem._health.folder import FolderTarget
from stratamem._jobs.stage import StageContext
from stratamem._lifecycle.retention import CleanUp
from stratamem._mirror import contents
from stratamem._mirror.auto_export import AutoExport
from stratamem._mirror.names import safe_name
from stratamem._schemas.requests import DEFAULT_TENANT
from stratamem._store.spaces import Space
from tests.support.helpers import eventually, said
from tests.support.mirrors import Desk, holding, replace, snapshot, visible

NEVER = 10**6


@pytest.fixture
def root(tmp_path):
    return tmp_path / "files"


@pytest.fixture
def open_desk(tmp_path, root):
    """By default the timer never comes round again, and `write_out` stands in for it."""
    with ExitStack() as stack:

        def open_one(user="zelda", tenant=DEFAULT_TENANT, folder=root, every=NEVER, store="store"):
            settings = {"embedding": {"enabled": False}, "files": {"folder": folder, "every_seconds": every}}
            memory = stack.enter_context(Memory(tmp_path / store, tenant=tenant, settings=settings))
            engine = memory._link.backend()._engine
            place = root / safe_name(tenant) / safe_name(user)
            desk = Desk(memory, user, place, engine.store.handle(Space(tenant, user)))
            desk.engine = engine
            desk.write_out = lambda: [engine.mirrors.update(row.id) for row in engine.mirrors.rows()]
            return desk

        yield open_one


@pytest.fixture
def kept(open_desk):
    desk = open_desk().tell()
    desk.write("The gate code is 47x11.", id="gate")
    desk.write_out()
    return desk


def test_the_files_follow_by_themselves(open_desk):
    desk = open_desk(every=0.05)
    desk.write("The gate code is 47x11.", id="gate")
    eventually((desk.folder / "notes/gate.md").exists)
    desk.update("gate", text="The gate code is 22x22.")
    eventually(lambda: "22x22" in (desk.folder / "notes/gate.md").read_text())


def test_closing_writes_what_is_left_and_the_next_open_reads_no_memory(open_desk, root, monkeypatch):
    desk = open_desk().tell()
    desk.memory.close()
    assert "persona.md" in desk.holding("sesame")
    files = snapshot(root)
    monkeypatch.setattr(contents, "of_items", None)
    open_desk().memory.close()
    assert snapshot(root) == files


def test_a_change_reads_only_what_changed(kept, monkeypatch):
    kept.update("gate", text="The gate code is 22x22.")
    read, real = [], contents.of_items
    monkeypatch.setattr(contents, "of_items", lambda user, items: real(user, [read.append(i.id) or i for i in items]))
    kept.write_out()
    assert "gate" in read
    assert set(read) <= {"gate", "persona"}


def test_writing_only_the_changes_gives_the_same_files_as_writing_all(open_desk, tmp_path):
    desk, chance = open_desk(), random.Random(7)
    lines = [f"I live in {town}." for town in ("Lyon", "Porto", "Oslo")] + ["I love jazz. I have a dog.", "Thanks!"]
    for step in range(30):
        items = desk.items()
        target = chance.choice(items) if items else None
        match chance.randrange(5) if target else 0:
            case 0 | 1:
                message = said(chance.choice(lines), at=f"2025-03-{step + 1:02}T23:30:00-0{step % 2}:00")
                desk.memory.add([message, said("Ok.", at="1969-12-31T23:00Z")], user_id=desk.user, wait=True)
            case 2:
                desk.write(chance.choice(lines))
            case 3:
                desk.update(target.id, tags=[f"t{step}"])
            case 4:
                with suppress(NotFoundError):
                    desk.forget(memory_id=target.id)
        desk.write_out()
        fresh = Desk(desk.memory, desk.user, tmp_path / f"whole-{step}")
        fresh.sync()
        assert visible(desk.folder) == visible(fresh.folder), step


def test_it_takes_nothing_back_and_overwrites_no_edit(kept):
    kept.edit("47x11", "11x11")
    kept.edit("sesame", "peanuts")
    kept.put("notes/new.md", "Water the fern.")
    replace(kept.file("pottery"), "^tags: .*", "tags: [")
    replace(kept.folder / "persona.md", "nurse", "pilot")
    (deleted := kept.file("cello")).unlink()
    mine = [kept.file(word) for word in ("11x11", "peanuts", "fern", "pottery")] + [kept.folder / "persona.md"]
    saved = [path.read_bytes() for path in mine]
    kept.update("gate", text="The gate code is 22x22.")
    kept.update(kept.fact("pottery").id, tags=["hobby"])
    kept.tell({"autumn": ["I am vegetarian."]})
    kept.write("Bins go out on Monday.", id="bins")
    items = kept.items()
    for _ in range(2):
        kept.write_out()
    assert ([path.read_bytes() for path in mine], deleted.exists(), kept.items()) == (saved, False, items)
    assert kept.file("vegetarian")
    report = kept.sync()
    assert [len(each) for each in (report.added, report.updated, report.forgotten, report.conflicts)] == [1, 1, 1, 1]


def test_a_forget_spares_the_edits_of_other_memories(kept):
    kept.edit("cello", "viola")
    kept.update(kept.fact("cello").id, text="Ana plays the harp.")
    [turns] = kept.folder.glob("turns/*summer*")
    replace(turns, "nurse", "pilot")
    kept.write_out()
    kept.forget(memory_id="gate")
    assert kept.holding("47x11") == []
    assert kept.file("viola")
    assert "pilot" in turns.read_text()


def _expire(desk):
    desk.update(desk.fact("sesame").id, expires_at="2001-01-01")
    CleanUp(desk.engine).expire()


FORGETS = {
    "memory": lambda desk: desk.forget(memory_id=desk.fact("sesame").id),
    "turn": lambda desk: desk.forget(memory_id=desk.fact("sesame").sources[0].turn_id),
    "session": lambda desk: desk.forget(session_id="spring"),
    "speaker": lambda desk: desk.forget(speaker="ana"),
    "expiry": _expire,
    "user": lambda desk: desk.forget(everything=True),
    "tenant": lambda desk: Admin._over(_link(desk)).delete_tenant("acme"),
    "merge": lambda desk: desk.memory.merge(user_id=desk.user, into="other"),
}


def _link(desk):
    return LazyBackend(lambda: (desk.engine.admin(), lambda: None))


@pytest.mark.parametrize("way", FORGETS)
def test_forgetting_clears_every_file_before_it_returns(open_desk, root, way):
    desk = open_desk(tenant="acme").tell()
    desk.write_out()
    path, persona = desk.file("sesame"), desk.folder / "persona.md"
    for name in ("copy.md", f"{desk.name(path)}~", f"facts/.{path.name}.swp", "facts/was-renamed.md~", "copy.txt"):
        desk.put(name, path.read_bytes())
    desk.put("bare.md", desk.fact("sesame").text)
    desk.put("who.md", persona.read_bytes())
    desk.put("persona.md.bak", persona.read_bytes())
    path.write_text(path.read_text() + "And to nuts.\n")
    desk.update(desk.fact("sesame").id, text="Ana is very allergic to sesame.")
    desk.write_out()
    assert any(name.startswith("conflicts/") for name in desk.holding("sesame"))
    for view in (persona, desk.folder / "index.yaml", *desk.folder.glob("scenes/*"), *desk.folder.glob("turns/*")):
        view.write_text(view.read_text() + "My remark.\n")
    FORGETS[way](desk)
    assert [name for name in holding(root, "sesame") if not name.startswith("acme/other")] == []
    if way in ("user", "tenant", "merge"):
        assert holding(root, "zelda") == []
    if way == "tenant":
        assert holding(root, "acme") == []


def test_a_fact_that_outlives_a_turn_loses_that_wording_in_an_edited_file_too(open_desk):
    desk = open_desk()
    for session, line in (("one", "I have a dog."), ("two", "I have a dog named Biscuit.")):
        desk.tell({session: [line]})
    desk.write_out()
    shutil.copy(path := desk.file("Biscuit"), desk.folder / "copy.md")
    replace(path, "^tags: .*", "tags: [health]")
    desk.forget(session_id="two")
    assert desk.holding("Biscuit") == []
    assert "has a dog" in path.read_text()


def test_an_erasure_keeps_the_files_that_were_never_the_stores_under_another_name(kept, root):
    kept.put("notes/unsynced.md", "Water the fern.")
    kept.put(".git/HEAD", "ref")
    kept.forget(everything=True)
    assert holding(root, "zelda") == holding(root, "sesame") == []
    [left] = (root / "_left-over").iterdir()
    assert snapshot(left) == {"notes/unsynced.md": b"Water the fern.", ".git/HEAD": b"ref"}


@pytest.mark.parametrize("lost", [None, ".stratamem", "default/zelda/.stratamem"])
@pytest.mark.parametrize("target", [{"session_id": "spring"}, {"everything": True}], ids=str)
def test_it_catches_up_with_what_was_forgotten_without_it(open_desk, kept, root, target, lost):
    kept.edit("sesame", "sesame seeds")
    kept.memory.close()
    if lost:
        shutil.rmtree(root / lost)
    without = open_desk(folder=None)
    without.forget(**target)
    assert holding(root, "sesame")
    open_desk().memory.close()
    assert holding(root, "sesame") == []
    assert bool(holding(root, "zelda")) == ("session_id" in target)


_KILLED_IN_A_FORGET = """
import os, signal, sys
from stratamem import Memory
memory = Memory(sys.argv[1], settings={"embedding": {"enabled": False}, "files": {"folder": sys.argv[2]}})
os.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
memory.forget(user_id="zelda", session_id="spring")
"""


def test_it_catches_up_after_a_kill_in_the_middle_of_a_forget(open_desk, kept, root, tmp_path):
    kept.memory.close()
    killed = subprocess.run([sys.executable, "-c", _KILLED_IN_A_FORGET, tmp_path / "store", root], check=False)
    assert (killed.returncode, bool(holding(root, "sesame"))) == (-9, True)
    open_desk().memory.close()
    assert holding(root, "sesame") == []
    assert open_desk().sync().settled


def test_a_folder_that_was_deleted_or_put_back_is_mended_at_the_next_open(open_desk, kept, tmp_path):
    shutil.copytree(kept.folder, tmp_path / "old")
    kept.forget(session_id="spring")
    kept.memory.close()
    files = visible(kept.folder)
    for old in (tmp_path / "old", None):
        shutil.rmtree(kept.folder)
        if old:
            shutil.copytree(old, kept.folder)
        open_desk().memory.close()
        assert visible(kept.folder) == files


def test_a_new_store_leaves_the_mirror_of_a_lost_one_alone(open_desk, kept, caplog):
    kept.memory.close()
    files = snapshot(kept.folder)
    new = open_desk(store="new")
    new.write("The shed is blue.", id="gate")
    new.forget(memory_id="gate")
    new.forget(everything=True)
    new.memory.close()
    assert snapshot(kept.folder) == files
    assert "another store" in caplog.text
    assert "zelda" not in caplog.text


def test_names_that_are_alike_or_are_paths_get_folders_of_their_own(open_desk, root, tmp_path):
    names = ["ana", "Ana", "..", "../../out", "con", ".stratamem"]
    for tenant in ("a", "A", "../.."):
        desk = open_desk(tenant=tenant)
        for user in names:
            desk.memory.write(f"Of {tenant} {user}!", user_id=user, id="n")
        desk.memory.close()
    notes = list(root.glob("*/*/notes/n.md"))
    assert len({str(path).lower() for path in notes}) == len({path.read_text() for path in notes}) == 3 * len(names)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["files", "store"]


@pytest.mark.parametrize("linked", ["default", "default/zelda"])
def test_a_linked_folder_is_not_followed_and_stops_no_forget(open_desk, root, tmp_path, caplog, linked):
    (outside := tmp_path / "outside").mkdir()
    (root / linked).parent.mkdir(parents=True)
    (root / linked).symlink_to(outside)
    desk = open_desk().tell()
    assert desk.forget(session_id="spring").removed["turn"] == 3
    desk.memory.close()
    assert list(outside.iterdir()) == []
    assert caplog.text.count("is a link") == 1


def test_a_store_that_keeps_nothing_writes_no_files(root):
    with Memory(settings={"embedding": {"enabled": False}, "files": {"folder": root}}) as memory:
        memory.write("The shed is blue.", user_id="ana")
    assert not root.exists()


def _check(desk, root, repair=False):
    engine = desk.engine
    stage_context = StageContext(engine.store, engine.settings, engine.embeddings, engine.metrics, engine.stages, None)
    site = FolderTarget(stage_context, 600, attended=False, mirrors=AutoExport(engine, root))
    return checker.check(site, checker.Part(), repair=repair)


def test_a_health_check_finds_what_is_wrong_with_the_files_and_repairs_no_edit(open_desk, kept, root):
    kept.memory.write("Passing through.", user_id="visitor")
    kept.memory.close()
    desk = open_desk(folder=None)
    assert not _check(desk, root).found
    desk.edit("sesame", "peanuts")
    desk.edit("47x11", "11x11")
    desk.update("gate", text="The gate code is 22x22.")
    replace(desk.file("pottery"), "^tags: .*", "tags: [")
    desk.forget(memory_id=desk.fact("cello").id)
    desk.memory.forget(user_id="visitor", everything=True)
    files = snapshot(root)
    report = _check(desk, root)
    assert set(report.found) == {"stale_files", "broken_files", "conflicting_files", "erased_folders"}
    assert report.notes[-1].endswith("`stratamem sync-files`: 1.")
    assert snapshot(root) == files
    assert _check(desk, root, repair=True).left == {"broken_files": 1, "conflicting_files": 1}
    assert holding(root, "cello") == holding(root, "visitor") == []
    assert desk.file("peanuts")
    assert desk.fact("sesame")
