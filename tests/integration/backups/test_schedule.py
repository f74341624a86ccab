import stat

import pytest

from stratamem import InvalidInputError, Memory
from stratamem._backup import erasure_log
from stratamem._store import clock
from tests.support.helpers import eventually, texts
from tests.support.stores import Site

HOUR = 3600 * clock.SECOND


def noted(site):
    """How many erasures and ended keys the ledger file holds."""
    with erasure_log.joined([site.ledger()], site.ledger().stem.removeprefix("ledger-")) as file:
        return sum(len(file.erasures(space)) for space in file.spaces()), len(file.keys())


def test_short_lived_openers_back_up_when_the_newest_is_old_and_keep_the_latest(site, monkeypatch):
    site.schedule(every_hours=24, keep=2)
    now, made = clock.now, []
    for hours in (0, 23, 25, 26, 50):
        monkeypatch.setattr(clock, "now", lambda hours=hours: now() + hours * HOUR)
        for _ in range(3):
            site.open()
        site.open().add(f"Hour {hours}.", user_id="ana")
        site.close()
        made.append(site.dated()[-1])
    assert made[0] == made[1] != made[2] == made[3] != made[4]
    assert site.dated() == [made[2], made[4]]
    assert {stat.S_IMODE(file.stat().st_mode) for file in site.vault.iterdir()} == {0o600}


def test_a_store_that_stays_open_goes_on_backing_up(site):
    site.schedule(every_hours=0.1 / 3600, keep=50)
    site.open().add("I keep bees.", user_id="ana")
    newest = eventually(lambda: site.dated()[1:])[-1]
    site.schedule()
    with Site(site.data.parent / "other") as other:
        other.restore(newest)
        assert texts(other.open()) == ["I keep bees."]


def test_a_backup_from_the_future_does_not_put_off_the_next(site, monkeypatch):
    site.schedule()
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda now=clock.now: now() + 9000 * HOUR)
        site.open().add("Hello.", user_id="ana")
        site.close()
    site.open().close()
    assert len(site.dated()) == 2


def test_the_ledger_file_is_current_when_a_forget_or_a_revocation_returns(site):
    site.schedule()
    memory, admin = site.open(), site.admin()
    memory.add(["I live in Quillfern.", "I keep bees."], user_id="zebedee", session_id="xylograph")
    memory.forget(user_id="zebedee", session_id="xylograph")
    assert noted(site) == (2, 0)
    admin.revoke_key(admin.create_key("red", name="vermilion").id)
    assert noted(site) == (2, 1)
    site.close()
    words = (b"Quillfern", b"zebedee", b"xylograph", b"vermilion")
    assert [word for word in words if word in site.ledger().read_bytes()] == []


def test_a_new_store_in_the_place_of_a_lost_one_leaves_its_backups_and_ledger_alone(site):
    site.schedule(keep=1)
    site.open().add("Hello.", user_id="ana")
    site.lose()
    before = {file: file.read_bytes() for file in (*site.dated(), site.ledger())}
    site.open().add("Hello again.", user_id="ana")
    site.close()
    assert len(site.dated()) == 2
    assert {file: file.read_bytes() for file in before} == before


def test_a_forget_succeeds_while_the_backup_folder_is_away_and_is_noted_later(site, caplog):
    site.schedule()
    site.vault.write_text("not a folder")
    memory = site.open()
    memory.add("Hello.", user_id="ana")
    assert memory.forget(user_id="ana", everything=True).removed["turn"] == 1
    assert "The ledger in the backup folder is behind" in caplog.text
    site.vault.unlink()
    site.close()
    assert (noted(site), len(site.dated())) == ((1, 0), 1)


def test_a_damaged_ledger_file_is_written_anew(site):
    site.schedule()
    memory = site.open()
    memory.add("Hello.", user_id="ana")
    memory.forget(user_id="ana", everything=True)
    site.close()
    site.ledger().write_text("spoilt")
    site.open().close()
    assert noted(site) == (1, 0)


def test_backups_are_not_kept_inside_the_data_folder_nor_made_of_a_temporary_store(site):
    with pytest.raises(InvalidInputError, match="outside the data folder"):
        site.open(backup={"folder": site.data / "backups"})
    site.schedule()
    with Memory(settings=site.settings) as memory:
        memory.add("Hello.", user_id="ana")
    assert not site.vault.exists()
