"""Writes a snapshot of a space. The same contents give the same bytes, wherever they are stored."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

from pydantic import BaseModel

from stratamem._archive.conversion import line_of
from stratamem._archive.format import VERSION, End, Header
from stratamem._archive.portable import portable_contents
from stratamem._archive.snapshot import first_unread
from stratamem._priority import yielding
from stratamem._schemas.errors import NotFoundError, UnavailableError
from stratamem._schemas.reader import Reader
from stratamem._store import claims, lanes, memories
from stratamem._store.spaces import Space, SpaceReader, Store, when_free

_LINES_A_CHECK = 500
_FIRST = ("type", "id", "kind", "text")
# JSON leaves these raw, and many line readers would split a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def export(store: Store, named: Space, out: IO[bytes]) -> int:
    """Returns the space's id. The archive passes through a temporary file, so a slow reader of `out` holds nothing."""
    with ExitStack() as stack:
        try:
            spool = stack.enter_context(tempfile.TemporaryFile())
            # A snapshot makes every forget wait, so one is taken only of a space that changed during the first try.
            for scan in (True, False):
                if space_id := when_free(partial(_try_export, store, named, spool, scan)):
                    break
            spool.seek(0)
        except OSError as error:
            raise UnavailableError(f"the temporary folder cannot hold the archive: {error.strerror}") from None
        shutil.copyfileobj(spool, out)
    return space_id


def _try_export(store: Store, named: Space, out: IO[bytes], scan: bool) -> int:
    """Returns 0 if the space changed meanwhile."""
    out.seek(0)
    out.truncate()
    with store.read(named, scan=scan) as space:
        space.require_no_import()
        if not space.last_key:
            raise NotFoundError("user_id: nothing was ever stored for this user")
        for number, line in enumerate(yielding(_lines(space, store.reader, named.user_id))):
            _put(out, line)
            if (number % _LINES_A_CHECK == 0 or isinstance(line, End)) and space.has_changed():
                return 0
    return space.space_id


def _lines(space: SpaceReader, reader: Reader, user_id: str) -> Iterator[BaseModel]:
    distil = lanes.get(space, "distil")
    pending = claims.unreconciled(space, 1) or memories.any_unplaced(space)
    settled = not (pending or (distil.due_at is not None and memories.persona_changes(space, distil.done_revision, 1)))
    yield Header(stratamem="space", version=VERSION, user_id=user_id, unread_from=first_unread(space), settled=settled)
    yield from (line_of(piece, reader) for piece in portable_contents(space))
    yield End(type="end")


def _put(out: IO[bytes], line: BaseModel) -> None:
    values = line.model_dump(mode="json", exclude_defaults=True)
    values = {name: values[name] for name in _FIRST if name in values} | values
    out.write(json.dumps(values, ensure_ascii=False).translate(_LINE_BREAKS).encode() + b"\n")
