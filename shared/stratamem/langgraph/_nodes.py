"""The nodes that recall before the model's node and capture after it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from langchain_core.messages import convert_to_messages, convert_to_openai_messages
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.runtime import get_runtime

from stratamem._agents.adapter import Adapter
from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.requests import DEFAULT_SESSION


def recall_node(adapter: Adapter, *, key: str = "memory") -> Runnable[Any, dict[str, str]]:
    """Sets the state's `key` to the context for the user's last message. It is empty when there is none."""

    def recall(state: Any, config: RunnableConfig) -> dict[str, str]:
        return {key: adapter._context(_messages(state), _user_id(config), _given("also", config))[1]}

    return RunnableLambda(recall)


def capture_node(adapter: Adapter) -> Runnable[Any, dict[str, Any]]:
    """Stores what is new in the state's `messages`, in the session that has the thread's id."""

    def capture(state: Any, config: RunnableConfig) -> dict[str, Any]:
        session_id = str(_given("thread_id", config) or DEFAULT_SESSION)
        adapter._capture(_messages(state), _user_id(config), session_id, _opening_id(state, config))
        return {}

    return RunnableLambda(capture)


def _messages(state: Any) -> list[Any]:
    return [each for message in _field(state, "messages") or () for each in _converted(message)]


def _converted(message: Any) -> list[Any]:
    """LangChain refuses what OpenAI would, such as a video or a file by its URL. The adapter reads that as it is."""
    try:
        return convert_to_openai_messages([message])
    except Exception:  # noqa: BLE001 - a malformed block raises whatever its first use does
        with suppress(Exception):
            return convert_to_messages([message])
    return [message]


def _opening_id(state: Any, config: RunnableConfig) -> str | None:
    """With no checkpointer, each run's state holds only its own exchange, which this tells from an equal one."""
    if config.get("configurable", {}).get(CONFIG_KEY_CHECKPOINTER):
        return None
    ids = (_field(message, "id") for message in _field(state, "messages") or () if _field(message, "type") == "human")
    return next(map(str, filter(None, ids)), None)


def _user_id(config: RunnableConfig) -> str:
    if (user_id := _given("user_id", config)) is None:
        raise InvalidInputError("user_id: give it in the run's `context`, or in its config's `configurable`")
    return str(user_id)


def _given(name: str, config: RunnableConfig) -> Any:
    """Never from the state, which a model's output may reach."""
    found = _field(get_runtime().context, name)
    return config.get("configurable", {}).get(name) if found is None else found


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
