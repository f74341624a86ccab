"""Refits the ranker's weights, and prints recall on conversations that each fit did not see.

python -m benchmarks.fit --locomo FILE --beam DIR
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.datasets import read_beam, read_locomo
from benchmarks.spaces import TURNS, Indexed, index_turns
from benchmarks.vector_cache import CachedEmbedder
from stratamem._embedding.onnx import load_embedder
from stratamem._recall.ranking.retrieval import DEPTH, fetch
from stratamem._recall.ranking.search import judge
from stratamem._recall.ranking.weights import FITTED, FITTED_FILE, SET, SIGNALS, longness
from stratamem._schemas.settings import EmbeddingSettings

Values = NDArray[np.float64]
"""A row for short turns and a row for long ones, with a column for each of `SIGNALS`."""

FOLDS = 5
LIMIT = 10
# Penalties on the size of a weight, and on the gap between its values for short and for long turns.
_SHRINK, _TIE = 5e-4, 1e-3
_SET = {signal: pair for signals in SET.values() for signal, pair in signals.items()}


@dataclass(frozen=True, slots=True)
class Example:
    """One question's pool, newest turn first."""

    dataset: str
    category: str
    fold: int
    long: float
    signals: NDArray[np.float32]
    kept: NDArray[np.bool_]
    """Which candidates pass as relevant, which no weight changes."""
    targets: NDArray[np.float64]
    """Each candidate's share of the question's evidence."""

    def recall(self, values: Values) -> float:
        scores = self.signals[self.kept] @ (values[0] + self.long * (values[1] - values[0]))
        return float(self.targets[self.kept][np.argsort(-scores, kind="stable")[:LIMIT]].sum())


def examples_of(space: Indexed, fold: int) -> list[Example]:
    examples = []
    for question in space.conversation.questions:
        turns, _ = fetch(space.index, space.query(question.text), TURNS, DEPTH)
        if turns is None:
            raise ValueError(f"{space.conversation.name} has no turns")
        judged, keys = judge(turns), turns.pool.rows["key"]
        order = np.argsort(-keys)
        right = np.array([space.message_ids[key] in question.evidence for key in keys[order]])
        table = np.array([judged.signals[name] for name in SIGNALS], np.float32).T[order]
        about = space.conversation.dataset, question.category, fold, longness(turns.corpus.mean_length)
        examples.append(Example(*about, table, judged.kept[order], right / len(question.evidence)))
    return examples


def fit(examples: Sequence[Example], without: Collection[str] = ()) -> Values:
    """Minimise the softmax loss over each pool, with data sets counting equally and no weight below zero."""
    per_dataset = Counter(example.dataset for example in examples)
    targets = np.concatenate([e.targets / per_dataset[e.dataset] / len(per_dataset) for e in examples])
    sizes = np.array([len(example.targets) for example in examples])
    starts = np.cumsum(sizes) - sizes
    mass = np.add.reduceat(targets, starts)
    # The turns of one conversation are equally long, so each block of rows has one mix of the two weights.
    longs = np.array([example.long for example in examples])
    firsts = np.flatnonzero(np.diff(longs, prepend=-1))
    mixes, edges = np.column_stack((1 - longs[firsts], longs[firsts])), starts[firsts[1:]]
    blocks = np.split(np.concatenate([example.signals for example in examples]), edges)

    def loss(flat: Values) -> tuple[float, Values]:
        values = flat.reshape(2, -1)
        mixed = (mixes @ values).astype(np.float32)
        scores = np.concatenate([block @ own for block, own in zip(blocks, mixed, strict=True)], dtype=np.float64)
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, starts)
        excess = np.split((odds * np.repeat(mass / totals, sizes) - targets).astype(np.float32), edges)
        slope = mixes.T @ [own @ block for block, own in zip(blocks, excess, strict=True)]
        gap = values[0] - values[1]
        value = mass @ np.log(totals) - targets @ scores + _SHRINK * flat @ flat + _TIE * gap @ gap
        return float(value), (slope + 2 * _SHRINK * values + 2 * _TIE * np.array([gap, -gap])).ravel()

    def limits(signal: str, end: int) -> tuple[float, float]:
        if signal in without:
            return 0, 0
        return (_SET[signal][end], _SET[signal][end]) if signal in _SET else (0, 10)

    bounds = [limits(signal, end) for end in (0, 1) for signal in SIGNALS]
    best: Values = minimize(loss, np.ones(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x
    return best.reshape(2, -1).round(2)


def held_out(examples: Sequence[Example], without: Collection[str] = ()) -> list[float]:
    """Each question's recall, with weights fitted on the other folds."""
    folds = {example.fold for example in examples}
    unseen = {fold: fit([example for example in examples if example.fold != fold], without) for fold in folds}
    return [example.recall(unseen[example.fold]) for example in examples]


def means(examples: Sequence[Example], values: Iterable[float]) -> dict[tuple[str, str], float]:
    """By data set and category, with "" for all of a set's questions."""
    groups = defaultdict[tuple[str, str], list[float]](list)
    for example, value in zip(examples, values, strict=True):
        for category in ("", example.category):
            groups[example.dataset, category].append(value)
    return {name: fmean(own) for name, own in sorted(groups.items())}


def write(values: Values, file: Path) -> None:
    lines = [line for line in FITTED_FILE.read_text("utf-8").splitlines() if line.startswith("#")]
    pairs = dict(zip(SIGNALS, values.T, strict=False))
    for group, signals in FITTED.items():
        lines += [f"\n[{group}]", *(f"{name} = [{pairs[name][0]:.2f}, {pairs[name][1]:.2f}]" for name in signals)]
    file.write_text("\n".join(lines) + "\n", "utf-8")


def data_parser(module: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{module}", description=description)
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE")
    parser.add_argument("--beam", type=Path, required=True, metavar="DIR")
    parser.add_argument("--cache", type=Path, default=Path(".benchmarks"), metavar="DIR", help="where vectors are kept")
    return parser


def load(arguments: argparse.Namespace) -> list[Example]:
    """The questions of the data that `data_parser` was given. A conversation's are all in one fold."""
    conversations = read_locomo(arguments.locomo) + read_beam(arguments.beam)
    with closing(CachedEmbedder(load_embedder(EmbeddingSettings()), arguments.cache)) as embedder:
        spaces = (index_turns(conversation, embedder) for conversation in conversations)
        return [example for number, space in enumerate(spaces) for example in examples_of(space, number % FOLDS)]


def main(argv: Sequence[str] | None = None) -> None:
    parser = data_parser("fit", "Refit the ranker's weights.")
    parser.add_argument("--out", type=Path, default=Path(str(FITTED_FILE)), metavar="FILE")
    arguments = parser.parse_args(argv)
    examples = load(arguments)
    values = fit(examples)
    in_sample = means(examples, (example.recall(values) for example in examples))
    counts = Counter((example.dataset, category) for example in examples for category in ("", example.category))
    print(f"{f'Evidence recall@{LIMIT}':28}{'questions':>11}{'held out':>11}{'in sample':>11}")
    for name, recall in means(examples, held_out(examples)).items():
        print(f"{f'  {name[1]}' if name[1] else name[0]:28}{counts[name]:11}{recall:11.3f}{in_sample[name]:11.3f}")
    write(values, arguments.out)
    print(f"Wrote {arguments.out}")


if __name__ == "__main__":
    main()
