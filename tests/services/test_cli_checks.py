import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from stratamem import Memory
from tests.support.breakages import FOUND_BY_MEANING, TALK, TYRES, by_meaning

WITH_MODEL = {"STRATAMEM_EMBEDDING__ENABLED": "true"}
NO_MODEL = {"embedding": {"enabled": False}, "pipeline": {"workers": 0}}


def damage(folder, statement):
    with closing(sqlite3.connect(folder / "stratamem.db", timeout=60)) as connection, connection:
        assert connection.execute(statement).rowcount


def test_the_commands_mend_a_folder_while_another_process_recalls_from_it(cli, tmp_path):
    def commands():
        damage(tmp_path / "store", f"UPDATE vectors SET data = 'not even bytes' WHERE {TYRES}")
        checked = cli("health-check", "--data", "store", "--json", status=1, env=WITH_MODEL)
        assert json.loads(checked.out)["findings"] == [
            {"kind": "malformed_vectors", "found": 1, "left": 1, "tenant": "default", "user_id": "ana", "space": 1}
        ]
        assert cli("health-check", "--data", "store", "--repair", env=WITH_MODEL).out.splitlines() == [
            "default/ana: memories whose vectors cannot be used: 1, mended",
            "Checked 1 space: 1 fault found, 0 left.",
        ]
        rebuilt = cli("rebuild-vector-index", "--data", "store", "--embed-again", "--user", "ana", env=WITH_MODEL)
        assert rebuilt.out == "Rebuilt the vector indexes of 1 space: no faults.\n"
        assert json.loads(cli("reindex", "--data", "store", "--json").out)["healthy"]

    with Memory(tmp_path / "store", settings={"recall": {"deadline_seconds": 60}}) as memory:
        memory.add(TALK, user_id="ana", wait=True)
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(commands)
            while not running.done():
                assert by_meaning(memory) == FOUND_BY_MEANING
                wait([running], 0.1)
            running.result()


def test_old_work_is_a_fault_only_while_some_process_has_the_folder_open(cli, tmp_path):
    with Memory(tmp_path / "store", tenant="red", settings=NO_MODEL) as memory:
        memory.add("I keep bees.", user_id="ana")
        damage(tmp_path / "store", "UPDATE lanes SET due_at = 1")
        assert "lanes whose work is not moving: 2" in cli("health-check", "--data", "store", status=1).out
    assert cli("health-check", "--data", "store", "--tenant", "red").out == "Checked 1 space: no faults.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["health-check"], "give --data DIR"),
        (["reindex", "--data", "nowhere"], "holds no Stratamem store"),
        (["health-check", "--data", "store", "--tenant", "blue"], "'blue' has stored nothing"),
        (["health-check", "--data", "store", "--user", ""], "user_id"),
        (["reindex", "--data", "store", "--user", "rui"], "nothing for this user"),
        (["rebuild-vector-index", "--data", "store", "--embed-again"], "embedding.enabled is false"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(cli, tmp_path, arguments, cause):
    with Memory(tmp_path / "store", settings=NO_MODEL) as memory:
        memory.add("I keep bees.", user_id="ana")
    assert cause in cli(*arguments, status=1).err
