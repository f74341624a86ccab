"""Shortens a text: to its first words for a header, or to its best part for a budget."""

from collections.abc import Callable, Collection, Iterable, Iterator

from stratamem._text.sentences import sentence_spans
from stratamem._text.terms import fold

ELLIPSIS = "…"
_HEADLINE_BYTES = 90
_PIECE_BYTES = 240
_SMALL_PIECE_BYTES = 40

Span = tuple[int, int]


def headline(text: str) -> str:
    """The beginning of `text` on one line."""
    line = " ".join(text[: _HEADLINE_BYTES * 20].split(maxsplit=_HEADLINE_BYTES)[:_HEADLINE_BYTES])
    end = _break(line, 0, _HEADLINE_BYTES)
    return line if end == len(line) else line[:end].rstrip() + ELLIPSIS


def excerpt(text: str, tokens: int, count: Callable[[str], int], words: Collection[str], near: Span | None) -> str:
    """The best run of sentences that fits `tokens`, or "". Best holds the rarest `words` and lies in `near`."""
    for size in (_PIECE_BYTES, _SMALL_PIECE_BYTES):
        pieces = list(_pieces(text, size))
        if not pieces:
            break
        worth = _worth(text, pieces, words, near)
        first = last = worth.index(max(worth))
        left = tokens - 2 * count(ELLIPSIS) - count(text[slice(*pieces[first])])
        if left < 0:
            continue
        # Reading on is the better guess unless what comes before matches more.
        sides = [last + 1, first - 1]
        while sides := [index for index in sides if 0 <= index < len(pieces)]:
            index = max(sides, key=lambda index: (worth[index], index))
            sides.remove(index)
            if (cost := count(_gained(text, pieces, index, first, last))) <= left:
                sides.append(index + 1 if index > last else index - 1)
                first, last, left = min(first, index), max(last, index), left - cost
        body = text[pieces[first][0] : pieces[last][1]]
        return ELLIPSIS * (first > 0) + body + ELLIPSIS * (last < len(pieces) - 1)
    return ""


def words_in(text: str, words: Iterable[str]) -> set[str]:
    """Those of these terms that `text` seems to have."""
    folded = fold(text)
    return {word for word in words if _as_written(word) in folded}


def _as_written(stem: str) -> str:
    # Stems are matched as substrings, since analysing a text again would cost more than the search did.
    return stem[:-1] if len(stem) > 3 and stem.endswith("i") else stem


def _gained(text: str, pieces: list[Span], index: int, first: int, last: int) -> str:
    return text[pieces[last][1] : pieces[index][1]] if index > last else text[pieces[index][0] : pieces[first][0]]


def _pieces(text: str, size: int) -> Iterator[Span]:
    plain = text.isascii()
    for start, end in sentence_spans(text):
        if end - start <= (size if plain else size // 4):
            yield start, end
            continue
        while start < end:
            stop = start + _break(text[start : min(end, start + size + 1)], 0, size)
            yield start, stop
            start = stop + (text[stop : stop + 1] == " ")


def _break(text: str, start: int, size: int) -> int:
    """Where to end a piece of about `size` bytes, which cost about the same number of tokens in any script."""
    end = start + max(1, len(text[start : start + size].encode()[:size].decode(errors="ignore")))
    if end >= len(text):
        return len(text)
    space = text.rfind(" ", (start + end) // 2, end + 1)
    return space if space > start else end


def _worth(text: str, pieces: list[Span], words: Collection[str], near: Span | None) -> list[float]:
    folded = [fold(text[start:end]) for start, end in pieces]
    worth = [0.75 if near and start < near[1] and end > near[0] else 0.0 for start, end in pieces]
    for word in words:
        stem = _as_written(word)
        holders = [index for index, piece in enumerate(folded) if stem in piece]
        for index in holders:
            worth[index] += len(holders) ** -0.5
    return worth
