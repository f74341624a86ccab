import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from stratamem import ConflictError, IncompatibleDataError, InvalidInputError, NotFoundError
from stratamem._backup import backup_file, live_copy, restore
from stratamem._store import schema
from tests.support.helpers import fact_about, files_holding, texts
from tests.support.stores import QUIET, Site

INGEST = f"""
import itertools, sys
from stratamem import Memory
with Memory(sys.argv[1], settings={{"embedding": {QUIET["embedding"]}, "pipeline": {{"idle_seconds": 0}}}}) as memory:
    for number in itertools.count():
        memory.add([f"I own boat {{number}}.", f"Reply {{number}}."], user_id="ana")
        print(number, flush=True)
"""


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def recalled(memory, query):
    return [hit.text for hit in memory.recall(query, user_id="ana", layers=["turn"], strategy="keyword").hits]


def test_a_backup_taken_during_ingest_restores_whole(site, tmp_path):
    taken = {}
    with subprocess.Popen([sys.executable, "-c", INGEST, site.data], stdout=subprocess.PIPE) as writer:
        try:
            while len(taken) < 3:
                if (acknowledged := int(writer.stdout.readline()) + 1) % 15 == 0:
                    taken[site.back_up(f"{acknowledged}.db")] = acknowledged
        finally:
            writer.kill()
    for backup, acknowledged in taken.items():
        assert stat.S_IMODE(backup.stat().st_mode) == 0o600
        with Site(tmp_path / backup.stem) as other:
            other.restore(backup)
            memory = other.open()
            turns = texts(memory, "turn")
            assert len(turns) >= 2 * acknowledged
            assert turns == [text for n in range(len(turns) // 2) for text in (f"I own boat {n}.", f"Reply {n}.")]
            memory.commit(user_id="ana")
            cited = {
                source.turn_id
                for fact in memory.memories(user_id="ana", layer="fact", status="all")
                for source in fact.sources
            }
            assert len(cited) == len(turns) // 2


def test_an_open_store_answers_from_the_restored_data_and_reuses_no_key_or_revision(site):
    memory = site.open()
    memory.add("The heron stood still.", user_id="ana")
    early = site.back_up("early.db")
    memory.add([f"The heron took fish {number}." for number in range(30)], user_id="ana")
    late = site.back_up("late.db")
    key = site.admin().create_key("red")
    assert len(recalled(memory, "heron")) > 1
    with memory.engine.store.read(1) as before:
        pass

    site.restore(early, replace=True)

    assert recalled(memory, "heron fish") == ["The heron stood still."]
    assert files_holding(site.data, "took fish") == []
    assert memory.engine.grant_of(key.secret).tenant == "red"
    memory.add("The otter swam.", user_id="ana", wait=True)
    assert recalled(memory, "otter") == ["The otter swam."]
    with memory.engine.store.read(1) as after:
        assert after.revision > before.revision
        assert after.last_key > before.last_key
    # This one's index has never held the fish, and they come back under revisions that it has passed.
    newcomer = site.open()
    assert recalled(newcomer, "fish") == []

    site.restore(late, replace=True)

    for each in (memory, newcomer):
        assert recalled(each, "otter") == []
        assert "The heron took fish 17." in recalled(each, "fish 17")


def test_what_is_forgotten_while_a_restore_gets_ready_stays_forgotten(site, monkeypatch):
    memory = site.open()
    memory.add("I live in Quillfern.", user_id="ana", wait=True)
    backup, overwrite = site.back_up(), restore._overwrite

    def after_a_forget(*arguments):
        memory.delete(fact_about(memory, "Quillfern").id, user_id="ana")
        memory.add("Just in time.", user_id="newcomer")
        overwrite(*arguments)

    monkeypatch.setattr(restore, "_overwrite", after_a_forget)
    site.restore(backup, replace=True)
    assert files_holding(site.data, "Quillfern") == []


def test_a_restore_that_fails_halfway_changes_nothing(site, monkeypatch):
    memory = site.open()
    memory.add("One.", user_id="ana")
    backup, overwrite = site.back_up(), live_copy.overwrite
    memory.add("Two.", user_id="ana")

    def and_then_fail(*arguments):
        overwrite(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(live_copy, "overwrite", and_then_fail)
    with pytest.raises(KeyboardInterrupt):
        site.restore(backup, replace=True)
    assert texts(memory, "turn") == ["One.", "Two."]
    assert not (site.data / "restoring").exists()


def test_the_copy_that_a_killed_restore_left_goes_when_the_store_is_opened(site):
    site.open().add("I live in Quillfern.", user_id="ana")
    backup_file.unpack(backup_file.verify(site.back_up()), site.data / "restoring")
    site.open().forget(user_id="ana", everything=True)
    assert files_holding(site.data, "Quillfern") == []


def test_a_store_is_replaced_only_when_that_is_asked_for(site):
    memory = site.open()
    backup = site.back_up()
    memory.add("Later.", user_id="ana")
    with pytest.raises(ConflictError, match="--replace"):
        site.restore(backup)
    assert texts(memory) == ["Later."]


def test_another_store_is_replaced_only_once_it_is_closed(site, tmp_path):
    with Site(tmp_path / "other") as other:
        other.open().add("Theirs.", user_id="ana")
        backup = other.back_up()
    memory = site.open()
    memory.add("Ours.", user_id="ana")
    with pytest.raises(ConflictError, match="while it is open"):
        site.restore(backup, replace=True)
    assert texts(memory) == ["Ours."]
    site.close()
    assert site.restore(backup, replace=True).ledger_as_of is None
    assert texts(site.open()) == ["Theirs."]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole: b"",
        lambda whole: whole[:90_000],
        lambda whole: bytes(100) + whole[100:],
        lambda whole: whole[:60_000] + b"\xff" * 20_000 + whole[80_000:],
        lambda whole: whole.replace(b"CREATE TABLE cuts", b"CREATE T\xffBLE cuts"),
        lambda whole: whole.replace(b"defaultana", b"default\xffna"),
    ],
)
def test_a_damaged_store_can_be_replaced(site, caplog, spoil):
    site.open().add("I keep bees.", user_id="ana")
    backup = site.back_up()
    site.close()
    file = site.data / "stratamem.db"
    file.write_bytes(spoil(file.read_bytes()))
    site.restore(backup, replace=True)
    assert "is damaged" in caplog.text
    assert texts(site.open(), "turn") == ["I keep bees."]


def newer(path, data):
    shutil.copy(data / "stratamem.db", path)
    run_sql(path, "UPDATE alembic_version SET version_num = '9999'")


def foreign(path, _data):
    path.unlink()
    run_sql(path, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path, _: path.write_bytes(path.read_bytes()[:-4096]), "damaged"),
        (lambda path, _: path.write_bytes(path.read_bytes().replace(b"keep bees", b"keep beer")), "damaged"),
        (lambda path, _: path.write_bytes(b""), "not a Stratamem"),
        (lambda path, _: path.write_text("a,b\n1,2\n"), "not a Stratamem"),
        (lambda path, _: path.unlink(), "no such backup"),
        (foreign, "not a Stratamem"),
        (newer, "newer version"),
    ],
)
def test_a_bad_backup_is_refused_before_anything_is_touched(site, tmp_path, spoil, message):
    site.open().add("I keep bees.", user_id="ana")
    backup = site.back_up()
    site.close()
    spoil(backup, site.data)
    before = {file.name: file.read_bytes() for file in site.data.iterdir()}
    for target in (site, Site(tmp_path / "new")):
        with pytest.raises((IncompatibleDataError, NotFoundError), match=message):
            target.restore(backup, replace=True)
    assert {file.name: file.read_bytes() for file in site.data.iterdir()} == before
    assert not (tmp_path / "new").exists()


