"""Draws recall latency and ingest rates from the `--json` files of the speed benchmarks."""

import argparse
import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

_OURS, _PEER, _REFERENCE = "#1f6fb2", "#d9822b", "#9aa3ab"
# By the name of a figure: its label and its colour. Bars come in this order.
_LATENCIES = {
    "baseline p50": ("One embedding + one flat search", _REFERENCE),
    "Stratamem p50": ("Stratamem", _OURS),
    "Mem0 hybrid p50": ("Mem0, hybrid", _PEER),
    "Mem0 on FAISS p50": ("Mem0 on FAISS, vectors only", _PEER),
    "embedded p50": ("Stratamem, embedded", _OURS),
    "cluster p50": ("Stratamem, cluster over HTTP", _OURS),
}
_RATES = {
    "only embedding": ("Only embedding the same texts", _REFERENCE),
    "ingest": ("Stratamem, all four layers", _OURS),
    "Mem0 hybrid adds": ("Mem0, hybrid", _PEER),
    "Mem0 on FAISS adds": ("Mem0 on FAISS, vectors only", _PEER),
}


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    colour: str
    value: float


def groups(figures: Iterable[dict[str, Any]], wanted: dict[str, tuple[str, str]]) -> dict[str, list[Bar]]:
    """The wanted figures, by section."""
    values: dict[str, dict[str, float]] = {}
    for figure in figures:
        if figure["name"] in wanted:
            values.setdefault(figure["section"], {})[figure["name"]] = figure["value"]
    return {title: [Bar(*wanted[name], own[name]) for name in wanted if name in own] for title, own in values.items()}


def _draw(axes: Any, title: str, sections: dict[str, list[Bar]]) -> None:
    labels: list[str] = []
    headings = []
    for section, bars in sections.items():
        headings.append(len(labels))
        labels.append(section)
        for bar in bars:
            drawn = axes.barh(len(labels), bar.value, color=bar.colour, height=0.7)
            axes.bar_label(drawn, [f"{bar.value:,.{0 if bar.value >= 100 else 1}f}"], padding=3)
            labels.append(bar.label)
    axes.set_yticks(range(len(labels)), labels)
    for row in headings:
        axes.get_yticklabels()[row].set_fontweight("bold")
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.margins(x=0.1)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(title, loc="left")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.plot", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="JSON")
    parser.add_argument("--out", type=Path, default=Path("docs/benchmarks.svg"), help="SVG or PNG (%(default)s)")
    arguments = parser.parse_args(argv)
    try:
        figures = [figure for file in arguments.files for figure in json.loads(file.read_bytes())["figures"]]
        panels = {
            "Median recall in ms (lower is better)": groups(figures, _LATENCIES),
            "Ingest in turns a second (higher is better)": groups(figures, _RATES),
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"Cannot read the figures of a speed benchmark: {error!r}")
    if not (panels := {title: sections for title, sections in panels.items() if sections}):
        sys.exit("These files hold no recall or ingest figures.")
    try:
        matplotlib, figure = import_module("matplotlib"), import_module("matplotlib.figure")
    except ImportError:
        sys.exit('This needs matplotlib. Install it with: pip install ".[benchmark]"')

    rows = [sum(len(bars) + 1 for bars in sections.values()) for sections in panels.values()]
    # With a fixed salt and no date, the same figures give the same file.
    with matplotlib.rc_context({"font.size": 9, "svg.hashsalt": "stratamem"}):
        page = figure.Figure(figsize=(8, 0.24 * sum(rows) + 0.6 * len(rows)), layout="constrained")
        page.get_layout_engine().set(hspace=0.06, w_pad=0.1, h_pad=0.1)
        grid = page.subplots(len(rows), height_ratios=rows, squeeze=False)
        for axes, (title, sections) in zip(grid[:, 0], panels.items(), strict=True):
            _draw(axes, title, sections)
        page.savefig(arguments.out, dpi=130, metadata={"Date": None})


if __name__ == "__main__":
    main()
