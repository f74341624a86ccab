"""Trains the reader on a CPU, and writes its weights into the source tree.

python -m training --public DIR [extractor] [judge] [heads] [--resume --focus NAME ... --steps N --rate R]
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from stratamem._encoder import files
from training import graph
from training.parts import train

_ROOT = Path(__file__).parents[1]
_PARTS = ("extractor", "judge", "heads")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description="Train the reader.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(_PARTS)}; by default all")
    parser.add_argument("--public", type=Path, metavar="DIR", help="the public sets; without it they are left out")
    parser.add_argument("--resume", action="store_true", help="go on from the weights that are there")
    parser.add_argument("--focus", nargs="+", default=(), metavar="NAME", help="data files to draw more often")
    parser.add_argument("--times", type=int, default=5, help="how many times as often")
    parser.add_argument("--steps", type=int, default=4000, help="batches of 16")
    parser.add_argument("--rate", type=float, default=0.001, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1, help="for each of two processes")
    parser.add_argument("--model", default=files.HUB_ID, help="a folder from `stratamem model`")
    parser.add_argument("--cache", type=Path, default=_ROOT / "build/states.db", help="keeps the frozen layers' output")
    parser.add_argument("--out", type=Path, default=_ROOT / "shared/stratamem/_reader/weights", metavar="DIR")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"not a part: {', '.join(sorted(unknown))}")
    for folder in (options.cache.parent, options.out):
        folder.mkdir(parents=True, exist_ok=True)
    (_ROOT / "shared/stratamem/_encoder/layers.onnx").write_bytes(graph.build().SerializeToString())
    parts = options.parts or _PARTS
    try:
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            list(pool.map(train, parts, [options] * len(parts)))
    except (OSError, ValueError, files.EncoderError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
