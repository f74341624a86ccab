"""What an operator's commands do with an open engine."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from stratamem._backup import erasure_log
from stratamem._backup.replay import Erased, Replay
from stratamem._engine.embedded import EmbeddedEngine
from stratamem._engine.engine import Engine
from stratamem._health.folder import FolderTarget
from stratamem._jobs.stage import StageContext
from stratamem._lifecycle.retention import CleanUp
from stratamem._llm.chat import open_llm
from stratamem._mirror.auto_export import AutoExport
from stratamem._mirror.sync import Mirror
from stratamem._schemas.fields import Layer
from stratamem._store import filesystem
from stratamem._store.spaces import Space


def save_ledger(engine: Engine, path: Path) -> None:
    with engine.store.database.read() as connection, erasure_log.writing(path, erasure_log.id_of(connection)) as file:
        file.take(connection)


def apply_ledger(engine: Engine, paths: Sequence[Path]) -> tuple[Erased, int]:
    """What was erased, and the moment that the ledgers reach to."""
    with engine.store.database.read() as connection:
        store_id = erasure_log.id_of(connection)
    with erasure_log.joined(paths, store_id) as ledger:
        return Replay(engine.store, ledger, engine.settings.persona, engine.forgot).run(), ledger.as_of


def clean_up(engine: Engine) -> Mapping[Layer, int]:
    return CleanUp(engine).run()


def mirror(engine: Engine, tenant: str, user_id: str, folder: Path, dry_run: bool) -> Mirror:
    return Mirror(engine.backend(tenant), user_id, folder, engine.store.handle(Space(tenant, user_id)), dry_run)


def is_open_elsewhere(folder: Path) -> bool:
    with filesystem.claimed(folder, alone=True) as alone:
        return not alone


@contextmanager
def folder_target(engine: Engine, stalled_seconds: float, files: Path | None, attended: bool) -> Iterator[FolderTarget]:
    """`files` is the folder of the mirrors, and `attended` says that another process has the store open."""
    assert isinstance(engine, EmbeddedEngine)
    with open_llm(engine.settings.llm) as llm:
        context = StageContext(engine.store, engine.settings, engine.embeddings, engine.metrics, engine.stages, llm)
        mirrors = AutoExport(engine, files) if files else None
        yield FolderTarget(context, stalled_seconds, attended=attended, mirrors=mirrors)
