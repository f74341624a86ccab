"""Ranks a statement that the rules have read: worth a fact, worth one only for want of a better, or worth none."""

from math import inf

from stratamem._language.english import words as w
from stratamem._language.english.changes import tells_of_change
from stratamem._language.english.clauses import Clause, is_a_fragment, parse
from stratamem._language.english.interest import definite_words, interest
from stratamem._language.english.leaning import leans
from stratamem._language.english.modality import kind_of
from stratamem._language.english.phrases import keys
from stratamem._language.english.slots import slot_of
from stratamem._language.english.tokens import Token, lows
from stratamem._language.english.worth import frames_a_request, is_hypothetical
from stratamem._language.lexicon import SLOTS, TOOLS, key

FIRM = 0.0
"""A statement of less interest gives a fact only if its turn gives no other."""
SMALL_TALK = -0.75
"""Between people, one of less interest gives none, unless its turn is terse. Few make small talk with an assistant."""
_LEANING = 3.5
_OVERRULES = 2.0
_OPINING = frozenset(map(key, ("hope", "think", "believe", "remember", "admire")))


def merit(tokens: list[Token], *, among_people: bool) -> float:
    """The statement's interest, less if it points at something outside it. What is costly to lose has no limit."""
    clause = parse(tokens)
    if clause is None:
        return inf
    score = interest(clause)
    if leans(tokens) or (among_people and _is_about_nobody(tokens) and not _is_vital(clause)):
        if not is_exact(tokens):
            return min(score - _LEANING, (FIRM + SMALL_TALK) / 2)
        score = score if among_people else max(score, FIRM)
    elif any(token.period for token in tokens) and definite_words(tokens) > 1:
        score = max(score, FIRM)
    return inf if score < FIRM and _is_vital(clause) else score


def _is_about_nobody(tokens: list[Token]) -> bool:
    return not any(token.low in w.FIRST_PERSON or token.is_capitalised for token in tokens)


def is_exact(tokens: list[Token]) -> bool:
    """A date, a figure, a limit or a change is too costly to lose."""
    clause = parse(tokens)
    exact = any(t.period or t.low[-1].isdigit() or t.low in w.LIMIT or t.low in w.SYMPTOMS for t in tokens)
    return exact or bool(clause and (tells_of_change(clause) or kind_of(clause, "state") == "constraint"))


def _is_vital(clause: Clause) -> bool:
    if tells_of_change(clause, in_chat=True) or not (w.LIMIT | w.SYMPTOMS).isdisjoint(lows(clause.rest)):
        return True
    if key(clause.verb.low) in ("have", "get") and "new" in lows(clause.rest[:3]) and definite_words(clause.rest):
        return True
    runs_on = lows(clause.rest[:1]) == ["on"] and not TOOLS.isdisjoint(keys(clause.rest[1:2]))
    if clause.by_speaker and (runs_on or set(clause.helpers) == {"can", "only"}):
        return True
    name = slot_of(clause) if clause.by_speaker else ""
    slot = SLOTS.get(name)
    is_a_limit = name == "eats" and clause.negated
    return is_a_limit or bool(slot and (slot.section in ("identity", "constraints") or slot.kind == "decision"))


def overrules(tokens: list[Token], clause: Clause) -> bool:
    """Whether a statement that no rule keeps is so definite that it is news all the same."""
    words, verb = lows(tokens), key(clause.verb.low)
    if w.FIRST_PERSON.isdisjoint(words) or not w.SECOND_PERSON.isdisjoint(words) or not w.TASK.isdisjoint(words):
        return False
    subject = clause.subject[0].low
    if not (clause.by_speaker or subject in ("my", "our", "there", "the", "a", "an")) or is_a_fragment(clause):
        return False
    if verb in w.DISCOURSE | w.HEDGES and (verb not in _OPINING or not {"i", "my", "to", "should"} & set(words[1:])):
        return False
    if is_hypothetical(clause, words) or frames_a_request(clause, lows(clause.rest)) or "can" in clause.helpers:
        return False
    if leans(tokens) or "all" in clause.helpers:
        return False
    return {"sorry", "sure", "glad"}.isdisjoint(words) and not w.ASIDES.occurs(words) and interest(clause) >= _OVERRULES
