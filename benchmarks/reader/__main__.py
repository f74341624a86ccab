"""Prints the reader's table.

python -m benchmarks.reader DIR [--reader MODEL] [--part dev --show] [--only NAME ...] [--baseline CHECKOUT]
"""

import argparse
import json
import os
import subprocess
import sys
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks.datasets import read_locomo
from benchmarks.reader import measures, samples
from stratamem import Memory, StratamemError

_MEASURES = {name: getattr(measures, name) for name in ("typed", "msc", "prefeval", "locomo", "pairs", "passing")}
_COST_SESSIONS = 12


def _cost(folder: Path, baseline: Path, settings: dict[str, Any]) -> measures.Rows:
    conversation = read_locomo(next(folder.glob("locomo/*.json")))[0]
    sessions = [
        [message.model_dump(mode="json", include={"role", "name", "content", "at"}) for message in messages]
        for messages in list(conversation.sessions.values())[:_COST_SESSIONS]
    ]

    def run(checkout: Path, own: dict[str, Any]) -> list[float]:
        command = [sys.executable, "-P", str(Path(__file__).with_name("cost.py"))]
        environment = {**os.environ, "PYTHONPATH": str(checkout / "shared")}
        printed = subprocess.check_output(command, input=json.dumps([own, sessions]), env=environment, text=True)
        return [float(figure) for figure in printed.split()]

    (seconds, megabytes), (before, had) = run(Path(__file__).parents[2], settings), run(baseline, {})
    yield "Ingest CPU a turn, over the baseline's", f"{seconds / before:.2f} ({seconds * 1000:.0f} ms)"
    yield "Resident megabytes after the first use; the baseline's", f"{megabytes:.0f}; {had:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reader", description="Score the reader.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="has the public sets, each in a folder of its name")
    parser.add_argument("--reader", metavar="MODEL", help="the setting reader.model")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--only", nargs="*", choices=_MEASURES, default=list(_MEASURES), metavar="NAME")
    parser.add_argument("--show", action="store_true", help="print each item of the development parts, with its facts")
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="another version, to compare the cost with")
    parser.add_argument("--sample", type=Path, metavar="FILE", help="is written if missing, and otherwise scored")
    options = parser.parse_args()
    if options.show and options.part == "test":
        parser.error("--show needs --part dev: the test parts are not to be studied")
    settings = {"reader": {"model": options.reader}} if options.reader else {}
    try:
        with Memory(settings={**settings, "embedding": {"enabled": False}, "llm": {"base_url": None}}) as memory:
            run = measures.Run(memory, options.folder, options.part, options.show)
            rows = chain(
                *(_MEASURES[name](run) for name in options.only),
                samples.score(options.sample) if options.sample and options.sample.exists() else (),
                _cost(options.folder, options.baseline, settings) if options.baseline else (),
            )
            print("| Measure | Result |\n|---|---|")
            for name, figure in rows:
                print(f"| {name} | {figure} |", flush=True)
            if options.sample and not options.sample.exists():
                samples.draw(run, options.sample)
    except (OSError, ValueError, StratamemError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
