"""Gathers the messages and the pairs to train on."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from stratamem._reader.inputs import question_in
from stratamem._reader.third_person import third_person
from training import public
from training.markup import Fact, Message, conversations, groups

_DATA = Path(__file__).parent / "data"
_MIRRORED = {"same": "same", "more": "less", "less": "more"}
# Notes, corrections and an LLM's facts are in the third person.
_THIRD_PERSON_SHARE = 0.12
_MIRRORED_SHARE = 0.3
_NEIGHBOUR_SHARE = 0.45
_STRANGERS = 1800

Said = tuple[str, bool]
"""A fact's words, and whether they are the assistant's."""


class Pair(NamedTuple):
    earlier: Said
    later: Said
    verdict: str
    file: str


def messages(public_folder: Path | None) -> list[Message]:
    found = [message for path in _files("messages") for each in conversations(path) for message in each]
    grouped = (group for path in _files("pairs") for group in groups(path))
    found += [each for group in grouped for each in (group.earlier, *(m for _, m in group.later)) if each.facts]
    return found + (public.labelled(public_folder) if public_folder else [])


def pairs(chance: random.Random) -> list[Pair]:
    found = []
    for path in _files("pairs"):
        for group in groups(path):
            for verdict, later in group.later:
                sides = [_reworded(_chosen(each), chance) for each in (group.earlier, later)]
                found.append(Pair(sides[0], sides[1], verdict, path.stem))
                if verdict in _MIRRORED and chance.random() < _MIRRORED_SHARE:
                    found.append(Pair(sides[1], sides[0], _MIRRORED[verdict], path.stem))
    found += [pair for pair in _neighbours() if chance.random() < _NEIGHBOUR_SHARE]
    return found + chance.sample(list(_strangers(chance)), _STRANGERS)


def said(message: Message, fact: Fact) -> Said:
    asked = question_in(message.previous.text) if "answer" in fact.flags and message.previous else ""
    return f"{asked} {message.words(fact)}".strip(), message.speaker == "A"


def _chosen(message: Message) -> Said:
    fact = min(message.facts, key=lambda fact: "again" not in fact.flags, default=None)
    return said(message, fact) if fact else (message.text, message.speaker == "A")


def _reworded(words: Said, chance: random.Random) -> Said:
    text, assistant = words
    turned = None if assistant or chance.random() > _THIRD_PERSON_SHARE else third_person(text.rstrip(".。"), None)
    return turned or text, assistant


def _neighbours() -> Iterator[Pair]:
    """Facts on one topic from one conversation, where the later changes nothing. In use, most pairs are like these."""
    for path in _files("messages"):
        for conversation in conversations(path):
            facts = [(message, fact) for message in conversation for fact in message.facts]
            for (first, earlier), (second, later) in combinations(facts, 2):
                one_voice = {first.speaker, second.speaker} != {"U", "V"}
                if one_voice and earlier.topic == later.topic and "again" not in later.flags:
                    yield Pair(said(first, earlier), said(second, later), "keeps", "conversations")


def _strangers(chance: random.Random) -> Iterator[Pair]:
    """Facts of one class and language on different topics. They are often worded alike, and change nothing."""
    alike = defaultdict(list)
    for message in messages(None):
        for fact in message.facts:
            alike[fact.label, message.language].append((fact.topic, said(message, fact)))
    for (label, _), facts in alike.items():
        # One person has one job, whatever its topic.
        for (topic, earlier), (other, later) in pairwise(chance.sample(facts, len(facts))) if label != "who" else ():
            if topic != other:
                yield Pair(earlier, later, "apart", "strangers")


def _files(kind: str) -> list[Path]:
    return sorted((_DATA / kind).glob("*.txt"))
