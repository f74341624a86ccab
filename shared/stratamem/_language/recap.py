"""Sums up a session in its speakers' own words: what they told, and what they asked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stratamem._language.claims import Claim
from stratamem._language.voice import own_sentences
from stratamem._text.excerpts import headline
from stratamem._text.terms import content_terms, mostly_non_latin
from stratamem._text.tokens import count_tokens

_FACT_TOKENS = 160
_REQUEST_TOKENS = 90
_READ_CHARS = 2000
_LONGEST_REQUEST = 200
_LEAST_TERMS = 2
_WEIGHT = {"constraint": 3, "decision": 3, "preference": 1.5, "event": 1.5}


def recap(claims: Sequence[Claim], said: Sequence[tuple[str | None, str]]) -> str:
    """`said` holds each turn's speaker and text, in order."""
    topic = Counter(term for _, text in said for term in set(content_terms(text[:_READ_CHARS])))
    weights = [_WEIGHT.get(claim.kind, 1) * claim.confidence for claim in claims]
    parts = [" ".join(_best([claim.text for claim in claims], weights, topic, _FACT_TOKENS))]
    # Between named people a question is only conversation. Put to an assistant, it is what the session was for.
    if not claims or len({speaker for speaker, _ in said}) == 1:
        quotes = {claim.quote for claim in claims}
        requests = list(dict.fromkeys(r for _, text in said for r in _requests(text[:_READ_CHARS], quotes)))
        chosen = _best(requests, [1] * len(requests), topic, _REQUEST_TOKENS)
        if chosen:
            label = "谈到：" if mostly_non_latin(chosen[0]) else "Raised: "
            parts.append(label + " ".join(f"“{request}”" for request in chosen))
    return "\n".join(filter(None, parts)) or (headline(said[0][1]) if said else "")


def _requests(text: str, quotes: set[str]) -> Iterator[str]:
    """The one sentence of a turn that says what it is after: its first question, or else its first."""
    sentences = [text[start:end] for start, end in own_sentences(text)]
    left = [
        sentence
        for sentence in sentences
        if len(content_terms(sentence)) >= _LEAST_TERMS
        and (sentence.endswith(("?", "？")) or not any(quote in sentence for quote in quotes))
    ]
    for sentence in sorted(left, key=lambda sentence: not sentence.endswith(("?", "？")))[:1]:
        yield sentence if len(sentence) <= _LONGEST_REQUEST else headline(sentence)


def _best(texts: Sequence[str], weights: Sequence[float], topic: Counter[str], tokens: int) -> list[str]:
    """Those that cover the most of what the session keeps coming back to, in their own order."""
    terms = [set(content_terms(text)) for text in texts]
    costs = list(map(count_tokens, texts))
    covered: set[str] = set()
    left, chosen = set(range(len(texts))), []

    def gain(index: int) -> tuple[float, int]:
        new = sum(max(topic[term], 1) ** 0.5 for term in terms[index] - covered)
        return weights[index] * new / costs[index] ** 0.5, -index

    while left := {index for index in left if costs[index] <= tokens}:
        best = max(left, key=gain)
        left.remove(best)
        chosen.append(best)
        covered |= terms[best]
        tokens -= costs[best]
    return [texts[index] for index in sorted(chosen)]
