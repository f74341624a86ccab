"""Compares two wordings by their words alone, with no reader and no model. Pure."""

import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from importlib.resources import files

from stratamem._llm.grounding import WORDS, units
from stratamem._text.terms import HAN, fold

LISTS = tomllib.loads(files("stratamem._pipeline").joinpath("words.toml").read_text("utf-8"))
WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:['’][^\W_{HAN}]+)?")
"""Chinese goes by character, since two wordings are rarely cut into the same words."""

_DENIAL = re.compile(LISTS["denial"])
_AMOUNTS = units(f"{LISTS['amounts']} {WORDS['months']}")
_MIN_SIMILARITY = 0.75
_MIN_CHARS = 3


def denials(text: str) -> int:
    return len(_DENIAL.findall(fold(text)))


def is_amount(unit: str) -> bool:
    """A number, a rank or a time."""
    return unit in _AMOUNTS or any(map(str.isdigit, unit))


def resembles(unit: str, others: Collection[str]) -> bool:
    """Whether it is one of the others, but for a typo or an abbreviation."""
    if unit in others or len(unit) < _MIN_CHARS:
        return unit in others
    words = [other for other in others if len(other) >= _MIN_CHARS]
    return any(
        unit.startswith(other) or other.startswith(unit) or sorted(other) == sorted(unit) for other in words
    ) or bool(get_close_matches(unit, words, 1, _MIN_SIMILARITY))
