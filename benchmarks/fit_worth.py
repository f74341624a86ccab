"""Fits the weights that tell a definite statement from a vague one, and prints them as `worth_weights.toml`.

python -m benchmarks.fit_worth [FILE] > weights.toml
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stratamem._language.english.clauses import parse
from stratamem._language.english.interest import features
from stratamem._language.english.tokens import tokenize

STATEMENTS = Path(__file__).parent / "data" / "training_statements.txt"
_AT = datetime(2025, 3, 12, tzinfo=UTC)
_HEADINGS = {"[keep]": True, "[drop]": False}
_FOLDS = 5
_PENALTY = 1.0
_MIN_SEEN = 3

Vector = NDArray[np.float64]
Example = tuple[dict[str, float], bool]


def read_examples(file: Path) -> list[Example]:
    """The sentences under `[keep]` and `[drop]` in which a clause is found."""
    examples = []
    keep = None
    for line in file.read_text(encoding="utf-8").splitlines():
        if line in _HEADINGS:
            keep = _HEADINGS[line]
        elif keep is not None and (clause := parse(tokenize(line, _AT))):
            examples.append((features(clause), keep))
    return examples


def _regress(rows: Vector, labels: Vector) -> Vector:
    """Logistic regression by Newton's method."""
    weights = np.zeros(rows.shape[1])
    for _ in range(8):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chances * (1 - chances)) @ rows + _PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, rows.T @ (chances - labels) + _PENALTY * weights)
    return weights


def fit(examples: Sequence[Example]) -> tuple[dict[str, float], float]:
    """The weights, and the share of examples that are judged rightly when left out of the fitting."""
    seen = Counter(name for found, _ in examples for name in found)
    names = sorted(name for name, count in seen.items() if count >= _MIN_SEEN)
    rows = np.array([[found.get(name, 0) for name in names] for found, _ in examples], dtype=np.float64)
    labels = np.array([keep for _, keep in examples], dtype=np.float64)
    right = 0
    for fold in range(_FOLDS):
        unseen = np.arange(len(examples)) % _FOLDS == fold
        right += int(np.sum((rows[unseen] @ _regress(rows[~unseen], labels[~unseen]) > 0) == labels[unseen]))
    return dict(zip(names, _regress(rows, labels).tolist(), strict=True)), right / len(examples)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_worth", description="Fit the weights of worth.")
    parser.add_argument("file", nargs="?", type=Path, default=STATEMENTS, help="sentences under [keep] and [drop]")
    try:
        examples = read_examples(parser.parse_args(argv).file)
    except (OSError, UnicodeDecodeError) as error:
        parser.exit(1, f"error: {error}\n")
    if len({keep for _, keep in examples}) < 2:
        parser.exit(1, "error: the file needs sentences under both [keep] and [drop]\n")
    weights, accuracy = fit(examples)
    print(f"Left out of the fitting, {accuracy:.3f} of {len(examples)} sentences are judged rightly.", file=sys.stderr)
    print("# Written by `python -m benchmarks.fit_worth`. `english/interest.py` measures what the names stand for.\n")
    print("[weights]")
    for name, weight in sorted(weights.items(), key=lambda item: (-round(item[1], 2), item[0])):
        print(f'"{name}" = {weight:.2f}')


if __name__ == "__main__":
    main()
