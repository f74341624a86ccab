"""`results.jsonl`: the run's settings, then a line for each step as it ends. It is all that a resumed run knows."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from benchmarks.answers.cases import Asked
from stratamem import InvalidInputError

Arm = Literal["stratamem", "full"]
ARMS: tuple[Arm, ...] = ("stratamem", "full")


class Result(BaseModel):
    """One question in one arm, as far as it got. A line holds the fields that its step set."""

    key: str
    arm: Arm
    context: str | None = None
    recall_seconds: float | None = None
    answer: str | None = None
    answer_seconds: float | None = None
    prompt_tokens: int | None = None
    estimated: bool = False
    cut_off: bool = False
    turns_cut: int = 0
    verdict: str | None = None
    score: float | None = None
    judge_reply: str | None = None
    failure: str | None = None


class _Header(BaseModel):
    run: str
    settings: dict[str, Any]


class Journal:
    def __init__(self, file: BinaryIO, settings: Mapping[str, Any]) -> None:
        self._file = file
        self._results: dict[tuple[str, Arm], Result] = {}
        file.seek(0)
        content = file.read()
        whole = content[: content.rfind(b"\n") + 1]
        header = self._replay(whole)
        if header:
            _check_same(header.settings, settings, file.name)
        # What follows the last line end was being written when the run was killed.
        file.truncate(len(whole))
        if not header:
            header = _Header(run=uuid.uuid4().hex[:12], settings=dict(settings))
            self._append(header.model_dump())
        self.run = header.run

    def _replay(self, content: bytes) -> _Header | None:
        header = None
        for number, line in enumerate(content.split(b"\n"), 1):
            try:
                if line.strip() and header:
                    self._merge(Result.model_validate(json.loads(line)))
                elif line.strip():
                    header = _Header.model_validate(json.loads(line))
            except ValueError:
                raise InvalidInputError(
                    f"{self._file.name}: line {number}: was not written by this benchmark"
                ) from None
        return header

    def result(self, asked: Asked, arm: Arm) -> Result:
        return self._results.get((asked.key, arm)) or Result(key=asked.key, arm=arm)

    def note(self, asked: Asked, arm: Arm, **fields: Any) -> Result:
        """On disk when this returns. A step that worked clears the failure before it."""
        step = Result(key=asked.key, arm=arm, **{"failure": None, **fields})
        self._append({"id": asked.question.id, "type": asked.question.kind, **step.model_dump(exclude_unset=True)})
        return self._merge(step)

    def _merge(self, step: Result) -> Result:
        before = self._results.get((step.key, step.arm), step)
        merged = self._results[step.key, step.arm] = before.model_copy(update=step.model_dump(exclude_unset=True))
        return merged

    def _append(self, line: Mapping[str, Any]) -> None:
        self._file.write(json.dumps(line).encode() + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())


@contextmanager
def open_journal(folder: Path, settings: Mapping[str, Any]) -> Iterator[Journal]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "results.lock").acquire(timeout=0)
    except Timeout:
        raise InvalidInputError(f"{folder}: is in use by another run") from None
    with lock, (folder / "results.jsonl").open("a+b") as file:
        yield Journal(file, settings)


def _check_same(before: Mapping[str, Any], now: Mapping[str, Any], file: str) -> None:
    # A setting that only one side knows came with another release, which is compared by its version.
    changes = [
        f"{name} was {before[name]!r} and is {now[name]!r}" for name in now if before.get(name, now[name]) != now[name]
    ]
    if changes:
        raise InvalidInputError(f"{file}: was begun with other settings: {'; '.join(changes)}. Use another --out.")
