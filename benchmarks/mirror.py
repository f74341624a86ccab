"""The CPU time of a Markdown mirror of one large space: `python -m benchmarks.mirror`."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from stratamem._engine.embedded import EmbeddedEngine
from stratamem._mirror.auto_export import AutoExport
from stratamem._mirror.sync import Mirror
from stratamem._mirror.sync_run import Choices
from stratamem._schemas.requests import ForgetRequest, WriteRequest
from stratamem._schemas.settings import load_settings
from stratamem._store import clock, memories
from stratamem._store.batches import batches
from stratamem._store.records import Record
from stratamem._store.spaces import Space

_SPACE = Space("default", "ana")
_TURNS_A_SESSION = 50
_SETTLE_SECONDS = 3


@contextmanager
def _timed(step: str) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{time.process_time() - started:6.1f} s  {step}", flush=True)


def _record(key: int, is_note: bool) -> Record:
    text = f"Shelf {key} in the cellar holds the jars from harvest {key % 97}, behind the blue crates."
    at = clock.now() - key * 60 * clock.SECOND
    if is_note:
        return Record(key, f"note_{key:020x}", "fact", "note", text, at, written=True, valid_from=at, tags=["cellar"])
    session = f"s{key // _TURNS_A_SESSION}"
    return Record(key, f"turn_{key:020x}", "turn", "message", text, at, role="user", session_id=session, position=key)


def measure(folder: Path, turns: int, notes: int) -> None:
    settings = load_settings({"embedding": {"enabled": False}, "pipeline": {"workers": 0, "close_seconds": 0}})
    with closing(EmbeddedEngine(folder / "store", settings)) as engine:
        for batch in batches(range(turns + notes)):
            with engine.store.write(_SPACE) as space:
                memories.save(space, [_record(space.next_key(), number < notes) for number in batch])
        backend, auto_export = engine.backend(_SPACE.tenant), AutoExport(engine, folder / "files")
        path = auto_export.paths.of(_SPACE.tenant, _SPACE.user_id)
        mirror = Mirror(backend, _SPACE.user_id, path, engine.store.handle(_SPACE))
        with _timed("the first sync"):
            mirror.sync(Choices())
        with _timed("a sync with nothing to do"):
            mirror.sync(Choices())
        edited = next(path.glob("notes/*.md"))
        edited.write_text(edited.read_text().replace("blue", "green"))
        with _timed("a sync of one edit"):
            assert len(mirror.sync(Choices()).updated) == 1
        # Files that have only just been written are read again.
        time.sleep(_SETTLE_SECONDS)
        auto_export.update(space.space_id)
        backend.write(WriteRequest(user_id=_SPACE.user_id, text="The gate code is 4711.", id="gate"), None)
        with _timed("files.folder: writing out one new note"):
            auto_export.update(space.space_id)
        assert (path / "notes/gate.md").exists()
        backend.forget(ForgetRequest(user_id=_SPACE.user_id, memory_id="gate"))
        with _timed("files.folder: what a forget takes longer"):
            auto_export.after_forget(space.space_id)
        assert not (path / "notes/gate.md").exists()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=60_000)
    parser.add_argument("--notes", type=int, default=40_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), arguments.turns, arguments.notes)


if __name__ == "__main__":
    main()
