"""Finds the sentences of a turn that are the speaker's own: not code, quoted, pasted or played."""

import re
from collections.abc import Iterator

from stratamem._language.handovers import own_part
from stratamem._language.reported import blank_reported
from stratamem._text.sentences import sentence_spans

_MAX_SENTENCE_CHARS = 1200

_FENCE = re.compile(r"```|~~~|\"\"\"")
_QUOTED = re.compile(
    r'"[^"]{1,4000}"|“[^“”]{1,4000}”|「[^「」]{1,4000}」|(?<![\w.])[\'‘](?:I|My|We)\b[^\n]{1,300}?[\'’](?!\w)'
)
_SPEECH = re.compile(r"[.!?。！？，\n]|\b(?:I|[Mm]y|[Ww]e)\b|我")
_ATTACHMENT = re.compile(r"\[image(?:: [^\[\]\n]{0,400})?\]")
_LINE = re.compile(r"[^\n]+")
_CODE = re.compile(
    r"^\s{0,40}(?:>|#|//|/\*|\$ |--|<\w|\|)"
    r"|^\s{0,40}(?:def|class|import|return|const|var|let|SELECT|Traceback) [^ ]{1,80}(?:$|[(:=,]| =)"
    r"|[{};]\s{0,4}$|\w\(\)|\s(?:[=!+]?=|=>|:=)\s|___"
)
_IN_JEST = re.compile(
    r"\W{0,4}(?:(?:haha|lol|no|nah|哈哈)\W{0,2})?"
    r"(?:(?:just |only )?(?:kidding|joking)\b|jk\b|i wish\W{0,3}$|开玩笑|骗你的|才怪)",
    re.I,
)
_SPEAKER_LABEL = re.compile(r"\s{0,8}(?:[A-Z][\w]{0,15}(?: [A-Z0-9]\w{0,15})?): ")


def own_sentences(text: str) -> Iterator[tuple[int, int]]:
    """Spans of `text`, in order."""
    prose = _blank_quotations(_blank_fences(_ATTACHMENT.sub(lambda match: "\n" * len(match[0]), text)))
    first, last = own_part(text, prose)
    prose = blank_reported(prose)
    labelled = sum(bool(_SPEAKER_LABEL.match(line[0])) for line in _LINE.finditer(prose)) > 1
    for line in _LINE.finditer(prose, first, last):
        if _CODE.search(line[0][:200]) or (labelled and _SPEAKER_LABEL.match(line[0])):
            continue
        for start, end in sentence_spans(line[0]):
            if end - start <= _MAX_SENTENCE_CHARS and not _IN_JEST.match(prose, line.start() + end):
                yield line.start() + start, line.start() + end


def _blank_fences(text: str) -> str:
    """Line breaks take the place of what is dropped, so that offsets stay true."""
    parts = _FENCE.split(text)
    return "\n\n\n".join("\n" * len(part) if index % 2 else part for index, part in enumerate(parts))


def _blank_quotations(text: str) -> str:
    """A short title in quotation marks stays."""
    return _QUOTED.sub(lambda m: "\n" * len(m[0]) if len(m[0]) > 80 or _SPEECH.search(m[0][1:-2]) else m[0], text)
