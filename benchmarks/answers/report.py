"""The figures of a run, as Markdown tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

import numpy as np

from benchmarks.answers.cases import Asked
from benchmarks.answers.journal import ARMS, Journal, Result

_WITHOUT_AN_ANSWER = ("abstention", "adversarial")


def report(journal: Journal, questions: list[Asked], budget: int, window: int) -> str:
    pairs = [(asked.question.kind, [journal.result(asked, arm) for arm in ARMS]) for asked in questions]
    groups = {kind: [pair for own, pair in pairs if own == kind] for kind in sorted({kind for kind, _ in pairs})}
    for kind in _WITHOUT_AN_ANSWER:
        if kind in groups:
            groups[f"all but {kind}"] = [pair for own, pair in pairs if own != kind]
    everything = groups["all"] = [pair for _, pair in pairs]
    arms = [[pair[number] for pair in everything] for number in range(len(ARMS))]
    titles = [f"Stratamem, budget {budget:,}", f"Full history, window {window:,}"]

    tables = [
        _table(
            ["Accuracy", "Questions", "Scored in both arms", *titles],
            [_row(name, group, lambda result: result.score or 0) for name, group in groups.items()],
        )
    ]
    if any(asked.question.rule == "hallucination" for asked in questions):
        for verdict in ("hallucinated", "omitted"):
            rows = [_row(name, group, _share_of(verdict)) for name, group in groups.items()]
            tables.append(_table([verdict.capitalize(), "Questions", "Scored in both arms", *titles], rows))
    measures = [_measures(results) for results in arms]
    tables.append(_table(["Measure", *titles], [[name, *(own[name] for own in measures)] for name in measures[0]]))
    causes = [Counter(result.failure for result in results if result.failure) for results in arms]
    if names := sorted({cause for own in causes for cause in own}):
        tables.append(_table(["Failure", *titles], [[name, *(own[name] for own in causes)] for name in names]))
    return "\n\n".join(tables)


def _share_of(verdict: str) -> Callable[[Result], float]:
    return lambda result: result.verdict == verdict


def _row(name: str, pairs: list[list[Result]], value: Callable[[Result], float]) -> list[object]:
    """Both arms are measured on the same questions, or one could gain by failing on the hard ones."""
    scored = [pair for pair in pairs if all(result.score is not None for result in pair)]
    means = [f"{fmean(value(pair[arm]) for pair in scored):.3f}" if scored else "-" for arm in range(len(ARMS))]
    return [name, len(pairs), len(scored), *means]


def _measures(results: list[Result]) -> dict[str, object]:
    tokens = [result.prompt_tokens for result in results if result.prompt_tokens is not None]
    cut = [result.turns_cut for result in results if result.turns_cut]
    return {
        "Scored": sum(result.score is not None for result in results),
        "Failed, to be retried": sum(result.failure is not None for result in results),
        "Not reached": sum(result.score is None and result.failure is None for result in results),
        "Prompt tokens, mean": f"{fmean(tokens):,.0f}" if tokens else "-",
        "Prompt tokens, total": f"{sum(tokens):,}",
        "Prompts whose tokens are estimated": sum(result.estimated for result in results),
        "Recall p50 / p95, ms": _percentiles(result.recall_seconds for result in results),
        "Answer p50 / p95, ms": _percentiles(result.answer_seconds for result in results),
        "Histories cut to the window": len(cut),
        "Turns lost by each of those, mean": f"{fmean(cut):,.0f}" if cut else "-",
        "Answers cut at the reply limit": sum(result.cut_off for result in results),
    }


def _percentiles(seconds: Iterable[float | None]) -> str:
    known = [1000 * value for value in seconds if value is not None]
    return " / ".join(f"{value:,.1f}" for value in np.percentile(known, [50, 95])) if known else "-"


def _table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _cell(value: object) -> str:
    """A question's type comes from the file, and must neither break the table nor drive the terminal."""
    return "".join(char if char.isprintable() and char != "|" else " " for char in str(value))
