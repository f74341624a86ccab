import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from stratamem import IncompatibleDataError, InvalidInputError, Memory
from stratamem._store import schema, tables
from tests.support.helpers import files_holding, listed

WRITER = """
import sys
from stratamem import Memory
with Memory(sys.argv[1], settings={"embedding": {"enabled": False}}) as memory:
    for number in range(25):
        memory.add("I drive a Volvo", user_id="ana", session_id=f"{sys.argv[2]}-{number}", wait=number % 5 == 4)
"""


def test_the_migrations_build_the_schema_that_the_code_expects(open_memory):
    with open_memory().engine.store.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
    scripts = ScriptDirectory(str(schema.MIGRATIONS)).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == schema.REVISIONS


def test_no_migration_imports_live_code():
    for file in schema.MIGRATIONS.rglob("*.py"):
        assert not re.search(r"^\s*(from|import) (stratamem|\.)", file.read_text(), re.MULTILINE), file.name


@pytest.mark.parametrize(
    ("revision", "cause"), [("9999", r"newer version.*9999.*Upgrade"), ("0003", r"before the first release.*0003")]
)
def test_data_of_an_unknown_schema_is_refused_and_left_alone(open_memory, tmp_path, revision, cause):
    open_memory().close()
    file = tmp_path / "store" / "stratamem.db"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [revision])
    before = file.read_bytes()
    with pytest.raises(IncompatibleDataError, match=cause):
        open_memory()
    assert file.read_bytes() == before


def test_a_file_that_is_no_store_is_refused(open_memory, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / "stratamem.db").write_text("not a database " * 100)
    with pytest.raises(IncompatibleDataError, match="not a usable"):
        open_memory()
    with pytest.raises(InvalidInputError, match="a file, not a folder"):
        Memory(tmp_path / "store" / "stratamem.db")


def test_a_memory_with_no_folder_keeps_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with Memory(settings={"embedding": {"enabled": False}}) as memory:
        memory.add("I keep bees.", user_id="ana", wait=True)
        assert files_holding(tmp_path, "bees")
    assert list(tmp_path.iterdir()) == []


def test_two_processes_create_and_share_one_folder(open_memory, tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(tmp_path / "store"), name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert [fact.source_count for fact in listed(open_memory(), "fact", status="all")] == [50]


def test_a_loaded_index_follows_what_another_opener_adds_and_forgets(open_memory):
    reader, writer = open_memory(), open_memory()
    writer.add("I keep bees.", user_id="ana", session_id="a")
    assert "bees" in reader.recall("bees", user_id="ana").context
    writer.forget(user_id="ana", session_id="a")
    writer.add("I keep goats.", user_id="ana", session_id="b")
    assert [hit.text for hit in reader.recall("keep bees goats", user_id="ana").hits] == ["I keep goats."]


def test_evicted_spaces_are_loaded_again(open_memory):
    memory = open_memory(recall={"cache_megabytes": 1})
    for user in range(6):
        memory.add([f"user{user} line{number} word{number * 7}" for number in range(800)], user_id=str(user))
    for user in [*range(6), 0]:
        assert memory.recall("line5", user_id=str(user)).hits[0].text == f"user{user} line5 word35"
    assert len(memory.engine.indexes) < 6


def test_keys_are_stored_hashed(open_memory, tmp_path):
    engine = open_memory().engine
    key = engine.create_key("red")
    assert engine.grant_of(key).tenant == "red"
    assert files_holding(tmp_path, key[12:]) == []
