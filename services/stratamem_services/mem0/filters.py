"""Reads Mem0's filters. One that cannot be kept to is refused by name, since ignoring it would widen the call."""

import ast
import json
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import MAX_NAME_CHARS, LastMoment, Moment, Name, parse
from stratamem._schemas.requests import Request, SpaceRequest
from stratamem._schemas.statements import Selection

IDS = ("user_id", "agent_id", "run_id", "app_id")
APP_TAG = "app_id:"
NO_RUN = "mem0:no-run"
"""The session of messages without a `run_id`. It is not `default`, which a caller may well call a run."""

_BOUNDS = ("gte", "gt", "lte", "lt")
_MAX_WRITTEN_CHARS = 4000
_INSTANT = timedelta(microseconds=1)


def _not_reserved(value: str) -> str:
    if value == NO_RUN:
        raise ValueError(f"{NO_RUN} is reserved")
    return value


class _Ids(SpaceRequest):
    agent_id: Name | None = None
    run_id: Annotated[Name, AfterValidator(_not_reserved)] | None = None
    app_id: Annotated[Name, Field(max_length=MAX_NAME_CHARS - len(APP_TAG))] | None = None


class _Period(Request):
    """A bare date stands for its whole day."""

    gte: Moment | None = None
    gt: LastMoment | None = None
    lte: LastMoment | None = None
    lt: Moment | None = None


def select(*filters: Mapping[str, Any], only_ids: bool = False) -> Selection:
    """What meets all of these filters."""
    ids: dict[str, object] = {}
    metadata: dict[str, object] = {}
    periods: list[_Period] = []
    for name, value in (condition for each in filters for condition in _conditions(each)):
        if name in IDS:
            _demand(ids, name, value, name)
        elif name == "metadata" and not only_ids:
            for key, item in _object(value, name).items():
                _demand(metadata, key, item, f"metadata.{shown(key)}")
        elif name == "created_at" and not only_ids:
            periods.append(_period(value))
        else:
            usable = ", ".join(IDS if only_ids else (*IDS, "metadata", "created_at"))
            raise InvalidInputError(f"{shown(name)}: is not supported as a filter here; use {usable} and AND")
    if "user_id" not in ids:
        raise InvalidInputError("user_id: is required; agent_id, run_id and app_id only narrow one user's memories")
    since = max((at for p in periods for at in (p.gte, p.gt and p.gt + _INSTANT) if at), default=None)
    until = min((at for p in periods for at in (p.lte, p.lt and p.lt - _INSTANT) if at), default=None)
    if since and until and since > until:
        raise InvalidInputError("created_at: the period must not end before it starts")
    named = parse(_Ids, ids)
    labels = {"session_id": named.run_id, "agent_id": named.agent_id, "metadata": metadata}
    tags = [APP_TAG + named.app_id] if named.app_id else []
    return parse(Selection, {**labels, "user_id": named.user_id, "tags": tags, "since": since, "until": until})


def from_query(written: object) -> object:
    """In a query, the Python client sends a filter as the `repr` of its dict."""
    if not isinstance(written, str) or len(written) > _MAX_WRITTEN_CHARS:
        raise ValueError(f"must be at most {_MAX_WRITTEN_CHARS} characters")
    for read in (json.loads, ast.literal_eval):
        try:
            return read(written)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise ValueError("must be a JSON object")


def shown(name: str) -> str:
    return name[:60] if name.isprintable() else "a field"


def _conditions(filters: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in filters.items():
        if name not in ("AND", "OR"):
            yield name, value
        elif not isinstance(value, list) or not value:
            raise InvalidInputError(f"{name}: must be a list of filters")
        elif name == "OR" and (len(value) > 1 or len(_object(value[0], name)) > 1):
            raise InvalidInputError("OR: is not supported; make one call for each alternative")
        else:
            for part in value:
                yield from _conditions(_object(part, name))


def _object(value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, dict) or not value:
        raise InvalidInputError(f"{place}: needs an object that is not empty")
    return value


def _demand(demanded: dict[str, object], name: str, value: object, place: str) -> None:
    if isinstance(value, dict):
        for operator in sorted(_object(value, place).keys() - {"eq"}):
            raise InvalidInputError(f"{place}: the operator {shown(operator)} is not supported; give one exact value")
        value = value["eq"]
    if value is None or value == "*" or isinstance(value, list | dict):
        raise InvalidInputError(f"{place}: null, a list and the wildcard * are not supported; give one exact value")
    if demanded.setdefault(name, value) != value:
        raise InvalidInputError(f"{place}: is given twice, with different values")


def _period(value: object) -> _Period:
    if not isinstance(value, dict) or not value or None in value.values():
        raise InvalidInputError(f"created_at: give a time for one or more of {', '.join(_BOUNDS)}")
    for operator in sorted(value.keys() - set(_BOUNDS)):
        raise InvalidInputError(f"created_at: the operator {shown(operator)} is not supported")
    try:
        return parse(_Period, value)
    except InvalidInputError as error:
        raise InvalidInputError(f"created_at.{error}") from None
