"""How many faithful facts the checks on an LLM's output keep, and how many invented ones they drop.

python -m benchmarks.grounding [--locomo FILE] [--show]
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from stratamem._llm.evidence import EvidenceFinder
from stratamem._llm.windows import Turn, Window
from stratamem._pipeline.reader import load_reader
from stratamem_services.importers.formats.locomo import sessions_of

FACTS = Path(__file__).with_name("data") / "llm_facts.txt"
_SAID_AT = datetime(2025, 3, 12, 9, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Case:
    group: str
    turns: Sequence[Turn]
    cited: Sequence[int]
    fact: str
    faithful: bool

    @property
    def kept(self) -> bool:
        return (
            EvidenceFinder(Window("", [], self.turns, 3000), load_reader()).evidence(
                self.fact, self.cited, strict=False
            )
            is not None
        )


def turns_of(line: str) -> list[Turn]:
    said = (part.rpartition("> ") for part in line.split(" // "))
    return [
        Turn(key, str(key), None, text, _SAID_AT, name or None, name != "Assistant")
        for key, (name, _, text) in enumerate(said, 1)
    ]


def own_cases() -> Iterator[Case]:
    group, turns = "", list[Turn]()
    for line in FACTS.read_text("utf-8").splitlines():
        if line.startswith("["):
            group = line.strip("[]")
        elif line.startswith(("+ ", "- ")):
            yield Case(group, turns, [len(turns)], line[2:], line[0] == "+")
        elif line and not line.startswith("#"):
            turns = turns_of(line)


def locomo_cases(file: Path) -> Iterator[Case]:
    """Each observation with the turns that it cites, and again with the turns of another by the same speaker."""
    for sample in json.loads(file.read_bytes()):
        sessions = [
            [
                Turn(key, m["id"], m["id"], m["content"], datetime.fromisoformat(str(m["at"])), m["name"], True)
                for key, m in enumerate(messages, 1)
            ]
            for messages in sessions_of(sample).values()
        ]
        place = {turn.id: (turns, turn.key) for turns in sessions for turn in turns}
        by_speaker = defaultdict(list)
        for observations in sample["observation"].values():
            for speaker, facts in observations.items():
                for fact, ids in facts:
                    if cited := [place[found] for found in re.findall(r"D\d+:\d+", str(ids)) if found in place]:
                        by_speaker[speaker].append((fact, cited[0][0], [number for _, number in cited]))
        for rows in by_speaker.values():
            for index, (fact, turns, numbers) in enumerate(rows):
                yield Case("LoCoMo", turns, numbers, fact, True)
                yield Case("LoCoMo", *rows[index - len(rows) // 2][1:], fact, False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, metavar="FILE")
    parser.add_argument("--show", action="store_true", help="print the mistakes on the tuning set")
    arguments = parser.parse_args()
    results = defaultdict(list)
    for case in (*own_cases(), *(locomo_cases(arguments.locomo) if arguments.locomo else ())):
        results[case.group, case.faithful].append(right := case.kept == case.faithful)
        if arguments.show and not right and case.group == "tuning":
            print("dropped" if case.faithful else "kept   ", case.fact, "<-", case.turns[-1].text)
    for (group, faithful), rights in results.items():
        what = "faithful kept" if faithful else "invented dropped"
        print(f"{group:10} {what:17} {sum(rights) / len(rights):.2f}  ({sum(rights)} of {len(rights)})")


if __name__ == "__main__":
    main()
