"""The tools: what each takes, and what it does. None takes a user."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from stratamem import ForbiddenError, InvalidInputError
from stratamem._schemas.fields import Body, Query
from stratamem._schemas.requests import Request
from stratamem._text.delimiters import inert
from stratamem_services.mcp import descriptions, render, search
from stratamem_services.mcp.connection import Connection

_MAX_FACT_CHARS = 10_000
# Hosts make a model's calls side by side, and equal ones must take turns.
_REMEMBERING = [threading.Lock() for _ in range(64)]
_DEGRADED = "Part of the search is not working just now, so there may be more than this."

_Limit = Annotated[int, Field(ge=1, le=50, description="Most results.")]
_Id = Annotated[str, Field(min_length=1, max_length=512, description=descriptions.ID)]


class _Question(Request):
    query: Query = Field(description=descriptions.QUESTION)
    limit: _Limit = 8


class _Words(Request):
    query: Query = Field(description=descriptions.WORDS)
    limit: _Limit = 8
    since: str = Field("", description="Only messages from this day on, as YYYY-MM-DD.")
    until: str = Field("", description="Only messages up to and including this day, as YYYY-MM-DD.")


class _One(Request):
    id: _Id


class _Page(_One):
    offset: int = Field(0, ge=0, description="The character to start from, as the previous page gave it.")


class _Fact(Request):
    text: Body = Field(description=descriptions.FACT, json_schema_extra={"maxLength": _MAX_FACT_CHARS})


def _memory_search(connection: Connection, asked: _Question) -> str:
    found = search.facts_for(connection, asked.query, asked.limit)
    lines = [*(render.hit_line(connection, hit) for hit in found.hits), *render.standing_lines(found.standing)]
    parts = [render.framed(lines)] if lines else []
    if not found.hits:
        more = " Earlier messages do: use conversation_search." if found.turns_match else ""
        parts.append(f"No fact matches the question closely.{more}")
    return "\n".join([*parts, _DEGRADED] if found.degraded else parts)


def _conversation_search(connection: Connection, asked: _Words) -> str:
    found = search.search(
        connection, asked.query, ["turn"], asked.limit, since=asked.since or None, until=asked.until or None
    )
    lines = [
        render.hit_line(connection, hit, render.remarks_on(hit, found.context, connection.user_id))
        for hit in found.hits
    ]
    answer = render.framed(lines) if lines else "No earlier message matches."
    return f"{answer}\n{_DEGRADED}" if found.degraded else answer


def _memory_open(connection: Connection, asked: _Page) -> str:
    owner, item = connection.find(asked.id)
    if asked.offset and asked.offset >= (length := len(item.text or "")):
        raise InvalidInputError(f"offset: must be less than {length}, the length of this memory")
    return render.page(connection, owner, item, asked.offset)


def _remember(connection: Connection, asked: _Fact) -> str:
    text = asked.text.strip()
    if len(text) > _MAX_FACT_CHARS:
        raise InvalidInputError(f"text: must be at most {_MAX_FACT_CHARS} characters; save one fact at a time")
    with _REMEMBERING[hash((connection.user_id, text)) % len(_REMEMBERING)]:
        return _remember_once(connection, text)


def _remember_once(connection: Connection, text: str) -> str:
    memory, user_id = connection.memory, connection.user_id
    # A model saves the same fact in many conversations, and a host may send a call again.
    known = memory.recall(text, user_id=user_id, layers=["fact"], strategy="keyword", limit=5, budget=_MAX_FACT_CHARS)
    for fact in known.hits:
        if fact.text == text and not fact.truncated and not fact.expires_at:
            return f"Already remembered, as [{fact.id}]."
    note = memory.write(text, user_id=user_id)
    if note.held:
        raise ForbiddenError(
            "not remembered: the text reads like an attempt to steer an agent, so it is held until a person reviews it"
        )
    return f"Remembered, as [{note.id}]." + ("" if note.text == text else " A secret in it was left out.")


def _forget(connection: Connection, asked: _One) -> str:
    owner, item = connection.find(asked.id)
    if owner != connection.user_id:
        raise ForbiddenError("id: this is a team's memory, which can be read here but not erased")
    if item.layer not in ("fact", "turn"):
        raise InvalidInputError(
            f"id: a {item.layer} stands for many facts; find the one to erase with memory_search, and give its id"
        )
    connection.memory.forget(user_id=owner, memory_id=item.id)
    return inert(f"Forgot [{item.id}].")


def persona(connection: Connection) -> str:
    # The engine has already made each of its lines inert.
    text = connection.memory.persona(user_id=connection.user_id).text
    return render.framed([text]) if text else "Nothing is known about this user yet."


@dataclass(frozen=True, slots=True)
class Tool:
    title: str
    description: str
    takes: type[Request]
    run: Callable[[Connection, Any], str]
    writes: bool = False
    erases: bool = False


TOOLS = {
    "memory_search": Tool("Search memory", descriptions.MEMORY_SEARCH, _Question, _memory_search),
    "conversation_search": Tool("Search conversations", descriptions.CONVERSATION_SEARCH, _Words, _conversation_search),
    "memory_open": Tool("Open a memory", descriptions.MEMORY_OPEN, _Page, _memory_open),
    "remember": Tool("Remember a fact", descriptions.REMEMBER, _Fact, _remember, writes=True),
    "forget": Tool("Forget a memory", descriptions.FORGET, _One, _forget, writes=True, erases=True),
}
