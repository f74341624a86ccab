"""Searches a text of any length a window at a time, since one call of a pattern holds the interpreter's lock."""

import re
from collections.abc import Iterator

from stratamem._priority import yield_to_requests

_WINDOW_CHARS = 2000
_MAX_MATCH_CHARS = 500


def search(pattern: re.Pattern[str], text: str, position: int = 0) -> re.Match[str] | None:
    """Like `pattern.search`, for a pattern that looks no more than 500 characters ahead."""
    while (end := position + _WINDOW_CHARS) + _MAX_MATCH_CHARS < len(text):
        match = pattern.search(text, position, end + _MAX_MATCH_CHARS)
        if match and match.start() < end:
            return match
        position = end
        yield_to_requests()
    return pattern.search(text, position)


def find_all(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    position = 0
    while position <= len(text) and (match := search(pattern, text, position)):
        yield match
        position = max(match.end(), match.start() + 1)
