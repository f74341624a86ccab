from tests.support.helpers import eventually, texts


def test_with_no_llm_instructions_hold_the_facts_back_until_they_are_removed(memory):
    memory.update_tenant(extraction_instructions="Never remember health.")
    added = memory.add("I have diabetes.", user_id="ana", wait=True)
    assert "will follow" in str(added.warnings)
    assert memory.commit(user_id="ana").summary == ""
    assert texts(memory) == ["I have diabetes."]
    assert "diabetes" in memory.recall("diabetes", user_id="ana").context
    memory.update_tenant(extraction_instructions="")
    assert eventually(lambda: texts(memory, "fact")) == ["User has diabetes."]
