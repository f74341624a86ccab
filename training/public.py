"""Joins the labels in `data/public/` to the public text that they are for."""

import csv
import gzip
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from stratamem._text.sentences import sentence_spans
from training.markup import Message, parse

_LABELS = Path(__file__).parent / "data" / "public"
_PASSAGE_CHARS = 320
_DIGEST_CHARS = 12
_COUNT = re.compile(r"#(\d+)")
Chat = list[tuple[str, str]]
"""Each turn's speaker, `U`, `V` or `A`, and its text."""


def _json(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


def _rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def _in_turn(texts: Iterable[str], speakers: str) -> Chat:
    return [(speakers[number % 2], text) for number, text in enumerate(texts)]


def chats(folder: Path) -> Iterator[tuple[str, Chat]]:
    """With the name of their set. The last people of RealMem, Memora and LifeBench are kept for scoring."""
    for path in sorted(folder.glob("realmem/*.json.gz"))[:3]:
        for session in _json(path)["dialogues"]:
            yield "realmem", [(turn["speaker"][0], turn["content"]) for turn in session["dialogue_turns"]]
    for path in sorted(folder.glob("memora/weekly/*.sessions.jsonl.gz"))[:3]:
        for session in _rows(path):
            yield "memora", [(turn["speaker"][0].upper(), turn["message"]) for turn in session["conversation"]]
    for path in sorted(folder.glob("lifebench/*/agent_chat.json.gz"))[:2]:
        for session in _json(path):
            turns = (each for turn in session["conversation"].values() for each in turn.items())
            yield "lifebench", [(role[0].upper(), said["content"]) for role, said in turns if isinstance(said, dict)]
    for task in _rows(folder / "sde-bench/tasks.jsonl.gz"):
        turns = (turn for turn in task["conversations"] or () if isinstance(turn, dict))
        yield "sde-bench", [(turn["role"][0].upper(), turn["text"]) for turn in turns]
    for path in sorted(folder.glob("xpersona/*.json.gz")):
        for chat in _json(path):
            yield "xpersona", _in_turn((text for exchange in chat["dialogue"] for text in exchange), "UV")
    with gzip.open(folder / "synthetic-persona-chat/valid.csv.gz", "rt", encoding="utf-8") as file:
        for *_, chat in csv.reader(file):
            yield "synthetic-persona-chat", _in_turn(re.findall(r"User \d: (.+)", chat), "UV")
    for row in _rows(folder / "oasst/prompts.jsonl.gz"):
        yield "oasst", [("U", row["text"])]
    for person in json.loads((folder / "memorybank/memory_bank_cn.json").read_bytes()).values():
        for day in person["history"].values():
            yield "memorybank", _in_turn((turn[part] for turn in day for part in ("query", "response")), "UA")


def passages(chat: Chat) -> Iterator[Message]:
    """Each turn in runs of whole sentences, about as long as the reader takes at a time."""
    for (asker, asked), (speaker, text) in pairwise([("", ""), *chat]):
        previous = Message(asked, asker) if asked and asker != speaker else None
        limit = _PASSAGE_CHARS * len(text) // (len(text.encode()) or 1)
        runs: list[tuple[int, int]] = []
        for start, end in sentence_spans(text):
            runs.append((runs.pop()[0] if runs and end - runs[-1][0] <= limit else start, end))
        for number, (start, end) in enumerate(runs):
            yield Message(text[start:end], speaker, previous=None if number else previous)


def digest(message: Message) -> str:
    said = (message.speaker, message.text, message.previous and message.previous.text)
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()[:_DIGEST_CHARS]


def labelled(folder: Path) -> list[Message]:
    """Raises `ValueError` if the folder lacks any of the text."""
    marks = {
        line[:_DIGEST_CHARS]: (path.stem, line[_DIGEST_CHARS + 1 :])
        for path in sorted(_LABELS.glob("*.txt"))
        for line in path.read_text("utf-8").splitlines()
    }
    found = []
    for message in (message for _, chat in chats(folder) for message in passages(chat)):
        if label := marks.pop(digest(message), None):
            message.file, marked = label
            blank = parse(_COUNT.sub(lambda count: "x" * int(count[1]), marked), message.speaker)
            message.facts, message.anchors, message.mentions = blank.facts, blank.anchors, blank.mentions
            found.append(message)
    if marks:
        raise ValueError(f"{folder} lacks the text of {len(marks)} labelled messages")
    return found
