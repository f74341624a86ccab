"""Rewords what is shown or pointed at as something that the speaker did."""

from stratamem._language.english import words as w
from stratamem._language.english.tokens import Token, lows, supplied
from stratamem._language.english.topics import is_plural

_POINTING = ("this", "these", "here", "that", "those")
_INVITING = (["check", "out"], ["look", "at"], ["take", "a", "look", "at"], ["have", "a", "look", "at"])
_MAX_NOUN = 4


def as_shown(tokens: list[Token]) -> list[Token]:
    """In a turn with a picture, "these are my new skis" as "I shared a photo of my new skis"."""
    words = lows(tokens)
    points = words[0] in _POINTING and words[1:2] in (["is"], ["are"], ["was"], ["were"])
    start = 2 if points else next((len(opening) for opening in _INVITING if words[: len(opening)] == opening), 0)
    shown, said = tokens[start:], words[start:]
    if not start or len(shown) < 2 or not w.SECOND_PERSON.isdisjoint(said) or not w.TASK.isdisjoint(said):
        return tokens
    if not w.PICTURES.isdisjoint(said[:3]):
        return [*supplied("I shared a", shown[0]), *shown[1:]] if said[0] in ("a", "this") else tokens
    if said[0] in ("this", "these") and not {"i", "we"}.isdisjoint(said[2:5]):
        shown = [*supplied("the", shown[0]), *shown[1:]]
    elif said[0] not in ("my", "our", "me", "us") or not w.AUXILIARIES.isdisjoint(said):
        return tokens
    return [*supplied("I shared a photo of", shown[0]), *shown]


def as_done(tokens: list[Token]) -> list[Token]:
    """ "These mugs I bought yesterday remind me of home" as "I bought some mugs yesterday"."""
    words = lows(tokens[: _MAX_NOUN + 2])
    doer = next((index for index, word in enumerate(words) if word in ("i", "we")), 0)
    if words[0] not in ("this", "these") or doer < 2 or doer + 3 > len(tokens):
        return tokens
    noun, verb, when = tokens[1:doer], tokens[doer + 1], tokens[doer + 2]
    done = w.is_past(verb.low) or verb.low in w.UNCHANGING
    if not (done and when.period and all(token.is_content for token in noun)) or noun[-1].low in w.STAND_INS:
        return tokens
    article = "some" if is_plural(noun) else "an" if noun[0].low[0] in "aeiou" else "a"
    return [tokens[doer]._replace(gap=True), verb, *supplied(article, verb), *noun, when]
