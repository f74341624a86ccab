"""Forgotten bytes have left the data folder when `forget` returns, whatever SQLite did with their pages before."""

import random
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from stratamem import UnavailableError
from stratamem._store import filesystem, wal
from tests.support.helpers import files_holding, said, texts

CHURN = """
import sys
from stratamem import Memory
with Memory(sys.argv[1], settings={"embedding": {"enabled": False}}) as memory:
    print(flush=True)
    for number in range(150):
        memory.add("filler " * (number * 37 % 900 + 1), user_id=f"other-{number % 7}", session_id=f"s{number % 11}")
"""


def shuffled_store(memory):
    """Rows that grow, shrink and move make SQLite rebalance its pages, which leaves old copies between the cells."""
    rng = random.Random(7)
    names = [f"zq{number:02}qz" for number in range(40)]
    for round_ in range(6):
        for name in rng.sample(names, len(names)):
            fact = said(f"I own a {name} {rng.choice(['kite', 'drum', 'boat'])}{' indeed' * rng.randrange(40)}.")
            bulk = said(f"{name} " * rng.randrange(1, 600), role="tool", id=f"{name}-{round_}")
            memory.add([fact, bulk], user_id=f"user-{name}", session_id=f"session-{name}", wait=rng.random() < 0.5)
    return rng.sample(names, len(names))


def is_sound(folder):
    with closing(sqlite3.connect(folder / "store" / "stratamem.db")) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.fixture
def whole_passes(monkeypatch):
    """The sizes of the files whose every page was looked at."""
    passes, zero = [], wal.Log._zero

    def noting(self, numbers, size, count):
        passes.extend([count] * isinstance(numbers, range))
        zero(self, numbers, size, count)

    monkeypatch.setattr(wal.Log, "_zero", noting)
    return passes


def test_no_byte_of_a_forgotten_user_stays_while_another_process_writes(open_memory, tmp_path, whole_passes):
    memory = open_memory()
    whole_passes.clear()
    names = shuffled_store(memory)
    with subprocess.Popen([sys.executable, "-c", CHURN, tmp_path / "store"], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        for name in names:
            memory.forget(user_id=f"user-{name}", everything=True)
            # From another process, since closing the file here would drop this one's locks on it.
            assert subprocess.run(["grep", "-rq", name, tmp_path / "store"], check=False).returncode == 1
    assert other.returncode == 0
    assert sum(len(texts(memory, "turn", f"other-{number}")) for number in range(7)) == 150
    memory.close()
    open_memory().forget(user_id="other-0", everything=True)
    assert is_sound(tmp_path)
    assert whole_passes == []


def test_leftovers_from_another_programs_checkpoints_go_when_the_store_is_opened(open_memory, tmp_path):
    with open_memory() as memory:
        memory.add("I keep bees.", user_id="ana")
    file = tmp_path / "store" / "stratamem.db"
    data = bytearray(file.read_bytes())
    page = data.index(b"I keep bees.") // 4096 * 4096
    data[page + 100 : page + 109] = b"quillfern"
    file.write_bytes(data)
    assert is_sound(tmp_path)
    assert texts(open_memory(), "turn") == ["I keep bees."]
    assert files_holding(tmp_path, "quillfern") == []


@pytest.fixture
def reader(open_memory, tmp_path):
    """Another program, in the middle of reading a store that holds a secret."""
    open_memory().add("My code word is quillfern.", user_id="ana")
    with closing(sqlite3.connect(tmp_path / "store" / "stratamem.db", isolation_level=None)) as connection:
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM memories").fetchall()
        yield connection


def test_a_forget_waits_for_an_older_reader_and_writers_do_not(open_memory, reader, tmp_path):
    memory = open_memory()
    forgetting = threading.Thread(target=lambda: memory.forget(user_id="ana", everything=True))
    forgetting.start()
    while texts(memory, "turn"):
        pass
    for number in range(20):
        memory.add(f"I own boat {number}.", user_id="bo")
    assert forgetting.is_alive()
    reader.rollback()
    forgetting.join()
    assert files_holding(tmp_path, "quillfern") == []


def test_a_forget_that_cannot_clear_the_files_says_so_and_the_purge_does_it(open_memory, reader, tmp_path, monkeypatch):
    memory = open_memory()
    monkeypatch.setattr(filesystem, "BUSY_SECONDS", 1)
    with pytest.raises(UnavailableError, match="cannot be read, but its bytes stay"):
        memory.forget(user_id="ana", everything=True)
    assert texts(memory, "turn") == []
    reader.rollback()
    with memory.engine.store.database.write() as connection:
        connection.exec_driver_sql("UPDATE lanes SET due_at = 0 WHERE lane = 'purge'")
    assert memory.engine.workers.run_one(["purge"])
    assert files_holding(tmp_path, "quillfern") == []
