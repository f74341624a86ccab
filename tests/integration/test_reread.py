from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.scripted_llm import ScriptedLlm
from stratamem import JobFailedError
from stratamem._lifecycle.retention import CleanUp
from tests.support.helpers import everything_readable, fact_about, listed, said, texts
from tests.support.llm_scripts import extracts, refusal
from tests.support.missing_model import TRAINED, ScriptedModel, work_off
from tests.support.scripted_reader import ScriptedReader

LYON, PORTO = said("I live in Lyon.", "2024-01-05"), said("I moved to Porto.", "2025-01-05")


class EarlierReader(ScriptedReader):
    """It misses what people play and what the assistant says, and takes a visit for a move."""

    def extract(self, turns):
        found = ((key, claim) for key, claim in super().extract(turns) if "plays" not in claim.text)
        return [(key, self._misread(claim)) for key, claim in found]

    def _misread(self, claim):
        text = claim.text.replace("visited", "lives in")
        misread = self.parse_statement(text, kind=None, speaker=claim.speaker, at=claim.said_at)
        return misread.model_copy(update={"quote": claim.quote})


class LaterReader(ScriptedReader):
    """It reads the assistant too, makes two facts of a list, and takes each for a part of the list's fact."""

    def extract(self, turns):
        found = [(key, claim) for key, turn in turns.items() for claim in self._claims(turn)]
        return [(key, part) for key, claim in found for part in self._parts(claim)]

    def _parts(self, claim):
        if " and " not in claim.text:
            return [claim]
        things = claim.text.removeprefix("User keeps ").rstrip(".").split(" and ")
        parsed = (
            self.parse_statement(f"User keeps {thing}.", kind=None, speaker=None, at=claim.said_at) for thing in things
        )
        return [part.model_copy(update={"quote": thing}) for part, thing in zip(parsed, things, strict=True)]

    def overlap(self, new, old):
        return "less" if " and " in old.text and new.quote in old.text else super().overlap(new, old)


@pytest.fixture
def upgrade(monkeypatch):
    """Stores open with the earlier reader. This gives one the later."""
    monkeypatch.setattr("stratamem._pipeline.reader.RuleReader", EarlierReader)
    monkeypatch.setattr("stratamem._lifecycle.reread._TURNS_A_SLICE", 2)

    def give_it(memory):
        memory.engine.store.reader = LaterReader()
        return memory

    return give_it


@pytest.fixture
def memory(upgrade, open_memory):
    return open_memory()


def reread(memory):
    return memory.reread(user_id="ana", wait=True)


def test_missed_facts_come_misread_ones_go_and_right_ones_stay_as_they_are(memory, upgrade):
    talk = ["I keep bees.", LYON, "I play chess.", said("I visited Oslo.", "2024-06-05"), "I keep bees."]
    memory.add(talk, user_id="ana", wait=True)
    memory.commit(user_id="ana")
    bees = memory.get(fact_about(memory, "bees").id, user_id="ana")
    assert texts(memory, "fact") == ["User keeps bees.", "User lives in Oslo."]
    for _ in range(2):
        reread(upgrade(memory))
        assert texts(memory, "fact") == [
            "User keeps bees.",
            "User lives in Lyon.",
            "User plays chess.",
            "User visited Oslo.",
        ]
        assert memory.get(bees.id, user_id="ana") == bees
        assert "lives in Oslo" not in everything_readable(memory, "Oslo")
        assert "Lyon" in memory.persona(user_id="ana").text


def test_a_superseded_fact_stays_so_when_its_successor_gets_a_new_id(memory):
    memory.add([LYON, "Hello.", PORTO], user_id="ana", wait=True)
    before, reader = fact_about(memory, "Porto"), memory.engine.store.reader
    reader.overlap = lambda new, old: "same" if "Lyon" in new.text and new.text == old.text else None
    reread(memory)
    assert fact_about(memory, "Lyon").superseded_by == fact_about(memory, "Porto").id != before.id


def test_a_fact_that_becomes_two_loses_neither_half_and_each_can_be_forgotten(memory, upgrade):
    for session in ("first", "second", "third"):
        memory.add("I keep quillferns and goats.", user_id="ana", session_id=session, wait=True)
    reread(upgrade(memory))
    facts = sorted((fact.text, fact.source_count) for fact in listed(memory, "fact"))
    assert facts == [("User keeps goats.", 3), ("User keeps quillferns.", 3)]
    memory.delete(fact_about(memory, "goats").id, user_id="ana")
    assert "goats" not in everything_readable(memory, "goats")


def test_notes_corrections_and_edits_stay(memory, upgrade):
    memory.add(["I visited Oslo.", "I keep bees and goats.", "I drive a Volvo."], user_id="ana", wait=True)
    memory.update(fact_about(memory, "Oslo").id, user_id="ana", text="User visited Bergen.")
    memory.update(fact_about(memory, "bees").id, user_id="ana", tags=["farm"])
    memory.update(fact_about(memory, "Volvo").id, user_id="ana", kind="preference")
    memory.write("Refunds take five days.", user_id="ana")
    before = listed(memory, "fact", status="all")
    reread(upgrade(memory))
    assert listed(memory, "fact", status="all") == before


