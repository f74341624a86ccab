"""Tells when a slot's own wording is meant in another sense, and so fills no slot."""

from stratamem._language.english import words as w
from stratamem._language.english.phrases import keys, split_values
from stratamem._language.english.predicates import Predicate
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import BEINGS, CHANGE_WORDS, GROUP_WORDS, GROUPS, NATIONALITIES, SOMEONE, key
from stratamem._text.word_lists import GIVEN_NAMES

_NOW_AND_THEN = frozenset(("when", "whenever", "if", "sometimes", "occasionally"))
_JOBS = frozenset(GROUP_WORDS["occupations"])
_TIMES = frozenset(("day", "week", "month", "year", "summer", "winter", "spring"))
_POSTS = frozenset(map(key, ("job", "post", "position", "role", "commission")))
# "Fired up", "lost my job application".
_NO_JOB_LOST = frozenset(("up", "application", "offer", "search", "id", "queue", "log"))
_NO_VEHICLES = BEINGS | set(map(key, ("mile", "km", "hour", "minute", "people")))
_PEOPLE = SOMEONE | {"sweetheart"}


def is_an_occupation(word: str) -> bool:
    """A stem alone would take "animal" for "animator", and "reports" for "reporter"."""
    one = word.removesuffix("s")
    return key(word) in GROUPS["occupations"] and (one.endswith(("er", "or")) or not _JOBS.isdisjoint((word, one)))


def is_in_another_sense(predicate: Predicate, values: list[list[Token]], after: list[Token]) -> bool:
    """ "Works as hard as they can", "drives the kids to school", "is known as a hard worker"."""
    if not predicate.rest:
        return False
    first, head = predicate.rest[0].low, keys(values[0])[-1] if values else ""
    if predicate.slot == "job":
        return lows(after[:1]) == ["as"] or first in ("needed", "required", "usual") or head in ("team", "pair")
    if predicate.slot == "vehicle":
        return first in ("me", "them", "us", "to", "from") or not _NO_VEHICLES.isdisjoint(
            keys(values[0]) if values else ()
        )
    if predicate.slot == "out_of_work":
        is_an_object = (
            predicate.verb in ("retir", "resign") and head not in _POSTS and first in ("my", "their", "our", "the")
        )
        return (is_an_object and head not in _TIMES) or first in _NO_JOB_LOST
    if predicate.slot == "name":
        return first in ("a", "an", "after", "for")
    if predicate.slot == "origin":
        return head in GROUPS["not_origins"]
    return predicate.slot == "employer" and (
        head in GROUPS["not_employers"] or not _NOW_AND_THEN.isdisjoint(lows(after[:1]))
    )


def goes_on_to_a_thing(after: list[Token]) -> bool:
    """ "Married to my job", "engaged in a project", "20 in line". Not "married to a nurse" or "engaged in Rome"."""
    values, _ = split_values(after[1:])
    if not values or after[0].low not in ("to", "in", "from", "on") or after[1].period:
        return False
    head = values[0][-1]
    return not (head.is_capitalised or head.low in GIVEN_NAMES or key(head.low) in _PEOPLE)


def identifies(slot: str, rest: list[Token], value: list[Token], after: list[Token]) -> bool:
    """ "My job is nursing assistant" fills the slot. "My job is stressful" and "my name is on the lease" do not."""
    head, is_a_name = key(value[-1].low), value[0].is_capitalised
    if (head in CHANGE_WORDS["remarks"] and not is_a_name) or (head in NATIONALITIES and slot in ("name", "employer")):
        return False
    if slot == "name":
        is_placed = rest[0].low in w.PREPOSITIONS and rest[0].low != "to"
        return not is_placed and (is_a_name or head in GIVEN_NAMES or lows(after[:1]) not in (["to"], ["on"], ["in"]))
    if rest[0].low == "in" and is_a_name and slot in ("job", "employer"):
        return False
    named = is_a_name or rest[0].low in ("a", "an", "in")
    return named or slot in ("age", "likes") or (slot == "job" and is_an_occupation(value[-1].low))
