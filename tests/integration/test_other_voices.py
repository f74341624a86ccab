"""Facts of the assistant's, facts that colleagues share, and facts that borrow words."""

import pytest

from benchmarks.scripted_llm import ScriptedLlm
from stratamem._lifecycle.retention import CleanUp
from tests.support.archives import exported
from tests.support.helpers import everything_readable, fact_about, listed, said, texts
from tests.support.llm_scripts import extracts
from tests.support.scripted_reader import ScriptedReader

pytestmark = pytest.mark.usefixtures("scripted_reader")

ANA = {"user_id": "ana"}
FINDING, TASK, PLAN = "The webhook lacks jitter.", "I will rotate the certificate.", "We are on the Orchard plan."
QUESTION = "Which tramline and which bakery do you use?"
CLAIMS = {
    FINDING: {"kind": "finding"},
    TASK: {"kind": "task"},
    PLAN: {"shared": True, "section": "work"},
    "My aunt Odile is a vet": {},
    "she moved to Oslo": {"leans_on": ("My aunt Odile",)},
    "The coastal tramline": {"leans_on": (QUESTION,)},
    "Crumbwell": {"leans_on": (QUESTION,)},
    "kayak": {},
    "Ben sells kayaks": {},
}


@pytest.fixture(autouse=True)
def _quoting_reader(monkeypatch):
    def claims(reader, turn):
        for quote, fields in CLAIMS.items():
            if quote in turn.text:
                name = turn.speaker or ("Assistant" if turn.assistant else "User")
                text = f"{name} said: {' … '.join([*fields.get('leans_on', ()), quote])}"
                claim = reader.parse_statement(text, kind=None, speaker=turn.speaker, at=turn.at)
                yield claim.model_copy(
                    update={"quote": quote, "cues": (quote,), "by_assistant": turn.assistant} | fields
                )

    def extract(reader, turns):
        return [(key, claim) for key, turn in turns.items() for claim in claims(reader, turn)]

    monkeypatch.setattr(ScriptedReader, "extract", extract)
    monkeypatch.setattr(ScriptedReader, "overlap", lambda _, new, old: "same" if new.quote == old.quote else None)


def reply(text, at=None):
    return said(text, at, role="assistant")


def stored(memory):
    return everything_readable(memory, "anything") + exported(memory).decode()


def test_forgetting_a_finding_takes_its_restatement_and_a_repeat_that_is_not_read_yet(open_memory):
    memory, again = open_memory(), "So jitter is what the webhook lacks. The webhook is in hooks.py."
    memory.add([reply(FINDING), said("Why?"), reply(again)], **ANA, wait=True)
    memory.add(reply(f"Hello. {FINDING}"), **ANA, session_id="later")
    memory.delete(fact_about(memory, "jitter").id, **ANA)
    memory.add("Thanks.", **ANA, wait=True)
    assert "jitter" not in stored(memory)
    assert "[…] The webhook is in hooks.py." in texts(memory, "turn")


def test_the_assistants_repeat_is_no_source_of_a_persons_fact_nor_in_the_persona(open_memory):
    memory = open_memory()
    memory.add([said(PLAN), reply(PLAN)], **ANA, wait=True)
    assert [(fact.role, fact.source_count) for fact in listed(memory, "fact")] == [("user", 1), ("assistant", 1)]
    assert [line.text for line in memory.persona(**ANA).lines] == [f"User said: {PLAN}"]


def test_a_corrected_finding_stays_the_assistants_and_out_of_the_persona(open_memory):
    memory = open_memory()
    memory.add([reply(FINDING), reply(TASK)], **ANA, wait=True)
    for word, text in (("jitter", "User loves retries."), ("rotate", "User loves certificates.")):
        memory.update(fact_about(memory, word).id, **ANA, text=text)
    assert memory.persona(**ANA).text == ""
    assert "- To do: User loves certificates." in memory.recall("certificates", **ANA, layers=["fact"]).context


def test_the_assistants_facts_are_read_beside_an_llm(open_memory):
    with ScriptedLlm() as llm:
        memory = open_memory(llm=llm.settings(retries=0))
        llm.scripts["extract"] = extracts({"permit": {"text": "User must renew the permit.", "kind": "task"}})
        memory.add([said("I must renew the permit."), reply(FINDING)], **ANA, wait=True)
        memory.add(reply(TASK), **ANA, wait=True)
    assert [fact.kind for fact in listed(memory, "fact")] == ["task", "finding", "task"]


@pytest.mark.parametrize("correction", [None, "The plan is Meadow."])
def test_a_shared_fact_passes_to_the_colleague_who_repeated_it(open_memory, correction):
    memory = open_memory()
    for name in ("Wren", "Tobias"):
        memory.add(said(PLAN, name=name), **ANA, session_id=str(len(name)), wait=True)
    if correction:
        memory.update(fact_about(memory, "Orchard").id, **ANA, text=correction)
    memory.forget(**ANA, speaker="Wren")
    [fact] = listed(memory, "fact")
    assert (fact.text, fact.speaker, fact.source_count) == (correction or f"Tobias said: {PLAN}", "Tobias", 1)
    assert "Wren" not in stored(memory)


def test_a_colleagues_unread_repeat_does_not_bring_a_shared_fact_back(open_memory):
    memory = open_memory()
    memory.add(said(PLAN, name="Wren"), **ANA, wait=True)
    memory.add(said(PLAN, name="Tobias"), **ANA, session_id="later")
    memory.delete(fact_about(memory, "Orchard").id, **ANA)
    memory.add("Thanks.", **ANA, wait=True)
    assert "Orchard" not in stored(memory)


@pytest.mark.parametrize(
    ("talk", "word", "gone", "left"),
    [
        ([said("My aunt Odile is a vet, she moved to Oslo.")], "vet", "Odile", "[…] … she moved to Oslo"),
        ([said("My aunt Odile is a vet, she moved to Oslo.")], "Oslo", "Oslo", "My aunt Odile is a vet"),
        ([reply(QUESTION), said("The coastal tramline, Crumbwell.")], "coastal", "tramline", "[…] … Crumbwell"),
        ([said("Mine: kayak, and Ben sells kayaks.")], ": kayak", ": kayak", "Ben sells kayaks"),
    ],
)
def test_forgetting_one_of_two_facts_of_a_sentence_takes_only_that_one(open_memory, talk, word, gone, left):
    memory = open_memory()
    memory.add(talk, **ANA, wait=True)
    other = next(fact for fact in listed(memory, "fact") if word not in fact.text)
    memory.delete(fact_about(memory, word).id, **ANA)
    assert [(fact.id, fact.text) for fact in listed(memory, "fact")] == [(other.id, f"User said: {left}")]
    assert gone not in stored(memory)
    memory.merge(**ANA, into="account", wait=True)
    assert f"User said: {left}" in texts(memory, "fact", "account")
    assert "Odile" not in " ".join(texts(memory, "fact", "account")) or word != "vet"


def test_an_excerpt_keeps_the_words_that_its_fact_borrows(open_memory):
    memory = open_memory(retention={"turn_days": 30})
    memory.add(said("My aunt Odile rang, she moved to Oslo.", "2024-01-05"), **ANA, wait=True)
    CleanUp(memory.engine).run()
    assert texts(memory, "turn") == ["My aunt Odile[…]she moved to Oslo[…]"]
