"""English words that more than the reader goes by, in lower case."""

import tomllib
from importlib.resources import files

_LISTS = tomllib.loads(files("stratamem._text").joinpath("word_lists.toml").read_text("utf-8"))
FILLERS = frozenset[str](_LISTS["fillers"].split())
GIVEN_NAMES = frozenset[str](_LISTS["given_names"].split())
REPORTING_VERBS = tuple[str, ...](_LISTS["reporting"].split())
