import pytest

from stratamem import NotFoundError
from tests.support.helpers import fact_about, listed, said


def test_with_the_same_reader_a_reread_changes_no_fact_and_undoes_no_edit_or_erasure(memory):
    homes = [said("I live in Lyon.", "2024-01-05"), said("I moved to Porto.", "2025-01-05")]
    memory.add([*homes, "I keep bees.", "I'm allergic to sesame.", "I drive a Volvo."], user_id="ana", wait=True)
    memory.update(fact_about(memory, "sesame").id, user_id="ana", text="User is allergic to peanuts.")
    memory.delete(fact_about(memory, "Volvo").id, user_id="ana")
    before = listed(memory, "fact", status="all")
    assert memory.reread(user_id="ana", wait=True).status == "done"
    assert listed(memory, "fact", status="all") == before
    with pytest.raises(NotFoundError, match="user_id"):
        memory.reread(user_id="nobody")
