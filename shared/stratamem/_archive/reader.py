"""Reads an archive line by line, gzipped or not, and as an editor may have saved it."""

import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import count
from typing import IO, Any, cast

from pydantic import BaseModel, ValidationError

from stratamem._archive.format import ANY_LINE, VERSION, End, Header, Line
from stratamem._schemas.errors import IncompatibleDataError, InvalidInputError, TooLargeError
from stratamem._schemas.fields import describe
from stratamem._schemas.json_values import has_too_many_values
from stratamem._schemas.reader import Reader
from stratamem._text.encoding import SAMPLE_BYTES, UNICODE, detect

_LINE_CHARS = 16_000_000
_NOT_AN_ARCHIVE = "is not the start of a file from `stratamem export`"


class _Start(BaseModel):
    """What the header of every version has."""

    stratamem: str
    version: int


def refusal(number: int, cause: str) -> InvalidInputError:
    return InvalidInputError(f"archive: line {number}: {cause}; nothing was imported")


def read_archive(source: IO[bytes], most_chars: int, reader: Reader) -> tuple[Header, Iterator[tuple[int, Line]]]:
    """The header, and the other lines with their numbers. Each call starts over, and leaves `source` open."""
    raw = _raw_lines(source, most_chars)
    number, first = next(raw, (1, b""))
    try:
        start = _Start.model_validate_json(first)
        if start.version > VERSION:
            raise IncompatibleDataError(
                f"archive: was written by a newer version of Stratamem (format {start.version}; this version reads up "
                f"to {VERSION}). Upgrade Stratamem to import it"
            )
        return Header.model_validate_json(first), _lines(raw, number, reader)
    except ValidationError:
        raise refusal(number, _NOT_AN_ARCHIVE) from None


def _lines(raw: Iterator[tuple[int, bytes]], first: int, reader: Reader) -> Iterator[tuple[int, Line]]:
    number = first
    for number, text in raw:
        try:
            line = ANY_LINE.validate_json(text, context=reader)
        except ValidationError as error:
            errors: list[Any] = [{**each, "loc": each["loc"][1:]} for each in error.errors()]
            unknown = errors[0]["type"].startswith("union_tag")
            raise refusal(number, "type: is missing or unknown" if unknown else describe(errors)) from None
        if isinstance(line, End):
            for after, _ in raw:
                raise refusal(after, "comes after the archive's end")
            return
        yield number, line
    raise refusal(number, "the file stops here, before the archive's end")


def _raw_lines(source: IO[bytes], left: int) -> Iterator[tuple[int, bytes]]:
    source.seek(0)
    zipped = source.read(2) == b"\x1f\x8b"
    source.seek(0)
    stream = cast(IO[bytes], gzip.GzipFile(fileobj=source)) if zipped else source
    number, most = 1, left
    try:
        encoding = detect(stream.read(SAMPLE_BYTES), UNICODE)
        stream.seek(0)
        decoded = io.TextIOWrapper(_Unclosed(stream), encoding, errors="surrogateescape")
        for number in count(1):
            text = decoded.readline(_LINE_CHARS + 1)
            if not text:
                return
            if (left := left - len(text)) < 0:
                raise TooLargeError(f"archive: must unpack to at most {most} characters")
            if text.strip():
                yield number, _checked(number, text)
    except UnicodeError:
        raise refusal(number, "is neither UTF-8 nor UTF-16") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise refusal(number, "the gzip data is damaged or cut short") from None


class _Unclosed(io.BufferedIOBase):
    """A text wrapper closes what it reads, and an archive is read twice."""

    name = "archive"

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1, /) -> bytes:
        return self._stream.read(size)


def _checked(number: int, text: str) -> bytes:
    line = text.encode()
    if len(text) > _LINE_CHARS or has_too_many_values(line):
        raise refusal(number, "is longer than any that an export writes")
    if b"\\u0000" in line.replace(b"\\\\", b""):
        raise refusal(number, "holds a NUL character")
    return line
