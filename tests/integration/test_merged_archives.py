"""What was forgotten stays out of an archive's new space, also where merges have moved its session."""

import io

import pytest

from tests.support.helpers import said, texts

pytestmark = pytest.mark.usefixtures("scripted_reader")


@pytest.fixture
def memory(open_memory):
    return open_memory()


def resent_after_an_export(memory, chat):
    memory.export_space(archive := io.BytesIO(), user_id="ana")
    memory.import_space(io.BytesIO(archive.getvalue()), user_id="copy")
    memory.add(chat, user_id="copy", session_id="s1", mode="transcript")
    return texts(memory, "turn", "copy")


def test_after_a_merge_there_and_back(memory):
    chat = ["Good morning.", "Is quillfern edible?", "Goodbye."]
    memory.delete(memory.add(chat, user_id="ana", session_id="s1").turn_ids[1], user_id="ana")
    memory.merge(user_id="ana", into="rui")
    memory.merge(user_id="rui", into="ana")
    assert resent_after_an_export(memory, chat) == ["Good morning.", "Goodbye."]


def test_where_a_merge_put_another_conversation_after_it(memory):
    chat = [said("Is quillfern edible?", "2025-03-01T10:02:07Z")]
    memory.delete(memory.add(chat, user_id="ana", session_id="s1").turn_ids[0], user_id="ana")
    gone, _ = memory.add(["Is it late?", "Goodbye."], user_id="rui", session_id="s1").turn_ids
    memory.delete(gone, user_id="rui")
    memory.merge(user_id="rui", into="ana")
    assert resent_after_an_export(memory, chat) == ["Goodbye."]
