"""Settles a clause's slot from its values: "I am ..." can give a job, an age or a diet."""

from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from stratamem._language.claims import Exclusive
from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.phrases import keys, split_values
from stratamem._language.english.predicates import Predicate, find_predicate
from stratamem._language.english.senses import goes_on_to_a_thing, identifies, is_an_occupation, is_in_another_sense
from stratamem._language.english.tokens import Token, joined, lows
from stratamem._language.lexicon import (
    BEINGS,
    CHANGE_WORDS,
    FOOD_GROUP,
    GROUP_WORDS,
    GROUPS,
    KNOWN_PLACES,
    NATIONALITIES,
    RULES_OUT,
    SLOTS,
    TOOLS,
    key,
    slot_phrases,
)
from stratamem._text.word_lists import GIVEN_NAMES

_NOUNS = {" ".join(map(key, noun.split())): slot for noun, slot in slot_phrases("nouns").items()}
_BECOMING = frozenset(map(key, ("become", "go", "turn", "get")))
_ALLERGY = frozenset(map(key, ("allergy", "intolerance", "intolerant")))
_MOBILE = frozenset(map(key, ("mobile", "cell", "cellphone", "phone")))
_REPLANNING = frozenset(map(key, ("move", "switch", "change", "upgrade", "downgrade")))
_NO_NAMES = NATIONALITIES | GROUPS["roles"]
_NOT_OF_A_JOB = w.VAGUE | w.DEGREE | w.NOT_BY_TRADE
_FRESH = ("new", "current", "latest")


@dataclass(frozen=True, slots=True)
class Filling:
    """A slot with its values, as keys and as written."""

    slot: str
    values: tuple[str, ...]
    objects: tuple[str, ...]
    detail: tuple[str, ...]
    exclusive: Exclusive | None
    negated: bool = False
    changed: bool = False
    limited: bool = False
    implies: "Filling | None" = None


def _filling(slot: str, values: list[list[Token]], after: list[Token]) -> Filling:
    return Filling(
        slot,
        tuple(" ".join(keys(value)) for value in values),
        tuple(joined(value) for value in values),
        keys(after),
        SLOTS[slot].exclusive if slot in SLOTS else None,
        limited=_narrows(after),
    )


def _narrows(after: list[Token]) -> bool:
    if lows(after[:2]) in (["with", "me"], ["with", "them"]):
        return True
    return bool(after) and after[0].low in w.NARROWING and bool(keys(after[1:2]) or keys(after[2:3]))


def slot_of(clause: Clause) -> str:
    return fill(find_predicate(clause), clause).slot


def fill(predicate: Predicate, clause: Clause) -> Filling:
    filling = _fill(predicate, clause)
    if filling.slot == "dropped" and predicate.verb in ("leav", "quit") and (successor := _left_for(predicate)):
        return replace(filling, implies=successor)
    if filling.slot not in ("job", "employer"):
        return filling
    other, marks = ("employer", ("at", "for")) if filling.slot == "job" else ("job", ("as",))
    _, after = split_values(predicate.rest)
    values, rest = split_values(after[1:])
    if values and after[0].low in marks and keys(values[0])[-1] not in GROUPS["not_names"]:
        return replace(filling, implies=_filling(other, values[:1], rest))
    return filling


def _left_for(predicate: Predicate) -> Filling | None:
    """ "Left Google for Stripe" names the next employer. "Left Porto for Lisbon" does not."""
    left, after = split_values(predicate.rest)
    skip = 1 if lows(after[:1]) == ["for"] else 2 if lows(after[:2]) == ["to", "join"] else 0
    joined_, rest = split_values(after[skip:])
    if not (skip and left and joined_ and after[skip].is_capitalised):
        return None
    at_work = skip == 2 or predicate.verb == "quit" or not GROUPS["employers"].isdisjoint(keys(left[0] + joined_[0]))
    return _filling("employer", joined_[:1], rest) if at_work else None


