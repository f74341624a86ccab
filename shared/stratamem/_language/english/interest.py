"""Scores how much a statement tells a reader who has not seen the chat. `benchmarks.fit_worth` fits the weights."""

from collections import Counter
from dataclasses import replace

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.tokens import Token
from stratamem._language.lexicon import BEINGS, key, load

_WEIGHTS: dict[str, float] = load("worth_weights")["weights"]
_GENERAL = w.WEIGHTLESS | w.ADJECTIVES | w.EXCLAIMED | w.JUDGING | w.STAND_INS | w.MOODS | w.DEGREE | w.CHOICES
_JOINTS = frozenset((*",;:—–-", "and", "but", "so", "which"))
_MAX_COUNTED = 4


def interest(clause: Clause) -> float:
    """The log-odds that the statement is worth keeping. A gushing tail takes nothing from the news before it."""
    end = next((index for index, token in enumerate(clause.rest) if token.low in _JOINTS), 0)
    return max(_score(clause), _score(replace(clause, rest=clause.rest[:end]))) if end else _score(clause)


def _score(clause: Clause) -> float:
    return sum(_WEIGHTS.get(name, 0.0) * value for name, value in features(clause).items())


def definite_words(tokens: list[Token]) -> int:
    """How many words name something in particular."""
    return sum(
        bool(token.period) or (token.is_content and not _is_general(token, tokens[index - 1].low if index else ""))
        for index, token in enumerate(tokens)
    )


def features(clause: Clause) -> dict[str, float]:
    """Only general words have weights of their own. Any other counts as definite, so an unseen topic scores well."""
    found: Counter[str] = Counter()
    definite = 0
    before = ""
    opening = ""
    for token in (*clause.lead, *clause.subject, *clause.rest):
        low = token.low
        if token.period:
            found["a date"] = 1
        elif not token.is_content:
            opening = low
            if low in w.POINTERS or low in ("us", "ourselves", "each", "to", "because", "how", "what"):
                found[f"word {low}"] = 1
        elif _is_general(token, before):
            found[f"word {key(low)}"] = 1
            found["general words"] = min(found["general words"] + 1, _MAX_COUNTED)
        else:
            definite += 1
            found[_class_of(token, before, opening)] = 1
        before = low
    verb = clause.verb
    names_a_deed = verb.is_content and not _is_general(verb, "")
    alone = not any(token.is_content for token in clause.rest)
    subject = clause.subject[0].low
    shape = {
        "bias": True,
        f"subject {subject if subject in w.FUNCTION_WORDS else 'in -ing' if w.is_gerund(subject) else 'noun'}": True,
        f"verb {key(verb.low)}": True,
        "a definite verb": names_a_deed,
        "a definite verb with no object": names_a_deed and alone,
        "past": clause.past,
        "progressive": clause.progressive,
        "negated": clause.negated,
        "modal": not w.MODALS.isdisjoint(clause.helpers),
        "no object": alone,
        **{f"definite words: {count} or more": definite >= count for count in range(1, _MAX_COUNTED + 1)},
    }
    return {**found, **{name: 1 for name, holds in shape.items() if holds}}


def _is_general(token: Token, before: str) -> bool:
    named = bool(before) and token.is_capitalised
    return not named and (token.low in _GENERAL or key(token.low) in w.ABSTRACT)


def _class_of(token: Token, before: str, opening: str) -> str:
    if (before and token.is_capitalised) or token.text[0] in '"“':
        return "a name"
    if token.low[-1].isdigit() or token.low in w.NUMBERS:
        return "a number"
    if key(token.low) in BEINGS:
        return "a relative, friend or pet"
    if opening in w.POINTERS:
        return "a thing pointed at"
    return f"a thing after {opening}" if opening in ("the", "my", "a") else "another thing"
