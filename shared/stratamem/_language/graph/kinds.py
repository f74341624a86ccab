"""The type of a name or a noun phrase, as far as its own words tell."""

import re

from stratamem._language.chinese.script import simplified
from stratamem._language.lexicon import FOOD_GROUP, GROUP_WORDS, GROUPS, key, load
from stratamem._text.word_lists import GIVEN_NAMES

LISTS = load("entities")
UNTYPED = "thing"


def listed(table: str, name: str) -> frozenset[str]:
    return frozenset(item.replace("_", " ") for item in LISTS[table][name].split())


def by_word(table: str) -> dict[str, str]:
    """Each entry of the table's lists, with the name of its list."""
    return {item: name for name in LISTS[table] for item in listed(table, name)}


_NAMES = (
    dict.fromkeys(GROUP_WORDS["tools"], "technology")
    | dict.fromkeys(GROUP_WORDS["regions"], "place")
    | dict.fromkeys(GROUP_WORDS["languages"], "language")
    | dict.fromkeys(GIVEN_NAMES, "person")
    | by_word("names")
)
_NOUNS = dict.fromkeys(FOOD_GROUP, "food") | dict.fromkeys(GROUPS["pets"], "animal")
_MAX_NOUN_CHARS = 32
_HEADS = by_word("heads")
_OF_NAMES = ("organization", "place", "event", "technology", "work")
_PLACE_STARTS = listed("words", "place_starts")
_LIKE_CODE = re.compile(r"\.(?:js|py|io|net)$|SQL|[a-z](?:DB|JS|API|CSS)$")


def of_name(name: str) -> str | None:
    low = name.lower()
    if known := _NAMES.get(low) or _NAMES.get(low.rstrip("0123456789")):
        return known
    words = low.partition(" of ")[0].split() or [low]
    if (head := _head(words[-1])) in _OF_NAMES and (len(words) > 1 or " of " in low or head == "event"):
        return head
    if words[0] in _PLACE_STARTS:
        return "place"
    first = _NAMES.get(words[0].partition("-")[0])
    if first == "technology" or _LIKE_CODE.search(name):
        return "technology"
    return first if first == "person" and len(words) <= 3 and " of " not in low else None


def of_noun(phrase: str) -> str | None:
    """None if it is no known kind of thing."""
    if phrase.isascii() or " " in phrase:
        endings = phrase.lower().split()[-1:]
    else:
        endings = [simplified(phrase[-size:]).lower() for size in range(min(len(phrase), _MAX_NOUN_CHARS), 0, -1)]
    kinds = (_head(word) or _NOUNS.get(key(word)) for word in endings)
    return next(filter(None, kinds), None)


def _head(word: str) -> str | None:
    return next((_HEADS[form] for form in singulars(word) if form in _HEADS), None)


def singulars(word: str) -> tuple[str, ...]:
    """The word, and what it may be the plural of. A stem would also make "booking" a book."""
    if not word.endswith("s"):
        return (word, "child") if word == "children" else (word,)
    return word, word[:-1], word.removesuffix("es"), word.removesuffix("ies") + "y"
