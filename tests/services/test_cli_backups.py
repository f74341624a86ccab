from stratamem import Memory
from tests.support.helpers import files_holding, texts
from tests.support.servers import ServerProcess
from tests.support.stores import Site


def test_a_running_server_is_backed_up_and_restored(cli, tmp_path):
    with Site(tmp_path) as site:
        key = site.admin().create_key("red").secret
    with ServerProcess(tmp_path) as server, Memory.connect(server.url, key) as memory:
        memory.add("I keep bees.", user_id="ana", wait=True)
        memory.add("I live in Quillfern.", user_id="ana", session_id="gone", wait=True)
        backup = cli("backup", "--data", "store", "--out", "backups/").out.strip()
        memory.forget(user_id="ana", session_id="gone")
        memory.add("I sail a catamaran.", user_id="ana", wait=True)
        assert "catamaran" in memory.recall("boats", user_id="ana", strategy="embedding").context

        done = cli("restore", backup, "--data", "store", "--replace")

        assert ("erased 1 turn, 1 fact" in done.out, done.err) == (True, "")
        found = memory.recall("honey insects", user_id="ana", layers=["turn"], strategy="embedding")
        assert ([hit.text for hit in found.hits], found.degraded) == (["I keep bees."], [])
        assert files_holding(site.data, "Quillfern") == files_holding(site.data, "catamaran") == []
        memory.add("I play the oboe.", user_id="ana", wait=True)
        assert "oboe" in memory.recall("musical instrument", user_id="ana", strategy="embedding").context


def test_a_restore_warns_that_it_has_no_ledger_which_can_be_given_then_or_later(cli, tmp_path):
    with Site(tmp_path) as site:
        site.open().add("I live in Quillfern.", user_id="ana")
        site.back_up()
        site.open().forget(user_id="ana", everything=True)
    cli("save-ledger", "--data", "store", "--out", "ledger.db")

    assert cli("restore", "backup.db", "--data", "first", "--ledger", "ledger.db").err == ""
    assert files_holding(tmp_path / "first", "Quillfern") == []

    site.lose()
    assert "no ledger is newer than the backup" in cli("restore", "backup.db", "--data", "store").err
    with site:
        assert texts(site.open(), "turn") == ["I live in Quillfern."]
    assert "erased 1 turn, 0 facts, 1 user" in cli("apply-ledger", "ledger.db", "--data", "store").out
    assert files_holding(site.data, "Quillfern") == []
