"""Applies a bare correction to what was just said about the speaker: "Thursday, not Tuesday"."""

import re
from datetime import datetime

from stratamem._language.english.references import Talk
from stratamem._language.english.statements import statements
from stratamem._language.parse import Draft
from stratamem._text.sentences import sentence_spans

_MAX_CHARS = 400
_OPENING = r"(?:(?:actually|no|nope|sorry|oops|wait|correction)\W{1,3}){0,3}(?:it['’]?s |it is |i meant |make that )?"
_VALUE = r"[\w$€£:.'’-]{1,30}(?: [\w:.'’-]{1,30}){0,2}?"
_CORRECTIONS = (
    re.compile(rf"{_OPENING}(?P<right>{_VALUE}),? not (?P<wrong>{_VALUE})[.!]?", re.I),
    re.compile(rf"{_OPENING}not (?P<wrong>{_VALUE})(?:,|,? but) (?:it['’]?s )?(?P<right>{_VALUE})[.!]?", re.I),
)
_ADDRESS = re.compile(r"\b(?:you are|you['’]re|you were|your|you)\b", re.I)
_TURNED = {"you are": "I am", "you're": "I am", "you were": "I was", "your": "my", "you": "I"}


def corrected(sentence: str, previous: str, speaker: str | None, at: datetime) -> list[Draft]:
    match = next(filter(None, (pattern.fullmatch(sentence) for pattern in _CORRECTIONS)), None)
    if not match:
        return []
    wrong = re.compile(rf"(?<!\w){re.escape(match['wrong'].rstrip('.'))}(?!\w)", re.I)
    tail = previous[-_MAX_CHARS:]
    for start, end in sentence_spans(tail):
        addressed = _ADDRESS.search(tail, start, end)
        if addressed and tail[end - 1] != "?" and (mistake := wrong.search(tail, addressed.end(), end)):
            said = tail[addressed.start() : mistake.start()] + match["right"].rstrip(".")
            said = _ADDRESS.sub(lambda word: _TURNED.get(word[0].lower().replace("’", "'"), word[0]), said)
            return [Draft(draft.text, 0, len(sentence)) for draft in statements(said, speaker, at, Talk())[-1:]]
    return []
