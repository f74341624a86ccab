"""A space leaves as one file, and comes back in any mode."""

import json

import pytest

from stratamem import InvalidInputError, Memory, NotFoundError
from tests.support.archives import exported, fill, restore
from tests.support.helpers import everything_readable, fact_about, listed, said, texts

NOW = "2025-09-01T12:00Z"
QUERIES = ["Where do I live?", "What should I cook?", "我对什么过敏？", "invoices", "What happened last March?", "bees"]


def all_reads(memory):
    items = [memory.get(item.id, user_id="ana") for item in listed(memory, status="all")]
    return (
        items,
        memory.persona_versions(user_id="ana"),
        memory.session(user_id="ana", session_id="spring"),
        sorted(memory.entities(user_id="ana"), key=str),
        memory.graph("Marta", user_id="ana"),
    )


@pytest.fixture(scope="module")
def origin():
    with Memory(settings={"recall": {"deadline_seconds": 30}}) as memory:
        fill(memory)
        yield memory


def test_an_embedded_space_is_the_same_wherever_it_is_imported(origin, memory):
    archive = exported(origin)
    imported = restore(memory, archive)

    assert (imported.exact, imported.job.status, imported.stored["turn"]) == (True, "done", 6)
    assert b"quillfern" not in archive
    assert exported(memory) == archive
    assert all_reads(memory) == all_reads(origin)
    for query in QUERIES:
        for narrowed in ({}, {"tags": ["food"]}, {"as_of": "2025-04-01"}):
            here, there = (each.recall(query, user_id="ana", now=NOW, **narrowed) for each in (memory, origin))
            assert here.context == there.context, (query, narrowed)
            assert [hit.score for hit in here.hits] == pytest.approx([hit.score for hit in there.hits], abs=0.005)


def test_an_imported_space_goes_on_living(origin, memory):
    restore(memory, exported(origin))
    resent = said("I live in Lisbon. My sister Marta works at Aldeia Labs.", id="m1")
    assert memory.add([resent, "I moved to Braga."], user_id="ana", session_id="spring", wait=True).stored == 1
    assert fact_about(memory, "Porto").status == "superseded"
    assert "Braga" in memory.persona(user_id="ana").text
    memory.forget(user_id="ana", session_id="summer")
    assert "bees" not in everything_readable(memory, "What do I keep?")


def test_a_second_import_adds_nothing_and_an_old_export_brings_nothing_back(memory):
    fill(memory)
    old = exported(memory)
    memory.update("invoices", user_id="ana", text="Invoices go out on Fridays.")
    assert not any(restore(memory, old).stored.values())

    for word in ("noodles", "Invoices"):
        memory.delete(fact_about(memory, word).id, user_id="ana")
    memory.forget(user_id="ana", session_id="summer")
    assert not any(restore(memory, old).stored.values())
    readable = everything_readable(memory, "noodles, invoices and bees")
    assert not [word for word in ("noodles", "Invoices", "Porto") if word in readable]

    memory.forget(user_id="ana", everything=True)
    assert not any(restore(memory, old).stored.values())
    assert listed(memory, status="all") == []


def test_a_space_that_is_in_use_is_added_to(origin, memory):
    memory.add([said("I moved to Braga.", "2025-08-01T10:00Z")], user_id="ben", wait=True)
    memory.write("Invoices are paid by card.", user_id="ben", id="invoices")
    first, second = (restore(memory, exported(origin), "ben") for _ in range(2))

    assert (first.exact, first.stored["turn"], first.stored["fact"], sum(second.stored.values())) == (False, 6, 2, 0)
    facts = texts(memory, "fact", "ben")
    assert {"Invoices are paid by card.", "Invoices go out on Mondays.", "User loves mild noodles."} <= set(facts)
    assert not [fact for fact in facts if "Porto" in fact or "spicy" in fact]
    assert len(listed(memory, user_id="ben", held=True)) == 1


def test_a_broken_archive_names_its_line_and_stores_nothing(origin, memory):
    lines = exported(origin).splitlines(keepends=True)
    claim = next(number for number, line in enumerate(lines) if json.loads(line).get("type") == "claim")
    broken = {
        f"line {len(lines) - 1}: the file stops here": lines[:-1],
        "line 3: an earlier line has this key": [*lines[:2], *lines[1:]],
        f"line {claim}: turn_key: names no turn": [lines[0], *lines[2:]],
        "line 1: is not the start": lines[1:],
    }
    for cause, kept in broken.items():
        with pytest.raises(InvalidInputError, match=cause):
            restore(memory, b"".join(kept))
    with pytest.raises(NotFoundError):
        exported(memory)


def test_an_import_counts_what_it_leaves_out_as_forgotten(memory):
    memory.add("I keep bees.", user_id="ana", wait=True)
    memory.write("The key is in the safe.", user_id="ana")
    archive = exported(memory)
    assert restore(memory, archive).forgotten == 0
    memory.forget(user_id="ana", everything=True)
    imported = restore(memory, archive)
    assert (sum(imported.stored.values()), imported.forgotten) == (0, 2)
