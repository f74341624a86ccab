"""Reads PrefEval's files into conversations: stated preferences among unrelated chats, and requests that they shape."""

import json
import random
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.datasets import Conversation, Question
from stratamem._schemas.messages import Message

PREFERENCES, OTHER_MESSAGES = 50, 300
_FIRST_DAY = datetime(2024, 3, 1, 12, tzinfo=UTC)


def read_prefeval(folder: Path) -> list[Conversation]:
    """The explicit preferences, shuffled and dealt into conversations. Each has a session and a day of its own."""
    files = sorted(folder.glob("explicit*/*.json"))
    if not files:
        raise FileNotFoundError(f"{folder} holds no explicit*/*.json")
    entries = [(file.stem.replace("_", " "), entry) for file in files for entry in json.loads(file.read_bytes())]
    random.Random(0).shuffle(entries)
    others = cycle(_other_messages(folder))
    conversations: list[Conversation] = []
    for start in range(0, len(entries), PREFERENCES):
        own = entries[start : start + PREFERENCES]
        # The last conversation is filled up with preferences that it is not asked about.
        stated = [*own, *entries[: PREFERENCES - len(own)]]
        sessions = {}
        for day, (_, entry) in enumerate(stated):
            at = _FIRST_DAY + timedelta(day)
            sessions[f"day-{day}"] = [
                Message(role="user", content=entry["preference"], id=f"preference-{day}", at=at),
                *(
                    Message(role=other["role"], content=other["content"], id=f"other-{day}-{number}", at=at)
                    for number, other in enumerate(islice(others, OTHER_MESSAGES // PREFERENCES))
                ),
            ]
        questions = [
            Question(entry["question"], topic, frozenset({f"preference-{day}"}), entry["preference"])
            for day, (topic, entry) in enumerate(own)
        ]
        conversations.append(Conversation("PrefEval", f"prefeval-{len(conversations) + 1}", sessions, questions))
    return conversations


def unrelated_requests(folder: Path) -> list[str]:
    """What the users of PrefEval's filler chats asked."""
    return list(dict.fromkeys(message["content"] for message in _other_messages(folder) if message["role"] == "user"))


def _other_messages(folder: Path) -> list[dict[str, Any]]:
    chats = json.loads((folder / "filtered_inter_turns.json").read_bytes())
    return [message for chat in chats for message in chat["conversation"] if message["content"].strip()]
