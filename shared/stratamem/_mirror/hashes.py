"""The `synced` value of a file: hashes of what the store held when the file was written.

Because it travels with the file, an old copy is never taken for an edit, and an edit is known without the state file.
"""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import Any

EDITABLE = ("text", "summary", "kind", "tags", "metadata", "relations", "expires_at")
FIXED = (
    "at",
    "speaker",
    "session_id",
    "agent_id",
    "date",
    "valid_from",
    "valid_to",
    "superseded_by",
    "held",
    "sources",
)
PARTS = ("owner", *EDITABLE, "status", "fixed")
_WIDTH = 5
# A text is also looked up among all the others, and not just compared with one.
_TEXT_WIDTH = 10
_ENDS = list(accumulate((_TEXT_WIDTH if name == "text" else _WIDTH for name in PARTS), initial=0))
_PLACES = {name: slice(*ends) for name, ends in zip(PARTS, pairwise(_ENDS), strict=True)}
STAMP = re.compile(f"[A-Za-z0-9]{{{_ENDS[-1]}}}")
_ENCODE = json.JSONEncoder(sort_keys=True).encode


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def short(value: object, width: int = _WIDTH) -> str:
    return base64.b64encode(hashlib.sha256(_ENCODE(value).encode()).digest(), b"xy")[:width].decode()


_EMPTY = short(None)


def owner(user_id: str, memory_id: str) -> str:
    return short([user_id, memory_id])


def of_text(text: str) -> str:
    """Blind to the spaces at the ends of lines, which editors trim unasked."""
    return short([line.rstrip() for line in text.split("\n")], _TEXT_WIDTH)


def stamp(user_id: str, memory_id: str, fields: Mapping[str, Any]) -> str:
    named = (short(value) if (value := fields.get(name)) else _EMPTY for name in PARTS[2:-1])
    fixed = short([fields.get(name) or None for name in FIXED])
    return "".join((owner(user_id, memory_id), of_text(fields["text"]), *named, fixed))


def part(whole: str, name: str) -> str:
    return whole[_PLACES[name]]


def differing(one: str, other: str) -> list[str]:
    return [name for name in PARTS if part(one, name) != part(other, name)]
