"""Reads the official LoCoMo and BEAM files into conversations, with questions and their evidence."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from stratamem._schemas.messages import Message
from stratamem_services.importers.formats.locomo import sessions_of

_LOCOMO_EVIDENCE = re.compile(r"D:?(\d+):(\d+)")
_LOCOMO_CATEGORIES = {1: "several turns", 2: "time", 3: "inference", 4: "one turn"}
_BEAM_MARK = re.compile(r"\s*->->.*\Z")
_BEAM_ANSWERS = ("answer", "ideal_answer", "ideal_summary", "expected_compliance")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    category: str
    evidence: frozenset[str]
    """The ids of the messages that hold the answer."""
    answer: str = ""


@dataclass(frozen=True, slots=True)
class Conversation:
    dataset: str
    name: str
    sessions: dict[str, list[Message]]
    questions: list[Question]

    @property
    def messages(self) -> list[Message]:
        return [message for session in self.sessions.values() for message in session]


def read_locomo(file: Path) -> list[Conversation]:
    """The conversations of `locomo10.json`. Category 5 has no answer in the chat, so it is not scored."""
    conversations = []
    for sample in json.loads(file.read_bytes()):
        questions = [
            Question(
                entry["question"],
                _LOCOMO_CATEGORIES[entry["category"]],
                frozenset(f"D{int(s)}:{int(t)}" for s, t in _LOCOMO_EVIDENCE.findall(" ".join(entry["evidence"]))),
                str(entry.get("answer", "")),
            )
            for entry in sample["qa"]
            if entry["category"] in _LOCOMO_CATEGORIES
        ]
        sessions = {name: list(map(Message.model_validate, turns)) for name, turns in sessions_of(sample).items()}
        conversations.append(_answerable("LoCoMo", sample["sample_id"], sessions, questions))
    return conversations


def read_beam(folder: Path) -> list[Conversation]:
    """The chats under `folder`, each a folder with `chat.json` and, in it or below, `probing_questions.json`."""
    conversations = []
    for chat in sorted(folder.glob("*/chat.json")):
        file = next(chat.parent.rglob("probing_questions.json"), chat.with_name("probing_questions.json"))
        questions = [
            Question(
                entry["question"],
                category.replace("_", " "),
                frozenset(_ids(entry.get("source_chat_ids"))),
                next((str(entry[name]) for name in _BEAM_ANSWERS if name in entry), ""),
            )
            for category, entries in json.loads(file.read_bytes()).items()
            for entry in entries
        ]
        sessions = _beam_sessions(json.loads(chat.read_bytes()))
        conversations.append(_answerable("BEAM", f"beam-{chat.parent.name}", sessions, questions))
    if not conversations:
        raise FileNotFoundError(f"{folder} holds no */chat.json")
    return conversations


def _beam_sessions(batches: list[dict[str, Any]]) -> dict[str, list[Message]]:
    sessions = {}
    at = None
    for number, batch in enumerate(batches, 1):
        turns = [turn for exchange in batch["turns"] for turn in exchange]
        if anchor := next(filter(None, (part.get("time_anchor") for part in [batch, *turns])), None):
            at = datetime.strptime(anchor, "%B-%d-%Y").replace(tzinfo=UTC)
        sessions[f"batch-{number}"] = [
            Message(role=turn["role"], content=_BEAM_MARK.sub("", turn["content"]), id=str(turn["id"]), at=at)
            for turn in turns
        ]
    return sessions


def _ids(nested: object) -> Iterator[str]:
    if isinstance(nested, dict | list):
        for item in nested.values() if isinstance(nested, dict) else nested:
            yield from _ids(item)
    elif nested is not None:
        yield str(nested)


def _answerable(dataset: str, name: str, sessions: dict[str, list[Message]], asked: list[Question]) -> Conversation:
    known = {message.id for session in sessions.values() for message in session}
    questions = [replace(q, evidence=q.evidence & known) for q in asked if q.evidence & known]
    return Conversation(dataset, name, sessions, questions)
