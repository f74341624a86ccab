"""Sorts texts by script, as far as embedding models differ in what they read."""

import re

from stratamem._text.terms import HAN, mostly_non_latin

LATIN_ONLY = frozenset({"latin"})
_HAN = re.compile(f"[{HAN}]")


def script_of(text: str) -> str:
    """`latin`, `han` or `other`."""
    if not mostly_non_latin(text):
        return "latin"
    return "han" if _HAN.search(text) else "other"
