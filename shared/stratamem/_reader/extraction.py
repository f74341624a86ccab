"""Reads a turn's claims, a passage at a time."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from stratamem._priority import yielding
from stratamem._reader.claims import TrainedClaim, to_claim
from stratamem._reader.inputs import Side, question_in
from stratamem._reader.model import Model
from stratamem._reader.spans import Tagged
from stratamem._reader.structure import Span, own_sentences, quotations
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Utterance

MAX_CLAIMS = 32
_PASSAGE_BYTES = 400
_BEFORE_CHARS = 400
# An assistant says what it did or will do at the start or the end of a reply. The middle explains.
_MAX_REPLY_CHARS = 20_000
_ClaimT = TypeVar("_ClaimT", bound=Claim)


def extract(model: Model, turn: Utterance) -> list[TrainedClaim]:
    text = turn.text[:_MAX_REPLY_CHARS] if turn.assistant else turn.text
    passages = list(_passages(text, own_sentences(text) if turn.sentences is None else turn.sentences))
    if turn.assistant:
        passages = passages[:1] + passages[1:][-1:]
    claims = []
    for number, passage in enumerate(yielding(dict.fromkeys(text[start:end] for start, end in passages))):
        previous = turn.previous if number == 0 and passages[0][0] < _BEFORE_CHARS else None
        before = Side(model.encoder.ids(previous[-_BEFORE_CHARS:]), turn.after_assistant) if previous else None
        tagged, quoted = tag(model, passage, before, assistant=turn.assistant), quotations(passage)
        for statement in tagged.statements() if tagged else ():
            if not any(start <= statement.span[0] and statement.span[1] <= end + 1 for start, end in quoted):
                question = question_in(previous) if previous and statement.has("answer") else ""
                claims.append(to_claim(model, statement, turn.speaker, turn.at, question, assistant=turn.assistant))
    return best(claims)


def tag(model: Model, passage: str, before: Side | None = None, *, assistant: bool = False) -> Tagged | None:
    tokens = model.encoder.tokenize(passage)
    return Tagged(passage, tokens, model.tag(Side(tokens.ids, assistant), before)) if tokens.ids else None


def best(found: Iterable[_ClaimT]) -> list[_ClaimT]:
    """Those of one turn's claims that it keeps, in their order. What belongs in the persona is kept first."""
    claims: dict[str, _ClaimT] = {}
    for claim in found:
        claims.setdefault(claim.text, claim)
    ranked = sorted(claims.values(), key=lambda c: (c.section != "constraints", c.section is None, -c.confidence))
    kept = {claim.text for claim in ranked[:MAX_CLAIMS]}
    return [claim for text, claim in claims.items() if text in kept]


def _passages(text: str, sentences: Iterable[Span]) -> Iterator[Span]:
    """Runs of sentences with nothing left out between them."""
    run: Span | None = None
    for start, end in sentences:
        if run and len(text[run[0] : end].encode()) <= _PASSAGE_BYTES and not text[run[1] : start].strip():
            run = run[0], end
        else:
            yield from [run] if run else ()
            run = start, end
    yield from [run] if run else ()