def _fill(predicate: Predicate, clause: Clause) -> Filling:
    values, after = split_values(predicate.rest)
    slot, verb = predicate.slot, predicate.verb
    generic = _filling(f"do:{verb}", values, after)
    if plan := _plan(clause):
        return plan
    if slot == "household" and values and _names_a_condition(values[0]):
        return _filling("condition", values, after)
    if slot in (None, "has", "eats", "uses", "condition") and (
        described := _described(predicate, clause, values, after)
    ):
        return described
    if slot is None:
        if (clause.progressive or predicate.lasting) and verb in w.MAKING and values:
            return replace(_filling("project", values, after), detail=(verb, *keys(after)))
        named = bool(values) and (predicate.rest[0].is_capitalised or keys(values[0])[0] in GROUPS["employers"])
        if verb == "join" and clause.past and named:
            company = lows(after[:1]) in ([], ["as"]) or any(token.period for token in after[:2])
            as_a_customer = keys(values[0])[-1] in GROUPS["services"] and lows(after[:1]) != ["as"]
            if (
                company
                and _ends_in_a_name(values[0])
                and keys(values[0])[-1] not in GROUPS["not_names"]
                and not (as_a_customer or _is_a_person(values[0]))
            ):
                return replace(_filling("employer", values, after), changed=True)
        return generic
    if (
        slot == "employer"
        and lows(clause.rest[:1]) == ["for"]
        and values
        and _may_be_a_person(predicate, values[0], clause)
    ):
        return _filling("works_for", values, after)
    if slot == "employer" and clause.progressive and lows(predicate.rest[:1]) == ["the"] and not predicate.lasting:
        return generic  # "working at the library" says where the laptop is
    if is_in_another_sense(predicate, values, after):
        return generic
    if slot in ("home", "employer"):
        return _named(slot, predicate, values, after) or generic
    if slot == "decision" and lows(predicate.rest[:2]) in (["go", "with"], ["stick", "with"], ["switch", "to"]):
        return _filling(slot, *split_values(predicate.rest[2:]))
    if (
        slot in ("likes", "decision")
        and values
        and len(values[0]) > 1
        and _is_verb(values[0][0], predicate.rest[0], slot)
    ):
        values[0] = values[0][1:]  # "likes eating steak", "decided to use Postgres"
    if slot == "out_of_work":
        return replace(_filling("dropped", [], predicate.rest), values=(key("job"),))
    if verb == "prefer" and lows(after[:1]) in (["over"], ["to"], ["rather"]):
        return replace(_filling(slot, values, after), detail=("over", *keys(after[1:])))
    if verb == "prefer":
        return replace(_filling(slot, values, after), exclusive="on_change")
    if verb == "drink" and not values:
        return replace(_filling("eats", values, after), values=(key("alcohol"),))
    if slot == "instruction":
        return _instruction(predicate)
    if slot == "dropped" and verb in ("leav", "lose", "stop", "cancel") and not _is_given_up(predicate, values):
        return replace(generic, negated=True)  # cancels the sense of the phrase, which does not apply
    if slot == "likes" and verb == "get" and lows(predicate.rest[:1]) in (["a"], ["an"], ["the"], ["trouble"]):
        return generic  # "got into a fight"
    if slot == "origin" and clause.progressive:
        return generic
    if slot == "language" and not any(key(value[-1].low) in GROUPS["languages"] for value in values):
        return generic
    if not values and slot in ("vehicle", "eats", "study"):
        return generic
    if slot == "dropped" and not values and verb == "quit":
        return replace(_filling(slot, values, after), values=("job",))
    return replace(_filling(slot, values, after), negated=lows(predicate.rest[:1]) == ["no"])


def _plan(clause: Clause) -> Filling | None:
    """ "Is on the Pro plan", "upgraded to Enterprise". "On the team" and "switched to business" name none."""
    verb, words = key(clause.verb.low), lows(clause.rest)
    changed = verb in _REPLANNING and clause.past
    opening = "to" if changed else "on" if verb == "be" else ""
    if opening not in words[: 6 if words[:1] == ["from"] else 1] or not clause.by_speaker:
        return None
    values, after = split_values(clause.rest[words.index(opening) + 1 :])
    named = values[0] if len(values) == 1 else []
    is_said = bool(named) and named[-1].low in ("plan", "tier", "subscription")
    tier = named[:-1] if is_said else named
    is_named = is_said or (len(tier) == 1 and tier[0].is_capitalised)
    of_another_product = any(token.is_capitalised for token in after[1:2])
    if not tier or not GROUPS["tiers"].issuperset(keys(tier)) or not is_named or of_another_product:
        return None
    return replace(_filling("plan", [tier], after), changed=changed)


