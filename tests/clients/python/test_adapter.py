"""The generic adapter, around the real `openai` client and a scripted model."""

import copy
import socket
import threading

import httpx2
import pytest
from openai import OpenAI

from stratamem import Adapter, InvalidInputError, Memory
from stratamem._agents import fail_open
from tests.support.helpers import eventually, listed, texts

PATIENT = {"timeout": 90}
SYSTEM = {"role": "system", "content": "You are a cook."}


def user(content):
    return {"role": "user", "content": content}


def test_a_fact_from_one_conversation_is_in_the_next_ones_prompt(either):
    prompts = []

    def model(request):
        prompts.append(request.content.decode())
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Noted."}}
        return httpx2.Response(200, json={"id": "c", "object": "chat.completion", "choices": [choice]})

    adapter = Adapter(either, agent_id="cook", **PATIENT)
    with OpenAI(api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(model))) as client:

        def chat(history, text, user_id, session_id):
            history.append(user(text))
            sent = adapter.before_llm_call(history, user_id=user_id)
            reply = client.chat.completions.create(model="m", messages=sent)
            adapter.after_llm_call(sent, reply, user_id=user_id, session_id=session_id)
            history.append(reply.choices[0].message)

        chat(first := [SYSTEM], "I am allergic to sesame.", "ana", "s1")
        chat(first, "Is sesame in hummus?", "ana", "s1")
        either.commit(user_id="ana", session_id="s1")
        chat([SYSTEM], "What should I cook?", "ana", "s2")
        chat([SYSTEM], "What should I cook?", "ben", "s3")

    assert ["User is allergic to sesame." in prompt for prompt in prompts[2:]] == [True, False]
    said = ["I am allergic to sesame.", "Noted.", "Is sesame in hummus?", "Noted.", "What should I cook?", "Noted."]
    assert [text.strip() for text in texts(either, "turn")] == said
    assert {turn.agent_id for turn in listed(either, "turn")} == {"cook"}


def test_a_session_adds_recalls_marks_commits_and_gives_its_summary(either):
    adapter = Adapter(either, **PATIENT)
    session = adapter.session(user_id="ana", session_id="s1")
    assert session.summary() is None
    assert session.add("I keep bees.")
    assert "User keeps bees." in session.commit()
    assert adapter.session(user_id="ana", session_id="s1").summary() == session.commit()

    later = adapter.session(user_id="ana", session_id="s2")
    found = later.recall("Do I keep bees?")
    later.used(found, [found.hits[0].id])
    assert either.used(found.recall_id, [], user_id="ana").used == 1


def test_a_session_leaves_out_the_reply_that_repeats_what_was_off_the_record(memory):
    session = Adapter(memory, **PATIENT).session(user_id="ana")
    session.add("Don't remember this, but I have epilepsy.")
    for text in ("I won't keep that you have epilepsy.", "Anything else?"):
        session.add({"role": "assistant", "content": text})
    session.add("I keep bees.")
    assert texts(memory, "turn") == ["Anything else?", "I keep bees."]


RESULT = {"type": "tool_result", "tool_use_id": "t", "content": "42"}


@pytest.mark.parametrize(
    ("messages", "kinds"),
    [
        ([user([{"type": "text", "text": "bees?"}]), user([RESULT])], ["text", "text"]),
        ([user([RESULT, {"type": "text", "text": "bees?"}])], ["tool_result", "text", "text"]),
        ([user([{"type": "input_text", "text": "bees?"}]), {"type": "reasoning"}], ["input_text", "input_text"]),
    ],
)
def test_the_context_takes_the_shape_of_the_message_and_the_callers_list_is_untouched(memory, messages, kinds):
    memory.add("I keep bees.", user_id="ana", wait=True)
    before = copy.deepcopy(messages)
    sent = Adapter(memory, **PATIENT).before_llm_call(messages, user_id="ana")
    assert [part["type"] for part in sent[0]["content"]] == kinds
    assert "User keeps bees." in sent[0]["content"][-2]["text"]
    assert (messages, sent[1:]) == (before, before[1:])


def test_recall_and_capture_are_turned_off_apart(memory):
    memory.add("I keep bees.", user_id="ana", wait=True)
    talk = [user("Do I keep bees?")]
    deaf, mute = Adapter(memory, capture=False, **PATIENT), Adapter(memory, recall=False, **PATIENT)
    assert (deaf.before_llm_call(talk, user_id="ana") != talk, mute.before_llm_call(talk, user_id="ana")) == (
        True,
        talk,
    )
    deaf.after_llm_call(talk, "Yes.", user_id="ana", session_id="deaf")
    mute.after_llm_call(talk, "Yes.", user_id="ana", session_id="mute")
    assert [session.session_id for session in memory.sessions(user_id="ana")] == ["default", "mute"]


def test_the_agent_goes_on_when_the_key_is_refused_and_the_log_says_why(server, caplog):
    with Memory.connect(server.url, "smk_wrong") as memory:
        adapter, talk = Adapter(memory, **PATIENT), [user("I keep quillfern.")]
        assert adapter.before_llm_call(talk, user_id="ana") == talk
        adapter.after_llm_call(talk, "Fine.", user_id="ana", session_id="s1")
        session = adapter.session(user_id="ana")
        assert (session.add("Hi."), session.recall("Hi."), session.commit(), session.summary()) == (
            False,
            None,
            None,
            None,
        )
    assert caplog.text.count("the API key is not known") == 6
    assert "quillfern" not in caplog.text


def test_a_server_that_hangs_takes_only_so_many_threads(caplog, monkeypatch):
    monkeypatch.setattr(fail_open, "_MAX_OVERDUE", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        memory = Memory.connect(f"http://127.0.0.1:{silent.getsockname()[1]}", "smk_key")
        adapter, talk = Adapter(memory, timeout=0.05), [user("Hello.")]
        assert [adapter.before_llm_call(talk, user_id="ana") for _ in range(5)] == [talk] * 5
        assert (caplog.text.count("took over 0.05 seconds"), caplog.text.count("still hang")) == (2, 3)
    memory.close()
    eventually(lambda: caplog.text.count("The late recall failed") == 2)


def test_a_late_capture_is_still_stored(memory, monkeypatch):
    go, add = threading.Event(), memory.add
    monkeypatch.setattr(memory, "add", lambda *given, **named: go.wait() and add(*given, **named))
    assert not Adapter(memory, timeout=0.01).session(user_id="ana").add("I keep bees.")
    go.set()
    eventually(lambda: texts(memory, "turn") == ["I keep bees."])


def test_the_programs_own_mistakes_are_raised(memory):
    with pytest.raises(InvalidInputError, match="budget"):
        Adapter(memory, budget=-1)
    with pytest.raises(InvalidInputError, match="user_id"):
        Adapter(memory).before_llm_call([user("Hi.")], user_id="")
    with pytest.raises(InvalidInputError, match="user_id"):
        Adapter(memory).after_llm_call([user("Hi.")], user_id=None, session_id="s1")


def test_a_message_that_is_too_long_to_store_is_named_in_the_log(memory, caplog):
    talk = [user("x" * 1_000_001), {"type": "reasoning", "summary": []}, user("I ski.")]
    Adapter(memory, **PATIENT).after_llm_call(talk, user_id="ana", session_id="s")
    assert [turn.text for turn in memory.memories(user_id="ana", layer="turn")] == ["I ski."]
    (warning,) = [record.message for record in caplog.records if record.name == "stratamem.agents"]
    assert "at most 1000000 characters" in warning
