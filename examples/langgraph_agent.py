"""A LangGraph graph that remembers across threads. It needs the `langgraph` extra."""

from typing import Any

from langgraph.graph import START, MessagesState, StateGraph

from stratamem import Adapter, Memory
from stratamem.langgraph import capture_node, recall_node


class State(MessagesState):
    memory: str


def model(state: State) -> dict[str, Any]:
    """Stands for your model, whose prompt would hold `state["memory"]`."""
    return {"messages": [("ai", f"I was told:\n{state['memory']}" if state["memory"] else "Noted.")]}


with Memory() as memory:
    # The first call of a new process also waits for the embedding model to load.
    adapter = Adapter(memory, timeout=30)
    builder = StateGraph(State)
    builder.add_node("recall", recall_node(adapter))
    builder.add_node("model", model)
    builder.add_node("capture", capture_node(adapter))
    graph = builder.add_edge(START, "recall").add_edge("recall", "model").add_edge("model", "capture").compile()

    for thread, text in (("monday", "I'm allergic to sesame."), ("friday", "What should I cook?")):
        question: Any = {"messages": [text]}
        answer = graph.invoke(question, {"configurable": {"user_id": "ana", "thread_id": thread}})
        print(answer["messages"][-1].text)
        memory.commit(user_id="ana", session_id=thread)
