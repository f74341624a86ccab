"""Cuts a text into the pieces that get embedded. Stored vectors are numbered by this cut, so it must not drift."""

from collections.abc import Iterator

from stratamem._text.sentences import sentence_spans, trimmed

# Even at a token a character, as in Chinese, a passage fits the model's window.
MAX_PASSAGE_CHARS = 400
_SHORT_TEXT_CHARS = 600
_MIN_CHARS_IN_SHORT_TEXT = 30
_MIN_CHARS_IN_LONG_TEXT = 100


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Spans, in order, that hold all of `text` but white space: sentences, with short ones joined to the next."""
    enough = _MIN_CHARS_IN_SHORT_TEXT if len(text) <= _SHORT_TEXT_CHARS else _MIN_CHARS_IN_LONG_TEXT
    pieces = [piece for start, end in sentence_spans(text) for piece in _cut(text, start, end)]
    spans: list[tuple[int, int]] = []
    for start, end in pieces:
        if spans and end - spans[-1][0] <= MAX_PASSAGE_CHARS:
            first, last = spans[-1]
            # After a long paste, the last sentence is usually the point: it is not diluted with the paste.
            wanted = _MIN_CHARS_IN_SHORT_TEXT if end == pieces[-1][1] else enough
            if last - first < wanted:
                spans[-1] = first, end
                continue
        spans.append((start, end))
    return spans


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > MAX_PASSAGE_CHARS:
        limit = start + MAX_PASSAGE_CHARS
        pause = max(text.rfind(mark, start + MAX_PASSAGE_CHARS // 2, limit) for mark in " ，、")
        stop = pause + 1 if pause >= 0 else limit
        first, last = trimmed(text, start, stop)
        if first < last:
            yield first, last
        start = stop
    yield trimmed(text, start, end)
