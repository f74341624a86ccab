"""Rewords what is shown or pointed at as something that the speaker did."""

from stratamem._language.english import words as w
from stratamem._language.english.interest import definite_words
from stratamem._language.english.leaning import is_demonstrative
from stratamem._language.english.tokens import Token, lows, supplied
from stratamem._language.english.topics import is_plural, noun_phrases
from stratamem._language.lexicon import key

_POINTING = ("this", "these", "here", "that", "those")
_INVITING = (["check", "out"], ["look", "at"], ["take", "a", "look", "at"], ["have", "a", "look", "at"])
_SAMPLING = ("read", "watch", "try", "visit", "see", "play", "listen", "check", "go")
_OF_TASTE = frozenset(map(key, ("love", "like", "hate", "enjoy", "prefer", "miss")))
_UNCOUNTED = ("stuff", "music", "art", "food", "equipment", "furniture", "software", "advice", "gear", "research")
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


def as_recommended(tokens: list[Token]) -> list[Token]:
    """ "You should read Middlemarch" as "I recommend reading Middlemarch". Advice that names nothing is left."""
    words = [token.low for token in tokens[:7]]
    start = 2 if words[:2] in (["i", "think"], ["i", "bet"]) else 0
    if words[start : start + 1] != ["you"] or words[start + 1 : start + 2] not in (["should"], ["would"], ["must"]):
        return tokens
    verb, *rest = [token for token in tokens[start + 2 :] if not w.is_adverb(token.low)] or tokens[:1]
    if not any(t.is_capitalised or t.text[0] in '"“' for t in rest[:6]) or not w.SECOND_PERSON.isdisjoint(lows(rest)):
        return tokens
    if words[start + 1] == "would":
        return [*supplied("I recommend", verb), *rest] if verb.low in ("love", "like", "enjoy") else tokens
    return [*supplied(f"I recommend {w.gerund(verb.low)}", verb), *rest] if verb.low in _SAMPLING else tokens


def unpointed(tokens: list[Token]) -> list[Token]:
    """ "I watched that film with my aunt" as "I watched a film with my aunt", which is true whichever film it was."""
    words = lows(tokens)
    if words[0] not in ("i", "we") or not w.NEGATIONS.isdisjoint(words):
        return tokens
    for index in range(2, len(tokens) - 2):
        if words[index] not in w.POINTERS or not is_demonstrative(tokens, index):
            continue
        phrases, verb = noun_phrases(tokens[index : index + 8]), words[index - 1]
        if words[index] == "this" and verb in ("to", "across", "in", "at"):
            verb = words[index - 2 - (words[index - 2] in w.PARTICLES)]  # "we ended up in this tiny bar"
        phrase = phrases[0][1] if phrases and phrases[0][1][0] is tokens[index] else []
        deed = (w.is_past(verb) or w.is_gerund(verb) or verb == "recommend") and key(verb) not in _OF_TASTE
        if not deed or not definite_words(phrase) or definite_words(tokens[index:]) < 2:
            break
        tokens = [*tokens[:index], *supplied(_article(phrase[1:]), tokens[index]), *tokens[index + 1 :]]
    return tokens


def _article(noun: list[Token]) -> str:
    return "some" if is_plural(noun) or noun[-1].low in _UNCOUNTED else "an" if noun[0].low[0] in "aeiou" else "a"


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
    return [tokens[doer]._replace(gap=True), verb, *supplied(_article(noun), verb), *noun, when]
