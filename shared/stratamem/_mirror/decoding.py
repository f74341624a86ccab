"""From the bytes that an editor saved to text with plain line ends."""

from stratamem._mirror.report import BrokenFileError
from stratamem._text.encoding import UNICODE, detect


def decode(content: bytes) -> str:
    encoding = detect(content, UNICODE)
    try:
        text = _plain(content.decode(encoding))
    except UnicodeDecodeError as error:
        line = _plain(error.object[: error.start].decode(encoding, "replace")).count("\n") + 1
        name = encoding.upper().removesuffix("-SIG")
        raise BrokenFileError(line, f"is not valid {name}; save the file as UTF-8") from None
    if (nul := text.find("\0")) >= 0:
        raise BrokenFileError(text.count("\n", 0, nul) + 1, "holds a NUL byte; save the file as UTF-8 text")
    return text


def decode_anyhow(content: bytes) -> str:
    """Good enough to tell whose a broken file is."""
    return _plain(content.decode(detect(content, UNICODE), "replace")).replace("\0", "")


def trimmed(text: str) -> str:
    """Without the blank lines around it. The first line keeps its indent."""
    text = plain_line_ends(text).rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]


def plain_line_ends(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _plain(text: str) -> str:
    return plain_line_ends(text.lstrip("\ufeff"))
