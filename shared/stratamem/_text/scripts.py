"""Sorts texts by script."""

import re

from stratamem._text.terms import HAN, mostly_non_latin

LATIN_ONLY = frozenset({"latin"})
_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile("[A-Za-z]+")


def script_of(text: str) -> str:
    """`latin`, `han` or `other`."""
    if not mostly_non_latin(text):
        return "latin"
    return "han" if _HAN.search(text) else "other"


def is_chinese(text: str) -> bool:
    """A Chinese name in an English sentence does not make it so."""
    return not text.isascii() and len(_HAN.findall(text)) > 1.5 * len(_LATIN_WORD.findall(text))
