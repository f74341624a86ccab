"""Reads a conversation of ChatGPT's data export: what the user and the assistant said on the branch last shown."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers.entries import ImportedMessage, LeftOut, fields_of, first
from stratamem_services.importers.formats.branches import branch, leaves

_SPOKEN = ("text", "multimodal_text")
# Citations and widgets stand between private-use characters. An entity's holds the name that was shown.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_MARKUP = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]|【\\d+(?::\\d+)?†[^【】]*】")


def is_one(fields: Mapping[str, Any]) -> bool:
    return "mapping" in fields and "role" not in fields


def read(fields: Mapping[str, Any], place: str) -> Iterator[ImportedMessage | LeftOut]:
    mapping = fields["mapping"]
    if not isinstance(mapping, dict) or not all(isinstance(node, dict) for node in mapping.values()):
        raise InvalidInputError(f"{place}: mapping: must be an object of message nodes")
    nodes = {key: fields_of(node) for key, node in mapping.items()}
    messages = {key: fields_of(node["message"]) for key, node in nodes.items() if node.get("message") is not None}
    if str(fields.get("is_do_not_remember")).strip().lower() in ("true", "1"):
        yield from [LeftOut.OFF_RECORD] * len(messages)
        return
    parents: dict[str, object] = {
        child: key
        for key, node in nodes.items()
        if isinstance(children := node.get("children"), list)
        for child in children
        if isinstance(child, str)
    }
    parents = {key: node.get("parent") or parents.get(key) for key, node in nodes.items()}
    leaf = fields.get("current_node")
    if not (isinstance(leaf, str) and leaf in nodes):
        leaf = max(reversed(leaves(parents)), key=lambda key: _seconds(messages.get(key, {})), default="")
    shown = [key for key in (branch(parents, leaf, place) if any(parents.values()) else nodes) if key in messages]
    yield from [LeftOut.OTHER_BRANCH] * (len(messages) - len(shown))
    session_id = first(fields.get("conversation_id"), fields.get("id"))
    at = fields.get("create_time") or None
    for number, key in enumerate(shown, 1):
        message, inner = messages[key], f"{place}, message {number}"
        at = message.get("create_time") or at
        role = str(fields_of(message.get("author")).get("role")).strip().lower()
        if role in ("user", "assistant") and _is_shown(message) and (text := _text(message, role, inner)):
            said = {"role": role, "content": text, "id": first(message.get("id"), key)}
            yield ImportedMessage(inner, said, session_id, place, at=at, owner=fields.get("owner"))
        else:
            yield LeftOut.HIDDEN


def _seconds(message: Mapping[str, Any]) -> float:
    at = message.get("create_time")
    return at if isinstance(at, int | float) else 0


def _is_shown(message: Mapping[str, Any]) -> bool:
    metadata = fields_of(message.get("metadata"))
    hidden = metadata.get("is_visually_hidden_from_conversation") or metadata.get("is_user_system_message")
    return not hidden and message.get("recipient") in (None, "all") and message.get("channel") != "analysis"


def _text(message: Mapping[str, Any], role: str, place: str) -> str:
    content = fields_of(message.get("content"))
    kind = str(content.get("content_type", "text")).strip().lower()
    parts = [content.get("text")] if kind == "code" else (content.get("parts") or []) if kind in _SPOKEN else []
    if not isinstance(parts, list):
        raise InvalidInputError(f"{place}: parts: must be a list")
    text = "\n".join(filter(None, map(_part, parts)))
    if role == "assistant":
        text = _MARKUP.sub("", _ENTITY.sub(r"\1", text))
    return text if text.strip() else ""


def _part(part: object) -> str:
    if isinstance(part, str):
        return part
    fields = fields_of(part)
    # A voice message is its transcription, beside a pointer to the sound.
    if isinstance(text := fields.get("text"), str):
        return text
    return "[image]" if fields.get("content_type") == "image_asset_pointer" else ""
