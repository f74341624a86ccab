"""A fact that a later one may have changed stays active, and is never recalled without it."""

import pytest

from tests.support.archives import exported, restore
from tests.support.helpers import everything_readable, fact_about, listed, said
from tests.support.stores import Site

pytestmark = pytest.mark.usefixtures("scripted_reader")

ANA = {"user_id": "ana"}
OLD, NEW = said("My budget is ninety euros.", "2025-01-10"), said("Make it threescore.", "2025-03-10")
MARK = "may have changed"


def tell(memory, *messages, user_id="ana"):
    for message in messages:
        memory.add(message, user_id=user_id, session_id=message["at"], wait=True)
    return memory


def context(memory, query="ninety euros", layers=("turn", "fact"), **how):
    return memory.recall(query, **ANA, layers=list(layers), **how).context


def is_linked(memory, user_id="ana"):
    return fact_about(memory, "ninety", user_id).maybe_changed_by == [fact_about(memory, "threescore", user_id).id]


@pytest.fixture
def memory(open_memory):
    return tell(open_memory(), OLD, NEW)


@pytest.mark.parametrize("order", [(OLD, NEW), (NEW, OLD)], ids=["in order", "older arrives late"])
def test_the_older_is_linked_to_the_newer_and_stays_active(open_memory, order):
    memory = tell(open_memory(), *order)
    assert is_linked(memory)
    assert fact_about(memory, "threescore").maybe_changed_by == []
    assert [fact.status for fact in listed(memory, "fact", status="all")] == ["active", "active"]


@pytest.mark.parametrize("layers", [["fact"], ["turn"], ["persona"], ["turn", "fact", "scene", "persona"]], ids=str)
@pytest.mark.parametrize("limit", [None, 1, 5])
def test_no_budget_or_limit_shows_the_older_alone(memory, layers, limit):
    for budget in (*range(20, 110, 6), 600):
        found = memory.recall("ninety euros", **ANA, layers=layers, budget=budget, limit=limit)
        assert found.tokens <= budget
        assert len(found.hits) <= (limit or 9)
        assert "ninety" not in found.context or ("threescore" in found.context and MARK in found.context)
    assert "threescore" in found.context
    assert "ninety" in found.context or limit == 1


def test_a_scene_does_not_pass_the_older_off_as_sure(memory):
    assert f"ninety euros. ({MARK})" in context(memory, layers=["scene"])


def test_a_turn_is_marked_only_in_the_words_concerned(open_memory):
    memory = tell(open_memory(), said("I keep bees. My budget is ninety euros.", "2025-01-10"), NEW)
    assert f"({MARK}: “My budget is ninety euros.”)" in context(memory, layers=["turn"])


def test_filters_and_as_of_hold_for_the_newer(memory):
    filtered = context(memory, session_id=OLD["at"])
    assert (MARK in filtered, "threescore" in filtered) == (True, False)
    for layers in (["turn"], ["fact"], ["persona"]):
        before, after = (context(memory, layers=layers, as_of=day) for day in ("2025-02-01", "2025-04-01"))
        assert ("ninety" in before, MARK in before, "threescore" in before) == (True, False, False)
        assert (MARK in after, "threescore" in after) == (True, True)


def test_a_long_run_of_changes_brings_the_latest_few(open_memory):
    values = ["atlases", "bowls", "clocks", "dolls", "easels", "flutes"]
    memory = tell(open_memory(), *(said(f"My shelf holds {v}.", f"2025-0{n}-01") for n, v in enumerate(values, 1)))
    hits = memory.recall("atlases", **ANA, layers=["fact"]).hits
    assert [hit.text.split()[-1] for hit in hits] == ["flutes.", "easels.", "dolls.", "atlases."]
    assert [len(hit.maybe_changed_by) for hit in hits] == [0, 1, 2, 3]


def test_saying_the_older_again_turns_the_link_round_until_that_is_forgotten(memory):
    tell(memory, said(OLD["content"], "2025-05-01"))
    assert MARK not in context(memory, layers=["fact"])
    assert "ninety" in context(memory, "threescore", ["fact"])
    memory.forget(**ANA, session_id="2025-05-01")
    assert "threescore" in context(memory, layers=["fact"])
    assert MARK not in context(memory, "threescore", ["fact"])


def test_a_note_is_linked_either_way(open_memory):
    memory = tell(open_memory(), said("My shelf holds atlases.", "2025-02-01"))
    earlier = memory.write("User's shelf holds bowls.", **ANA, at="2025-01-01")
    later = memory.write("User's shelf holds clocks.", **ANA)
    assert earlier.maybe_changed_by == [fact_about(memory, "atlases").id]
    assert fact_about(memory, "atlases").maybe_changed_by == [later.id]


def test_a_constraint_keeps_its_place_in_a_small_persona(open_memory):
    long = f"My doctor now says {'that plenty of things are fine and ' * 8}so on."
    memory = tell(open_memory(), said("My doctor forbids grapefruit.", "2025-01-10"), said(long, "2025-03-10"))
    assert f"grapefruit. ({MARK})" in context(memory, layers=["persona"], budget=120)
    assert f"grapefruit. ({MARK}; 2025-03-10: User's doctor" in context(memory, layers=["persona"], budget=2000)


def test_forgetting_the_newer_leaves_nothing_of_it(memory):
    newer = fact_about(memory, "threescore")
    memory.delete(newer.id, **ANA)
    readable = everything_readable(memory, "ninety euros") + exported(memory).decode()
    assert fact_about(memory, "ninety").maybe_changed_by == []
    assert ("threescore" in readable, newer.id in readable, MARK in context(memory)) == (False, False, False)


@pytest.mark.parametrize(
    ("word", "text"), [("ninety", "User's budget is ninety pounds."), ("threescore", "User owns threescore stamps.")]
)
def test_correcting_either_removes_the_link(memory, word, text):
    memory.update(fact_about(memory, word).id, **ANA, text=text)
    assert fact_about(memory, "ninety").maybe_changed_by == []
    assert MARK not in memory.persona(**ANA).text


def test_a_corrected_value_is_still_newer(memory):
    memory.update(fact_about(memory, "threescore").id, **ANA, text="User's budget is threescore pounds.")
    assert is_linked(memory)


@pytest.mark.parametrize("edited", [(), ("ninety",), ("threescore",), ("ninety", "threescore")], ids=str)
def test_a_link_follows_an_export_an_import_and_a_merge(memory, edited):
    for word in edited:
        memory.update(fact_about(memory, word).id, **ANA, tags=["checked"])
    for user_id in ("busy", "account"):
        tell(memory, said("I keep bees.", "2024-01-01"), user_id=user_id)
    archive = exported(memory)
    restore(memory, archive, "copy")
    restore(memory, archive, "busy")
    memory.merge(**ANA, into="account", wait=True)
    for user_id in ("copy", "busy", "account"):
        assert is_linked(memory, user_id), user_id
        assert MARK in memory.persona(user_id=user_id).text, user_id


def test_a_restored_backup_has_the_link_but_not_to_a_fact_forgotten_since(tmp_path):
    with Site(tmp_path) as site:
        site.schedule()
        tell(site.open(), OLD, NEW)
        backup = site.back_up()
        site.lose()
        site.restore(backup)
        memory = site.open()
        assert is_linked(memory)
        memory.delete(fact_about(memory, "threescore").id, **ANA)
        site.lose()
        site.restore(backup)
        assert [fact.maybe_changed_by for fact in listed(site.open(), "fact")] == [[]]
