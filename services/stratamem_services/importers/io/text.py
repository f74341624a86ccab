"""From a file's bytes to its text."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

from stratamem._schemas.errors import InvalidInputError
from stratamem._text.encoding import MARKED, SAMPLE_BYTES, detect
from stratamem_services.importers import limits
from stratamem_services.importers.entries import Choices
from stratamem_services.importers.io.sources import Advance, Source

BLANK = " \t\r\n\ufeff\x1a"
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def encoding_of(source: Source, chosen: str | None) -> str:
    """An encoding in which the whole file is valid. A byte order mark is no guess, so `chosen` yields to it."""
    with source.open() as stream:
        # Plain ASCII tells nothing, and a file may have megabytes of it before its first accent.
        blocks = iter(lambda: stream.read(SAMPLE_BYTES // 2), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        found = detect(sample + next(blocks, b""))
    encoding = found if chosen is None or found in MARKED else _known(chosen)
    if line := _invalid_line(source, encoding):
        raise InvalidInputError(
            f"line {line}: is not valid {name_of(encoding)}; save the file as UTF-8, "
            "or name its encoding with --encoding, such as cp1252, gbk, big5 or shift_jis"
        )
    return encoding


def name_of(encoding: str) -> str:
    """As people know it."""
    return re.sub(r"^CP(?=125)", "Windows-", encoding.upper()).replace("GB18030", "GBK (GB18030)").removesuffix("-SIG")


@contextmanager
def text_of(source: Source, encoding: str, advance: Advance | None = None) -> Iterator[TextIO]:
    """With every kind of line end read as a newline."""
    with source.open(advance) as stream, io.TextIOWrapper(stream, encoding) as text:
        yield text


@dataclass(frozen=True)
class TextFile:
    """What the reader of a text format is given."""

    source: Source
    encoding: str
    head: str
    """Its first megabyte."""
    name: str
    choices: Choices
    warnings: list[str]
    advance: Advance | None

    @property
    def start(self) -> str:
        return self.head.strip(BLANK)

    def lines(self, *, first_pass: bool = False) -> Iterator[str]:
        """Without what copying adds: a terminal's colours, a web page's no-break spaces, and accents stored apart."""
        with text_of(self.source, self.encoding, None if first_pass else self.advance) as text:
            for number, line in enumerate(iter(lambda: text.readline(limits.MAX_LINE_CHARS + 1), ""), 1):
                if len(line) > limits.MAX_LINE_CHARS:
                    raise InvalidInputError(f"line {number}: is longer than {limits.MAX_LINE_CHARS:,} characters")
                # Files joined with `cat` carry byte order marks inside, and old DOS tools end one with Ctrl-Z.
                plain = _COLOUR.sub("", line.lstrip("\ufeff").rstrip("\x1a"))
                yield unicodedata.normalize("NFC", plain.replace("\xa0", " "))


def _known(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InvalidInputError(f"--encoding: {name} is not a known encoding") from None
    return name


def _invalid_line(source: Source, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with source.open() as stream:
        try:
            while block := stream.read(SAMPLE_BYTES):
                line += decoder.decode(block).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].count(b"\n")
        except UnicodeError:
            return line
    return None
