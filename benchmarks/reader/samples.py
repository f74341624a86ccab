"""Draws facts and retirements from whole conversations for a model to label, and scores the labels."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from benchmarks.datasets import Conversation, read_beam
from benchmarks.facts import cited_turns
from benchmarks.reader import sets
from benchmarks.reader.measures import Rows, Run, share
from stratamem import MemoryItem

_FACTS, _RETIREMENTS = 300, 200
_MAX_TURNS = 300
_QUESTIONS = {
    "right": "Retirements that are right",
    "allergy_lost": "Retirements that lose an allergy",
    "true": "Facts that are true to their turns",
    "clear": "Facts that make sense alone",
}


def draw(run: Run, file: Path) -> None:
    """Each line of `file` has questions whose answer is null, for the labeller to set to true or false."""
    longer = (*read_beam(run.folder / "beam")[:2], *sets.realmem(run.folder / "realmem"))
    run.whole += run.read([*map(_opening, longer), *sets.scenarios(run.folder / "starter/scenarios.json")])
    facts, retirements = defaultdict(list), defaultdict(list)
    for conversation, found in run.whole:
        by_id = {fact.id: fact for fact in found}
        for fact in found:
            shown = _shown(conversation, fact)
            facts[conversation.dataset].append({**shown, "true": None, "clear": None})
            if later := by_id.get(fact.superseded_by or ""):
                row = {**shown, "ended_by": _shown(conversation, later), "right": None, "allergy_lost": None}
                retirements[conversation.dataset].append(row)
    rows = (*_evenly(retirements, _RETIREMENTS), *_evenly(facts, _FACTS))
    file.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def score(file: Path) -> Rows:
    rows = [json.loads(line) for line in file.read_bytes().splitlines()]
    for question, name in _QUESTIONS.items():
        yield f"{name}, model-labelled", share(row[question] for row in rows if row.get(question) is not None)


def _opening(conversation: Conversation) -> Conversation:
    kept, left = {}, _MAX_TURNS
    for name, messages in conversation.sessions.items():
        if left > 0:
            kept[name], left = messages, left - len(messages)
    return replace(conversation, sessions=kept)


def _shown(conversation: Conversation, fact: MemoryItem) -> dict[str, Any]:
    turns = list(cited_turns(conversation, fact))
    return {"set": conversation.dataset, "fact": fact.text, "kind": fact.kind, "turns": turns}


def _evenly(by_set: Mapping[str, list[dict[str, Any]]], size: int) -> Iterator[dict[str, Any]]:
    """So that the wordiest set does not fill the sample."""
    shuffled = (random.Random(0).sample(rows, len(rows)) for rows in by_set.values())
    return islice((row for one_each in zip_longest(*shuffled) for row in one_each if row), size)
