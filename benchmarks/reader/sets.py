"""The reader's test sets. Every other item of each belongs to its development part, and the rest to its test part."""

import gzip
import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.datasets import Conversation
from stratamem._schemas.messages import Message

DATA = Path(__file__).parents[1] / "data"
_START = datetime(2025, 2, 12, 12, tzinfo=UTC)
_Item = TypeVar("_Item")


class Typed(NamedTuple):
    language: str
    key_words: str
    previous: str
    message: str


class Update(NamedTuple):
    language: str
    old_value: str
    earlier: str
    update: str
    look_alike: str


def half(items: Sequence[_Item], part: str) -> Sequence[_Item]:
    return items[part == "test" :: 2]


def typed(part: str) -> Sequence[Typed]:
    return half([Typed(*row) for row in _rows("typed_messages.tsv")], part)


def updates(part: str) -> Sequence[Update]:
    return half([Update(*row) for row in _rows("passing_updates.tsv")], part)


def _rows(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (DATA / name).read_text("utf-8").splitlines()]


def sessions(*each: Sequence[tuple[str, str]]) -> Conversation:
    """Of turns by their role and text, with two months between sessions. A message's id is `session:turn`."""
    made = {
        str(number): [
            Message.model_validate(
                {"role": role, "content": text, "id": f"{number}:{place}", "at": _START + timedelta(days=60 * number)}
            )
            for place, (role, text) in enumerate(turns)
            if text
        ]
        for number, turns in enumerate(each)
    }
    return Conversation("", "", made, [])


def msc(folder: Path, part: str) -> Sequence[tuple[Conversation, set[str]]]:
    """Each chat, with the ids of the turns in which people found something worth keeping."""
    found = []
    for number, line in enumerate(gzip.decompress((folder / "session_2_valid.jsonl.gz").read_bytes()).splitlines()):
        turns = json.loads(line)["dialog"]
        messages = [
            Message(role="user", name=("Alex", "Sam")[place % 2], content=turn["text"], id=str(place), at=_START)
            for place, turn in enumerate(turns)
        ]
        kept = {str(place) for place, turn in enumerate(turns) if turn.get("persona_text")}
        found.append((Conversation("MSC", str(number), {"chat": messages}, []), kept))
    return half(found, part)


def realmem(folder: Path) -> list[Conversation]:
    """Its last two people, whom training leaves out."""
    found = []
    for path in sorted(folder.glob("*.json.gz"))[-2:]:
        made = {}
        for number, session in enumerate(json.loads(gzip.decompress(path.read_bytes()))["dialogues"]):
            at = datetime.fromisoformat(session["current_time"][:10]).replace(tzinfo=UTC)
            made[str(number)] = [
                Message(role=turn["speaker"].lower(), content=turn["content"], id=f"{number}:{place}", at=at)
                for place, turn in enumerate(session["dialogue_turns"])
            ]
        found.append(Conversation("RealMem", path.name, made, []))
    return found


def scenarios(file: Path) -> list[Conversation]:
    made: dict[str, dict[str, list[Message]]] = {}
    for job in json.loads(file.read_bytes())["jobs"].values():
        for session in job["sessions"]:
            said = (each for each in session["messages"] if each["role"] in ("user", "assistant") and each["content"])
            made.setdefault(session["user_id"], {})[session["session_id"]] = [
                Message(role=each["role"], name=each.get("name"), content=each["content"], at=each["at"], id=str(place))
                for place, each in enumerate(said)
            ]
    return [Conversation("scenarios", name, each, []) for name, each in made.items()]