def _ends_in_a_name(value: list[Token]) -> bool:
    """Unlike "the Stripe call"."""
    last = value[-1]
    return (
        len(value) == 1
        or last.is_capitalised
        or last.low in ("team", "inc", "ltd", "labs")
        or not value[0].is_capitalised
    )


def _is_a_person(value: list[Token]) -> bool:
    first = value[0].low.rstrip(".")
    is_a_firm = not GROUPS["employers"].isdisjoint(keys(value))
    return (first in GIVEN_NAMES or key(first) in CHANGE_WORDS["titles"] or key(first) in BEINGS) and not is_a_firm


def _may_be_a_person(predicate: Predicate, value: list[Token], clause: Clause) -> bool:
    """A name that no list knows is taken for a company once it is said to be a change."""
    if not w.CHANGE.isdisjoint((*lows(clause.lead), *clause.helpers, *lows(clause.rest))) and value[0].is_capitalised:
        return _is_a_person(value)
    if predicate.rest[0].low in ("a", "an", "the") or value[0].text.isupper():
        return False
    return all(GROUPS[group].isdisjoint(keys(value)) for group in ("employers", "not_names"))


def _is_verb(token: Token, first: Token, slot: str) -> bool:
    if slot == "decision":
        return token.low in w.VERBS
    return key(token.low) in ("eat", "drink", "play", "watch") and (first.low == "to" or w.is_gerund(token.low))


def _is_given_up(predicate: Predicate, values: list[list[Token]]) -> bool:
    words = lows(predicate.rest)
    for_the_day = "early" in words or any(a == "at" and b[0].isdigit() for a, b in pairwise(words))
    if not values or for_the_day:
        return False
    head = values[0][-1]
    bare = predicate.rest[0].is_content and not w.is_gerund(words[0])  # "left school", but not "left feeling low"
    if head.low == "job":
        return predicate.verb in ("leav", "lose") or words[0] in w.POSSESSIVES  # "the job" may be a computer's
    return predicate.verb == "cancel" or (predicate.verb == "leav" and bare)


def _described(predicate: Predicate, clause: Clause, values: list[list[Token]], after: list[Token]) -> Filling | None:
    """Slots that the noun or adjective names, after "be", "have", "become" or "follow"."""
    verb = predicate.verb
    if not values and (verb, *lows(after[:1])) in (("be", "on"), ("go", "on"), ("stick", "to"), ("adher", "to")):
        values, after = split_values(after[1:])
    if not values:
        return None
    first = values[0]
    found = keys(first)
    copula = verb == "be" or verb in _BECOMING
    changed = (verb in _BECOMING or verb == "develop") and (clause.past or predicate.lasting)
    filling = None
    is_a_sensitivity = first[-1].low == "sensitivity" and not FOOD_GROUP.keys().isdisjoint(found)
    if (found[-1] in _ALLERGY or is_a_sensitivity) and len(first) > 1:
        named = [token for token in first[:-1] if token.low not in w.DEGREE] or first
        filling = _filling("allergy", [named, *values[1:]], after)
    elif found[-1] in GROUPS["diets"] or any(value[-1].low == "diet" and len(value) > 1 for value in values):
        known = [[token] for value in values for token in value if key(token.low) in GROUPS["diets"]]
        filling = _filling("diet", known or values, after)
        if not all(value in RULES_OUT for value in filling.values):
            filling = replace(filling, exclusive=None)  # gluten-free goes with any other
    elif (copula or verb in ("have", "take", "use")) and _names_a_condition(first):
        filling = _filling("condition", values, after)
    elif (
        verb in ("do", "have")
        and clause.negated
        and found[-1] in FOOD_GROUP
        and (verb == "do" or "can" in clause.helpers)
    ):
        filling = _filling("eats", values, after)
    elif verb == "get" and found[-1] in GROUPS["pets"]:
        filling = _filling("has", values, after)
    elif not copula:
        return None
    elif verb in ("be", "turn") and _is_age(first) and not goes_on_to_a_thing(after):
        filling = _filling("age", [first[:1]], after)
    elif len(found) == 1 and found[0] in GROUPS["marital"] and not goes_on_to_a_thing(after):
        filling = _filling("marital", [first], after)
    elif (
        is_an_occupation(first[-1].low)
        and (first[0].low not in _NOT_OF_A_JOB or lows(first[:2]) == ["real", "estate"])
        and (verb in ("be", "becom") or (len(first) == 1 and w.is_past(first[0].low)))
    ):
        filling = _filling("job", values, after)
        if found[-1] in ("student", "worker") or lows(predicate.rest[:2]) == ["the", "family"]:
            filling = replace(filling, exclusive="on_change")
    elif verb == "be" and _is_a_name(predicate.rest, first):
        filling = _filling("name", [first], after)
        filling = replace(filling, exclusive="on_change")  # "I'm Irish" reads the same
    return filling and replace(filling, changed=changed, negated=lows(predicate.rest[:1]) == ["no"])


