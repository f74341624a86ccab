"""Facts that another reader wrote, or that were stored while the model was missing."""

import io

import pytest

from stratamem._store import memories
from stratamem._store.spaces import Space
from tests.support.helpers import fact_about, listed, said, texts
from tests.support.missing_model import TRAINED, ScriptedModel, work_off
from tests.support.scripted_reader import ScriptedReader

LYON, PORTO = said("I live in Lyon.", "2024-01-05"), said("I moved to Porto.", "2025-01-05")


class EarlierReader(ScriptedReader):
    """It shares no cue, payload or theme with its successor."""

    def parse_statement(self, text, **rest):
        claim = super().parse_statement(text, **rest)
        return claim.model_copy(update={"reader": "earlier-1", "cues": tuple(f"old {cue}" for cue in claim.cues)})

    def themes(self, text):
        return {f"old {theme}": weight for theme, weight in super().themes(text).items()}


@pytest.fixture
def model(monkeypatch):
    return ScriptedModel(monkeypatch)


@pytest.fixture
def earlier(open_memory, monkeypatch):
    monkeypatch.setattr("stratamem._pipeline.reader.RuleReader", EarlierReader)
    return open_memory(pipeline={"batch_turns": 1})


def claims_of(memory):
    with memory.engine.store.read(Space("default", "ana")) as space:
        return [fact.claim for fact in memories.of_layer(space, "fact")]


def test_old_facts_are_converted_unasked_and_stay_as_users_see_them(earlier, open_memory, model, monkeypatch):
    earlier.add([LYON, *(f"I visited town {number}." for number in range(10))], user_id="ana", wait=True)
    earlier.write("I keep bees. They swarm in May.", user_id="ana")
    before = listed(earlier, "fact")
    monkeypatch.setattr("stratamem._jobs.runner._SLICE_BY_ATTEMPT", (4,))
    memory = open_memory(reader=TRAINED)
    work_off(memory)
    assert listed(memory, "fact") == before
    assert [claim["cues"] for claim in claims_of(memory)] == [["home"], *[["visit"]] * 10, []]
    assert {scene.summary.split()[0] for scene in listed(memory, "scene")} == {"home", "visit"}


@pytest.mark.parametrize("way", ["in place", "from an archive", "half distilled"])
def test_a_new_fact_repeats_or_supersedes_an_old_one_however_soon_it_comes(earlier, open_memory, model, way):
    earlier.add([LYON, "I keep bees."], user_id="ana", wait=way != "half distilled")
    earlier.engine.workers.run_one(["extract"])
    memory, user = open_memory(reader=TRAINED), "ana"
    if way == "from an archive":
        earlier.export_space(archive := io.BytesIO(), user_id="ana")
        memory.import_space(io.BytesIO(archive.getvalue()), user_id=(user := "copy"))
    memory.add([PORTO, "I keep bees."], user_id=user, session_id="later", wait=True)
    assert texts(memory, "fact", user) == ["User keeps bees.", "User lives in Porto."]
    assert fact_about(memory, "bees", user).source_count == 2


def test_deriving_a_fact_again_does_not_undo_it(earlier, open_memory, model):
    for session in ("first", "second"):
        earlier.add(LYON, user_id="ana", session_id=session, wait=True)
    memory = open_memory(reader=TRAINED)
    work_off(memory)
    memory.forget(user_id="ana", session_id="first")
    memory.write("User lives in Porto.", user_id="ana")
    assert texts(memory, "fact") == ["User lives in Porto."]


def test_an_old_correction_still_stands_against_its_mistake(earlier, open_memory, model):
    earlier.add(LYON, user_id="ana", wait=True)
    earlier.update(fact_about(earlier, "Lyon").id, user_id="ana", text="User lives in Paris.")
    memory = open_memory(reader=TRAINED)
    memory.add(LYON, user_id="ana", session_id="again", wait=True)
    assert texts(memory, "fact", status="all") == ["User lives in Paris."]


@pytest.mark.parametrize("other_process", [False, True])
def test_a_note_written_without_the_model_takes_effect_once_it_is_there(open_memory, model, other_process):
    reading = open_memory(reader=TRAINED)
    reading.add(LYON, user_id="ana", wait=True)
    model.is_there = False
    memory = open_memory(reader=TRAINED)
    memory.write("User lives in Porto.", user_id="ana")
    if not other_process:
        work_off(memory)
        assert "Porto" not in memory.persona(user_id="ana").text
        model.arrive(memory)
    work_off(reading)
    assert texts(memory, "fact") == ["User lives in Porto."]
    assert memory.persona(user_id="ana").text == "## Identity\n- User lives in Porto."


def test_a_correction_made_without_the_model_undoes_what_the_mistake_had_ended(open_memory, model):
    open_memory(reader=TRAINED).add([LYON, PORTO], user_id="ana", wait=True)
    model.is_there = False
    memory = open_memory(reader=TRAINED)
    memory.update(fact_about(memory, "Porto").id, user_id="ana", text="User visited Porto.")
    model.arrive(memory)
    work_off(memory)
    assert texts(memory, "fact") == ["User lives in Lyon.", "User visited Porto."]


def test_a_fact_that_cannot_be_converted_holds_up_no_other(earlier, open_memory, model, monkeypatch):
    earlier.add(["I keep bees.", LYON], user_id="ana", wait=True)
    convert = model.reader.convert
    model.reader.convert = lambda claim: 1 / 0 if "bees" in claim.text else convert(claim)
    monkeypatch.setattr("stratamem._jobs.runner._SLICE_BY_ATTEMPT", (1,))
    memory = open_memory(reader=TRAINED)
    added = memory.add(PORTO, user_id="ana", wait=True)
    assert texts(memory, "fact") == ["User keeps bees.", "User lives in Porto."]
    assert "ZeroDivisionError" in added.warnings[0]


def test_a_reader_with_no_version_converts_nothing(earlier, open_memory, monkeypatch):
    earlier.add(LYON, user_id="ana", wait=True)
    monkeypatch.setattr("stratamem._pipeline.reader.RuleReader", ScriptedReader)
    memory = open_memory()
    memory.add("I keep bees.", user_id="ana", wait=True)
    assert claims_of(memory)[0]["reader"] == "earlier-1"
