"""Finds the speaker's own words by their layout: not code, logs, quoted mail, pasted chats or a harness's blocks."""

import re
from collections.abc import Iterator

from stratamem._priority import yielding
from stratamem._text.sentences import sentence_spans, trimmed

Span = tuple[int, int]

_FENCE = re.compile(r"```|~~~|\"\"\"")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]{0,40})(?: [^<>\n]{0,300})?>")
_ATTACHMENT = re.compile(r"\[image(?:: [^\[\]\n]{0,400})?\]")
_LINE = re.compile(r"[^\n]+")
_MAIL = re.compile(
    r"\s{0,8}(?:-{2,20} ?(?:original|forwarded)|begin forwarded|(?:from|von|de|发件人) ?[:：].{0,80}@"
    r"|.{0,120}\d.{0,120} (?:wrote|schrieb.{0,80}|escribió|a écrit ?|escreveu):\s*$|在.{0,120}写道[:：])",
    re.I,
)
_CODE = re.compile(
    r"\s{0,40}(?:>|//|/\*|\$ |\||#(?:!|include|define)|at [\w.$<>]{1,200} ?\(|File \"|Traceback \("
    r"|(?:def|class|import|return|const|var|let|SELECT) [^ ]{1,80}(?:$|[(:=,]| =)"
    r"|[\w.\[\]\"']{1,80} ?[+:]?= ?\S{1,200}$)"
    r"|.{0,40}\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)(?:[\]:]| {2}| \[)|.{0,200}(?:[{}]|\);)\s{0,4}$"
)
_TIME = r"\d{1,2}:\d\d(?::\d\d)?"
_TIMESTAMP = re.compile(
    rf"\s{{0,8}}(?:[\[(][^\[\]()\n]{{0,30}}{_TIME}[^\[\]()\n]{{0,20}}[\])]"
    rf"|\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T]{_TIME}[\w.:+]{{0,12}}(?: [AP]M)?(?: -)?)\s{{0,4}}"
)
_SPEAKER = re.compile(r"\s{0,8}([^\W\d][\w.'-]{0,20}(?: [^\W\d][\w.'-]{0,20})?)(?:: |：)")
_QUOTATION = re.compile(r'"[^"]{1,4000}"|“[^“”]{1,4000}”|「[^「」]{1,4000}」|«[^«»]{1,4000}»|„[^„“]{1,4000}“')
_PIECE = re.compile(r"(?s).{1,300}\Z|.{100,300}[,;，、]|.{100,300}\s|.{1,300}")
_MAX_SENTENCE_BYTES = 900


def own_sentences(text: str) -> Iterator[Span]:
    """In order. One that runs on and on comes in pieces."""
    prose = _without_tagged(_without_fenced(_ATTACHMENT.sub(lambda found: "\n" * len(found[0]), text)))
    quoted = iter(quotations(prose))
    quotation = next(quoted, None)
    for first, last in _own_lines(prose):
        for start, end in sentence_spans(prose[first:last]):
            start, end = first + start, first + end
            while quotation and quotation[1] < end:
                quotation = next(quoted, None)
            if quotation and quotation[0] <= start:
                continue
            if len(prose[start:end].encode(errors="replace")) <= _MAX_SENTENCE_BYTES:
                yield start, end
            else:
                yield from (trimmed(prose, *piece.span()) for piece in _PIECE.finditer(prose, start, end))


def quotations(text: str) -> list[Span]:
    return [found.span() for found in _QUOTATION.finditer(text)]


def _own_lines(prose: str) -> Iterator[Span]:
    lines = [line.span() for line in yielding(_LINE.finditer(prose), every=200)]
    labels = [found[1] for first, last in lines if (found := _SPEAKER.match(prose, first, last))]
    # In a pasted chat a name comes back. In a list of one's own details, no label does.
    is_chat = len(set(labels)) < len(labels)
    for first, last in yielding(lines, every=200):
        if _MAIL.match(prose, first, min(last, first + 300)):
            return
        stamp = _TIMESTAMP.match(prose, first, last)
        start = stamp.end() if stamp else first
        pasted = (stamp or is_chat) and _SPEAKER.match(prose, start, last)
        if not pasted and not _CODE.match(prose, start, last):
            yield start, last


def _without_fenced(text: str) -> str:
    """Line breaks take the place of what is dropped, so that offsets stay true."""
    parts = _FENCE.split(text)
    return "\n\n\n".join("\n" * len(part) if index % 2 else part for index, part in enumerate(parts))


def _without_tagged(text: str) -> str:
    """Of a block that a harness tags as the user's own, only the tags go."""
    opened: dict[str, re.Match[str]] = {}
    blocks: list[Span] = []
    for tag in yielding(_TAG.finditer(text), every=200):
        if not tag[1]:
            opened.setdefault(tag[2], tag)
        elif opening := opened.pop(tag[2], None):
            is_own = re.fullmatch(r"user(?:[_-](?:query|message|input|request))?|task|[biup]|em|strong", tag[2])
            blocks += [opening.span(), tag.span()] if is_own else [(opening.start(), tag.end())]
    pieces, position = [], 0
    for start, end in sorted(blocks):
        if end > position:
            pieces += [text[position:start], "\n" * (end - max(start, position))]
            position = end
    return "".join([*pieces, text[position:]])
