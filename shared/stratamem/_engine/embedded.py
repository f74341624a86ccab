"""An open data folder: its store, its model, its worker threads and its indexes."""

import atexit
import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from stratamem._backup.restore import clear_leftovers
from stratamem._backup.schedule import BackupSchedule
from stratamem._embedding.encoder import embedding_settings
from stratamem._embedding.provider import Embeddings
from stratamem._engine.engine import Engine
from stratamem._jobs.periodic import PeriodicTasks
from stratamem._jobs.stage import StageContext
from stratamem._jobs.thread_workers import Workers
from stratamem._lifecycle.purge import purge_stage
from stratamem._lifecycle.retention import CleanUp
from stratamem._lifecycle.upkeep import with_upkeep
from stratamem._llm.chat import open_llm
from stratamem._mirror.auto_export import AutoExport
from stratamem._pipeline.reader import ReaderLoader, first_reader
from stratamem._pipeline.stages import STAGES
from stratamem._recall.index_cache import LoadedSpace, LocalIndexes
from stratamem._recall.recall import Recaller
from stratamem._recall.usage import LocalRecallLog
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.fields import ENDED
from stratamem._schemas.results import Health, Job
from stratamem._schemas.settings import Settings
from stratamem._store.spaces import Due, Store, generation
from stratamem._store.sqlite import SqliteDatabase
from stratamem._store.temporary import TemporaryFolder
from stratamem._telemetry.metrics import Backlog, Metrics
from stratamem._telemetry.traces import Tracer
from stratamem._text import tokens

logger = logging.getLogger("stratamem")


class _RestorableIndexes(LocalIndexes):
    """Another process may restore the store, and then an index must start again rather than catch up."""

    def __init__(self, store: Store, max_bytes: int) -> None:
        super().__init__(store, max_bytes)
        self._generations: dict[int, int] = {}
        self._renewing = threading.Lock()

    def load(self, space_id: int, revision: int, model: str, expected_bytes: int = 0) -> LoadedSpace:
        self._renew(space_id, revision)
        return super().load(space_id, revision, model, expected_bytes)

    def refresh(self, space_id: int, revision: int) -> None:
        self._renew(space_id, revision)
        super().refresh(space_id, revision)

    def _renew(self, space_id: int, revision: int) -> None:
        with self._renewing:
            if generation(revision) > self._generations.get(space_id, 0):
                self._generations[space_id] = generation(revision)
                self.drop(space_id)


