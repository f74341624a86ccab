"""Sums up a session: in its speakers' own words, what they told and what they asked."""

from collections import Counter
from collections.abc import Callable, Sequence

from stratamem._reader.structure import own_sentences
from stratamem._schemas.claims import Claim
from stratamem._text.excerpts import ELLIPSIS, excerpt, headline
from stratamem._text.terms import content_terms, mostly_non_latin
from stratamem._text.tokens import count_tokens

_FACT_TOKENS = 160
_REQUEST_TOKENS = 110
_ONE_REQUEST_TOKENS = 50
_MAX_REQUESTS = 3
_READ_TURNS = 200
_READ_CHARS = 2000
_MIN_TERMS = 2
_WEIGHT = {"constraint": 3, "decision": 3, "task": 3, "finding": 2, "preference": 1.5, "event": 1.5}
# The first request usually says what the session is for, and later ones lean on its answer.
_OPENING_WEIGHT = 2
_CUT_WEIGHT = 0.4
_PERSONA_WEIGHT = 1.5
# What adds less than this share of the best line is left out, even if there is room.
_MIN_SHARE = 0.15


def sample(said: Sequence[tuple[str | None, str]]) -> list[str]:
    """Of a long session, turns are read at even steps."""
    return [text[:_READ_CHARS] for _, text in said[:: len(said) // _READ_TURNS + 1]]


def recap(
    claims: Sequence[Claim],
    said: Sequence[tuple[str | None, str]],
    heading: str,
    is_request: Callable[[str], bool] = lambda sentence: sentence.endswith(("?", "？")),
) -> str:
    """`said` holds each turn's speaker and text, in order."""
    texts = sample(said)
    chinese = 2 * sum(map(mostly_non_latin, texts)) > len(texts)
    space = "" if chinese else " "
    topic = Counter(term for text in texts for term in set(content_terms(text)))
    sentences = [[text[start:end] for start, end in own_sentences(text)] for text in texts]

    weights = [
        _WEIGHT.get(claim.kind, 1) * claim.confidence * (_PERSONA_WEIGHT if claim.section else 1) for claim in claims
    ]
    told = _best([claim.text for claim in claims], weights, topic, _FACT_TOKENS, len(claims))
    # Between named people a question is only conversation. Put to an assistant, it is what the session was for.
    asked = _requests(sentences, topic, is_request) if not claims or len({speaker for speaker, _ in said}) == 1 else []
    if not told and not asked:
        openings = list(dict.fromkeys(_short(own[0], topic) for own in sentences if own))
        told = [f"“{text}”" for text in _best(openings, [1] * len(openings), topic, _REQUEST_TOKENS, _MAX_REQUESTS)]

    parts = [heading, space.join(told)]
    if asked:
        parts.append(("问到：" if chinese else "Asked: ") + space.join(f"“{request}”" for request in asked))
    return "\n".join(filter(None, parts)) or (headline(said[0][1]) if said else "")


def _requests(sentences: Sequence[Sequence[str]], topic: Counter[str], is_request: Callable[[str], bool]) -> list[str]:
    """Of each turn's questions and orders, the one that says the most, and of those the best few."""
    asks = ([own for own in turn if is_request(own) and _says(own) >= _MIN_TERMS] for turn in sentences)
    requests = list(dict.fromkeys(_short(max(own, key=_says), topic) for own in asks if own))
    weights = [
        (1 if index else _OPENING_WEIGHT) * (_CUT_WEIGHT if ELLIPSIS in request else 1)
        for index, request in enumerate(requests)
    ]
    return _best(requests, weights, topic, _REQUEST_TOKENS, _MAX_REQUESTS)


def _says(sentence: str) -> int:
    return len(set(content_terms(sentence)))


def _short(sentence: str, topic: Counter[str]) -> str:
    if count_tokens(sentence) <= _ONE_REQUEST_TOKENS:
        return sentence
    recurring = sorted({term for term in content_terms(sentence) if topic[term] > 1})
    return excerpt(sentence, _ONE_REQUEST_TOKENS, count_tokens, recurring, None) or headline(sentence)


def _best(texts: Sequence[str], weights: Sequence[float], topic: Counter[str], tokens: int, most: int) -> list[str]:
    """Those that cover the most of what the session keeps coming back to, in their own order."""
    terms = [set(content_terms(text)) for text in texts]
    costs = list(map(count_tokens, texts))
    covered: set[str] = set()
    left, least = set(range(len(texts))), 0.0
    chosen: list[int] = []

    def gain(index: int) -> tuple[float, int]:
        new = sum(max(topic[term], 1) ** 0.5 for term in sorted(terms[index] - covered))
        # Nearly by the token, or one rambling sentence would take the place of three plain ones.
        return weights[index] * new / costs[index] ** 0.8, -index

    while len(chosen) < most and (left := {index for index in left if costs[index] <= tokens}):
        best = max(left, key=gain)
        if gain(best)[0] <= least:
            break
        least = least or _MIN_SHARE * gain(best)[0]
        left.remove(best)
        chosen.append(best)
        covered |= terms[best]
        tokens -= costs[best]
    return [texts[index] for index in sorted(chosen)]
