"""Judges statements about the people and arrangements of the speaker's life that never say "my"."""

from stratamem._language.english import words as w
from stratamem._language.english.changes import is_history
from stratamem._language.english.clauses import Clause
from stratamem._language.english.slots import slot_of
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import VITAL_SLOTS, key
from stratamem._text.dates_en import WEEKDAYS
from stratamem._text.word_lists import GIVEN_NAMES

_MAX_SUBJECT = 6
_GUESSING = (w.MODALS - {"will"}) | w.DOUBT
_NOUNS_IN_ING = ("meeting", "wedding", "building", "pricing", "booking", "closing")
_ANYONE = frozenset(("nobody", "everybody", "everyone", "somebody", "someone", "anybody", "anyone"))
_SEEMING = frozenset(map(key, ("look", "seem", "sound", "feel", "mean", "matter", "make", "bring", "deserve")))
_NOT_ONES_OWN = (w.POINTERS | w.PREPOSITIONS | w.SUBORDINATORS | w.QUESTION_WORDS) | {
    "a",
    "an",
    "every",
    "any",
    "some",
    "all",
}


def is_about_own_world(clause: Clause, *, asking: bool) -> bool:
    """ "The cleaner comes on Fridays", "Emma takes ballet". With `asking`, it may be the premise of a puzzle."""
    subject, rest, verb = lows(clause.subject), lows(clause.rest), key(clause.verb.low)
    if (
        len(subject) > _MAX_SUBJECT
        or subject[0] in _NOT_ONES_OWN
        or (w.is_gerund(subject[0]) and key(subject[0]) in w.VERB_KEYS)
    ):
        return False
    if subject[0] not in w.DETERMINERS and not {"the", "a", "an"}.isdisjoint(subject[1:3]):
        return False  # an order: "list all the files required"
    if not _GUESSING.isdisjoint((*clause.helpers, clause.verb.low)) or verb in _SEEMING or verb in w.DISCOURSE:
        return False
    if not w.TASK.isdisjoint((*subject, *rest[:4])) or subject[-1] in w.STAND_INS:
        return False
    exact = any(map(_is_exact, clause.rest))
    told = [t.low for t in clause.rest if t.is_content and t.low not in w.VAGUE and t.low not in w.JUDGING]
    turned = w.TURNS.occurs([clause.verb.low, *rest[:3]])
    judges = verb == "be" and not w.JUDGING.isdisjoint(rest[:3])
    if judges or not (told or exact or turned):
        return False
    if any(key(word) in w.OWN_WORLD and (not w.is_gerund(word) or word in _NOUNS_IN_ING) for word in subject):
        general = len(subject) == 1 and subject[0].endswith("s") and not clause.past  # "dogs need walks"
        return exact or turned or not (general or asking)
    if exact and not asking and (_is_scheduled(rest) or any(word[0] in "$€£" for word in rest)):
        return True
    named = len(subject) < 3 and all(token.is_capitalised for token in clause.subject)
    if named and _is_personal(clause, asking=asking):
        return True
    if verb == "be" and "now" in (*clause.helpers, *rest) and any(word[-1].isdigit() for word in rest):
        return not asking and len(told) > 1
    homely = not w.OWN_WORLD.isdisjoint(map(key, rest[:7])) or verb in w.DAILY_DOINGS
    return (
        named
        and not is_history(clause)
        and (turned or ((homely or (exact and rest[0] in ("in", "at"))) and not asking))
    )


def is_a_policy(clause: Clause) -> bool:
    """ "Customer data must not leave the EU". "The essay must not be long" is about one essay."""
    subject = lows(clause.subject)
    is_general = subject[-1] in w.GOVERNED and (subject[0] in ("all", "our") or clause.subject[0].is_content)
    binds = "must" in clause.helpers and (subject[0] in ("all", "our") or len(clause.helpers) > 1)
    binds |= subject[0] == "all" and "should" in clause.helpers and clause.verb.low == "go"
    return is_general and binds and len(subject) < _MAX_SUBJECT and w.TASK.isdisjoint((*subject, *lows(clause.rest)))


def _is_personal(clause: Clause, *, asking: bool) -> bool:
    """ "Mia is allergic to eggs". Any first word has a capital, and "Hummus is vegan" is about nobody."""
    name, slot = clause.subject[0].low, slot_of(clause)
    if clause.past or name in _ANYONE or not {"are", "have", "do"}.isdisjoint((*clause.helpers, clause.verb.low)):
        return False
    has_changed = not w.CHANGE.isdisjoint((*clause.helpers, *lows(clause.rest)))
    if slot in VITAL_SLOTS:
        return slot == "allergy" or name in GIVEN_NAMES or (has_changed and clause.negated)
    # "John likes apples" opens a sum more often than not.
    return slot in ("likes", "eats") and name in GIVEN_NAMES and clause.negated and not asking


def _is_exact(token: Token) -> bool:
    return bool(token.period) or token.is_capitalised or token.low[-1].isdigit() or token.low[:-1] in WEEKDAYS


def _is_scheduled(rest: list[str]) -> bool:
    return "due" in rest or any(word.removesuffix("s") in WEEKDAYS or word[4:5] == "-" for word in rest)
