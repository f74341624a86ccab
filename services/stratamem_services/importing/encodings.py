"""From a file's bytes to its text."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from stratamem._contract.errors import InvalidInputError
from stratamem_services.importing import limits
from stratamem_services.importing.sources import Advance, Source

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
GUESSES = {"gb18030": "GBK", "cp1252": "Windows-1252"}
_BLOCK = 2**18
_JSON = re.compile(rb'\s*(?:\{|\[\s*[\[{"]|"[^"\n]*"\r?\n")')
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
# Other alphabets read as Windows-1252 give runs of accents, or signs inside words.
_NOT_WESTERN = re.compile(r"[\xc0-\xff]{4}|[A-Za-z][\xa1-\xac\xaf\xb1-\xb3\xb5\xb6\xb8-\xbf][A-Za-z]")


def marked(head: bytes) -> str | None:
    """The encoding that a file's first bytes show."""
    if encoding := next((name for mark, name in _MARKS if head.startswith(mark)), None):
        return encoding
    # UTF-16 without a mark has a zero beside each ASCII character, and so at each line end.
    for encoding, start in (("utf-16-be", 0), ("utf-16-le", 1)):
        zeros = head[start::2].count(0)
        if head[start : start + 1] == b"\0" or (zeros > 2 * head[1 - start :: 2].count(0) and _ends_wide(head, start)):
            return encoding
    return None


def encoding_of(source: Source, chosen: str | None) -> str:
    """An encoding in which the whole file is valid."""
    with source.open() as stream:
        head = stream.read(_BLOCK)
    stated = marked(head) or (chosen and _known(chosen))
    fault = _fault(source, stated or "utf-8")
    if fault is None:
        return stated or "utf-8"
    line, block = fault
    if not stated:
        # JSON is never meant to be Windows-1252, so a stray byte there is more likely damage.
        is_json = _JSON.match(head)
        guess = "gb18030" if _is_chinese(block) else "cp1252" if not is_json and _is_western(head + block) else None
        if guess and _fault(source, guess) is None:
            return guess
    raise InvalidInputError(
        f"line {line}: is not valid {(stated or 'utf-8').upper()}; save the file as UTF-8, "
        "or name its encoding with --encoding, such as cp1252, gbk, big5 or shift_jis"
    )


@contextmanager
def text_of(source: Source, encoding: str, advance: Advance | None = None) -> Iterator[TextIO]:
    """With every kind of line end read as a newline."""
    with source.open(advance) as stream, io.TextIOWrapper(stream, encoding) as text:
        yield text


def lines_of(text: TextIO) -> Iterator[str]:
    """Without what copying adds: a terminal's colours, a web page's no-break spaces, and accents stored apart."""
    number = 0
    while line := text.readline(limits.MAX_LINE_CHARS + 1):
        number += 1
        if len(line) > limits.MAX_LINE_CHARS:
            raise InvalidInputError(f"line {number}: is longer than {limits.MAX_LINE_CHARS:,} characters")
        # Files joined with `cat` carry byte order marks inside, and old DOS tools end one with Ctrl-Z.
        line = _COLOUR.sub("", line.lstrip("\ufeff").rstrip("\x1a"))
        yield unicodedata.normalize("NFC", line.replace("\xa0", " "))


def _ends_wide(head: bytes, start: int) -> bool:
    ends = head.count(b"\n\0" if start else b"\0\n")
    return 2 * ends > head.count(b"\n") and head[start::2].count(0) > ends


def _known(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InvalidInputError(f"--encoding: {name} is not a known encoding") from None
    return name


def _fault(source: Source, encoding: str) -> tuple[int, bytes] | None:
    """The first line that is not valid in this encoding, and the bytes around it."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with source.open() as stream:
        while True:
            block = stream.read(_BLOCK)
            try:
                line += decoder.decode(block, final=not block).count("\n")
            except UnicodeDecodeError as error:
                before = error.object[: error.start].decode(
                    error.encoding if "utf" in encoding else encoding, "replace"
                )
                return line + before.count("\n"), error.object + stream.read(_BLOCK)
            except UnicodeError:
                return line, block
            if not block:
                return None


def _is_chinese(block: bytes) -> bool:
    """Most bytes are valid GBK, so the test is that they spell its common characters and punctuation."""
    codes = [char.encode("gb18030") for char in _BEYOND_ASCII.findall(block.decode("gb18030", "ignore"))]
    rows = [code[0] for code in codes if len(code) == 2 and code[1] >= 0xA1]
    common = [row for row in rows if 0xB0 <= row <= 0xD7]
    # Korean's syllables fill only the first rows of these.
    is_korean = len(common) >= 5 and max(common) <= 0xC8
    # Two accents in a row, as in "ação", make a rare character, which Chinese has few of.
    plausible = len(common) + sum(0xA1 <= row <= 0xA3 for row in rows)
    return bool(codes) and not is_korean and plausible >= 0.7 * len(codes)


def _is_western(block: bytes) -> bool:
    damaged_utf8 = len(_BEYOND_ASCII.findall(block.decode("utf-8", "ignore"))) * 20 > len(
        _BEYOND_ASCII.findall(block.decode("latin-1"))
    )
    runs = re.search(rb"[\x80-\xff]{4}|(?:[\x81-\x9f][\x40-\xff]){3}", block)
    return not (damaged_utf8 or runs or _NOT_WESTERN.search(block.decode("latin-1")))