class EmbeddedEngine(Engine):
    def __init__(
        self,
        folder: Path | TemporaryFolder | None,
        settings: Settings,
        count_tokens: Callable[[str], int] | None = None,
    ) -> None:
        """With no folder, the store is a temporary one that goes when the engine closes."""
        self.settings = settings
        self._count_tokens = count_tokens
        self._pid = os.getpid()
        self._made_work = False
        with ExitStack() as closing:
            self.metrics = Metrics(Tracer(settings.report.traces_url, "stratamem"))
            closing.callback(self.metrics.tracer.close)
            self._folder = folder = folder or TemporaryFolder()
            lasting = isinstance(folder, Path)
            if isinstance(folder, TemporaryFolder):
                closing.callback(folder.close)
                folder = folder.path
            folder = folder.expanduser().absolute()
            self._database = SqliteDatabase(folder)
            closing.callback(self._database.close)
            clear_leftovers(folder)
            self.metrics.registry.register(Backlog(self._database))
            self.store = Store(self._database, first_reader(settings.reader))
            self.backups = None
            if lasting and settings.backup.folder:
                self.backups = BackupSchedule(self._database, folder, settings.backup.folder, settings.backup)
            self.mirrors = AutoExport(self, settings.files.folder) if lasting and settings.files.folder else None
            if self.mirrors:
                # It runs once the workers have stopped, so the files have all that they wrote.
                closing.callback(self.mirrors.finish)
            self.embeddings = Embeddings(embedding_settings(settings))
            self.indexes = _RestorableIndexes(self.store, settings.recall.cache_megabytes * 2**20)
            count = count_tokens or tokens.count_tokens
            self.recaller = Recaller(
                self.store, settings, self.embeddings, self.indexes, LocalRecallLog(), self.metrics, count
            )
            self.stages = {**with_upkeep(STAGES), "purge": purge_stage(self._database)}
            llm = closing.enter_context(open_llm(settings.llm))
            threads = _bulk_threads(settings)
            self.workers = Workers(
                StageContext(self.store, settings, self.embeddings, self.metrics, self.stages, llm, threads)
            )
            self.store.on_due = self._on_due
            self.reader_loader = ReaderLoader(self.store, settings.reader)
            self.reader_loader.wakes_lanes = True
            closing.callback(self.reader_loader.keep_loading())
            closing.callback(self.embeddings.keep_loading())
            self.workers.start()
            closing.callback(self.workers.stop)
            self._start_periodic_tasks(closing)
            self._closing = closing.pop_all()
        # A thread that is inside the model when the interpreter exits would abort the process.
        atexit.register(self.close)

    def reopened(self) -> "EmbeddedEngine":
        """For the child of a fork, which has none of this engine's threads."""
        return EmbeddedEngine(self._folder, self.settings, self._count_tokens)

    def close_inherited(self) -> None:
        """All else that this engine has open is the parent's to close."""
        if self._pid != os.getpid() and isinstance(self._folder, TemporaryFolder):
            self._folder.close()

    def _start_periodic_tasks(self, closing: ExitStack) -> None:
        tasks = PeriodicTasks()
        if self.backups:
            closing.callback(self.backups.finish)
        closing.callback(tasks.stop)
        clean_up, seconds = CleanUp(self, tasks.stopping), self.settings.retention.sweep_seconds
        if seconds:
            # Before the first read, since a short-lived process would never see a sweep.
            try:
                clean_up.run()
            except UnavailableError as error:
                logger.warning("What has expired is forgotten only later: %s", error)
        tasks.start([(clean_up.run, seconds)], at_once=False)
        if self.backups:
            tasks.start(self.backups.tasks())
        if self.mirrors:
            tasks.start(self.mirrors.tasks())

    def _on_due(self, _due: Due) -> None:
        self._made_work |= not self.workers.is_calling()
        self.workers.notify()

    def health(self) -> Health:
        with self.store.read(0):
            causes = {"reader": problem} if (problem := self.store.reader.problem) else {}
            return Health(degraded=[*([] if self.embeddings.embedder else ["vector"]), *causes], causes=causes)

    def await_job(self, read: Callable[[], tuple[Job, int]], deadline: float) -> Job:
        while True:
            events = self.workers.events
            job, space_id = read()
            left = deadline - time.monotonic()
            if job.status in ENDED or left <= 0:
                return job
            self.workers.await_progress(space_id, events, left)

    def after_forget(self, space_id: int, revision: int) -> None:
        if self.backups:
            self.backups.note(space_id)
        if self.mirrors:
            self.mirrors.after_forget(space_id)
        self.indexes.refresh(space_id, revision)
        self._database.scrub()

    def after_revoke(self) -> None:
        if self.backups:
            self.backups.note()

    def close(self) -> None:
        """A process that only read leaves at once; one that wrote gives the waiting work a few seconds."""
        atexit.unregister(self.close)
        if self._pid != os.getpid():
            self.close_inherited()
            return
        made_work, self._made_work = self._made_work, False
        with self._closing.pop_all():
            try:
                if made_work:
                    self.workers.finish(self.settings.pipeline.close_seconds)
            except UnavailableError as error:
                logger.warning("Waiting work is left for the next start: %s", error)


def _bulk_threads(settings: Settings) -> int:
    """Only ONNX runs one text at a time. The other providers take whole batches."""
    cores = (os.cpu_count() or 1) // settings.embedding.threads
    return max(1, min(settings.pipeline.workers, cores)) if settings.embedding.provider == "onnx" else 1
