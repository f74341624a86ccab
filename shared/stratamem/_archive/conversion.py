"""Between the pieces of a stored space and the lines of an archive."""

from dataclasses import asdict, fields
from typing import Any

from stratamem._archive.format import (
    ANY_LINE,
    ClaimLine,
    HistoryLine,
    Line,
    MemoryLine,
    SessionLine,
    Shown,
    TombstoneLine,
    TurnLine,
    VersionLine,
)
from stratamem._archive.snapshot import Piece, StoredStep
from stratamem._schemas.reader import Reader
from stratamem._store import clock
from stratamem._store.claims import StoredClaim
from stratamem._store.filter_labels import facets_of
from stratamem._store.personas import Version
from stratamem._store.records import Record
from stratamem._store.summaries import SessionRecord
from stratamem._store.tombstones import Tombstone

_TIMES = ("at", "valid_from", "valid_to", "until", "last_said", "expires_at", "committed_at")
_TYPES = {
    Tombstone: "forgotten",
    StoredClaim: "claim",
    StoredStep: "history",
    Version: "persona_version",
    SessionRecord: "session",
}
_PIECES = {
    TombstoneLine: Tombstone,
    ClaimLine: StoredClaim,
    HistoryLine: StoredStep,
    VersionLine: Version,
    SessionLine: SessionRecord,
}
_BLANK = asdict(Record(key=0, id="", layer="turn", kind="", text="", at=0))


def line_of(piece: Piece, reader: Reader) -> Line:
    values = {field.name: getattr(piece, field.name) for field in fields(piece)}
    offset = values.get("at_offset", 0)
    values |= {name: clock.to_datetime(values[name], offset) for name in _TIMES if values.get(name) is not None}
    if values.get("lines"):
        values["lines"] = [
            {name: line[name] for name in Shown.model_fields if name in line} for line in values["lines"]
        ]
    if not isinstance(piece, Record):
        values.pop("fingerprint", None)
        return ANY_LINE.validate_python({"type": _TYPES[type(piece)], **values}, context=reader)
    left_out = {"revision", "at_offset", "layer", "meta"}
    left_out |= {"turn": {"facets"}, "fact": set()}.get(piece.layer, {"kind"})
    values = {name: v for name, v in values.items() if name not in left_out and (name == "text" or v != _BLANK[name])}
    return ANY_LINE.validate_python({"type": piece.layer, "metadata": piece.meta, **values}, context=reader)


def piece_of(line: Line) -> Piece:
    values: dict[str, Any] = line.model_dump(mode="json", exclude={"type"})
    values |= {name: clock.to_micros(getattr(line, name)) for name in _TIMES if values.get(name) is not None}
    if "lines" in values:
        values["lines"] = [{name: v for name, v in shown.items() if v is not None} for shown in values["lines"]]
    if not isinstance(line, MemoryLine):
        piece: Piece = _PIECES[type(line)](**values)
        return piece
    for name in values.keys() & {"claim", "corrected_from"}:
        values[name] = values[name] or {}
    if line.type == "scene":
        values["claim"] = {name: v for name, v in values["claim"].items() if v is not None}
    if isinstance(line, TurnLine):
        values["facets"] = facets_of(line.session_id, line.agent_id, line.tags, line.metadata)
    values.setdefault("kind", line.type)
    return Record(layer=line.type, at_offset=clock.offset_of(line.at), meta=values.pop("metadata"), **values)
