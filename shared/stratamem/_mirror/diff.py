"""The three-way comparison of one file: as it is, as it was written, and as the store has it now."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from stratamem._mirror import documents, hashes
from stratamem._mirror.contents import ExpectedFile
from stratamem._mirror.documents import Document
from stratamem._mirror.report import BrokenFileError
from stratamem._mirror.scan import FoundFile
from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import parse
from stratamem._schemas.requests import SpaceRequest, UpdateRequest, WriteRequest

_Request = TypeVar("_Request", bound=SpaceRequest)
_CLEARED: dict[str, Callable[[], object]] = {
    "tags": list,
    "metadata": dict,
    "relations": list,
    "expires_at": lambda: "never",
}


@dataclass(frozen=True, slots=True)
class Difference:
    edits: tuple[str, ...] = ()
    """The fields that were changed in the file, to something that the store does not have."""
    clashes: tuple[str, ...] = ()
    """What has changed in the store too."""


def edited_fields(user_id: str, found: FoundFile) -> list[str]:
    """Against what the file was written from. Without a stamp, a field that is left out is left alone."""
    if (document := found.document) is None:
        return []
    mine = hashes.stamp(user_id, found.id or "", document.fields)
    changed = hashes.differing(mine, found.base) if found.base else hashes.PARTS
    return [name for name in changed if name != "owner" and (document.stamp or name in document.fields)]


def is_untouched(user_id: str, found: FoundFile) -> bool:
    return not (found.broken or _unknown_fields(found) or edited_fields(user_id, found))


def compare(user_id: str, found: FoundFile, expected: ExpectedFile) -> Difference:
    """Raises `BrokenFileError` for a file that the store cannot take as it is."""
    if found.broken:
        raise found.broken
    if (document := found.document) is None:
        return Difference()
    for name in _unknown_fields(found):
        raise BrokenFileError(document.lines[name], "this is not a known field; put your own under `metadata`")
    apart = hashes.differing(hashes.stamp(user_id, found.id or "", document.fields), expected.stamp)
    if not (edits := tuple(name for name in edited_fields(user_id, found) if name in apart)):
        return Difference()
    _check(document, documents.read(expected.content.decode()), edits)
    update_request(user_id, document, edits)
    moved = hashes.differing(found.base, expected.stamp) if found.base else edits
    return Difference(edits, tuple(name for name in moved if name in edits or (name == "status" and not found.new)))


def _unknown_fields(found: FoundFile) -> list[str]:
    """A new file may come from another tool, whose fields are kept as metadata."""
    fields = found.document.fields if found.document and not found.new else {}
    return [name for name in fields if name not in documents.KNOWN and name != "text"]


def _check(document: Document, stored: Document, edits: tuple[str, ...]) -> None:
    text, stored_text, line = document.fields["text"], stored.fields["text"], document.lines["text"]
    if "text" in edits:
        if not text:
            raise BrokenFileError(line, "has no text; to forget the memory, delete the file")
        if not documents.has_merge_marks(stored_text):
            documents.refuse_merge_marks(text, line)
        if stored_text.startswith(text) and not document.ends_a_line:
            last = line + text.count("\n")
            raise BrokenFileError(last, "looks cut short; if the text is meant to end here, add a line break")
    if "fixed" in edits or "status" in edits:
        fixed = ("status",) if "status" in edits else hashes.FIXED
        name = next(name for name in fixed if (document.fields.get(name) or None) != stored.fields.get(name))
        hint = "; `stratamem release` lets it through" if name == "held" else ""
        raise BrokenFileError(document.lines.get(name, 1), f"{name}: cannot be changed in a file{hint}")
    for name in ("summary", "kind"):
        if name in edits and not document.fields.get(name):
            raise BrokenFileError(document.lines.get(name, 1), f"{name}: can be changed, but not removed")


def update_request(user_id: str, document: Document, edits: tuple[str, ...]) -> UpdateRequest:
    fields = {name: document.fields.get(name) or _CLEARED[name]() for name in edits}
    return _parse(UpdateRequest, document, {"user_id": user_id, **fields})


def write_request(user_id: str, memory_id: str | None, document: Document) -> WriteRequest:
    fields = document.fields
    if not fields["text"]:
        raise BrokenFileError(document.lines["text"], "has no text")
    documents.refuse_merge_marks(fields["text"], document.lines["text"])
    if fields.get("kind"):
        update_request(user_id, document, ("kind",))
    given = {name: fields[name] for name in WriteRequest.model_fields if name in documents.KNOWN and fields.get(name)}
    others = {name: value for name, value in fields.items() if name not in documents.KNOWN and name != "text"}
    if others and isinstance(metadata := given.get("metadata", {}), dict):
        given["metadata"] = others | metadata
    return _parse(WriteRequest, document, {**given, "user_id": user_id, "id": memory_id, "text": fields["text"]})


def _parse(model: type[_Request], document: Document, values: dict[str, Any]) -> _Request:
    try:
        return parse(model, values)
    except InvalidInputError as error:
        raise refusal(document, error) from None


def refusal(document: Document | None, error: Exception) -> BrokenFileError:
    """The store's errors start with the name of the field at fault."""
    name = re.split(r"\W", str(error), maxsplit=1)[0]
    return BrokenFileError(document.lines.get(name) if document else None, str(error))


def has_moved(before: str, expected: ExpectedFile) -> bool:
    """Whether the store has changed the memory itself, and not just what it cites."""
    return any(name != "fixed" for name in hashes.differing(before, expected.stamp))
