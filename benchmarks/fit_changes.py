"""Fits the weights that judge whether a turn outdates a fact, and prints them as `change_weights.toml`.

python -m benchmarks.fit_changes [FILE] > weights.toml
"""

import argparse
import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from benchmarks.changes import EARLIER_AT, LATER_AT, Pair, read_pairs
from stratamem._language.claims import RuleClaim
from stratamem._language.context import in_context
from stratamem._language.evidence import features
from stratamem._language.extract import extract, parse_statement
from stratamem._language.weighing import may_be_outweighed
from stratamem._schemas.reader import Utterance

_PAIRS = Path(__file__).parent / "data" / "training_pairs.jsonl"
_FOLDS = 10
_PENALTY = 1.5
_STRANGERS = 30
_STRANGER_WEIGHT = 0.2
# Of compatible pairs. The rules make mistakes of their own.
_WRONG_SHARE = 0.005

Vector = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Example:
    pair: int
    found: dict[str, float]
    is_change: bool
    is_stranger: bool = False
    """The fact is another pair's, as most of the facts that a turn meets are about something else."""


def examples(pairs: Sequence[Pair]) -> list[Example]:
    earlier = [_claims(Utterance(pair.earlier, EARLIER_AT)) for pair in pairs]
    chance = random.Random(0)
    found = []
    for number, pair in enumerate(pairs):
        later = next((claim for claim in _claims(Utterance(pair.later, LATER_AT)) if claim.context), None)
        if not later:
            continue
        for other in sorted({number, *chance.sample(range(len(pairs)), min(_STRANGERS, len(pairs)))}):
            each = [features(later, claim) for claim in earlier[other] if may_be_outweighed(claim, later)]
            best = max(each, key=lambda one: one.get("share of the fact's words", 0), default={})
            if other != number and pairs[other].earlier == pair.earlier:
                continue
            # Someone else's iPhone and this turn's Pixel would be a change, which no label says.
            if best and (other == number or "another of its class" not in best):
                found.append(Example(number, best, other == number and pair.label == "change", other != number))
    return found


def _claims(utterance: Utterance) -> list[RuleClaim]:
    """What gives no fact still has something to teach."""
    return in_context(
        extract(utterance) or [parse_statement(utterance.text, kind=None, speaker=None, at=utterance.at)], utterance
    )


def _fit(rows: Vector, labels: Vector, importance: Vector) -> Vector:
    """Logistic regression by Newton's method. The last column is the intercept's."""
    weights = np.zeros(rows.shape[1])
    penalty = np.diag([*[_PENALTY] * (rows.shape[1] - 1), 1e-6])
    for _ in range(12):
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (importance * (chances - labels)) + penalty @ weights
        weights -= np.linalg.solve((rows.T * importance * chances * (1 - chances)) @ rows + penalty, slope)
    return weights


def fit(pairs: Sequence[Pair]) -> tuple[dict[str, float], float]:
    """The weights, and the score that few compatible pairs reach when they are left out of the fitting."""
    found = examples(pairs)
    names = sorted({name for example in found for name in example.found})
    rows = np.array([[*(example.found.get(name, 0.0) for name in names), 1.0] for example in found])
    labels = np.array([float(example.is_change) for example in found])
    strangers = np.array([example.is_stranger for example in found])
    importance = np.where(strangers, _STRANGER_WEIGHT, 1.0)
    # Pairs that open alike are left out together.
    folds = np.array([crc32(pairs[example.pair].earlier.encode()) % _FOLDS for example in found])
    unseen = np.zeros(len(found))
    for fold in range(_FOLDS):
        kept = folds != fold
        unseen[~kept] = rows[~kept] @ _fit(rows[kept], labels[kept], importance[kept])
    changes = sum(pair.label == "change" for pair in pairs)
    wrong = np.sort(unseen[(labels == 0) & ~strangers])[::-1]
    threshold = float(wrong[min(int(_WRONG_SHARE * (len(pairs) - changes)), len(wrong) - 1)]) + 0.01
    print(
        f"Left out of the fitting, {np.sum(unseen[labels == 1] >= threshold)} of {changes} changes pass.",
        file=sys.stderr,
    )
    *weights, intercept = _fit(rows, labels, importance).tolist()
    return dict(zip(names, weights, strict=True)), threshold - intercept


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_changes", description="Fit the weights of change.")
    parser.add_argument("file", nargs="?", type=Path, default=_PAIRS, help="pairs, as for benchmarks.changes")
    weights, threshold = fit(read_pairs(parser, parser.parse_args(argv).file))
    print("# Written by `python -m benchmarks.fit_changes`. `evidence.py` measures what the names stand for.\n")
    print(f"threshold = {threshold:.2f}\n\n[weights]")
    for name, weight in sorted(weights.items(), key=lambda item: -item[1]):
        print(f'"{name}" = {weight:.2f}')


if __name__ == "__main__":
    main()
