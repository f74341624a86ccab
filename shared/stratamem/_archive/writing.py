"""Writes a snapshot of a space. The same contents give the same bytes, wherever they are stored."""

import json
from dataclasses import replace
from typing import IO

from pydantic import BaseModel

from stratamem._archive.converting import line_of
from stratamem._archive.lines import VERSION, End, Header
from stratamem._store import claims, deferred, lanes, memories, sessions
from stratamem._store.contents import contents
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader

_FIRST = ("type", "id", "kind", "text")
# JSON leaves these raw, and many line readers would split a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_archive(space: SpaceReader, user_id: str, out: IO[bytes]) -> None:
    distil = lanes.get(space, "distil")
    unread = memories.of_layer(space, "turn", after=distil.done_key, limit=1)
    pending = claims.unreconciled(space, 1) or memories.any_unplaced(space)
    settled = not (pending or (distil.due_at is not None and memories.persona_changes(space, distil.done_revision, 1)))
    first = min([*deferred.keys(space, 1), *(turn.key for turn in unread)], default=None)
    _put(out, Header(stratamem="space", version=VERSION, user_id=user_id, unread_from=first, settled=settled))
    for piece in contents(space):
        _put(out, line_of(_portable(space, piece) if isinstance(piece, Record) else piece))
    _put(out, End(type="end"))


def _portable(space: SpaceReader, record: Record) -> Record:
    """Any space can work out the fingerprint of a whole turn."""
    whole = record.layer == "turn" and record.fingerprint == sessions.fingerprint_of(space, record)
    return replace(record, fingerprint=None) if whole else record


def _put(out: IO[bytes], line: BaseModel) -> None:
    values = line.model_dump(mode="json", exclude_defaults=True)
    values = {name: values[name] for name in _FIRST if name in values} | values
    out.write(json.dumps(values, ensure_ascii=False).translate(_LINE_BREAKS).encode() + b"\n")
