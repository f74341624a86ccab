"""A real data folder whose clock, model and pipeline move only when they are told to."""

import shutil
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest import mock

from stratamem import Admin, Memory
from stratamem._client.lazy_backend import LazyBackend
from stratamem._embedding.model import load_model
from stratamem._engine.embedded import EmbeddedEngine
from stratamem._jobs import runner
from stratamem._schemas.settings import EmbeddingSettings, load_settings
from stratamem._store import clock, lanes
from stratamem._store.spaces import Space
from tests.support.promises.model import markers_in

LEASE_SECONDS = 600
_SETTINGS = {
    "embedding": {"enabled": False},
    "pipeline": {"workers": 0, "idle_seconds": 0, "lease_seconds": LEASE_SECONDS},
    "retention": {"sweep_seconds": 0},
    "recall": {"deadline_seconds": 60},
}
# More than this without a commit, and the product would rightly set a turn aside.
_MAX_ATTEMPTS = 4


@cache
def _model():
    return load_model(EmbeddingSettings())


class Rig:
    def __init__(self):
        self._closing = ExitStack()
        self._root = Path(self._closing.enter_context(tempfile.TemporaryDirectory(prefix="promises-")))
        self._now = clock.now()
        self._closing.enter_context(mock.patch.object(clock, "now", self._tick))
        self._open(self._root / "store")

    def _tick(self):
        # Apart from the real clock, so that a loaded machine takes the same path as an idle one.
        self._now += 1
        return self._now

    def now(self):
        return clock.to_datetime(clock.now())

    def pass_time(self, seconds):
        self._now += seconds * clock.SECOND

    def _open(self, folder):
        self._folder, self.paused = folder, []
        self.engine = EmbeddedEngine(folder, load_settings(_SETTINGS))
        self.admin = Admin._over(LazyBackend(lambda: (self.engine.admin(), lambda: None)))
        self.set_model(up=True)

    def memory(self, tenant):
        return Memory._over(LazyBackend(lambda: (self.engine.backend(tenant), lambda: None)))

    def state_of(self, space):
        """Differs after every commit to the space."""
        with self.engine.store.read(Space(space.tenant, space.user_id)) as stored:
            return stored.space_id, stored.revision

    def set_model(self, *, up):
        self.model_is_up = up
        self.engine.embeddings.embedder = _model() if up else None

    def reopen(self, *, killed):
        """A kill leaves the log unmerged and the leases held, so the copy is made before the store closes."""
        folder = self._folder
        if killed:
            folder = shutil.copytree(folder, Path(tempfile.mkdtemp(dir=self._root)) / "store")
        self._shut()
        self._open(folder)

    def _shut(self):
        self.set_model(up=False)
        self.engine.close()

    def close(self):
        with self._closing:
            self._shut()

    def due(self):
        return sorted(lanes.ready(self.engine.store.database, list(self.engine.stages), 100))

    def begin(self, space_id, stage):
        """A run's reading half, without the handler that would retry its errors out of sight."""
        lease = lanes.claim(self.engine.store.database, space_id, stage, LEASE_SECONDS)
        self.paused.append((lease, runner._prepare(self.engine.workers._stage_context, lease)))
        if lease.attempts > _MAX_ATTEMPTS:
            self.commit(-1)

    def commit(self, number):
        runner._commit(self.engine.workers._stage_context, *self.paused.pop(number))

    def run(self, space_id, stage):
        waiting = len(self.paused)
        self.begin(space_id, stage)
        if len(self.paused) > waiting:
            self.commit(-1)

    def catch_up(self):
        self.pass_time(LEASE_SECONDS + 1)
        for _ in range(100):
            if not (due := self.due()):
                return
            for lane in due:
                self.run(*lane)
        raise AssertionError(f"the pipeline never comes to rest: {due}")

    def markers_on_disk(self):
        return markers_in(" ".join(file.read_bytes().decode("latin-1") for file in self._folder.glob("*.db*")))
