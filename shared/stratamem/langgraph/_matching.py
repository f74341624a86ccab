"""LangGraph's filters on a stored value, and its conditions on a namespace."""

import operator
from collections.abc import Mapping
from typing import Any

from langgraph.store.base import MatchCondition

from stratamem._schemas.errors import InvalidInputError

_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def satisfies(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, Mapping):
        return bool(value == (list(wanted) if isinstance(wanted, tuple) else wanted))
    return all(_holds(value, name, operand) for name, operand in wanted.items())


def _holds(value: Any, name: str, operand: Any) -> bool:
    if not name.startswith("$"):
        return isinstance(value, Mapping) and satisfies(value.get(name), operand)
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERS:
        raise InvalidInputError(f"filter: {name[:40]} is not supported")
    try:
        return bool(_ORDERS[name](value, operand))
    except TypeError:
        return False


def meets(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    if size > len(namespace):
        return False
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return all(wanted in ("*", label) for wanted, label in zip(condition.path, part, strict=True))
