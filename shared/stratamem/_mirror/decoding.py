"""From the bytes that an editor saved to text with plain line ends."""

import codecs

from stratamem._mirror.report import BrokenFileError

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def decode(content: bytes) -> str:
    encoding = _encoding(content)
    try:
        text = _plain(content.decode(encoding))
    except UnicodeDecodeError as error:
        line = _plain(content[: error.start].decode(encoding, "replace")).count("\n") + 1
        raise BrokenFileError(line, f"is not valid {encoding.upper()}; save the file as UTF-8") from None
    if (nul := text.find("\0")) >= 0:
        raise BrokenFileError(text.count("\n", 0, nul) + 1, "holds a NUL byte; save the file as UTF-8 text")
    return text


def decode_anyhow(content: bytes) -> str:
    """Good enough to tell whose a broken file is."""
    return _plain(content.decode(_encoding(content), "replace")).replace("\0", "")


def trimmed(text: str) -> str:
    """Without the blank lines around it. The first line keeps its indent."""
    text = plain_line_ends(text).rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]


def plain_line_ends(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(content: bytes) -> str:
    return next((name for mark, name in _MARKS.items() if content.startswith(mark)), "utf-8")


def _plain(text: str) -> str:
    return plain_line_ends(text.lstrip("\ufeff"))
