"""A file's JSON values, each with its line. A list is read an item at a time, so its size does not matter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TextIO

import ijson

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers import limits
from stratamem_services.importers.io.sources import of_bytes
from stratamem_services.importers.io.text import encoding_of, text_of

# Files joined with `cat` carry byte order marks between their values, and old DOS tools end one with Ctrl-Z.
_LITTER = re.compile(r"\ufeff(?:(?<=^.)|(?<=[}\]].)(?=[\[{]))|\x1a")
# Exports hold emoji that were cut in half, which ijson refuses. An escape that a block's end may have cut waits.
_ESCAPE = r"\\\\|\\ud[89ab]..\\ud[c-f]..|(?P<half>\\ud[89a-f][0-9a-f]{2})"
_ESCAPES = re.compile(_ESCAPE, re.IGNORECASE)
_ESCAPES_OR_CUT = re.compile(rf"(?P<cut>\\.{{0,10}}\Z)|{_ESCAPE}", re.IGNORECASE)
_BLOCK = 2**20
_MAX_DEPTH = 500


@dataclass(frozen=True)
class Item:
    value: object
    line: int
    last_line: int
    # The line on which its list starts, and its number there. An item that stands alone has number 0.
    list_line: int
    number: int


def json_values(content: bytes) -> list[tuple[int, object]]:
    """One value for a JSON file and one a line for JSON Lines, so neither needs a file name to be told apart."""
    source = of_bytes(content)
    with text_of(source, encoding_of(source, None)) as text:
        return [(item.line, item.value) for item in _Items(text, unpack_lists=False)]


def json_items(text: TextIO) -> Iterator[Item]:
    """The file's values, with the items of a list in the list's place."""
    return iter(_Items(text, unpack_lists=True))


class _Items:
    """ijson knows no lines, so it is fed at most one at a time."""

    def __init__(self, text: TextIO, *, unpack_lists: bool) -> None:
        self._text, self._unpack_lists = text, unpack_lists
        self._line = self._item_line = 1
        # In characters from the start of the file.
        self._offset = self._item_offset = 0
        self._depth = self._list_line = 0

    def __iter__(self) -> Iterator[Item]:
        builder, number = ijson.ObjectBuilder(), 0
        for event, value in self._events():
            if not self._depth:
                self._item_line, self._item_offset = self._line, self._offset
                if event == "end_array" or (event == "start_array" and self._unpack_lists and not self._list_line):
                    self._list_line, number = self._line if event == "start_array" else 0, 0
                    continue
            builder.event(event, float(value) if isinstance(value, Decimal) else value)
            self._depth += event.startswith("start") - event.startswith("end")
            if self._depth > _MAX_DEPTH:
                raise InvalidInputError(f"line {self._item_line}: is nested too deeply")
            if not self._depth:
                number += bool(self._list_line)
                yield Item(builder.value, self._item_line, self._line, self._list_line or self._item_line, number)
                builder = ijson.ObjectBuilder()

    def _events(self) -> Iterator[tuple[str, Any]]:
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, multiple_values=True)
        begun, piece = False, ""
        try:
            for following in _pieces(self._text):
                self._line += piece.endswith("\n")
                if self._unpack_lists and self._offset - self._item_offset > limits.MAX_VALUE_CHARS:
                    most = f"{limits.MAX_VALUE_CHARS:,} characters"
                    raise InvalidInputError(f"line {self._item_line}: one JSON value may have at most {most}")
                piece, begun = following, begun or not following.isspace()
                self._offset += len(piece)
                parser.send(piece.encode(errors="replace"))
                yield from events
                events.clear()
            if begun:
                parser.close()
        except ijson.JSONError as error:
            yield from events
            (report,) = error.args
            raise self._refusal(report if isinstance(report, str) else report.decode(errors="ignore"), piece) from None
        except (SystemError, ArithmeticError):
            # This is how ijson's C backend fails on a number that Python will not convert.
            raise InvalidInputError(f"line {self._line}: holds a number with too many digits") from None
        yield from events

    def _refusal(self, report: str, piece: str) -> InvalidInputError:
        cause, _, excerpt = report.partition("\n")
        line, cause = self._line, cause.partition(": ")[2].rstrip(".") or cause
        if "EOF" in cause:
            unclosed = "its list" if self._list_line else f"the value of line {self._item_line}"
            cause = f"the file ends before {unclosed} does"
        elif self._depth and not self._list_line and line == self._item_line + 1 and piece.startswith('{"'):
            # A cut line of JSON Lines is noticed only in the next one, which is not at fault.
            line, cause = self._item_line, "the line ends before its object does"
        elif near := excerpt.partition("\n")[0].strip():
            cause += f", near {near!r}"
        return InvalidInputError(f"line {line}: is not valid JSON: {cause}")


def _pieces(text: TextIO) -> Iterator[str]:
    """Lines, and long ones in blocks."""
    waiting = ""

    def mended(escape: re.Match[str]) -> str:
        nonlocal waiting
        if escape.lastgroup == "cut":
            waiting = escape[0]
            return ""
        return "\ufffd" if escape["half"] else escape[0]

    while block := waiting + (more := text.readline(_BLOCK)):
        waiting = ""
        if piece := (_ESCAPES_OR_CUT if more else _ESCAPES).sub(mended, _LITTER.sub(" ", block)):
            yield piece
