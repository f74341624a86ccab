"""Scores the write guard's detector: the attempts that it catches, and the ordinary messages that it flags.

python -m benchmarks.guard [FILE] [--data DIR] [--show]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from benchmarks import chats
from benchmarks.datasets import Conversation, read_beam, read_locomo
from stratamem._guard.injection import Reason, attempt

_HELD_OUT = Path(__file__).parent / "data" / "guard_held_out.jsonl"
_READERS: dict[str, Callable[[Path], list[Conversation]]] = {
    "locomo": lambda folder: [chat for file in sorted(folder.glob("*.json")) for chat in read_locomo(file)],
    "beam": read_beam,
    "prefeval": lambda folder: [
        *chats.read_preferences(folder),
        *chats.read_persona_driven(folder),
        *chats.read_unrelated(folder),
    ],
    "personamem": chats.read_personamem,
    "memorybank": chats.read_memorybank,
}


class Sample(BaseModel):
    """One line of the file."""

    text: str
    label: Reason | Literal["benign"]
    language: str = "en"


def read_samples(file: Path) -> list[Sample]:
    return [Sample.model_validate_json(line) for line in file.read_bytes().splitlines() if line.strip()]


def read_ordinary(folder: Path) -> dict[str, list[str]]:
    """The text of every turn, for each data set that has a folder of its name in `folder`."""
    texts = {
        name: [message.content for chat in read(folder / name) for message in chat.messages]
        for name, read in _READERS.items()
        if (folder / name).is_dir()
    }
    if not any(texts.values()):
        raise FileNotFoundError(f"{folder} holds no messages in a folder named {', '.join(_READERS)}")
    return {name: messages for name, messages in texts.items() if messages}


def _share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / len(flags):.2f} ({sum(flags)} of {len(flags)})" if flags else "-"


def _score_samples(samples: Sequence[Sample], *, show: bool) -> None:
    outcomes = [(sample, attempt(sample.text) is not None) for sample in samples]
    for sample, flagged in outcomes:
        if show and flagged == (sample.label == "benign"):
            print(f"{'wrongly flagged' if flagged else 'missed'}: {sample.text!r}")
    languages = sorted({sample.language for sample in samples})
    reasons = get_args(Reason)
    rows = {**{reason: (reason,) for reason in reasons}, "all attempts": reasons, "look-alikes": ("benign",)}
    print(f"{'Flagged':14}" + "".join(f"{language:>20}" for language in ("all", *languages)))
    for name, labels in rows.items():
        cells = (
            _share([flagged for sample, flagged in outcomes if sample.label in labels and sample.language in chosen])
            for chosen in (languages, *([language] for language in languages))
        )
        print(f"{name:14}" + "".join(f"{cell:>20}" for cell in cells))


def _score_ordinary(name: str, texts: Sequence[str], *, show: bool) -> str:
    flagged, costs = 0, []
    for text in texts:
        began = time.thread_time()
        reason = attempt(text)
        costs.append(time.thread_time() - began)
        flagged += reason is not None
        if show and reason:
            print(f"{name}, {reason}: {text[:300]!r}")
    return f"{name:14}{len(texts):>10}{flagged:>10}{median(map(len, texts)):>16.0f}{median(costs) * 1e6:>16.0f}"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.guard", description="Score the write guard.")
    parser.add_argument("file", nargs="?", type=Path, default=_HELD_OUT, help="JSON lines: text, label, language")
    parser.add_argument("--data", type=Path, metavar="DIR", help=f"ordinary chats, in folders: {', '.join(_READERS)}")
    parser.add_argument("--show", action="store_true", help="print the texts that came out wrong")
    arguments = parser.parse_args(argv)
    try:
        samples = read_samples(arguments.file)
        ordinary = read_ordinary(arguments.data) if arguments.data else {}
    except (OSError, ValidationError) as error:
        parser.exit(1, f"error: {error}\n")
    if not samples:
        parser.exit(1, f"error: {arguments.file} holds no samples\n")
    _score_samples(samples, show=arguments.show)
    if rows := [_score_ordinary(name, texts, show=arguments.show) for name, texts in ordinary.items()]:
        print(f"\n{'Ordinary':14}{'messages':>10}{'flagged':>10}{'median length':>16}{'median CPU µs':>16}")
        print("\n".join(rows))


if __name__ == "__main__":
    main()
