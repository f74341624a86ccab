"""Lets one set of word lists read both Simplified and Traditional characters."""

from stratamem._language.lexicon import load

_TO_SIMPLIFIED = {ord(old): new for old, new in load("chinese_script")["pairs"].split()}


def simplified(text: str) -> str:
    """Character for character, so offsets stay true."""
    return text.translate(_TO_SIMPLIFIED)


def as_written(text: str, source: str) -> str:
    """Puts `text`, which was made from `simplified(source)`, back into the characters of `source`."""
    plain = simplified(source)
    if plain == source:
        return text
    written = []
    for index, character in enumerate(text):
        # 面 may stand for 面 or for 麵, and its neighbour tells which.
        for piece, offset in ((text[index : index + 2], 0), (text[max(0, index - 1) : index + 1], 1), (character, 0)):
            if len(piece) > offset and (found := plain.find(piece)) >= 0:
                written.append(source[found + offset])
                break
        else:
            written.append(character)
    return "".join(written)
