"""A temporary fact ends when its time is up, with no new message."""

from datetime import UTC, datetime, timedelta

import pytest

from stratamem._lifecycle.retention import CleanUp
from stratamem._store import clock
from tests.support.archives import exported, restore
from tests.support.helpers import fact_about, listed, said, texts

pytestmark = pytest.mark.usefixtures("scripted_reader")

ANA = {"user_id": "ana"}
STAY = "I live in Tromso for 10 days."


def day(number):
    return datetime(2025, 1, number, tzinfo=UTC)


def tell(memory, text, at):
    memory.add(said(text, at), **ANA, session_id=str(at), wait=True)


def periods(memory, user_id="ana"):
    return sorted((fact.valid_from, fact.valid_to) for fact in listed(memory, "fact", user_id, status="all"))


def test_it_leaves_every_layer_and_is_still_there_as_of_its_time(open_memory, monkeypatch):
    memory, began = open_memory(), datetime.now(UTC)
    tell(memory, STAY, began)
    restore(memory, exported(memory), "copy")
    CleanUp(memory.engine).run()
    assert [item.layer for item in listed(memory)] == ["turn", "fact", "scene", "persona"]

    now = clock.now
    monkeypatch.setattr(clock, "now", lambda: now() + 11 * 86_400 * clock.SECOND)
    assert memory.recall("Tromso", **ANA, layers=["fact"]).hits == []
    CleanUp(memory.engine).run()
    for user_id in ("ana", "copy"):
        assert [item.layer for item in listed(memory, user_id=user_id)] == ["turn"]
    fact = memory.get(fact_about(memory, "Tromso").id, **ANA)
    assert (fact.status, fact.valid_to, fact.superseded_by) == ("superseded", began + timedelta(10), None)
    assert [step.reason for step in fact.history] == ["new", "its time was up"]
    assert "(since changed)" in memory.recall("Tromso", **ANA).context
    for layer in ("fact", "persona"):
        assert "Tromso" in memory.recall("Tromso", **ANA, layers=[layer], as_of=began + timedelta(9)).context


def test_one_from_an_old_chat_ends_at_once_and_a_note_never(open_memory):
    memory = open_memory()
    tell(memory, STAY, day(1))
    note = memory.write("User keeps bees for 3 days.", **ANA, at=day(1))
    CleanUp(memory.engine).run()
    assert fact_about(memory, "Tromso").valid_to == day(11)
    assert [item.text for item in listed(memory) if item.layer != "turn"] == [note.text]


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "older arrives late"])
@pytest.mark.parametrize(
    ("text", "number", "expected"),
    [
        ("I live in Bodo.", 5, [(day(1), day(5)), (day(5), None)]),
        ("I live in Bodo.", 20, [(day(1), day(11)), (day(20), None)]),
        (STAY, 5, [(day(1), day(15))]),
        (STAY, 20, [(day(1), day(11)), (day(20), day(30))]),
        ("I live in Tromso.", 5, [(day(1), None)]),
    ],
    ids=["cut short", "replaced afterwards", "prolonged", "a second stay", "for good"],
)
def test_a_later_statement_bears_only_on_its_own_time(open_memory, order, text, number, expected):
    memory = open_memory()
    for each in [(STAY, day(1)), (text, day(number))][::order]:
        tell(memory, *each)
    assert periods(memory) == expected
    assert len(texts(memory, "scene")) == (expected[-1][1] is None)
    memory.merge(**ANA, into="account", wait=True)
    assert periods(memory, "account") == expected


def test_forgetting_what_made_it_last_ends_it(open_memory):
    memory = open_memory()
    tell(memory, STAY, day(1))
    tell(memory, "I live in Tromso.", day(5))
    memory.forget(**ANA, session_id=str(day(5)))
    assert periods(memory) == [(day(1), day(11))]
    assert [item.layer for item in listed(memory)] == ["turn"]


def test_a_correction_sets_its_time(open_memory):
    memory = open_memory()
    tell(memory, STAY, day(1))
    fact_id = fact_about(memory, "Tromso").id
    assert memory.update(fact_id, **ANA, tags=["north"], kind="event").valid_to == day(11)
    assert memory.update(fact_id, **ANA, text="User lives in Tromso for 3 days.").valid_to == day(4)
    assert memory.update(fact_id, **ANA, text="User lives in Tromso.").status == "active"
    assert "Tromso" in memory.persona(**ANA).text
    assert memory.update(fact_id, **ANA, text="User lives in Tromso for 10 days.").valid_to == day(11)
    assert memory.persona(**ANA).text == ""
    tell(memory, "I live in Bodo.", day(20))
    assert memory.update(fact_id, **ANA, text="User lives in Tromso.").valid_to == day(20)
