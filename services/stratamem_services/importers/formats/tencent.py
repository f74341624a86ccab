"""Reads TencentDB Agent Memory's daily files: messages in `conversations/`, and extracted memories in `records/`."""

import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers.entries import ImportedMessage, NoteEntry, fields_of, first
from stratamem_services.importers.formats.tencent_versions import Record, replaced_by_trail
from stratamem_services.importers.io.sources import Source
from stratamem_services.importers.times import Clock

NAME = "TencentDB Agent Memory"
DATABASE = "vectors.db"
_UNSET = (None, "", "default")


class RawRecord(NamedTuple):
    """Whether it is current can be judged only when all are known, by `read_records`."""

    place: str
    fields: Mapping[str, Any]


def is_record(fields: Mapping[str, Any]) -> bool:
    marks = ("scene_name", "timestamps", "sessionkey")
    return "content" in fields and "role" not in fields and any(key in fields for key in marks)


def read_record(fields: Mapping[str, Any], place: str) -> Iterator[RawRecord]:
    yield RawRecord(place, fields)


def read_messages(fields: Mapping[str, Any], place: str) -> Iterator[ImportedMessage]:
    """A line is one message. In the first releases it was a round of them."""
    messages = fields["messages"] if isinstance(fields.get("messages"), list) else [fields]
    for message in map(fields_of, messages):
        at = first(message.get("timestamp"), fields.get("recordedat"))
        said = {key: message[key] for key in ("role", "content", "id") if key in message}
        yield ImportedMessage(place, said, _session(fields), at=at, owner=fields.get("userid"))


def read_records(lines: Sequence[RawRecord], current: Mapping[str, str] | None, clock: Clock) -> Iterator[NoteEntry]:
    """`current` is the text of each record that the product's own database still has."""
    records = [Record.of(place, fields, clock) for place, fields in lines]
    # A record that is written again under its id comes later in the files.
    latest = {record.id: record for record in sorted(records, key=lambda record: (record.changed, record.version))}
    earlier = replaced_by_trail(list(latest.values()))
    replaced = {old for olds in earlier.values() for old in olds}
    for record in records:
        fields = record.fields
        stands = record.id not in replaced if current is None else record.id in current
        yield NoteEntry(
            record.place,
            "tencentdb",
            record.id,
            (current or {}).get(record.id) or fields.get("content"),
            at=first(fields.get("createdat"), fields.get("updatedat"), record.trail and max(record.trail).isoformat())
            or None,
            changed_at=fields.get("updatedat"),
            owner=fields.get("userid"),
            session_id=_session(fields),
            agent_id=None if fields.get("agentid") in _UNSET else fields["agentid"],
            tags=[fields.get("type")],
            metadata=fields_of(fields.get("metadata"))
            | {key: fields[key] for key in ("priority", "scene_name") if key in fields},
            current=stands and latest[record.id] is record,
            replaces=[old for old in earlier.get(record.id, ()) if current is None or old not in current],
        )


def current_records(files: Sequence[Source]) -> dict[str, str] | None:
    """From the database and its log. None if it holds no records, as when they are kept in Tencent's cloud."""
    # SQLite writes beside a database even to read it, so it gets a copy.
    with TemporaryDirectory() as folder:
        for file in files:
            with file.open() as stream, Path(folder, file.path.name).open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        try:
            with closing(sqlite3.connect(Path(folder, DATABASE))) as database:
                table = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'l1_records'"
                if not database.execute(table).fetchone():
                    return None
                return dict(database.execute("SELECT record_id, content FROM l1_records")) or None
        except sqlite3.Error as error:
            raise InvalidInputError(f"{DATABASE}: cannot be read ({error}); move it away to go without it") from None


def _session(fields: Mapping[str, Any]) -> str | None:
    """The key names a channel, and the id one conversation in it."""
    parts = [str(fields[key]) for key in ("sessionkey", "sessionid") if fields.get(key) not in _UNSET]
    return ":".join(dict.fromkeys(parts)) or None
