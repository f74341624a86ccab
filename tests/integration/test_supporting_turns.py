"""An LLM's fact may lean on a turn beside its own. A merge and a clean-up must keep that tie true."""

import pytest

from stratamem._lifecycle.retention import CleanUp
from stratamem._schemas.claims import Support
from tests.support.helpers import fact_about, listed, said, texts
from tests.support.scripted_reader import ScriptedReader

pytestmark = pytest.mark.usefixtures("scripted_reader")


@pytest.fixture
def memory(open_memory, monkeypatch):
    memory, real = open_memory(retention={"turn_days": 30}), ScriptedReader.extract
    [asked] = memory.add(said("Where do you live?", "2024-01-05", role="assistant"), user_id="ana").turn_ids
    supports = (Support(turn_key=1, turn_id=asked, message_id=None, words=("live",)),)
    monkeypatch.setattr(
        ScriptedReader,
        "extract",
        lambda *given: [(key, c.model_copy(update={"supports": supports})) for key, c in real(*given)],
    )
    memory.add(said("Porto.", "2024-01-05"), user_id="ana", wait=True)
    monkeypatch.undo()
    assert fact_about(memory, "Porto").source_count == 2
    return memory


def test_a_moved_fact_still_goes_with_the_turn_that_it_leans_on(memory):
    fact = memory.update(fact_about(memory, "Porto").id, user_id="ana", tags=["checked"])
    memory.add("Hello.", user_id="rui", session_id="earlier")
    memory.merge(user_id="ana", into="rui", wait=True)
    memory.delete(fact.sources[0].turn_id, user_id="rui")
    assert texts(memory, "fact", "rui") == []


def test_a_kept_fact_cites_only_the_turns_that_are_left(memory):
    CleanUp(memory.engine).run()
    items = listed(memory)
    assert [item.layer for item in items] == ["turn", "fact", "scene", "persona"]
    assert {source.turn_id for item in items for source in item.sources} == {items[0].id}
