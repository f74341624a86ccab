"""Scores, through the public API, how often a later statement supersedes an earlier one.

python -m benchmarks.changes [FILE] [--show]
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from stratamem import Memory, MemoryItem

_PAIRS = Path(__file__).parent / "data" / "pairs.jsonl"
EARLIER_AT = datetime(2025, 2, 12, 12, tzinfo=UTC)
LATER_AT = EARLIER_AT + timedelta(days=120)


class Pair(BaseModel):
    """One line of the file: two things that one person said."""

    earlier: str
    later: str
    label: Literal["change", "compatible"]
    language: str = "en"


@dataclass(frozen=True, slots=True)
class Outcome:
    pair: Pair
    facts: list[MemoryItem]

    @property
    def superseded(self) -> bool:
        return any(
            fact.status == "superseded" and any(source.message_id == "earlier" for source in fact.sources)
            for fact in self.facts
        )

    @property
    def is_right(self) -> bool:
        return self.superseded == (self.pair.label == "change")


def read_pairs(parser: argparse.ArgumentParser, file: Path) -> list[Pair]:
    try:
        return [Pair.model_validate_json(line) for line in file.read_bytes().splitlines() if line.strip()]
    except (OSError, ValidationError) as error:
        parser.exit(1, f"error: {error}\n")


def run(pairs: Sequence[Pair]) -> list[Outcome]:
    """Each pair has a space of its own, and each statement a session."""
    outcomes = []
    with Memory(settings={"embedding": {"enabled": False}, "llm": {"base_url": None, "model": None}}) as memory:
        for number, pair in enumerate(pairs):
            user = f"pair-{number}"
            for name, text, at in (("earlier", pair.earlier, EARLIER_AT), ("later", pair.later, LATER_AT)):
                message = {"role": "user", "content": text, "id": name, "at": at}
                memory.add(message, user_id=user, session_id=name, wait=True)
            outcomes.append(Outcome(pair, list(memory.memories(user_id=user, layer="fact", status="all"))))
    return outcomes


def _share(outcomes: Sequence[Outcome], label: str) -> str:
    superseded = [outcome.superseded for outcome in outcomes if outcome.pair.label == label]
    return f"{sum(superseded) / len(superseded):.3f} ({sum(superseded)} of {len(superseded)})" if superseded else "-"


def _show(outcome: Outcome) -> None:
    print(f"{'missed' if outcome.pair.label == 'change' else 'wrongly superseded'}: {outcome.pair.earlier}")
    print(f"  then: {outcome.pair.later}")
    for fact in outcome.facts:
        print(f"  {fact.status}: {fact.summary}")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.changes", description="Score superseding on pairs.")
    parser.add_argument(
        "file", nargs="?", type=Path, default=_PAIRS, help="JSON lines: earlier, later, label, language"
    )
    parser.add_argument("--show", action="store_true", help="print the pairs that came out wrong")
    arguments = parser.parse_args(argv)
    pairs = read_pairs(parser, arguments.file)
    outcomes = run(pairs)
    for outcome in outcomes:
        if arguments.show and not outcome.is_right:
            _show(outcome)
    print(f"{'Superseded':12}{'real changes':>22}{'compatible pairs':>22}")
    for language in ("", *sorted({pair.language for pair in pairs})):
        chosen = [outcome for outcome in outcomes if language in ("", outcome.pair.language)]
        print(f"{language or 'all':12}{_share(chosen, 'change'):>22}{_share(chosen, 'compatible'):>22}")


if __name__ == "__main__":
    main()