def test_nothing_forgotten_comes_back_nor_what_it_had_ended(memory, upgrade):
    secret = [said("My code word is quillfern. I play chess."), said("I own that secret now.", role="assistant")]
    memory.add([LYON, PORTO, *secret], user_id="ana", wait=True)
    for word in ("Porto", "quillfern"):
        memory.delete(fact_about(memory, word).id, user_id="ana")
    reread(upgrade(memory))
    assert texts(memory, "fact") == ["User plays chess."]
    assert fact_about(memory, "Lyon").status == "superseded"


@pytest.mark.parametrize("limit", ["fact_days", "turn_days"])
def test_what_aged_out_stays_out_and_what_was_kept_stays(upgrade, open_memory, limit):
    memory, long_ago = open_memory(retention={limit: 30}), datetime.now(UTC) - timedelta(days=100)
    memory.add([said("I keep bees and goats.", long_ago), said("I play chess.", long_ago)], user_id="ana", wait=True)
    CleanUp(memory.engine).run()
    reread(upgrade(memory))
    assert texts(memory, "fact") == ["User keeps bees and goats."] * (limit == "turn_days")


def test_it_can_stop_after_any_run_and_all_the_while_recall_works_and_new_turns_go_first(memory, upgrade, open_memory):
    memory.add([LYON, "I keep bees and goats.", *(f"I play game {n}." for n in range(3))], user_id="ana", wait=True)
    job = upgrade(memory).reread(user_id="ana")
    memory.add("I drive a Volvo.", user_id="ana", wait=True)
    assert "User plays game 2." not in texts(memory, "fact")
    # Each run is another engine's, so nothing is carried over but in the store.
    engines = [memory, upgrade(open_memory())]
    while engines[0].engine.workers.run_one():
        engines.reverse()
        assert all(word in " ".join(texts(memory, "fact")) for word in ("Lyon", "bees", "goats"))
        assert "Lyon" in memory.recall("Lyon", user_id="ana", layers=["fact"]).context
        if "User plays game 2." not in texts(memory, "fact"):
            assert memory.reread(user_id="ana").id == job.id
    assert (memory.job(job.id, user_id="ana").status, len(texts(memory, "fact"))) == ("done", 7)


@pytest.mark.parametrize("runs", range(2, 8))
def test_a_forget_at_any_moment_of_it_is_final(memory, upgrade, runs):
    memory.add(["My code word is quillfern.", "I play chess."], user_id="ana", wait=True)
    secret = fact_about(memory, "quillfern")
    upgrade(memory).reread(user_id="ana")
    for _ in range(runs):
        memory.engine.workers.run_one(["extract", "reconcile", "consolidate", "profile"])
    memory.delete(secret.id, user_id="ana")
    work_off(memory)
    assert texts(memory, "fact") == ["User plays chess."]
    assert "quillfern" not in everything_readable(memory, "code word")


def test_a_long_turn_is_read_again_in_parts(memory, upgrade):
    memory.add(f"I keep bees. {'Nothing happened. ' * 1000}I play chess.", user_id="ana", wait=True)
    reread(upgrade(memory))
    assert texts(memory, "fact") == ["User keeps bees.", "User plays chess."]


def test_a_turn_that_cannot_be_read_again_keeps_its_facts(memory, upgrade, monkeypatch):
    memory.add(["I collect poison.", "I play chess."], user_id="ana", wait=True)
    reader = upgrade(memory).engine.store.reader
    extract = reader.extract
    reader.extract = lambda turns: 1 / 0 if "poison" in str(turns) else extract(turns)
    monkeypatch.setattr("stratamem._jobs.runner._SLICE_BY_ATTEMPT", (1,))
    assert "keeps its facts" in reread(memory).warnings[0]
    assert texts(memory, "fact") == ["User collects poison.", "User plays chess."]


def test_without_the_model_it_fails_loses_nothing_and_can_be_retried(memory, open_memory, monkeypatch):
    memory.add(["I keep bees.", "I play chess."], user_id="ana", wait=True)
    model = ScriptedModel(monkeypatch)
    model.is_there = False
    memory = open_memory(reader=TRAINED)
    with pytest.raises(JobFailedError, match="the disk is away"):
        reread(memory)
    assert texts(memory, "fact") == ["User keeps bees."]
    model.arrive(memory)
    [failed] = memory.failed_jobs()
    memory.retry(failed.id, user_id="ana")
    work_off(memory)
    assert (texts(memory, "fact"), list(memory.failed_jobs())) == (["User keeps bees.", "User plays chess."], [])


def test_an_llm_reads_again_and_its_outage_replaces_none_of_its_facts(upgrade, open_memory):
    with ScriptedLlm() as llm:
        memory = open_memory(llm=llm.settings(retries=0))
        llm.scripts["extract"] = extracts({"cello": "User plays the cello."})
        memory.add(["I play the cello.", "I play chess."], user_id="ana", wait=True)
        llm.scripts["extract"] = extracts({"cello": "User plays the cello.", "chess": "User plays chess."})
        reread(memory)
        llm.scripts["extract"] = refusal(503)
        with pytest.raises(JobFailedError, match="no LLM answered"):
            reread(memory)
        assert texts(memory, "fact") == ["User plays the cello.", "User plays chess."]