def _names_a_condition(value: list[Token]) -> bool:
    """Only at its end: a cancer researcher has no cancer. "Sick" merely shares a stem with "sickness"."""
    named = [token.low for token in value if token.low not in w.AFTER_AN_ILLNESS and not token.low.isdigit()]
    if not named or named[-1] in ("sick", "depressed") or not {"good", "normal", "healthy"}.isdisjoint(named):
        return False
    head = key(named[-1])
    is_of_an_organ = len(named) < len(value) and head in GROUPS["organs"]
    return head in GROUPS["conditions"] or is_of_an_organ or " ".join(named[-2:]) in GROUP_WORDS["conditions"]


def _is_age(value: list[Token]) -> bool:
    first, rest = value[0].low, lows(value[1:])
    number = (first.isascii() and first.isdigit() and len(first) < 3) or first.split("-")[0] in w.NUMBERS
    return number and rest in ([], ["years", "old"], ["year", "old"], ["yo"])


def _is_a_name(rest: list[Token], value: list[Token]) -> bool:
    plain = rest[0] is value[0] and len(value) < 4 and key(value[0].low) not in _NO_NAMES
    return plain and all(token.is_capitalised and not token.text.isupper() for token in value)


def _named(slot: str, predicate: Predicate, values: list[list[Token]], after: list[Token]) -> Filling | None:
    """A home or an employer is a name. "A small flat" does not replace Porto, nor does "moved to Linux"."""
    if not values:
        return None
    value, opening = values[0], predicate.rest[0].low
    found = keys(value)
    if slot == "home" and (not TOOLS.isdisjoint(found) or _serves_a_purpose(predicate, found, after)):
        return _filling("uses", values, after)
    if slot == "home" and predicate.sense == "begins" and len(found) == 1 and found[0] in GROUPS["employers"]:
        return _filling("employer", [value], after)
    if slot == "home" and found[-1] in GROUPS["departments"] | GROUPS["terms"]:
        return None
    numbered = len(value) == 2 and value[-1].is_word and found[-1].isdigit() and found[0] in GROUPS["not_names"]
    if numbered or lows(value[-2:]) == ["'s", "place"]:
        return None
    proper = any(token.is_capitalised for token in value) or found[-1] in GROUPS["regions"]
    common = opening in w.DETERMINERS or opening in w.NUMBERS or (opening[0].isdigit() and not proper)
    if (proper and opening not in ("a", "an")) or not (common or found[-1] in GROUPS["not_names"]):
        # "Porto, Portugal" is one place.
        filling = _filling(slot, [value], [*(token for other in values[1:] for token in other), *after])
        district = opening == "the" and slot == "home" and found[-1] not in GROUPS["regions"]
        return replace(filling, exclusive="on_change") if district else filling
    if lows(after[:1]) == ["in"] and slot == "home":
        place, rest = split_values(after[1:])
        if place and after[1].low not in w.DETERMINERS:
            return _filling(slot, place[:1], [*value, *rest])
    if slot == "employer":
        return (
            _filling(slot, [value], after)
            if opening in ("a", "an", "the") and found[-1] not in GROUPS["not_names"] | {"live", "while"}
            else None
        )
    return _filling("dwelling", values, after) if found[-1] in GROUPS["not_names"] else None


