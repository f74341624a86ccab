"""Writes a snapshot of a space. The same contents give the same bytes, wherever they are stored."""

import json
from typing import IO

from pydantic import BaseModel

from stratamem._archive.converting import line_of
from stratamem._archive.lines import VERSION, End, Header
from stratamem._archive.portable import Portable
from stratamem._store import claims, deferred, lanes, memories
from stratamem._store.contents import contents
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
    for piece in filter(None, map(Portable(space), contents(space))):
        _put(out, line_of(piece))
    _put(out, End(type="end"))


def _put(out: IO[bytes], line: BaseModel) -> None:
    values = line.model_dump(mode="json", exclude_defaults=True)
    values = {name: values[name] for name in _FIRST if name in values} | values
    out.write(json.dumps(values, ensure_ascii=False).translate(_LINE_BREAKS).encode() + b"\n")
