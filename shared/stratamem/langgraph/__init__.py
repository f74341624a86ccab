"""Stratamem in a LangGraph graph. It needs the `langgraph` extra."""

from importlib.util import find_spec as _find_spec

if _find_spec("langgraph") is None:
    raise ImportError("stratamem.langgraph needs Stratamem's `langgraph` extra: pip install '.[langgraph]'")

from stratamem.langgraph._nodes import capture_node, recall_node
from stratamem.langgraph._store import MemoryStore

__all__ = ["MemoryStore", "capture_node", "recall_node"]
