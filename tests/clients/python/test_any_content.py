"""Whatever a message holds, the agent goes on, and the message's words are stored without its data."""

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from stratamem import Adapter
from stratamem.langgraph import capture_node, recall_node
from tests.support.helpers import listed, texts

DATA = "UVVJTExGRVJO"
URL = f"https://files.example/{DATA}"
BLOCKS = [
    *(
        {"type": kind, "mime_type": f"{kind}/x", **source}
        for kind in ("image", "file", "audio", "video", "text-plain")
        for source in ({"url": URL}, {"file_id": DATA}, {"base64": DATA}, {"source_type": "url", "url": URL})
    ),
    {"type": "image", "source": {"type": "url", "url": URL}},
    {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": DATA}},
    {"type": "media", "mime_type": "video/mp4", "data": DATA.encode()},
    {"type": "non_standard", "value": {"data": DATA}},
    {"type": "page_context", "data": DATA},
    {"type": "text"},
    {"type": "text", "text": 7},
    {"type": ["odd"], "payload": DATA.encode()},
    {"type": "tool_use", "id": "1", "name": "look", "input": {}},
    {"video": {"format": "mp4", "source": {"bytes": DATA.encode()}}},
    {"inline_data": {"mime_type": "audio/wav", "data": DATA}},
]


class State(MessagesState):
    memory: str


def with_words(block, number):
    return [{"type": "text", "text": f"I keep {number} bees."}, block]


def check_stored(memory):
    said = [turn.text for turn in listed(memory, "turn") if turn.role == "user"]
    assert [text.partition("\n")[0] for text in said] == [f"I keep {number} bees." for number in range(len(BLOCKS))]
    assert DATA not in str(texts(memory))


def test_a_thread_with_a_checkpointer_goes_on_past_any_block(memory):
    adapter = Adapter(memory, timeout=90)
    model = ("model", lambda _: {"messages": [AIMessage("Noted.")]})
    steps = [("recall", recall_node(adapter)), model, ("capture", capture_node(adapter))]
    graph = StateGraph(State).add_sequence(steps).add_edge(START, "recall").compile(checkpointer=InMemorySaver())
    for number, block in enumerate(BLOCKS):
        config = {"configurable": {"thread_id": "t", "user_id": "ana"}}
        state = graph.invoke({"messages": [HumanMessage(with_words(block, number))]}, config)
        assert number != 1 or "bees" in state["memory"]
    check_stored(memory)


@pytest.mark.parametrize("message", [HumanMessage, lambda content: {"role": "user", "content": content}])
def test_the_adapter_goes_on_past_any_block(memory, message):
    adapter, talk = Adapter(memory, timeout=90), []
    for number, block in enumerate(BLOCKS):
        talk.append(message(with_words(block, number)))
        sent = adapter.before_llm_call(talk, user_id="ana")
        assert dict(sent[-1])["content"][-1] == block
        adapter.after_llm_call(talk, user_id="ana", session_id="s")
    check_stored(memory)


def test_a_tools_file_and_an_unreadable_message_lose_no_other(memory):
    call = AIMessage([BLOCKS[4]], tool_calls=[{"name": "scan", "args": {"page": 1}, "id": "1"}])
    talk = ["I ski.", object(), {"role": "user"}, call, ToolMessage(["Done.", BLOCKS[13]], tool_call_id="1")]
    graph = StateGraph(dict).add_node("capture", capture_node(Adapter(memory, timeout=90))).add_edge(START, "capture")
    graph.compile().invoke({"messages": talk}, {"configurable": {"user_id": "ana"}})
    assert texts(memory, "turn") == ["I ski.", '[file]\n[tool call] scan({"page": 1})', "Done.\n[video]"]


@pytest.mark.parametrize("reply", [{"choices": None}, {"choices": [{"delta": {}}]}, {"output": None}, 7, object()])
def test_a_reply_of_an_unknown_shape_loses_no_other_message(memory, reply):
    Adapter(memory, timeout=90).after_llm_call(["I ski."], reply, user_id="ana", session_id="s")
    assert texts(memory, "turn") == ["I ski."]


def test_a_fault_in_memory_itself_is_logged_by_its_type(memory, monkeypatch, caplog):
    monkeypatch.setattr(memory, "recall", lambda query, **_: {}[query])
    assert Adapter(memory, timeout=90).before_llm_call(["I ski."], user_id="ana") == ["I ski."]
    assert caplog.messages == ["Going on without recall: KeyError"]
