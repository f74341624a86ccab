"""Reads chat messages from JSON or JSON Lines: alone, in lists, or in objects with `messages`."""

from collections.abc import Iterator, Mapping
from typing import Any

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers.entries import ImportedMessage, LeftOut, fields_of, first, spelled, within

_TIME_KEYS = ("at", "timestamp", "created_at")
_OTHER_TIME_KEYS = ("createdat", "create_time", "created", "sent_at", "datetime", "date", "time")
_OWNER_KEYS = ("user_id", "userid")


def is_conversation(value: object) -> bool:
    return isinstance(value, list) or "messages" in fields_of(value)


def read_conversation(value: object, place: str, conversation: str) -> Iterator[ImportedMessage | LeftOut]:
    fields = {"messages": value} if isinstance(value, list) else fields_of(value)
    if not isinstance(fields["messages"], list):
        raise InvalidInputError(f"{within(place, 'messages')}: must be a list")
    for number, message in enumerate(fields["messages"], 1):
        yield from read_message(message, within(place, f"message {number}"), conversation, fields)


def read_message(
    message: object, place: str, conversation: str, around: Mapping[str, Any]
) -> Iterator[ImportedMessage | LeftOut]:
    fields = fields_of({"role": "user", "content": message} if isinstance(message, str) else message)
    if fields.get("type") == "reasoning" and "role" not in fields:
        yield LeftOut.HIDDEN
        return
    at, other_at, owner = (
        first(*(source.get(key) for source in (fields, around) for key in keys))
        for keys in (_TIME_KEYS, _OTHER_TIME_KEYS, _OWNER_KEYS)
    )
    yield ImportedMessage(
        place,
        {**fields, "id": spelled(first(fields.get("id"))), "at": None} if fields else message,
        spelled(first(fields.get("session_id"), around.get("session_id"))),
        conversation,
        at=first(at, other_at),
        owner=first(owner, _requester(around)),
        plain=True,
        maybe_at=at is None,
    )


def _requester(request: Mapping[str, Any]) -> object:
    """Where the requests of OpenAI and Anthropic name their end user."""
    user = request.get("user")
    return first(user if isinstance(user, str) else None, fields_of(request.get("metadata")).get("user_id"))
