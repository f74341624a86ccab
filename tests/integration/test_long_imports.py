"""Exports, imports and large erasures hold no lock for long, and an import still happens whole or not at all."""

import io
import threading

import pytest

from stratamem import TooLargeError, UnavailableError
from stratamem._archive import writer
from stratamem._store import long_write
from stratamem._store.long_write import LongWrite, Slices
from stratamem._store.spaces import Space
from stratamem._store.tables import metadata
from tests.support.archives import exported, fill, restore
from tests.support.helpers import files_holding, listed, texts


class Killed(BaseException):
    pass


@pytest.fixture
def memory(open_memory, monkeypatch):
    monkeypatch.setattr(long_write, "_MAX_SLICE", 4)
    opened = open_memory()
    fill(opened)
    opened.delete(opened.add("My code word is zanzibarium.", user_id="ana").turn_ids[0], user_id="ana")
    return opened


def between_slices(monkeypatch, action):
    counted = []
    monkeypatch.setattr(Slices, "pause", lambda _: action(len(counted)) or counted.append(1))
    return counted


def rows(memory):
    kept = metadata.tables.keys() - {"spaces", "lanes", "removals"}
    with memory.engine.store.database.read() as connection:
        return {name: len(connection.execute(metadata.tables[name].select()).all()) for name in kept}


@pytest.mark.parametrize("used", [False, True])
def test_others_write_and_forget_between_the_slices_of_an_import(memory, monkeypatch, used):
    archive = exported(memory)
    if used:
        memory.add("Hello.", user_id="bo")

    def meanwhile(number):
        memory.add(f"I own boat {number}.", user_id="cy", wait=True)
        memory.forget(user_id="cy", everything=True)

    slices = between_slices(monkeypatch, meanwhile)
    assert restore(memory, archive, "bo").exact is not used
    assert len(slices) > 3
    assert set(texts(memory, "turn", "bo")) - {"Hello."} == set(texts(memory, "turn"))
    assert "User loves mild noodles." in texts(memory, "fact", "bo")


@pytest.mark.parametrize("used", [False, True])
def test_an_import_that_is_killed_at_any_slice_is_undone_and_can_be_run_again(memory, monkeypatch, used):
    archive = exported(memory)
    monkeypatch.setattr(long_write, "_LEASE_SECONDS", 0)
    monkeypatch.setattr(LongWrite, "__exit__", lambda *_: None)
    for last in range(0, 4 if used else 12, 1 if used else 3):
        user = f"user-{last}"
        if used:
            memory.add("Hello.", user_id=user, wait=True)
        while memory.engine.workers.run_one():
            pass
        before = rows(memory)

        def die(number, user=user, last=last):
            memory.recall("Porto", user_id=user)
            if number == last:
                raise Killed

        between_slices(monkeypatch, die)
        with pytest.raises(Killed):
            restore(memory, archive, user)
        assert rows(memory) != before
        with memory.engine.store.write(Space("default", user)):
            pass
        assert rows(memory) == before
        assert "Porto" not in memory.recall("Porto", user_id=user).context
        between_slices(monkeypatch, lambda _: None)
        assert restore(memory, archive, user).exact is not used
        assert "User loves mild noodles." in texts(memory, "fact", user)
        assert "Porto" in memory.recall("Porto", user_id=user).context
        assert used or exported(memory, user).splitlines()[1:] == archive.splitlines()[1:]


def test_an_import_that_fills_the_space_stores_nothing(memory, open_memory):
    archive, before = exported(memory), rows(memory)
    with pytest.raises(TooLargeError):
        restore(open_memory(limits={"space_memories": 9}), archive, "bo")
    assert rows(memory) == before


def test_a_write_to_the_space_waits_for_its_import_and_is_kept(memory, monkeypatch):
    archive = exported(memory)
    adding = threading.Thread(target=lambda: memory.add("I drive a Volvo.", user_id="bo", wait=True))

    def meanwhile(number):
        if not number:
            adding.start()
            adding.join(0.5)
            assert adding.is_alive()

    between_slices(monkeypatch, meanwhile)
    assert restore(memory, archive, "bo").exact
    adding.join()
    assert texts(memory, "turn", "bo") == [*texts(memory, "turn"), "I drive a Volvo."]


def test_an_import_that_outlived_its_lease_does_not_write_over_a_later_turn(memory, monkeypatch):
    archive = exported(memory)
    monkeypatch.setattr(long_write, "_LEASE_SECONDS", 0)
    between_slices(monkeypatch, lambda number: number == 1 and not memory.add("I drive a Volvo.", user_id="bo"))
    with pytest.raises(UnavailableError, match="was undone"):
        restore(memory, archive, "bo")
    assert [item.text for item in memory.memories(user_id="bo")] == ["I drive a Volvo."]


def test_an_export_that_nobody_reads_holds_up_no_forget(memory, tmp_path):
    class Unread(io.BytesIO):
        def write(self, data):
            memory.forget(user_id="bo", everything=True)
            assert files_holding(tmp_path, "xylophone") == []
            return super().write(data)

    memory.add("I play the xylophone.", user_id="bo")
    memory.export_space(out := Unread(), user_id="ana")
    assert out.getvalue() == exported(memory)


def test_an_export_is_one_snapshot_of_a_space_that_keeps_changing(memory, monkeypatch):
    put, written = writer._put, []

    def add_and_put(out, line):
        if len(written) % 7 == 3:
            memory.add(f"I own a boat called Skua {len(written)}.", user_id="ana", wait=True)
        written.append(put(out, line))

    with monkeypatch.context() as patch:
        patch.setattr(writer, "_put", add_and_put)
        archive = exported(memory)
    restore(memory, archive, "bo")
    turns = {turn.id for turn in listed(memory, "turn", "bo")}
    assert 0 < len(turns) < len(listed(memory, "turn"))
    assert {source.turn_id for fact in listed(memory, "fact", "bo") for source in fact.sources} <= turns


def test_others_write_while_a_large_space_is_erased(memory, monkeypatch, tmp_path):
    monkeypatch.setattr(long_write, "_MAX_SLICE", 50)
    memory.add([f"Where is parcel xyzzy{number}?" for number in range(300)], user_id="bo", wait=True)
    slices = between_slices(monkeypatch, lambda number: not memory.add(f"Hello {number}.", user_id="cy"))
    assert memory.forget(user_id="bo", everything=True).removed["turn"] == 300
    assert len(texts(memory, "turn", "cy")) == len(slices) > 3
    assert files_holding(tmp_path, "xyzzy") == []
