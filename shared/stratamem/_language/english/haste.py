"""Puts back what quick typing leaves out: a question mark, an apostrophe, an "I am"."""

from itertools import pairwise, takewhile

from stratamem._language.english import words as w
from stratamem._language.english.clauses import parse
from stratamem._language.english.ellipsis import describes
from stratamem._language.english.slots import slot_of
from stratamem._language.english.tokens import Token, lows, supplied, unopened
from stratamem._language.lexicon import BEINGS, VITAL_SLOTS, key

_ASKED_ABOUT = frozenset(("i", "we", "you", "it", "this", "that", "these", "those", "there"))
_NOT_AFTER_I = frozenset(("is", "does", "should", "shouldnt", "shouldn't"))
_UNANNOUNCED = (["are", "these"], ["are", "those"], ["are", "there"], ["is", "there"], ["why", "is"], ["what", "is"])
_LIMITS = (["allergic"], ["diabetic"], ["coeliac"], ["celiac"], ["pregnant"])
_SHORTHAND = {("my", "gf"): "girlfriend", ("i", "wfh"): "work from home", ("we", "wfh"): "work from home"}
_ONE_RELATIVE = frozenset(("sons", "daughters", "wifes", "husbands", "partners", "mums", "moms", "dads"))
_MAX_TOKENS = 40


def mended(tokens: list[Token]) -> list[Token]:
    if not 1 < len(tokens) < _MAX_TOKENS:
        return tokens
    return _with_question_mark(_with_we_are(_with_relatives_is(_with_i_am(_spelled_out(tokens)))))


def _with_i_am(tokens: list[Token]) -> list[Token]:
    """ "Vegan btw" and "lactose intolerant, need a dessert". In "vegan, please" it is the dish that is."""
    said = [*takewhile(lambda token: token.is_word and token.low not in ("btw", "fyi", "so"), tokens[:5])]
    after = [token.low for token in tokens[len(said) : len(said) + 3] if token.is_word]
    goes_on = after[:1] in (["btw"], ["fyi"], ["need"], ["looking"]) or (after[:1] == ["so"] and len(after) > 1)
    told = [*supplied("I am", tokens[0]), *unopened(tokens)]
    clause = parse(told[: len(said) + 2]) if said and goes_on and describes(unopened(said)) else None
    return told if clause and slot_of(clause) in VITAL_SLOTS else tokens


def _spelled_out(tokens: list[Token]) -> list[Token]:
    """ "my gf" and "i wfh". Elsewhere "gf" is gluten-free."""
    spelled = tokens[:1]
    for before, token in pairwise(tokens):
        words = _SHORTHAND.get((before.low, token.low), "").split()
        spelled += [token._replace(text=word, low=word, gap=True) for word in words] or [token]
    return spelled


def _with_relatives_is(tokens: list[Token]) -> list[Token]:
    """ "sons allergic to eggs", "my wifes vegan" """
    at = int(tokens[0].low == "my")
    who, rest = tokens[at], tokens[at + 1 :]
    if who.low not in _ONE_RELATIVE or lows(rest[:1]) not in _LIMITS or not w.AUXILIARIES.isdisjoint(lows(rest[:5])):
        return tokens
    one = who._replace(text=who.low[:-1], low=who.low[:-1], gap=True)
    return [*supplied("my", tokens[0]), one, *supplied("is", who), *rest]


def _with_we_are(tokens: list[Token]) -> list[Token]:
    """ "were a charity" """
    first, second = tokens[:2]
    states = second.low in ("a", "an", "on", "in", "at", "not", "both", "based", "stuck") or w.is_gerund(second.low)
    if first.low != "were" or not states or "?" in lows(tokens) or any(token.period for token in tokens):
        return tokens
    return [first._replace(text="we", low="we"), first._replace(text="are", low="are", gap=True), *tokens[1:]]


def _with_question_mark(tokens: list[Token]) -> list[Token]:
    """ "im pregnant, is yoga ok" """
    words = lows(tokens)
    if not tokens[-1].is_word or "?" in words:
        return tokens
    for index in range(3, len(words) - 2):
        announced = words[index - 1] == ","
        breaks_in = words[index : index + 2] in _UNANNOUNCED and _ends_a_phrase(tokens[index - 1])
        if _asks(words[index:]) if announced else breaks_in:
            clause = parse([*takewhile(lambda token: token.is_word, _from_subject(tokens[:index]))])
            # "I have a son, is five"
            goes_on = words[index] in ("is", "does") and not BEINGS.isdisjoint(map(key, words[:index]))
            if clause and clause.by_speaker and not goes_on and key(clause.verb.low) not in w.HEDGES | w.DISCOURSE:
                comma = [] if announced else supplied(",", tokens[index])
                mark = Token("?", "?", tokens[-1].end, tokens[-1].end, gap=False)
                return [*tokens[:index], *comma, *tokens[index:], mark]
    return tokens


def _ends_a_phrase(token: Token) -> bool:
    """Unlike the "do" of "I do what is needed"."""
    return token.is_content and key(token.low) not in w.VERB_KEYS | w.DISCOURSE


def _from_subject(tokens: list[Token]) -> list[Token]:
    return tokens[next((index for index, token in enumerate(tokens) if token.low in ("i", "we")), 0) :]


def _asks(words: list[str]) -> bool:
    first, second, third = words[:3]
    if first in ("which", "what"):
        is_a_noun = second not in w.FUNCTION_WORDS and key(second) not in w.ONLY_VERB_KEYS
        return (
            is_a_noun
            and not w.is_adverb(second)
            and second not in {"cost", *w.UNCHANGING}
            and not second.endswith(("s", "ed"))
        ) or (second in w.AUXILIARIES and (first == "what" or third in ("i", "we", "you")))
    if first in ("when", "where", "how", "why"):
        return second in w.AUXILIARIES or second in ("much", "many", "long", "often")
    return first in _NOT_AFTER_I or (first in w.AUXILIARIES - {"have", "had", "did"} and second in _ASKED_ABOUT)
