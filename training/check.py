"""Validates files of training data, and counts their labels."""

import sys
from collections import Counter
from pathlib import Path

from training.markup import conversations, groups


def count(path: Path) -> Counter[str]:
    if path.resolve().parent.name == "pairs":
        verdicts = [verdict for group in groups(path) for verdict, _ in group.later]
        return Counter({"pairs": len(verdicts)}) + Counter(verdicts)
    counts = Counter[str]()
    for message in (message for conversation in conversations(path) for message in conversation):
        counts.update(["messages", f"{message.speaker}:", f"in {message.language}"])
        counts.update([] if message.facts else [f"{message.speaker}: with no fact"])
        counts.update(label for fact in message.facts for label in (fact.label, *fact.flags))
    return counts


if __name__ == "__main__":
    try:
        total = sum((count(Path(name)) for name in sys.argv[1:]), Counter[str]())
    except ValueError as error:
        sys.exit(str(error))
    print(", ".join(f"{label} {number}" for label, number in total.most_common()))
