"""Loads the word lists in `words/`, and gives each word the key under which it is compared."""

import threading
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any, Literal

import Stemmer

from stratamem._language.claims import Exclusive
from stratamem._schemas.claims import Section
from stratamem._schemas.fields import FactKind

Sense = Literal["holds", "begins", "ends", "against"]
SENSES: tuple[Sense, ...] = ("holds", "begins", "ends", "against")


def load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("stratamem._language") / "words" / f"{name}.toml").read_text(encoding="utf-8"))


def entries(text: str) -> list[str]:
    """The items of a comma-separated list."""
    return [" ".join(item.split()) for item in text.split(",") if item.strip()]


ENGLISH = load("english")
_THINGS = load("things")
IRREGULAR = [tuple(forms.split(":")) for forms in ENGLISH["classes"]["irregular"].split()]
_BASE = {form: forms[0] for forms in IRREGULAR for form in forms[1:]}
_BASE |= {"am": "be", "is": "be", "are": "be", "has": "have", "does": "do", "goes": "go"}
_BASE |= {word: base for base, words in _THINGS["same"].items() for word in entries(words)}


class _Local(threading.local):
    """A stemmer keeps state while it works, and a lock around one could cross a fork while it is held."""

    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english")


_local = _Local()


@lru_cache(maxsize=20_000)
def key(word: str) -> str:
    """One form for a lower-case word's inflections and spellings."""
    word = _BASE.get(word) or _BASE.get(word.removesuffix("s")) or word
    if not word.isascii():
        return word
    return str(_local.stemmer.stemWord(word))


def alternatives(name: str) -> str:
    """An English word class, for use inside a regular expression."""
    return "|".join(ENGLISH["classes"][name].split())


def _keys(text: str) -> frozenset[str]:
    return frozenset(map(key, entries(text)))


GROUPS: Mapping[str, frozenset[str]] = {name: _keys(text) for name, text in _THINGS["groups"].items()}
GROUP_WORDS: Mapping[str, list[str]] = {name: entries(text) for name, text in _THINGS["groups"].items()}
_ENTITIES = load("entities")
_NAMES = _ENTITIES["names"]
KNOWN_PLACES = frozenset(" ".join(map(key, name.split("_"))) for name in _NAMES["place"].split())
NATIONALITIES = GROUPS["languages"] | frozenset(map(key, _ENTITIES["words"]["nationalities"].split()))
TOOLS = GROUPS["tools"] | frozenset(map(key, _NAMES["technology"].split()))
BEINGS = GROUPS["family"] | GROUPS["acquaintances"] | GROUPS["pets"]
SOMEONE = BEINGS | GROUPS["occupations"] | GROUPS["roles"] | {"love", "guy", "girl"}
"""What a person is called other than by name."""
FOOD_GROUP = {food: key(group) for group, foods in _THINGS["foods"].items() for food in _keys(f"{group},{foods}")}
FOODS_IN = {" ".join(map(key, name.split())): _keys(foods) for name, foods in _THINGS["narrower_foods"].items()}
CHANGES = load("changes")
CHANGE_WORDS: Mapping[str, frozenset[str]] = {name: _keys(text) for name, text in CHANGES["both"].items()} | {
    "switching": _keys(CHANGES["english"]["switching"])
}
JOB_SLOTS = ("job", "employer", "works_for")
VITAL_SLOTS = ("allergy", "diet", "condition")
"""Forgetting one of these can do harm."""
RULES_OUT = {key(diet): tuple(sorted(_keys(groups))) for diet, groups in _THINGS["rules_out"].items()}


@dataclass(frozen=True, slots=True)
class Slot:
    """What statements about one thing, such as a home, have in common. `words/slots.toml` explains the fields."""

    kind: FactKind = "statement"
    section: Section | None = None
    exclusive: Exclusive | None = None
    predicate: str | None = None
    opposite: str | None = None
    entity: str = "thing"


_SLOTS = load("slots")
SLOTS = {
    name: Slot(**{field: value for field, value in table.items() if field in Slot.__dataclass_fields__})
    for name, table in _SLOTS.items()
}


def slot_phrases(field: str) -> dict[str, str]:
    """Each phrase that the slots list under `field`, with its slot."""
    return {phrase: name for name, table in _SLOTS.items() for phrase in entries(table.get(field, ""))}
