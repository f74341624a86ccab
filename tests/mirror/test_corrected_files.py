from stratamem import Memory
from stratamem._store.spaces import Space
from tests.support.mirrors import Desk


def test_a_fact_corrected_in_its_file_loses_there_what_only_a_forgotten_session_said(tmp_path):
    settings = {"embedding": {"enabled": False}, "files": {"folder": tmp_path / "files", "every_seconds": 10**6}}
    with Memory(tmp_path / "store", settings=settings) as memory:
        engine = memory._link.backend()._engine
        desk = Desk(memory, "ana", tmp_path / "files/default/ana", engine.store.handle(Space("default", "ana")))
        desk.tell({"s1": ["I work as a nurse."], "s2": ["I work as a nurse at Mercy Hospitl in Leeds."]}).sync()
        desk.edit("Hospitl", "Hospital")
        assert desk.sync().settled
        assert desk.facts() == ["Ana works as a nurse at Mercy Hospital in Leeds."]
        desk.forget(session_id="s2")
        assert not desk.holding("Mercy")
        assert desk.file("nurse")


def test_a_summary_that_an_edit_of_the_text_outdates_leaves_the_file(empty_desk):
    empty_desk.write("The van is on level 2.", summary="Van: level 2")
    empty_desk.sync()
    empty_desk.edit("level 2", "level 5")
    assert empty_desk.sync().settled
    assert not empty_desk.holding("level 2")
