"""Judges whether a statement describes the person, or only the moment in which it was said."""

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.phrases import keys
from stratamem._language.english.predicates import Predicate
from stratamem._language.english.slots import Filling
from stratamem._language.english.tokens import lows
from stratamem._language.lexicon import GROUPS, key
from stratamem._text.dates_en import WEEKDAYS

_SCHEDULED = frozenset(("daily", "weekly", "weekends", "weekdays", "nights", "mornings", "evenings"))
_BARE = w.VAGUE | w.DEGREE | w.TASTE
_TIMES = {*WEEKDAYS, "day", "morning", "evening", "night", "week", "weekend"}
_LEANS_ON_THE_TALK = w.POINTERS - {"they", "one", "ones", "that"}


def is_passing(clause: Clause, predicate: Predicate, filling: Filling) -> bool:
    rest = lows(predicate.rest)
    if not clause.by_speaker and clause.subject[0].low not in ("my", "our") and filling.slot == "decision":
        return True
    if filling.slot in ("likes", "project", "decision"):
        points = not _LEANS_ON_THE_TALK.isdisjoint(rest[:3]) and not any(t.is_capitalised for t in predicate.rest)
        # "Loves the colours" admires something at hand. "Loves the Beatles" names a taste.
        at_hand = rest[:1] == ["the"] and filling.slot == "likes" and not (clause.negated or _names_a_taste(predicate))
        reacts = filling.slot == "likes" and (clause.progressive or predicate.sense == "ends")
        errand = filling.slot != "likes" and not w.ERRANDS.isdisjoint(rest[:3])
        return errand or points or at_hand or reacts or (not filling.values and len(rest) < 3)
    if filling.slot == "eats" and clause.progressive and not clause.negated and "been" not in clause.helpers:
        return True
    if clause.subject[0].low in ("my", "our") and not GROUPS["acquaintances"].isdisjoint(keys(clause.subject)):
        return True  # a guest's diet is no standing limit of the speaker's
    if filling.slot.startswith("do:"):
        bare = all(not token.is_content or token.low in _BARE for token in clause.rest)
        snag = key(clause.verb.low) in w.SNAGS or not {"this", "these"}.isdisjoint(lows(clause.rest[:2]))
        return (bare and key(clause.verb.low) == "be") or (clause.negated and snag)
    return False


def _names_a_taste(predicate: Predicate) -> bool:
    named = any(token.is_capitalised or token.low in w.PASTIMES for token in predicate.rest[:4])
    return named or predicate.sense == "against" or predicate.verb == "prefer"


def is_routine(clause: Clause) -> bool:
    if not clause.by_speaker or clause.negated or clause.past or not w.AUXILIARIES.isdisjoint(clause.helpers):
        return False
    words = [token.text.lower() for token in (*clause.lead, *clause.rest)]
    if (
        clause.verb.low in w.BE
        or not _LEANS_ON_THE_TALK.isdisjoint(words)
        or not GROUPS["work"].isdisjoint(map(key, words))
    ):
        return False
    return any(
        (word in _SCHEDULED and (index == 0 or word.endswith("ly") or words[index - 1] in ("on", "at", "most")))
        or (word.endswith("s") and word[:-1] in WEEKDAYS)
        or (word in _TIMES and words[index - 1] in ("every", "each", "other"))
        or (word in ("day", "week") and index > 1 and words[index - 2] in ("once", "twice", "times"))
        for index, word in enumerate(words)
    )
