"""Searches a text of any length a window at a time, since one call of a pattern holds the interpreter's lock.

`reach` is how many characters past the start of a match the pattern may look. Within it, the results are those of `re`.
"""

import re
from collections.abc import Callable, Iterator

from stratamem._priority import yield_to_requests

_REACH = 500
_REACHES_A_WINDOW = 4


def search(pattern: re.Pattern[str], text: str, position: int = 0, reach: int = _REACH) -> re.Match[str] | None:
    while (end := position + _REACHES_A_WINDOW * reach) + reach < len(text):
        match = pattern.search(text, position, end + reach)
        if match and match.start() < end:
            return match
        position = end
        yield_to_requests()
    return pattern.search(text, position)


def find_all(pattern: re.Pattern[str], text: str, reach: int = _REACH) -> Iterator[re.Match[str]]:
    position = 0
    while position <= len(text) and (match := search(pattern, text, position, reach)):
        yield match
        position = max(match.end(), match.start() + 1)


def sub(pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], text: str, reach: int = _REACH) -> str:
    pieces, position = [], 0
    for match in find_all(pattern, text, reach):
        pieces += [text[position : match.start()], replace(match)]
        position = match.end()
    return "".join([*pieces, text[position:]])
