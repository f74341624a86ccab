"""A full disk gives a clear error and loses nothing acknowledged, and all works again once there is room."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import httpx2
import pytest

from stratamem import Memory, UnavailableError
from tests.support.full_disk import small_disk
from tests.support.helpers import ended, files_holding, texts
from tests.support.servers import ServerProcess
from tests.support.stores import Site

FULL = r"the disk (is|may be) full"


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk") as small:
        yield small


@pytest.fixture
def site(disk):
    with Site(disk.folder) as opened:
        yield opened


def fill_up(memory):
    """Adds until one is refused, since SQLite's log may have room left inside it. Gives those that were taken."""
    taken = []
    with pytest.raises(UnavailableError, match=FULL):
        for number in range(2000):
            memory.add(text := f"I own boat {number}.", user_id="ana")
            taken.append(text)
    return taken


def through_the_library(disk):
    with Site(disk.folder) as site:
        memory = site.open(pipeline={"workers": 2, "idle_seconds": 0})
        memory.add("I live in Quillfern.", user_id="ana", session_id="gone", wait=True)
        with disk.full(os.getpid()):
            taken = fill_up(memory)
            with pytest.raises(UnavailableError, match=FULL):
                memory.forget(user_id="ana", session_id="gone")
            assert "Quillfern" in memory.recall("Quillfern", user_id="ana").context
        memory.forget(user_id="ana", session_id="gone")
        memory.add("I keep bees.", user_id="ana", wait=True)
    return taken


def test_the_library_refuses_to_add_and_forget_and_then_goes_on(disk, site):
    # In a child, since a limit on file sizes would also hit pytest's own files.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        taken = child.submit(through_the_library, disk).result()
    assert texts(site.open(), "turn") == [*taken, "I keep bees."]
    assert files_holding(site.data, "Quillfern") == []


def test_a_server_answers_503_and_keeps_what_it_acknowledged_through_a_kill(disk, site, tmp_path):
    key = site.admin().create_key("default").secret
    site.close()
    server = ServerProcess(tmp_path, STRATAMEM_EMBEDDING__ENABLED="false", STRATAMEM_PIPELINE__IDLE_SECONDS="0")
    server.folder = site.data
    with server, Memory.connect(server.url, key) as memory:
        memory.add("I live in Quillfern.", user_id="ana", session_id="gone", wait=True)

        def post(route, **body):
            headers = {"Authorization": f"Bearer {key}"}
            return httpx2.post(f"{server.url}/v1/{route}", json={"user_id": "ana", **body}, headers=headers, timeout=60)

        with disk.full(server._process.pid):
            taken = []
            while (added := post("turns", messages=[text := f"I own boat {len(taken)}."])).is_success:
                taken.append(text)
            for refused in (added, post("forget", session_id="gone")):
                assert (refused.status_code, "full" in refused.text) == (503, True)
            assert "Quillfern" in post("recall", query="Quillfern").json()["context"]
        memory.forget(user_id="ana", session_id="gone")
        job_id = memory.add("I keep bees.", user_id="ana").job_id
        assert ended(memory, job_id).status == "done"
        server.kill()
    assert texts(site.open(), "turn") == [*taken, "I keep bees."]


def test_backup_and_restore_fail_whole_and_work_once_there_is_room(disk, site, cli):
    memory = site.open()
    memory.add("One.", user_id="ana")
    backup = site.back_up()
    whole = backup.read_bytes()
    memory.add("Two.", user_id="ana")
    commands = [
        ("backup", "--data", site.data, "--out", backup),
        ("restore", backup, "--data", site.data, "--replace"),
        ("restore", backup, "--data", disk.folder / "new"),
    ]
    with disk.full():
        for command in commands:
            assert "full" in cli(*command, status=1, preexec_fn=disk.limit).err
    assert backup.read_bytes() == whole
    assert texts(memory) == ["One.", "Two."]
    left = {path.name for path in disk.folder.rglob("*") if path.is_file() and path.stat().st_size}
    # A checkpoint may have just emptied the log.
    assert left - {"stratamem.db-wal"} == {"backup.db", "stratamem.db", "stratamem.db-shm", "stratamem.db-stamp"}
    for command in reversed(commands):
        cli(*command)
    assert texts(memory) == ["One."]