def test_a_backup_of_the_first_release_is_migrated_and_its_source_is_not(site, tmp_path):
    site.open().add(["I keep bees.", "I live in Quillfern."], user_id="ana", wait=True)
    (old := tmp_path / "old").mkdir()
    engine = create_engine(f"sqlite:///{old / 'stratamem.db'}")
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(schema.MIGRATIONS))
        command.upgrade(config, schema.REVISIONS[0])
        connection.exec_driver_sql("ATTACH ? AS new", (str(site.back_up()),))
        for table in ("properties", "spaces", "memories", "claims", "cues", "history", "jobs", "lanes"):
            columns = ", ".join(
                f'"{row.name}"' for row in connection.exec_driver_sql(f"PRAGMA main.table_info({table})")
            )
            connection.exec_driver_sql(f"REPLACE INTO main.{table} SELECT {columns} FROM new.{table}")
    backup = backup_file.write(old, tmp_path / "old.db").path
    with engine.connect() as connection:
        assert schema.stored_revision(connection) == schema.REVISIONS[0]
    engine.dispose()
    memory = site.open()
    memory.delete(fact_about(memory, "Quillfern").id, user_id="ana")

    site.restore(backup, replace=True)

    assert texts(memory, "turn") == ["I keep bees."]


def test_a_backup_overwrites_only_another_backup(site, tmp_path):
    site.open().add("Hello.", user_id="ana")
    assert site.back_up() == site.back_up()
    (tmp_path / "thesis.txt").write_text("Years of work.")
    for name in ("thesis.txt", "store/stratamem.db", "store/stratamem.db-wal"):
        with pytest.raises(InvalidInputError, match=r"not a backup|the store itself"):
            site.back_up(name)
    assert (tmp_path / "thesis.txt").read_text() == "Years of work."


def test_a_later_backup_in_the_same_folder_lends_its_ledger(site):
    site.vault.mkdir()
    memory = site.open()
    memory.add("I live in Quillfern.", user_id="ana")
    first = site.back_up("vault")
    memory.forget(user_id="ana", everything=True)
    site.back_up("vault")
    site.back_up("vault").write_bytes(b"spoilt")
    site.lose()
    assert site.restore(first).erased.users == 1


def test_a_damaged_or_foreign_ledger_stops_the_restore(site, tmp_path):
    site.schedule()
    site.open().add("Hello.", user_id="ana", session_id="s")
    backup = site.back_up()
    site.open().forget(user_id="ana", session_id="s")
    site.lose()
    with Site(tmp_path / "other") as other:
        other.schedule()
        other.open()
    with closing(sqlite3.connect(site.ledger())) as connection:
        [(identity,)] = connection.execute("SELECT identity FROM erasures")
    whole = site.ledger().read_bytes()
    for content, message in (
        (whole.replace(identity.encode(), b"0" * len(identity), 1), "damaged"),
        (whole[:-5000], "damaged"),
        (other.ledger().read_bytes(), "another store"),
        (backup.read_bytes(), "not a Stratamem ledger"),
        (b"", "not a Stratamem ledger"),
    ):
        (given := tmp_path / "given").write_bytes(content)
        with pytest.raises(IncompatibleDataError, match=message):
            site.restore(backup, ledgers=[given])
    assert not site.data.exists()
