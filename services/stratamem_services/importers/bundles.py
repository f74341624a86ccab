"""Picks what to read from a folder or a zip: an export holds much besides its conversations."""

import re
from dataclasses import dataclass, field

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers.entries import some
from stratamem_services.importers.formats.tencent import DATABASE
from stratamem_services.importers.io.sources import Source

# A large export comes in numbered parts.
_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json(?:\.gz)?", re.IGNORECASE)
_TENCENT_FOLDERS = ("conversations", "records")
_READABLE = re.compile(r".*\.(?:jsonl?|ndjson|csv|tsv|txt|md|log)(?:\.gz)?", re.IGNORECASE)


@dataclass(frozen=True)
class Bundle:
    files: list[Source]
    from_tencent: bool = False
    database: list[Source] = field(default_factory=list)


def pick(sources: list[Source]) -> Bundle:
    if any(source.path.name == "[Content_Types].xml" for source in sources):
        raise InvalidInputError("is an Office file; save it as CSV or plain text")
    if exported := [source for source in sources if _CONVERSATIONS.fullmatch(source.path.name)]:
        _check_is_one({str(source.path.parent) for source in exported})
        return Bundle(exported)
    daily = [
        source
        for source in sources
        if source.path.parent.name.lower() in _TENCENT_FOLDERS and source.path.suffix.lower() == ".jsonl"
    ]
    if daily:
        _check_is_one({str(source.path.parent.parent) for source in daily})
        paths = [daily[0].path.parent.parent / name for name in (DATABASE, f"{DATABASE}-wal")]
        return Bundle(daily, from_tencent=True, database=[source for source in sources if source.path in paths])
    readable = [source for source in sources if _READABLE.fullmatch(source.path.name)]
    # OpenMemory's zip holds the same memories twice.
    readable = [source for source in readable if source.path.name == "memories.json"] or readable
    if len(readable) == 1:
        return Bundle(readable)
    others = some([source.path.name for source in readable or sources], 5)
    raise InvalidInputError(
        "holds no conversations.json, and no conversations/ or records/ folder of .jsonl files"
        + (f"; import its files one at a time ({others})" if others else "")
    )


def _check_is_one(folders: set[str]) -> None:
    if len(folders) > 1:
        raise InvalidInputError(
            f"holds {len(folders)} exports, which may be several users' ({some(sorted(folders), 5)}); "
            "import their folders one at a time"
        )
