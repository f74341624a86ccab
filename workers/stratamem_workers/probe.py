"""Writes known things to a reserved space, asks about them, and exports the share that recall finds."""

import secrets
import threading

from prometheus_client import Gauge

from stratamem._engine.engine import Engine
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.fields import ENDED
from stratamem._schemas.requests import AddRequest, ForgetRequest, ItemRequest, RecallRequest
from stratamem._store.spaces import Space
from stratamem._store.tables import audit, erasures
from stratamem._store.tenants import PROBE

_WAIT_SECONDS = 60
_TOP = 3
# What is said, what is asked, and in which layer. Half of the questions share no word with their answer.
_KNOWN = (
    ("My automobile needs new tyres.", "What about the car wheels?", "turn"),
    ("The physician prescribed antibiotics for my throat.", "What medicine did the doctor give?", "turn"),
    ("We adopted a kitten from the shelter.", "Do we have a cat?", "turn"),
    ("I play the violin in an orchestra.", "Which musical instrument?", "fact"),
    ("The build failed with ERR_7731 again.", "ERR_7731", "turn"),
    ("我周末常去西湖骑车。", "西湖", "turn"),
    ("I am allergic to walnuts.", "What am I allergic to?", "fact"),
    ("I live in Tromsø.", "Where do I live?", "fact"),
)


class Probe:
    def __init__(self, engine: Engine, stopping: threading.Event) -> None:
        self._backend = engine.backend(PROBE)
        self._store = engine.store
        self._stopping = stopping
        registry = engine.metrics.registry
        self._recall = Gauge("stratamem_probe_recall", "The share of known questions answered.", registry=registry)
        self._recall.set(float("nan"))
        self._success = Gauge(
            "stratamem_probe_last_success_timestamp_seconds", "When a probe last ended.", registry=registry
        )

    def run(self) -> None:
        """A new session each time, so the write path is probed too. Several schedules may share the space."""
        space = {"user_id": "probe", "session_id": secrets.token_hex(8)}
        added = self._backend.add(
            AddRequest.model_validate({**space, "messages": [known[0] for known in _KNOWN], "wait": True}), None
        )
        try:
            self._await(ItemRequest(user_id="probe", id=added.job_id))
            found = 0
            for (_, query, layer), turn_id in zip(_KNOWN, added.turn_ids, strict=True):
                request = RecallRequest.model_validate({**space, "query": query, "layers": [layer], "limit": _TOP})
                hits = self._backend.recall(request).hits
                found += any(source.turn_id == turn_id for hit in hits for source in hit.sources)
        finally:
            self._backend.forget(ForgetRequest.model_validate(space))
            self._tidy()
        self._recall.set(found / len(_KNOWN))
        self._success.set_to_current_time()

    def _tidy(self) -> None:
        """A user's space keeps these small rows for good, but this one would gather them by the minute."""
        with self._store.write(Space(PROBE, "probe")) as space:
            space.clear(erasures)
            space.clear(audit)

    def _await(self, job: ItemRequest) -> None:
        for _ in range(_WAIT_SECONDS):
            if self._backend.wait(job, 1).status in ENDED:
                return
            if self._stopping.is_set():
                break
        raise UnavailableError("the probe's job did not end in time")
