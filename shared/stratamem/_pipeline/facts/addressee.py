"""Whom a question in a chat of several people is put to."""

import re

from stratamem._text.terms import STOP_WORDS

_NAME = r"([A-Z][a-z]{1,20})"
_ADDRESSED = re.compile(
    rf", {_NAME}\?\s*\Z|(?:\A|[.!?] ){_NAME}[,:] (?:wh|how|do|did|are|have|can)[^.!?]*\?\s*\Z"
    r"|@(\w{2,30})[^.!?@]*\?\s*\Z"
)
_OPENERS = frozenset("anyway well okay wow hey hi yeah oh thanks cool nice great right btw".split())  # noqa: SIM905
_END_CHARS = 300
# "Mel" is Melanie.
_SHARED_LETTERS = 2


def asks_another(text: str, speaker: str) -> bool:
    """Whether `text` ends in a question to someone by name, who is not `speaker`."""
    match = _ADDRESSED.search(text[-_END_CHARS:])
    name = next(filter(None, match.groups())).lower() if match else ""
    if not name or name in STOP_WORDS | _OPENERS:
        return False
    return all(part[:_SHARED_LETTERS] != name[:_SHARED_LETTERS] for part in speaker.lower().split())
