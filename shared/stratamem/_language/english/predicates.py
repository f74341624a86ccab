"""Looks a clause's verb up among the slots."""

from dataclasses import dataclass, replace

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import SENSES, Sense, key, slot_phrases

_PHRASES: dict[str, list[tuple[list[str], str, Sense]]] = {}
for _sense in SENSES:
    for _phrase, _slot in slot_phrases(_sense).items():
        _keys = [key(word) for word in _phrase.split()]
        _PHRASES.setdefault(_keys[0], []).append((_keys[1:], _slot, _sense))
for _candidates in _PHRASES.values():
    _candidates.sort(key=lambda candidate: -len(candidate[0]))

SLOT_VERBS = frozenset(_PHRASES)
_SKIPPED = w.DEGREE | w.POSSESSIVES | {"a", "an", "the", "no", "any", "of"}
_BEGINNING = frozenset(map(key, ("start", "begin", "resume")))
_STOPPING = frozenset(map(key, ("stop", "quit")))


@dataclass(frozen=True, slots=True)
class Predicate:
    """What a clause says of its subject. `slot` is None for a verb that no slot lists."""

    slot: str | None
    sense: Sense
    verb: str
    rest: list[Token]
    lasting: bool = False
    """Whether it speaks of the present even in a past tense: "started running", "used to run"."""


def find_predicate(clause: Clause) -> Predicate:
    verb, rest = key(clause.verb.low), clause.rest
    if verb in _BEGINNING and len(rest) > 2 and lows(rest[:2]) == ["to", "really"]:
        rest = [rest[0], *rest[2:]]
    words = lows(rest[:3])
    if clause.verb.low == "got" and clause.helpers[:1] in (["have"], ["has"]) and words[:1] != ["to"]:
        verb = "have"
    if clause.verb.low == "used" and words[:1] == ["to"] and len(rest) > 1:
        return replace(_look_up(key(words[1]), rest[2:]), sense="ends", lasting=True)
    skip = int(words[:1] == ["up"] and verb in ("give", "take"))
    if len(words) > skip and (w.is_gerund(words[skip]) or (verb in _BEGINNING and words[0] == "to" and len(words) > 1)):
        skip += words[0] == "to"
        if verb in _STOPPING or verb in _BEGINNING or (skip and words[0] == "up"):
            inner = _look_up(key(words[skip]), rest[skip + 1 :])
            stops = verb in _STOPPING or verb == "give"
            if inner.sense == "holds":
                return replace(inner, sense="ends" if stops else "begins", lasting=True)
    if verb in ("stand", "toler", "bear", "stomach") and clause.negated:
        return Predicate("likes", "holds", verb, rest)
    if verb == "be" and clause.negated and words[:1] == ["that"]:
        rest = rest[1:]  # "not that allergic"
    if "rather" in clause.helpers:
        return Predicate("likes", "holds", verb, [clause.verb, *rest])
    return _look_up(verb, rest)


def _look_up(verb: str, rest: list[Token]) -> Predicate:
    if verb in ("move", "reloc", "switch", "migrat") and lows(rest[:1]) == ["from"] and "to" in lows(rest[:6]):
        turn = lows(rest).index("to")
        rest = [*rest[turn:], *rest[:turn]]  # "moved from Lyon to Porto"
    for phrase, slot, sense in _PHRASES.get(verb, ()):
        if (end := _match(phrase, rest)) is not None:
            if "no" in lows(rest[:end]) or "zero" in lows(rest[:end]):
                sense = "against" if sense == "holds" else "holds"
            return Predicate(slot, sense, verb, rest[end:])
    return Predicate(None, "holds", verb, rest)


def _match(phrase: list[str], tokens: list[Token]) -> int | None:
    index = 0
    for wanted in phrase:
        while index < len(tokens) and key(tokens[index].low) != wanted:
            if tokens[index].low not in _SKIPPED and not w.is_adverb(tokens[index].low):
                return None
            index += 1
        if index == len(tokens):
            return None
        index += 1
    return index
