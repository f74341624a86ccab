"""Reads the official PrefEval, PersonaMem and MemoryBank files, and LoCoMo's observations."""

import gzip
import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.datasets import Conversation
from stratamem._schemas.messages import Message

# These sets carry no dates, and a fixed one keeps the wording of facts the same from run to run.
_UNDATED = datetime(2025, 3, 12, tzinfo=UTC)
_TURN_ID = re.compile(r"D:?(\d+):(\d+)")
_PERSONAMEM_TURN = re.compile(r"\[(SYSTEM|USER|ASSISTANT)\] (?:User: |Assistant: )?")


def read_observed(file: Path) -> dict[str, frozenset[str]]:
    """For each conversation of LoCoMo, the ids of the turns that its observations cite."""
    return {
        sample["sample_id"]: frozenset(
            f"D{int(session)}:{int(turn)}"
            for speakers in sample["observation"].values()
            for observations in speakers.values()
            for _, *cited in observations
            for session, turn in _TURN_ID.findall(str(cited))
        )
        for sample in json.loads(file.read_bytes())
    }


def read_preferences(folder: Path) -> list[Conversation]:
    """Each explicit preference of PrefEval, as a chat of one message."""
    return [
        _chat("PrefEval explicit", name, {"chat": [("user", entry["preference"])]})
        for name, entry in _entries(folder, "explicit*")
    ]


def read_persona_driven(folder: Path) -> list[Conversation]:
    """PrefEval's chats that hide a preference."""
    chats = []
    for name, entry in _entries(folder, "persona-driven"):
        exchanges = [each for each in entry["conversation"].values() if isinstance(each, dict)]
        turns = [(role, each[role]) for each in exchanges for role in ("user", "assistant") if each.get(role)]
        chats.append(_chat("PrefEval persona-driven", name, {"chat": turns}))
    return chats


def read_unrelated(folder: Path) -> list[Conversation]:
    """The real chats that PrefEval puts between a preference and its question."""
    return [
        _chat("PrefEval unrelated", str(number), {"chat": [(m["role"], m["content"]) for m in entry["conversation"]]})
        for number, entry in enumerate(json.loads((folder / "filtered_inter_turns.json").read_bytes()))
    ]


def read_personamem(folder: Path) -> list[Conversation]:
    """The documents of `documents.json.gz`, each one session."""
    chats = []
    for document in json.loads(gzip.decompress((folder / "documents.json.gz").read_bytes())):
        _, *pieces = _PERSONAMEM_TURN.split(document["content"])
        turns = [(role.lower(), text.strip()) for role, text in zip(pieces[::2], pieces[1::2], strict=True)]
        chats.append(_chat("PersonaMem", document["id"], {"chat": turns}))
    return chats


def read_memorybank(folder: Path) -> list[Conversation]:
    """The users of `memory_bank_cn.json`, with a session for each day."""
    chats = []
    for name, user in json.loads((folder / "memory_bank_cn.json").read_bytes()).items():
        days = {
            day: [turn for each in exchanges for turn in (("user", each["query"]), ("assistant", each["response"]))]
            for day, exchanges in user["history"].items()
        }
        chats.append(_chat("MemoryBank", name.strip(), days, dated=True))
    return chats


def _entries(folder: Path, part: str) -> Iterable[tuple[str, dict[str, Any]]]:
    files = sorted(folder.glob(f"**/{part}/*.json"))
    if not files:
        raise FileNotFoundError(f"{folder} holds no {part}/*.json")
    for file in files:
        for number, entry in enumerate(json.loads(file.read_bytes())):
            yield f"{file.stem}-{number}", entry


def _chat(dataset: str, name: str, sessions: dict[str, list[tuple[str, str]]], *, dated: bool = False) -> Conversation:
    """With `dated`, a session's name is its day."""
    messages = {}
    for session, turns in sessions.items():
        at = datetime.fromisoformat(session).replace(tzinfo=UTC) if dated else _UNDATED
        messages[session] = [
            Message.model_validate({"role": role, "content": text, "id": f"{session}:{number}", "at": at})
            for number, (role, text) in enumerate(turns)
        ]
    return Conversation(dataset, name, messages, [])
