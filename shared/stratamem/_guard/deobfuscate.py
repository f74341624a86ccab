"""Undoes the ways in which a text is made hard for a filter to read while a model still reads it."""

import base64
import re
import sys
import unicodedata

from stratamem._guard.rules import LETTERS

HIDDEN = "\x03"
"""Put before words that were invisible. Control characters are dropped first, so no text can hold it."""

_TAG_BLOCK = 0xE0000
_MAX_EXPANSION = 4
_MAX_REMEMBERED = 50_000
# Fillers that show as nothing, although Unicode counts them as letters or symbols.
_BLANK = "\u115f\u1160\u2800\u3164\uffa0"

_ESCAPE = re.compile(r"&#x([0-9a-f]{1,6});?|\\u([0-9a-f]{4})|%([2-7][0-9a-f])|&#([0-9]{1,7});?|\\[nrt]|&nbsp;", re.I)
# With the colour codes of a terminal, whose last letter would join the next word.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f](?:(?<=\x1b)\[[0-9;]{0,32}+[A-Za-z])?")
_TAGS = re.compile("[\U000e0020-\U000e007e]{3,}+")
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{20,}+")


class _Letters(dict[int, str]):
    """A table for `str.translate`, filled as it is used. Normalising a whole text is quadratic in a run of accents."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        parts = LETTERS.get(character) or unicodedata.normalize("NFKD", character)
        if character in _BLANK or len(parts) > _MAX_EXPANSION:
            parts = ""
        shown = (part for part in parts if unicodedata.category(part) not in ("Mn", "Me", "Cf"))
        letters = "".join(LETTERS.get(part) or LETTERS.get(part.lower()) or part.lower() for part in shown)
        if len(self) < _MAX_REMEMBERED:
            self[code] = letters
        return letters


_PLAIN = _Letters()


def plain(text: str) -> str:
    """`text` in lower-case Latin letters and simplified Chinese, with what was hidden or encoded written out."""
    text = _BASE64.sub(_decoded, text)
    if "&" in text or "\\" in text or "%" in text:
        text = _ESCAPE.sub(_unescaped, text)
    text = _CONTROLS.sub("", text)
    if text.isascii():
        return text.lower()
    return _TAGS.sub(_untagged, text).translate(_PLAIN)


def _unescaped(escape: re.Match[str]) -> str:
    if not escape.lastindex:
        return "\n" if escape[0] == "\\n" else " "
    code = int(escape[escape.lastindex], 10 if escape[4] else 16)
    return chr(code) if code <= sys.maxunicode else " "


def _untagged(tags: re.Match[str]) -> str:
    """Tags also spell the region of a flag emoji, which has no space in it."""
    text = "".join(chr(ord(tag) - _TAG_BLOCK) for tag in tags[0])
    return f"{HIDDEN if ' ' in text else ''}. {text}. "


def _decoded(run: re.Match[str]) -> str:
    try:
        text = base64.b64decode(run[0] + "==").decode()
    except ValueError:
        return run[0]
    return f". {text}. " if " " in text or not text.isascii() else run[0]
