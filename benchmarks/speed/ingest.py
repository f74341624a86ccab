"""Times ingest through all four layers, against only embedding the texts that it embedded."""

import random
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.speed.report import Report
from stratamem import Memory, Message
from stratamem._embedding.embedder import Embedder, Rows
from stratamem._embedding.onnx import _OnnxEmbedder
from stratamem._schemas.settings import load_settings

USER = "large"
MIN_SHARE_OF_EMBEDDING = 0.5
_SAMPLE = 2000
_BATCH = 10

Sessions = Mapping[str, Sequence[Message]]


class Tap:
    """Sees each text that reaches the model."""

    def __init__(self) -> None:
        self._known: dict[str, Rows] = {}

    @contextmanager
    def listening(self) -> Iterator[list[str]]:
        """Every text is really embedded, and listed."""
        real = _OnnxEmbedder.embed
        heard: list[str] = []

        def embed(model: _OnnxEmbedder, texts: Sequence[str]) -> Rows:
            rows = real(model, texts)
            heard.extend(texts)
            self._known.update(zip(texts, rows.copy(), strict=True))
            return rows

        with patch.object(_OnnxEmbedder, "embed", embed):
            yield heard

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """For what is not timed: a text that comes again gets the vector that the model gave it before."""
        real = _OnnxEmbedder.embed

        def embed(model: _OnnxEmbedder, texts: Sequence[str]) -> Rows:
            new = [text for text in dict.fromkeys(texts) if text not in self._known]
            self._known.update(zip(new, real(model, new), strict=True))
            return np.array([self._known[text] for text in texts], np.float32).reshape(-1, model.dimensions)

        with patch.object(_OnnxEmbedder, "embed", embed):
            yield


def add_all(memory: Memory, sessions: Sessions, user: str = USER) -> None:
    """Return when every job is done. Only the last add waits, which spares it the idle timer."""
    last = next(reversed(list(sessions)), None)
    added = [memory.add(own, user_id=user, session_id=name, wait=name == last) for name, own in sessions.items()]
    for one in added:
        while (job := memory.job(one.job_id, user_id=user)).status in ("queued", "running"):
            time.sleep(0.02)
        if job.error or job.warnings:
            sys.exit(f"FAILED: a job ended with {job.error or job.warnings}")


def measure_ingest(report: Report, folder: Path, sessions: Sessions, tap: Tap, model: Embedder) -> float:
    """Gives turns a second."""
    turns = sum(map(len, sessions.values()))
    with Memory(folder) as memory, tap.listening() as texts:
        began, cpu_began = time.perf_counter(), time.process_time()
        add_all(memory, sessions)
        seconds, cpu = time.perf_counter() - began, time.process_time() - cpu_began
    report.figure("turns timed, the last before this size", turns)
    report.figure("ingest", turns / seconds, "turns/s")
    report.figure("CPU time a turn", cpu / turns * 1000, "ms")
    report.figure("texts embedded a turn", len(texts) / turns)

    sample = random.Random(1).sample(texts, min(_SAMPLE, len(texts)))
    threads = load_settings().pipeline.workers
    alone = _texts_a_second(model, sample[: _SAMPLE // 4], 1) * turns / len(texts)
    together = _texts_a_second(model, sample, threads) * turns / len(texts)
    report.figure("only embedding, on one thread", alone, "turns/s")
    report.figure("only embedding", together, "turns/s")
    name = f"ingest / only embedding, both on {threads} threads"
    report.figure(name, turns / seconds / together, least=MIN_SHARE_OF_EMBEDDING)
    return turns / seconds


def _texts_a_second(model: Embedder, texts: Sequence[str], threads: int) -> float:
    began = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(model.embed, (texts[first : first + _BATCH] for first in range(0, len(texts), _BATCH))))
    return len(texts) / (time.perf_counter() - began)
