"""Tells a deed of one moment from an ending: "I closed my laptop" from "I closed the bakery"."""

import re

from stratamem._language.claims import RuleClaim
from stratamem._language.lexicon import SOMEONE, TOOLS, key
from stratamem._language.marks import Mark
from stratamem._language.outline import WORDS, Outline
from stratamem._language.sides import marks_of
from stratamem._text.word_lists import GIVEN_NAMES

_FOR_GOOD = re.compile(r"\b(?:for good|forever|permanently|altogether|anymore|no longer|finally|last ever|instead)\b")
_FOR_A_MOMENT = re.compile(
    r"\b(?:stopped|finished|left|closed)(?: \w{1,15}ing)? for "
    r"(?:an? (?!new|better|job)|the (?:day|night|weekend)|work\b|school\b|lunch|\d{4}-\d\d-\d\d)"
    r"|\b(?:is|are) closed (?:on|until|for|this)\b|\blost (?:at|against)\b|\band restarted\b"
)
_COUPLING = re.compile(
    r"\b(?:(?:broken?|split) up|separated|dumped|married|divorced) "
    r"(?:the|an?|their|some|all|this|that|these)\b(.{0,40})"
)
_NO_JOB_LEFT = re.compile(
    r"\bretired (?:their|the|an?) (?!day|week|month|year|few|couple|while|same|summer|winter)|\bfired up\b"
)
_COUPLINGS = ("parting", "marrying", "pairing")
_PEOPLE = SOMEONE | GIVEN_NAMES | {"day", "year", "week"}
_STILL_WON = WORDS["won"] | WORDS["at_last"]
_READ_CHARS = 300


def is_momentary(later: RuleClaim, new: Outline, old: Outline) -> bool:
    text = later.text[:_READ_CHARS].lower()
    if _FOR_GOOD.search(text):
        return False
    if _is_done_to_a_thing(text, old) or _only_names_the_sort(new, old):
        return True
    marks = marks_of(later.context)
    if marks & Mark.SWITCH:
        return False
    return bool(_FOR_A_MOMENT.search(text)) or (not marks & Mark.NOW and _leaves_it_there(new, old))


def _is_done_to_a_thing(text: str, old: Outline) -> bool:
    """ "Dumped the database" ends no marriage, nor "retired the old API" a job."""
    if _NO_JOB_LEFT.search(text) and any(each.name == "leaving_work" for each in old.ended_by):
        return True
    done = _COUPLING.search(text)
    is_of_a_couple = any(each.name in _COUPLINGS for each in old.ended_by)
    return bool(done and is_of_a_couple and _PEOPLE.isdisjoint(map(key, re.findall(r"\w+", done[1])[:4])))


def _only_names_the_sort(new: Outline, old: Outline) -> bool:
    """ "Got a job interview" is no job, and "bought a house plant" no house."""
    value = new.frame.values[0].split() if new.frame.values else []
    is_a_compound = len(value) > 1 and value[-2] in WORDS["won"] and value[-1] not in _STILL_WON
    return is_a_compound and not new.reached.isdisjoint(old.ended_by)


def _leaves_it_there(new: Outline, old: Outline) -> bool:
    """What is stopped, closed or finished today is there again tomorrow."""
    things = " ".join(new.frame.values).split()
    if new.frame.slot in ("do:stop", "do:close"):
        return bool(things) and (things[-1] in TOOLS or things[-1] in WORDS["switched_off"])
    if new.frame.slot == "do:die":
        return new.frame.subject.rpartition("/")[2] in WORDS["switched_off"]
    if new.frame.slot == "do:finish":
        return old.frame.slot in ("likes", "eats") or (things == [old.verb] and old.verb in WORDS["exercising"])
    return new.verb == "cancel" and old.frame.slot == "likes"
