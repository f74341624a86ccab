"""Lets one set of word lists read both Simplified and Traditional characters."""

from collections.abc import Callable

from stratamem._language.lexicon import load

_TO_SIMPLIFIED = {ord(old): new for old, new in load("chinese_script")["pairs"].split()}


def simplified(text: str) -> str:
    """Character for character, so offsets stay true."""
    return text.translate(_TO_SIMPLIFIED)


def as_written(text: str, source: str) -> str:
    """Puts `text`, which was made from `simplified(source)`, back into the characters of `source`."""
    return writer_like(source)(text)


def writer_like(source: str) -> Callable[[str], str]:
    """`as_written` for many texts, which reads `source` only once."""
    plain = simplified(source)
    if plain == source:
        return str
    first = {plain[at : at + size]: at for at in reversed(range(len(plain))) for size in (1, 2)}

    def written(text: str, index: int) -> str:
        # 面 may stand for 面 or for 麵, and its neighbour tells which.
        pieces = ((text[index : index + 2], 0), (text[max(0, index - 1) : index + 1], 1), (text[index], 0))
        places = (first[piece] + offset for piece, offset in pieces if len(piece) > offset and piece in first)
        return next((source[place] for place in places), text[index])

    return lambda text: "".join(written(text, index) for index in range(len(text)))
