"""Finds the everyday themes of `words/themes.toml` in a fact."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import rjieba

from stratamem._language.lexicon import entries, load
from stratamem._schemas.reader import CLEAR
from stratamem._text.terms import HAN, fold

_RUN = re.compile(f"[a-z0-9]+|[{HAN}]+")
_MAX_WORDS = 3
_MAX_CHARACTERS = 5
_HINT = 0.4
_EACH_FURTHER_WORD = 0.4


@dataclass(frozen=True, slots=True)
class Name:
    english: str
    chinese: str


@dataclass(frozen=True, slots=True)
class Theme:
    name: Name
    area: Name


_TABLE = load("themes")
GENERAL_WORDS = frozenset[str](_TABLE.pop("general").split())
_BACKGROUND_THEMES = frozenset(entries(_TABLE.pop("background")))
_ROWS: list[tuple[str, Name, str, str, str]] = [
    (name, Name(*area["area"]), row[0], row[1], row[2])
    for area in _TABLE.values()
    for name, row in area.items()
    if name != "area"
]
THEMES: Mapping[str, Theme] = {name: Theme(Name(name, chinese), area) for name, area, chinese, _, _ in _ROWS}


def _senses() -> dict[str, dict[str, float]]:
    senses: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for name, _, _, words, hints in _ROWS:
        for listed, weight in ((hints, _HINT), (words, CLEAR if name in _BACKGROUND_THEMES else 1.0)):
            for word in listed.split():
                senses[word][name] = weight
    return dict(senses)


_SENSES = _senses()


def themes_in(text: str) -> dict[str, float]:
    """How surely `text` is about each theme, the surest first. One word that means a theme gives it 1."""
    weights: defaultdict[str, list[float]] = defaultdict(list)
    for word in dict.fromkeys(_listed_words(fold(text))):
        for name, weight in _SENSES[word].items():
            weights[name].append(weight)
    total = {name: round(max(w) + _EACH_FURTHER_WORD * (sum(w) - max(w)), 2) for name, w in weights.items()}
    return dict(sorted(total.items(), key=lambda pair: -pair[1]))


def singular_forms(word: str) -> tuple[str, ...]:
    """The word, and what it could be the plural of."""
    if not word.endswith("s") or word.endswith("ss"):
        return (word,)
    if word.endswith("ies"):
        return word, word[:-1], f"{word[:-3]}y"
    return (word, word[:-1], word[:-2]) if word.endswith(("ses", "xes", "hes")) else (word, word[:-1])


def _listed_words(folded: str) -> Iterator[str]:
    runs = _RUN.findall(folded)
    start = 0
    while start < len(runs):
        length = 1
        if runs[start].isascii():
            for length in range(min(_MAX_WORDS, len(runs) - start), 0, -1):
                forms = singular_forms("-".join(runs[start : start + length]))
                if word := next((form for form in forms if form in _SENSES), None):
                    yield word
                    break
        else:
            yield from _listed_chinese(runs[start])
        start += length


def _listed_chinese(run: str) -> Iterator[str]:
    # A single character counts only where it is a whole word: 书 is a book, but 秘书 is a secretary.
    yield from (word for word in rjieba.cut(run, False) if len(word) == 1 and word in _SENSES)
    start = 0
    while start < len(run) - 1:
        pieces = (run[start : start + length] for length in range(_MAX_CHARACTERS, 1, -1))
        word = next((piece for piece in pieces if piece in _SENSES), "")
        if word:
            yield word
        start += len(word) or 1
