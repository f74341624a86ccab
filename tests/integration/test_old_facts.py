"""Facts that aged out, and edits that an earlier release left behind."""

import io
from datetime import UTC, datetime, timedelta

import pytest

from stratamem._health import checker
from stratamem._health.folder import FolderTarget
from stratamem._jobs.stage import StageContext
from stratamem._lifecycle import provenance
from stratamem._lifecycle.retention import CleanUp
from tests.support.helpers import everything_readable, fact_about, files_holding, listed, said, texts

LONG_AGO = datetime.now(UTC) - timedelta(days=100)


@pytest.mark.parametrize("way", ["merge", "archive"])
@pytest.mark.parametrize("marked", [True, False], ids=["marked", "as the first release left it"])
def test_a_fact_that_aged_out_does_not_come_back_in_another_space(open_memory, monkeypatch, way, marked):
    if not marked:
        monkeypatch.setattr("stratamem._lifecycle.retention.AGED", "tags")
    memory = open_memory(retention={"fact_days": 30})
    talk = [said("I keep bees. I live in Porto.", LONG_AGO), said("我对虾过敏。", LONG_AGO), said("I live in Porto.")]
    memory.add(talk, user_id="guest", wait=True)
    CleanUp(memory.engine).run()
    assert texts(memory, "fact", "guest") == ["User lives in Porto."]
    for source, target in (("guest", "rui"), ("rui", "ana")):
        memory.add("I live in Porto.", user_id=target, wait=True)
        if way == "merge":
            memory.merge(user_id=source, into=target)
        else:
            memory.export_space(archive := io.BytesIO(), user_id=source)
            memory.import_space(io.BytesIO(archive.getvalue()), user_id=target)
        memory.add("Hello.", user_id=target, wait=True)
    [fact] = listed(memory, "fact", status="all")
    assert (fact.text, fact.source_count) == ("User lives in Porto.", 4)
    assert talk[0]["content"] in texts(memory, "turn")


def test_a_repair_takes_out_the_forgotten_words_that_a_change_of_kind_had_kept(open_memory, monkeypatch, tmp_path):
    memory = open_memory()
    memory.add("I work as a nurse.", user_id="ana", session_id="s1", wait=True)
    memory.add("I work as a nurse at Quillfern.", user_id="ana", session_id="s2", wait=True)
    memory.update(fact_about(memory, "nurse").id, user_id="ana", kind="constraint")
    with monkeypatch.context() as as_released:
        as_released.setattr(provenance, "withdraw", lambda *_: set())
        memory.forget(user_id="ana", session_id="s2")
    engine = memory.engine
    site = FolderTarget(
        StageContext(engine.store, engine.settings, engine.embeddings, engine.metrics, engine.stages),
        600,
        attended=True,
    )
    assert checker.check(site, checker.Part(), repair=True).found == {"stale_wordings": 1}
    assert memory.persona(user_id="ana").text == "## Constraints\n- User works as a nurse."
    assert "Quillfern" not in everything_readable(memory, "nurse")
    memory.close()
    assert files_holding(tmp_path, "Quillfern") == []
