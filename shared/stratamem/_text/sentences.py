"""Finds where the sentences of a text begin and end, in English and Chinese."""

import re

from stratamem._priority import yielding

_END = re.compile(
    r"[\n\r\u2028\u2029]"
    r"|[。！？；।؟][。！？!?]*+[”’」』）)\"]*+"
    r"|(?<![.!?…])(?P<stop>[.!?…]++)[\"'”’)\]*_]*+(?=\s|$|(?<=[!?])[\u4e00-\u9fff])"
    r"|(?<=[\u4e00-\u9fff])\.(?=[\u4e00-\u9fff])"
)
# A full stop after these never ends a sentence.
_LEADS_ON = re.compile(r"(?<![\w.'’])(?:(?i:mr|mrs|dr|prof|mt|vs|cf|e\.g|i\.e|approx)|Ms|St|[A-HJ-Z])\Z")
# After these it ends one only before a capital.
_MAY_END = re.compile(
    r"(?<![\w'’])(?:etc|inc|ltd|co|corp|jr|sr|st|ave|dept|fig|vol|[a-z]\.[a-z]|ph\.d"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\Z",
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"[\s#*]*\d{1,3}")
_NEXT = re.compile(r"[ \t]{0,8}(.?)", re.DOTALL)
_LOOK_BACK = 12


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The `(start, end)` of each sentence, without the white space around it. A line break always ends one."""
    spans = []
    start = 0
    for match in yielding(_END.finditer(text), every=200):
        if not match["stop"] or _ends_sentence(text, start, match):
            spans.append(trimmed(text, start, match.end()))
            start = match.end()
    spans.append(trimmed(text, start, len(text)))
    return [(first, last) for first, last in spans if first < last]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without its leading and trailing white space."""
    piece = text[start:end].lstrip()
    start = end - len(piece)
    return start, start + len(piece.rstrip())


def _ends_sentence(text: str, start: int, match: re.Match[str]) -> bool:
    upcoming = _NEXT.match(text, match.end())
    following = upcoming[1] if upcoming else ""
    stop = match["stop"]
    if stop != ".":
        trails_off = stop[-1] in ".…"
        quoted = match.end() > match.end("stop")
        return not ((trails_off or quoted) and following.islower())
    before = text[max(start, match.start() - _LOOK_BACK) : match.start()]
    if _LEADS_ON.search(before) or (match.start() - start <= _LOOK_BACK and _LIST_NUMBER.fullmatch(before)):
        return False
    return following.isupper() or not _MAY_END.search(before)
