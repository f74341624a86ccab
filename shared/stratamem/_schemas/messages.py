"""Reads OpenAI and Anthropic chat messages into one plain shape."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from stratamem._schemas.fields import Moment, Name, Role, Text

_ROLE_ALIASES = {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}
_CALLS = {"tool_use", "server_tool_use", "function_call"}
_HIDDEN = {"thinking", "redacted_thinking", "reasoning"}
_IMAGES = {"image", "image_url", "input_image"}
# Parts of Bedrock and Gemini have no type, and are known by their key.
_MEDIA_KEYS = {"image": "image", "audio": "audio", "video": "video", "document": "file"} | dict.fromkeys(
    ("inline_data", "inlineData", "file_data", "fileData", "base64", "mime_type", "mimeType"), "file"
)
# What has no role is known by its type: an item of the Responses API, or a LangChain message.
_ROLE_BY_TYPE = {"function_call": "assistant", "function_call_output": "tool"}
_ROLE_BY_TYPE |= {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant", "system": "system", "tool": "tool"}
_MAX_PART_DEPTH = 4


class Message(BaseModel):
    """A chat message. Content parts, tool calls and tool results are read as text; nothing is fetched."""

    model_config = ConfigDict(frozen=True)

    role: Role
    content: Text = Field(description="A string, or a list of OpenAI or Anthropic content parts.")
    name: Name | None = Field(None, description="The speaker.")
    id: Name | None = Field(None, description="The caller's id, unique in its session.")
    at: Moment | None = Field(None, description="When it was said. UTC if it has no offset; now if left out.")

    @model_validator(mode="before")
    @classmethod
    def _read(cls, raw: Any) -> Any:
        if isinstance(raw, str):
            return {"role": "user", "content": raw}
        if isinstance(raw, BaseModel):
            raw = raw.model_dump()
        if not isinstance(raw, Mapping):
            raise ValueError("must be a chat message or a string")
        fields = {"content": _content(raw), "name": raw.get("name") or None, "id": raw.get("id"), "at": raw.get("at")}
        if type(fields["id"]) is int:
            fields["id"] = str(fields["id"])
        if role := _role(raw):
            fields["role"] = role
        return fields

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        schema = handler.resolve_ref_schema(handler(core_schema))
        parts = {"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "object"}]}}
        content = schema["properties"]["content"]
        schema["properties"]["content"] = {
            "anyOf": [{"type": "string"}, parts, {"type": "null"}],
            "description": content["description"],
        }
        schema["required"] = ["role"]
        return schema


def _role(raw: Mapping[str, Any]) -> object:
    role = raw.get("role")
    if role is None:
        return _ROLE_BY_TYPE.get(str(raw.get("type")))
    if not isinstance(role, str):
        return role
    parts = raw.get("content")
    # Anthropic sends tool results under the user's role, but the user did not say them.
    if isinstance(parts, list) and parts and all(isinstance(p, Mapping) and _is_result(p) for p in parts):
        return "tool"
    role = role.strip().lower()
    return _ROLE_ALIASES.get(role, role)


def _is_result(part: Mapping[str, Any]) -> bool:
    return str(part.get("type")).endswith("tool_result")


def _content(raw: Mapping[str, Any]) -> str:
    if raw.get("type") == "function_call":
        return _call(raw)
    if raw.get("type") == "function_call_output":
        return _parts(raw.get("output"), 0)
    calls = raw.get("tool_calls") or ([raw["function_call"]] if raw.get("function_call") else [])
    if not isinstance(calls, list) or not all(isinstance(call, Mapping) for call in calls):
        raise ValueError("tool_calls must be a list of objects")
    if "content" not in raw and not calls:
        raise ValueError("content is required")
    texts = [_parts(raw.get("content"), 0), _parts(raw.get("refusal"), 0), *map(_call, calls)]
    return "\n".join(filter(None, texts))


def _parts(content: object, depth: int) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if depth > _MAX_PART_DEPTH:
        raise ValueError("content parts are nested too deeply")
    if isinstance(content, Mapping):
        return _part(content, depth)
    if isinstance(content, list | tuple):
        return "\n".join(filter(None, (_parts(part, depth + 1) for part in content)))
    raise ValueError(f"content must be a string or a list of parts, not {type(content).__name__}")


def _part(part: Mapping[str, Any], depth: int) -> str:
    kind = part.get("type")
    if not isinstance(kind, str):
        if "text" in part:
            return _parts(part["text"], depth + 1)
        return next((f"[{name}]" for key, name in _MEDIA_KEYS.items() if part.get(key)), None) or _json(part)
    if kind in _HIDDEN:
        return ""
    if kind in _CALLS:
        return _call(part)
    if _is_result(part):
        # Fenced, so that a result beside the user's own words is never read as something the user said.
        result = _parts(part.get("content"), depth + 1).replace("```", "'''")
        return f"```\n{result}\n```"
    if kind in _IMAGES:
        return "[image]"
    text = part.get("text", part.get("refusal"))
    if text is None and kind.endswith("text"):
        raise ValueError("a text part needs its text")
    return f"[{kind[:40]}]" if text is None else _parts(text, depth + 1)


def _call(call: Mapping[str, Any]) -> str:
    function = call.get("function") or call.get("custom") or call
    if not isinstance(function, Mapping):
        raise ValueError("a tool call's function must be an object")
    arguments = function.get("arguments", function.get("input", function.get("args", "")))
    return f"[tool call] {function.get('name', '')}({arguments if isinstance(arguments, str) else _json(arguments)})"


def _plain(value: object) -> str:
    return "[binary]" if isinstance(value, bytes | bytearray | memoryview) else str(value)


def _json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=_plain)
    except (TypeError, RecursionError):
        raise ValueError("content cannot be written as JSON") from None
