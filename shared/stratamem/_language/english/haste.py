"""Puts back what quick typing leaves out: a question mark, an apostrophe, an "I am"."""

from itertools import takewhile

from stratamem._language.english import words as w
from stratamem._language.english.clauses import parse
from stratamem._language.english.ellipsis import describes
from stratamem._language.english.tokens import Token, lows, supplied, unopened
from stratamem._language.lexicon import key

_ASKED_ABOUT = frozenset(("i", "we", "you", "it", "this", "that", "these", "those", "there"))
_NOT_AFTER_I = frozenset(("is", "does", "should", "shouldnt", "shouldn't"))
_UNANNOUNCED = (["are", "these"], ["are", "those"], ["are", "there"], ["is", "there"])
_MAX_TOKENS = 40


def mended(tokens: list[Token]) -> list[Token]:
    return _with_question_mark(_with_we_are(_with_aside_told(tokens))) if 1 < len(tokens) < _MAX_TOKENS else tokens


def _with_aside_told(tokens: list[Token]) -> list[Token]:
    """ "Vegan btw" as "I am vegan btw"."""
    said = [token for token in tokens[:7] if token.is_word]
    if 1 < len(said) < 6 and said[-1].low in ("btw", "fyi") and describes(unopened(said[:-1])):
        return [*supplied("I am", tokens[0]), *unopened(tokens)]
    return tokens


def _with_we_are(tokens: list[Token]) -> list[Token]:
    """ "were a charity" """
    first, second = tokens[:2]
    states = second.low in ("a", "an", "on", "in", "at", "not", "based", "stuck") or w.is_gerund(second.low)
    if first.low != "were" or not states or "?" in lows(tokens):
        return tokens
    return [first._replace(text="we", low="we"), first._replace(text="are", low="are", gap=True), *tokens[1:]]


def _with_question_mark(tokens: list[Token]) -> list[Token]:
    """ "im pregnant, is yoga ok" """
    words = lows(tokens)
    if not tokens[-1].is_word or "?" in words:
        return tokens
    for index in range(3, len(words) - 2):
        announced = words[index - 1] == ","
        if _asks(words[index:]) if announced else words[index : index + 2] in _UNANNOUNCED:
            clause = parse([*takewhile(lambda token: token.is_word, _from_subject(tokens[:index]))])
            if clause and clause.by_speaker and key(clause.verb.low) not in w.HEDGES | w.DISCOURSE:
                comma = [] if announced else supplied(",", tokens[index])
                mark = Token("?", "?", tokens[-1].end, tokens[-1].end, gap=False)
                return [*tokens[:index], *comma, *tokens[index:], mark]
    return tokens


def _from_subject(tokens: list[Token]) -> list[Token]:
    return tokens[next((index for index, token in enumerate(tokens) if token.low in ("i", "we")), 0) :]


def _asks(words: list[str]) -> bool:
    first, second, third = words[:3]
    if first in ("which", "what"):
        is_a_noun = second not in w.FUNCTION_WORDS and key(second) not in w.VERB_KEYS - w.NOUN_KEYS
        return (is_a_noun and not w.is_adverb(second) and not second.endswith(("s", "ed"))) or (
            second in w.AUXILIARIES and (first == "what" or third in ("i", "we", "you"))
        )
    if first in ("when", "where", "how", "why"):
        return second in w.AUXILIARIES or second in ("much", "many", "long", "often")
    return first in _NOT_AFTER_I or (first in w.AUXILIARIES - {"have", "had"} and second in _ASKED_ABOUT)
