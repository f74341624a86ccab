"""Loads the guard's word lists and rules, and splits text into the tokens that they are written in."""

import re
import tomllib
from importlib.resources import files
from typing import TypedDict


class Doubtful(TypedDict):
    reason: str
    rules: list[str]
    excuse: str
    unless: str


_DATA = tomllib.loads(files("stratamem._guard").joinpath("rules.toml").read_text("utf-8"))

CONCEPTS: dict[str, str] = _DATA["concepts"]
COMPOUNDS: dict[str, list[str]] = _DATA["compounds"]
RULES: dict[str, list[str]] = _DATA["rules"]
DOUBTFUL: list[Doubtful] = _DATA["doubtful"]
FILLERS: list[str] = _DATA["reading"]["fillers"].split()
OFTEN_MISSPELT: list[str] = _DATA["reading"]["often_misspelt"].split()
LETTERS: dict[str, str] = {
    variant: group[0] for name in ("look_alikes", "traditional") for group in _DATA["reading"][name].split()
    for variant in group[1:]
}  # fmt: skip

# A word in Latin letters, one letter of any other script, or a mark that matters. Other marks only separate.
TOKEN = re.compile(
    r"""[a-z0-9]++(?:[@$][a-z0-9]++)*+|<!--|-->|<\||\|>|[!?;<>\[\]{}:,"'`=\n\x01-\x03]|\.(?!\w)|[^\W_]"""
)
