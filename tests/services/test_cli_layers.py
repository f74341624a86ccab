import json
import re

from stratamem import Memory

HERE = ("--user", "ana", "--data", "store")


def test_a_session_is_committed_and_the_personas_versions_are_printed(cli, tmp_path):
    with Memory(tmp_path / "store", settings={"embedding": {"enabled": False}, "pipeline": {"workers": 0}}) as memory:
        memory.add("I live in Lyon.", user_id="ana", wait=True)
        memory.add("I moved to Porto.", user_id="ana", session_id="s1")
    assert "User moved to Porto." in cli("commit", *HERE, "--session", "s1").out
    assert "no such session" in cli("commit", *HERE, "--session", "s2", status=1).err
    printed = cli("persona", *HERE, "--versions").out
    assert re.fullmatch(r"# Version 2, .*Porto\.\n\n# Version 1, .*Lyon\.\n", printed, re.DOTALL)
    assert [each["version"] for each in json.loads(cli("persona", *HERE, "--versions", "--json").out)] == [2, 1]


def test_a_support_desks_table_is_imported_and_recalled_with_a_teams_notes(cli, tmp_path):
    (tmp_path / "desk.csv").write_text(
        "Ticket ID,Author,Message\n101,Customer,I live in Leeds.\n101,Support,I live in Dublin.\n102,Customer,Hello.\n"
    )
    ana = ("--user", "ana", "--data", "store")
    assert "2 sessions" in cli("import", "desk.csv", *ana).out
    persona = cli("persona", *ana).out
    assert ("Leeds" in persona, "Dublin" in persona) == (True, False)
    assert "--session" in cli("commit", *ana, status=1).err
    cli("write", "Refunds take five days.", "--user", "support", "--data", "store")
    assert "five days" not in cli("recall", "refunds", *ana).out
    assert "five days" in cli("recall", "refunds", *ana, "--also", "support").out
