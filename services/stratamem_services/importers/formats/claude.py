"""Reads a conversation of Claude's data export: what the user and the assistant said on its newest branch."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers.entries import ImportedMessage, LeftOut, fields_of, first
from stratamem_services.importers.formats.branches import branch, leaves
from stratamem_services.importers.formats.speakers import plain

_SPOKEN = ("text", "voicenote")
# What the export writes in the place of a tool's block.
_PLACEHOLDER = re.compile(r"(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?\n?")


def is_one(fields: Mapping[str, Any]) -> bool:
    return "chat_messages" in fields and "role" not in fields


def read(fields: Mapping[str, Any], place: str) -> Iterator[ImportedMessage | LeftOut]:
    listed = fields["chat_messages"]
    if not isinstance(listed, list) or not all(isinstance(message, dict) for message in listed):
        raise InvalidInputError(f"{place}: chat_messages: must be a list of objects")
    messages = list(map(fields_of, listed))
    shown = _shown(messages, fields.get("current_leaf_message_uuid"), place)
    yield from [LeftOut.OTHER_BRANCH] * (len(messages) - len(shown))
    owner = fields_of(fields.get("account")).get("uuid")
    at = fields.get("created_at")
    for index in shown:
        message = messages[index]
        at = first(message.get("created_at"), at)
        if text := _text(message):
            said = {"role": message.get("sender"), "content": text, "id": first(message.get("uuid"))}
            yield ImportedMessage(
                f"{place}, message {index + 1}", said, first(fields.get("uuid")), place, at=at, owner=owner
            )
        else:
            yield LeftOut.HIDDEN


def _shown(messages: list[dict[str, Any]], leaf: object, place: str) -> list[int]:
    indexes = {str(message.get("uuid")): index for index, message in enumerate(messages)}
    parents = {key: messages[index].get("parent_message_uuid") for key, index in indexes.items()}
    # Older exports are plain lists.
    if len(indexes) < len(messages) or not any(isinstance(one, str) and one in indexes for one in parents.values()):
        return list(range(len(messages)))
    # A message that names no parent at all, unlike one that names the root, follows the one before it.
    for before, key in zip(indexes, list(indexes)[1:], strict=False):
        if "parent_message_uuid" not in messages[indexes[key]]:
            parents[key] = before
    if not (isinstance(leaf, str) and leaf in indexes):
        leaf = max(leaves(parents), key=lambda key: (str(messages[indexes[key]].get("created_at")), indexes[key]))
    return [indexes[key] for key in branch(parents, leaf, place)]


def _text(message: Mapping[str, Any]) -> str:
    # `text` has the thinking mixed in, so it serves only where there are no blocks.
    content = message.get("content")
    blocks = _objects(content)
    texts = [block.get("text") for block in blocks if plain(str(block.get("type"))) in _SPOKEN]
    texts = texts if blocks else [first(message.get("text"), content)]
    said = _PLACEHOLDER.sub("", "\n".join(text for text in texts if isinstance(text, str) and text.strip())).strip()
    # An attachment's text is someone's document, not the user's own word.
    names = (file.get("file_name") for key in ("attachments", "files") for file in _objects(message.get(key)))
    files = dict.fromkeys(f"[file: {name}]" for name in names if name)
    return "\n".join(filter(None, [said, *files]))


def _objects(value: object) -> list[dict[str, Any]]:
    return list(map(fields_of, value)) if isinstance(value, list) else []
