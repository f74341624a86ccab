"""Prints each figure as it is measured, beside its limit, and keeps them all as JSON."""

import json
import os
import platform
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np


def p50(seconds: Sequence[float]) -> float:
    """In milliseconds, like `p95`."""
    return float(np.percentile(seconds, 50)) * 1000


def p95(seconds: Sequence[float]) -> float:
    return float(np.percentile(seconds, 95)) * 1000


class Report:
    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._figures: list[dict[str, Any]] = []
        self._notes: list[str] = []
        self._section = ""
        self.note(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
        self.note(f"Load average at the start: {os.getloadavg()[0]:.1f}")

    def section(self, title: str) -> None:
        self._section = title
        print(f"\n{title}", flush=True)

    def note(self, text: str) -> None:
        self._notes.append(text)
        print(f"  {text}" if self._section else text, flush=True)
        self._save()

    def figure(
        self, name: str, value: float, unit: str = "", *, most: float | None = None, least: float | None = None
    ) -> None:
        figure: dict[str, Any] = {"section": self._section, "name": name, "value": value, "unit": unit}
        verdict = ""
        if most is not None:
            figure |= {"most": most, "met": bool(value <= most)}
            verdict = f"at most {most:g}"
        if least is not None:
            figure |= {"least": least, "met": bool(value >= least)}
            verdict = f"at least {least:g}"
        if verdict:
            verdict += ": met" if figure["met"] else ": MISSED"
        digits = 0 if isinstance(value, int) or abs(value) >= 100 else 2
        print(f"  {name:58}{value:12,.{digits}f} {unit:8}{verdict}".rstrip(), flush=True)
        self._figures.append(figure)
        self._save()

    def latency(self, name: str, seconds: Sequence[float]) -> None:
        self.figure(f"{name} p50", p50(seconds), "ms")
        self.figure(f"{name} p95", p95(seconds), "ms")

    def finish(self) -> None:
        verdicts = [figure["met"] for figure in self._figures if "met" in figure]
        print(f"\n{sum(verdicts)} of {len(verdicts)} limits are met.")

    def _save(self) -> None:
        # After every figure, so that a long run that is stopped keeps what it has measured.
        if self._file:
            self._file.write_text(json.dumps({"notes": self._notes, "figures": self._figures}, indent=1) + "\n")
