"""A file's JSON values, each with its line. A list is read an item at a time, so its size does not matter."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers import limits
from stratamem_services.importers.io.sources import of_bytes
from stratamem_services.importers.io.text import encoding_of, text_of

# Files joined with `cat` carry byte order marks between their values, and old DOS tools end one with Ctrl-Z.
_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1a]*")
_BLOCK = 2**20
# A number, a word or an escape that the end of the buffer has cut is noticed this near to it.
_TOKEN_CHARS = 32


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
        cursor = _Cursor(text)
        values = []
        while cursor.peek():
            values.append((cursor.line, cursor.value(None)))
        return values


def json_items(text: TextIO) -> Iterator[Item]:
    """The file's values, with the items of a list in the list's place."""
    cursor = _Cursor(text)
    while start := cursor.peek():
        line = cursor.line
        if start != "[":
            yield Item(cursor.value(limits.MAX_VALUE_CHARS), line, cursor.line, line, 0)
            continue
        cursor.step()
        number = 0
        while cursor.peek() != "]":
            if number:
                cursor.comma()
            number += 1
            item_line = cursor.line
            yield Item(cursor.value(limits.MAX_VALUE_CHARS), item_line, cursor.line, line, number)
        cursor.step()


class _Cursor:
    def __init__(self, stream: TextIO) -> None:
        self.line = 1
        self._stream, self._text, self._at, self._ended = stream, "", 0, False
        # How much of the buffer's first line was dropped.
        self._column = 0
        # It takes NaN, Infinity and a raw tab in a string, which Python and pandas write and streaming parsers refuse.
        self._decoder = json.JSONDecoder(strict=False)

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            gap = _BETWEEN_VALUES.match(self._text, self._at)
            self._move(gap.end() if gap else self._at)
            if self._at < len(self._text) or self._ended:
                return self._text[self._at : self._at + 1]
            self._fill(None)

    def step(self) -> None:
        self._at += 1

    def comma(self) -> None:
        if (found := self.peek()) != ",":
            raise self._error(self._at, "Expecting ',' delimiter" if found else "the file ends before its list does")
        self.step()
        if self.peek() == "]":
            raise self._error(self._at, "a comma follows the last item")

    def value(self, max_chars: int | None) -> object:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if self._ended or not (self._near_end(error.pos) or error.msg.startswith("Unterminated")):
                    raise self._error(error.pos, error.msg.removesuffix(" at")) from None
            except RecursionError:
                raise InvalidInputError(f"line {self.line}: is nested too deeply") from None
            except ValueError:
                raise InvalidInputError(f"line {self.line}: holds a number with too many digits") from None
            else:
                if self._ended or not self._near_end(end):
                    self._move(end)
                    return value
            self._fill(max_chars)

    def _near_end(self, position: int) -> bool:
        return position > len(self._text) - _TOKEN_CHARS

    def _move(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _fill(self, max_chars: int | None) -> None:
        pending = len(self._text) - self._at
        if max_chars is not None and pending > max_chars:
            raise InvalidInputError(f"line {self.line}: one JSON value may have at most {max_chars:,} characters")
        # Growing fourfold keeps the repeated parsing of a long value linear.
        wanted = 3 * pending if max_chars is None else min(3 * pending, max_chars - pending)
        more = self._stream.read(max(_BLOCK, wanted))
        self._column = self._column_of(self._at) - 1
        self._text, self._at, self._ended = self._text[self._at :] + more, 0, not more

    def _column_of(self, position: int) -> int:
        line_end = self._text.rfind("\n", 0, position)
        return position - line_end + (self._column if line_end < 0 else 0)

    def _error(self, position: int, cause: str) -> InvalidInputError:
        line_end = self._text.find("\n", self._at, position + 1)
        if line_end >= 0 and self._text.startswith("\n{", line_end) and self._text.startswith('{"', self._at):
            # A cut line of JSON Lines is noticed only in the next one, which is not at fault.
            return InvalidInputError(f"line {self.line}: is not valid JSON: the line ends before its object does")
        line = self.line + self._text.count("\n", self._at, position)
        return InvalidInputError(f"line {line}, column {self._column_of(position)}: is not valid JSON: {cause}")
