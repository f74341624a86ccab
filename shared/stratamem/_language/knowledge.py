"""Loads the alternatives, topics and life events of `words/`, and finds their phrases among a statement's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from stratamem._language.lexicon import CHANGES, entries, key, load

Needs = Literal["nothing", "began", "now", "switch", "never"]
T = TypeVar("T")
_UNSAID = frozenset(("of", "by"))
_SYNONYMS = {key(word): key(base) for base, words in CHANGES["same"].items() for word in entries(words)}


def plain(word: str) -> str:
    """One key for the keys of "allergy" and "allergic"."""
    return _SYNONYMS.get(word, word)


class Finder(Generic[T]):
    """Phrases, each with what it stands for. Chinese ones are found however the words were cut."""

    def __init__(self) -> None:
        self._by_first: dict[str, list[tuple[tuple[str, ...], T]]] = {}
        self._by_character: dict[str, list[tuple[str, T]]] = {}

    def add(self, phrase: str, meaning: T) -> None:
        if "\u4e00" <= phrase[-1] <= "\u9fff":
            self._by_character.setdefault(phrase[0], []).append((phrase, meaning))
        words = tuple(plain(key(word)) for word in phrase.split() if word not in _UNSAID)
        self._by_first.setdefault(words[0], []).append((words, meaning))

    def find(self, words: Sequence[str]) -> Iterator[tuple[T, range]]:
        """Each meaning, with the positions of the words that give it."""
        for index, word in enumerate(words):
            for phrase, meaning in self._by_first.get(word, ()):
                if tuple(words[index : index + len(phrase)]) == phrase:
                    yield meaning, range(index, index + len(phrase))
            if not word.isascii():
                yield from self._find_inside(words, index)

    def _find_inside(self, words: Sequence[str], index: int) -> Iterator[tuple[T, range]]:
        for offset, character in enumerate(words[index]):
            for phrase, meaning in self._by_character.get(character, ()):
                text, end = words[index][offset:], index + 1
                while len(text) < len(phrase) and end < len(words):
                    text, end = text + words[end], end + 1
                # One character is a word only at an end of a short one: 租房, but not 出租车.
                alone = len(phrase) > 1 or len(words[index]) < 3
                if alone and text.startswith(phrase):
                    yield meaning, range(index, end)


@dataclass(frozen=True, slots=True)
class Alternatives:
    """`words/alternatives.toml` explains the fields."""

    name: str
    needs: Needs
    needs_about: bool
    same_topic: bool
    sorts: tuple[frozenset[str], ...]
    includes: frozenset[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Milestone:
    """`words/milestones.toml` explains the fields."""

    name: str
    slots: frozenset[str]
    by_slots: frozenset[str]


CLASSES: list[Alternatives] = []
CLASS_WORDS: Finder[tuple[Alternatives, str, str]] = Finder()
"""A class, the field that lists the phrase, and the member that it names."""
for _name, _table in load("alternatives").items():
    _class = Alternatives(
        _name,
        _table["needs"],
        _table.get("needs_about", False),
        _table.get("same_topic", False),
        tuple(frozenset(plain(key(word)) for word in entries(sort)) for sort in _table.get("sorts", ())),
        frozenset((wide, each) for wide, text in _table.get("includes", {}).items() for each in entries(text)),
    )
    CLASSES.append(_class)
    for _field in ("kinds", "about", "members", "maybe"):
        for _entry in entries(_table.get(_field, "")):
            for _alias in _entry.split("="):
                CLASS_WORDS.add(_alias, (_class, _field, _entry.partition("=")[0]))

TOPIC_WORDS: Finder[str] = Finder()
for _name, _text in load("topics").items():
    for _entry in entries(_text):
        TOPIC_WORDS.add(_entry, _name)

MILESTONES: list[Milestone] = []
MILESTONE_WORDS: Finder[tuple[Milestone, str]] = Finder()
"""A life event, and the field that lists the phrase."""
for _name, _table in load("milestones").items():
    MILESTONES.append(Milestone(_name, *(frozenset(entries(_table.get(f, ""))) for f in ("slots", "by_slots"))))
    for _field in ("happened", "so", "ends", "undoes", "unless"):
        for _entry in entries(_table.get(_field, "")):
            MILESTONE_WORDS.add(_entry, (MILESTONES[-1], _field))