def _serves_a_purpose(predicate: Predicate, name: tuple[str, ...], after: list[Token]) -> bool:
    """ "Moved to Quillbase for invoicing", but not "moved to Ghent for work"."""
    is_a_place = " ".join(name) in KNOWN_PLACES or not GROUPS["regions"].isdisjoint(name)
    if is_a_place or predicate.verb != "move" or lows(after[:1]) != ["for"]:
        return False
    return not w.TOOL_PURPOSES.isdisjoint(keys(after[1:4]))


def _instruction(predicate: Predicate) -> Filling:
    rest = [token for token in predicate.rest if token.low not in ("always", "ever", "only")]
    negated = lows(rest[:1]) in (["never"], ["stop"])
    rest = rest[negated:]
    found = keys(rest)
    if lows(rest[:2]) in (["call", "them"], ["call", "me"]) and rest[2:] and rest[2].is_capitalised:
        called = list(takewhile(lambda token: token.is_capitalised, rest[2:]))
        if lows(rest[2 + len(called) :]) in ([], ["from", "now", "on"], ["instead"], ["now"]):
            return replace(_filling("address_as", [called], []), negated=negated)
    languages = [token for token in rest if key(token.low) in GROUPS["languages"]]
    plain = len(found) <= 4 and w.SUBORDINATORS.isdisjoint(lows(rest))
    if len(languages) == 1 and plain and found[0] in ("answer", "repli", "respond", "speak", "write", "talk", "use"):
        return replace(_filling("reply_language", [languages], []), negated=negated)
    return replace(_filling("instruction", [rest] if found else [], []), negated=negated)


def fill_attribute(attribute: list[Token], clause: Clause) -> Filling:
    """ "My ATTRIBUTE is ..."."""
    noun = keys([token for token in attribute if token.low not in _FRESH])
    if noun[-1:] == ("number",) and len(noun) > 1 and _MOBILE.issuperset(noun[:-1]) and noun[0] != "phone":
        noun = (key("mobile"), "number")
    changed = any(token.low == "new" for token in attribute) or key(clause.verb.low) != "be"
    rest = clause.rest[1:] if lows(clause.rest[:1]) in (["in"], ["to"], ["on"], ["at"], ["called"]) else clause.rest
    values, after = split_values(rest)
    slot = _NOUNS.get(" ".join(noun))
    if slot and values and identifies(slot, clause.rest, values[0], after):
        return replace(_filling(slot, values, after), changed=changed)
    dates = tuple(token.low for token in rest if token.period)
    # An unknown attribute may be one of many ("my goal is"), unless a number or a date is its value.
    single = bool(noun) and (noun[-1] in GROUPS["attributes"] or noun[0] == key("favorite"))
    measured = bool(dates) or any(character.isdigit() for token in rest[:2] for character in token.low)
    opinion = bool(values) and not measured and values[0][-1].low in w.VAGUE | w.DEGREE
    filling = _filling(f"my:{' '.join(noun)}", values, after)
    if dates and not values:
        filling = replace(filling, values=dates[:1])
    placed = lows(clause.rest[:1]) == ["in"] or key(clause.verb.low) == "move"
    placed &= bool(values) and (values[0][0].is_capitalised or filling.values[0] in KNOWN_PLACES)
    changing = measured or placed
    exclusive: Exclusive | None = None if opinion else "always" if single else "on_change" if changing else None
    return replace(filling, exclusive=exclusive, changed=changed)
