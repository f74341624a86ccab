"""Finds the user's latest words in a list of chat messages, and puts a context in front of them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import parse
from stratamem._schemas.messages import Message
from stratamem._text.delimiters import without_echo


def readable(raw: object) -> Message | None:
    """None for what is no chat message, such as a reasoning item of the Responses API."""
    with suppress(InvalidInputError):
        return parse(Message, raw)
    if not isinstance(fields := dict(raw) if isinstance(raw, BaseModel) else raw, Mapping):
        return None
    # A part, a name or a tool call that cannot be read does not cost the message its words.
    content = fields.get("content")
    if isinstance(content, list | tuple):
        content = [part for part in content if _is_readable(part)]
    with suppress(InvalidInputError):
        message = parse(Message, {"role": fields.get("role"), "type": fields.get("type"), "content": content})
        return message if message.content else None
    return None


def _is_readable(part: object) -> bool:
    with suppress(InvalidInputError):
        return bool(parse(Message, {"role": "user", "content": [part]}))
    return False


def why_unreadable(raw: object) -> str | None:
    """None also for an item that has no role, and so was never meant as a message."""
    has_role = isinstance(raw, str) or (raw.get("role") if isinstance(raw, Mapping) else getattr(raw, "role", None))
    try:
        parse(Message, raw)
    except InvalidInputError as error:
        return str(error) if has_role else None
    return None


def latest_words(messages: Sequence[Any]) -> tuple[int, str] | None:
    """The place and text of the user's last message. A tool's result is not one, whatever its role."""
    for place in reversed(range(len(messages))):
        message = readable(messages[place])
        if message and message.role == "user":
            return place, without_echo(message.content)
    return None


def with_context(raw: Any, context: str) -> Any:
    """In the user's message, which every provider takes, and which leaves the cached start of the prompt alone."""
    if isinstance(raw, str):
        return f"{context}\n\n{without_echo(raw)}"
    content = raw.get("content") if isinstance(raw, Mapping) else raw.content
    if isinstance(content, str):
        content = with_context(content, context)
    else:
        parts = [content] if isinstance(content, Mapping) else list(content or ())
        kinds = [str(part.get("type")) if isinstance(part, Mapping) else "" for part in parts]
        kind = "input_text" if any(kind.startswith("input_") and kind != "input_audio" for kind in kinds) else "text"
        # Anthropic wants tool results first.
        place = sum(each.endswith("tool_result") for each in kinds)
        content = [*parts[:place], {"type": kind, "text": context}, *parts[place:]]
    return raw.model_copy(update={"content": content}) if isinstance(raw, BaseModel) else {**raw, "content": content}


def replies_in(reply: Any) -> list[Any]:
    """The messages of a model's answer: a text, a message, a chat completion or a response."""
    if isinstance(reply, str):
        return [{"role": "assistant", "content": reply}]
    fields = reply.model_dump(warnings=False) if isinstance(reply, BaseModel) else reply
    if isinstance(fields, Mapping) and "choices" in fields:
        return [choice.get("message") for choice in fields["choices"] or () if isinstance(choice, Mapping)][:1]
    if isinstance(fields, Mapping) and isinstance(fields.get("output"), list | tuple):
        return list(fields["output"])
    return [] if reply is None else [fields]
