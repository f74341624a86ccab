import json

import pytest

from stratamem import Memory
from tests.support.mirrors import Desk, holding, replace, snapshot
from tests.support.servers import ServerProcess

SYNC = ("sync-files", "--user", "ana", "--data", "store")


@pytest.fixture
def desk(tmp_path):
    with Memory(tmp_path / "store", settings={"embedding": {"enabled": False}}) as memory:
        desk = Desk(memory, "ana", tmp_path / "mirror").tell()
        desk.write("The gate code is 47x11.", id="gate")
        yield desk


def test_sync_files_shows_takes_and_settles_edits(cli, desk):
    assert "files written" in cli(*SYNC, "--dir", "mirror").out
    fact = desk.name(desk.edit("sesame", "peanuts"))
    desk.edit("47x11", "11x11")
    desk.update("gate", text="The gate code is 22x22.")
    replace(broken := desk.file("cello"), "^tags: .*", "tags: [")
    files = snapshot(desk.folder)

    shown = cli(*SYNC, "--dir", "mirror", "--dry-run", status=1).out
    assert f"would update {fact} (text)" in shown
    assert "1 to be updated" in shown
    assert "conflict: notes/gate.md: changed here and in the store (text)" in shown
    assert f"problem: {desk.name(broken)}, line " in shown
    assert snapshot(desk.folder) == files
    assert desk.fact("sesame")

    settle = ("--keep-file", "mirror/notes/gate.md", "--keep-store", desk.name(broken))
    report = json.loads(cli(*SYNC, "--dir", "mirror", "--json", *settle).out)
    assert (report["settled"], [each["file"] for each in report["updated"]]) == (True, [fact, "notes/gate.md"])
    assert "peanuts" in desk.memory.persona(user_id="ana").text
    assert desk.fact("11x11")


def test_the_users_own_folder_is_the_default_and_a_health_check_covers_it(cli, desk, tmp_path):
    setting = {"STRATAMEM_FILES__FOLDER": "files"}
    assert (
        "mirrored files that are missing"
        in cli("health-check", "--data", "store", "--stalled-after", "0", env=setting, status=1).out
    )
    assert not (tmp_path / "files").exists()
    cli(*SYNC, env=setting)
    assert "47x11" in (tmp_path / "files/default/ana/notes/gate.md").read_text()
    cli("forget", "--user", "ana", "--data", "store", "--everything", env=setting)
    assert holding(tmp_path / "files", "ana") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "give --dir FOLDER, or set files.folder"),
        (("--dir", ""), "must not be empty"),
        (("--dir", "store/stratamem.db"), "is not a folder"),
        (("--dir", "mirror", "--keep-store", "../x"), "is not in the folder"),
    ],
)
def test_a_wrong_argument_is_named(cli, desk, arguments, cause):
    assert cause in cli(*SYNC, *arguments, status=1).err
    assert not desk.folder.exists()


def test_a_folder_that_the_server_keeps_can_be_synced_over_http(cli, tmp_path):
    setting = {"STRATAMEM_FILES__FOLDER": str(tmp_path / "files"), "STRATAMEM_EMBEDDING__ENABLED": "false"}
    key = cli("keys", "create", "--tenant", "red", "--data", "store").out.strip()
    with ServerProcess(tmp_path, **setting) as server, Memory.connect(server.url, key) as memory:
        desk = Desk(memory, "ana", tmp_path / "files/red/ana").tell()
        sync = ("sync-files", "--user", "ana", "--url", server.url, "--api-key", key)
        cli(*sync, env=setting)
        desk.edit("sesame", "peanuts")
        desk.file("cello").unlink()
        assert "1 updated, 1 forgotten" in cli(*sync, env=setting).out
        assert "peanuts" in memory.persona(user_id="ana").text
    assert desk.holding("cello") == desk.holding(key[:12]) == []
