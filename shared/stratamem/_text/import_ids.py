"""Ids that the importers derive from text. Whoever has one can test guesses at that text, so archives avoid them."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from stratamem._text.canonical import canonical

UNNAMED = "import-"
"""Begins the id of a session that its file did not name."""
ORIGIN = "imported"
"""The key in a note's metadata that says where it came from."""
VERSION = "imported_"
"""Begins a `note_version`."""

_SESSION = re.compile(rf"({UNNAMED})[0-9a-f]{{16}}|(.*~)[0-9a-f]{{8}}", re.DOTALL)
_EXPORTED_SESSION = re.compile(rf"({UNNAMED}|.*~)([0-9a-f]{{8}})\.[0-9]+", re.DOTALL)
_MESSAGE = re.compile(r"[0-9a-f]{16}-[0-9]+")
_NUMBERED_MESSAGE = re.compile(r"n[0-9]+-[0-9]+")
_CHANGED_MESSAGE = re.compile(r"~[0-9a-f]{8}$")
_NOTE = re.compile(r"[a-z0-9]+-[0-9a-f]{16}")
_DIGEST = re.compile(r"[0-9a-f]{16}")


def session_stem(session_id: str) -> str | None:
    """What stands before the digest, in a session id that has one."""
    found = _SESSION.fullmatch(session_id)
    return found[1] or found[2] if found else (exported_session(session_id) or (None,))[0]


def exported_session(session_id: str) -> tuple[str, str] | None:
    """The stem and the landmark of a session that an export has renamed."""
    found = _EXPORTED_SESSION.fullmatch(session_id)
    return (found[1], found[2]) if found else None


def landmark(text: str) -> str:
    """An export names a session after a message that it still has, by which an importer finds it again."""
    return hashlib.sha256(canonical(text).encode()).hexdigest()[:8]


def safe_message_id(message_id: str | None, *, whole: bool) -> str | None:
    """The suffix of a changed message digests only its own text."""
    if message_id is None or _MESSAGE.match(message_id):
        return None
    return message_id if whole else _CHANGED_MESSAGE.sub("", message_id) or None


def is_numbered(message_id: str | None) -> bool:
    """Whether an importer made it of the message's place. Another file's message may have the same."""
    return bool(message_id and _NUMBERED_MESSAGE.fullmatch(message_id))


def is_imported_note(note_id: str, metadata: Mapping[str, Any]) -> bool:
    return bool(_NOTE.fullmatch(note_id)) and (ORIGIN in metadata or note_id.startswith(("mem0-", "tencentdb-")))


def note_version(metadata: Mapping[str, Any]) -> str | None:
    """Names an imported note by its source's id and its last change. None if only its words name it."""
    origin = metadata.get(ORIGIN)
    if not isinstance(origin, dict) or _DIGEST.fullmatch(str(origin.get("id"))):
        return None
    name = "\n".join(str(origin.get(part)) for part in ("from", "id", "changed_at"))
    return VERSION + hashlib.sha256(name.encode()).hexdigest()[:20]
