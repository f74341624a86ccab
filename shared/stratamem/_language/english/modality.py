"""Reads how a clause holds (now, once, perhaps, in future), and whether it states a taste or a limit."""

from datetime import datetime
from itertools import pairwise

from stratamem._language.claims import Mode
from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.predicates import Predicate
from stratamem._language.english.slots import Filling
from stratamem._language.english.tokens import lows
from stratamem._language.lexicon import GROUPS, SLOTS, key
from stratamem._schemas.fields import FactKind
from stratamem._text.dates import Period

_NOT_A_CHOICE = w.DISCOURSE | w.HEDGES | set(map(key, ("live", "work", "own", "speak", "get", "feel", "drive")))
_FORBIDDEN = frozenset(map(key, ("eat", "drink", "take", "lift", "run", "drive", "fly", "smoke", "exercise")))
_KEPT_TO_A_DIET = ("", "diet", "kitchen", "home", "house", "household")
_TELLING = frozenset(map(key, ("tell", "say", "advise", "ask", "want")))
_WEIGHING = frozenset(map(key, ("think", "consider", "decide")))
# These hold in a past tense too: "was born in", "decided to", "was diagnosed with".
_TIMELESS = ("origin", "decision", "condition")
# A date or a "want to" does not turn these into an event or a plan.
_STANDING = ("instruction", "reply_language", "address_as", "avoids", "decision", "my")
# With a date these are one occasion: "I have a meeting today".
_OCCASIONAL = ("do", "has", "eats", "uses", "vehicle")
_MARKS_CHANGE = w.CHANGE - {"new", "currently"}


def mode_of(
    clause: Clause, predicate: Predicate, filling: Filling, words: set[str], period: Period | None, at: datetime
) -> Mode:
    verb, family = key(clause.verb.low), filling.slot.partition(":")[0]
    doubted = not w.DOUBT.isdisjoint((*clause.helpers, *lows(clause.lead)))
    if (doubted and not ("could" in clause.helpers and clause.negated)) or (clause.progressive and verb in _WEIGHING):
        return "unsure"
    if family in _STANDING and not (family == "my" and clause.past and verb == "be"):
        return "state" if w.CHANGE.isdisjoint(words) and not (family == "my" and verb == "move") else "change"
    if _lies_ahead(clause, predicate, period, at):
        return "plan"
    if predicate.lasting or filling.changed or (predicate.sense in ("begins", "ends") and filling.slot in SLOTS):
        happened = clause.past or predicate.lasting or filling.changed or clause.verb.low in w.UNCHANGING
        long_ago = ("when" in words and not predicate.lasting) or "once" in clause.helpers
        return "change" if happened and not clause.negated and not long_ago else "event"
    perfect = "have" in clause.helpers or "has" in clause.helpers
    continuing = perfect and (clause.verb.low == "got" or not {"since", "for", "always"}.isdisjoint(words))
    timeless = family in _TIMELESS and (family != "condition" or predicate.slot == "condition")
    if clause.past and not continuing and not timeless:
        return "event"
    if period and family in _OCCASIONAL and not continuing and "since" not in words:
        return "event"
    return "state" if _MARKS_CHANGE.isdisjoint(words) else "change"


def _lies_ahead(clause: Clause, predicate: Predicate, period: Period | None, at: datetime) -> bool:
    verb = key(clause.verb.low)
    if "will" in clause.helpers or ("would" in clause.helpers and verb in ("love", "like")):
        return True
    if clause.past:
        return False
    intends = (verb in w.PLANS or (verb == "go" and clause.progressive)) and lows(clause.rest[:1]) == ["to"]
    becoming = predicate.sense in ("begins", "ends") or verb in ("get", "becom", "turn")
    under_way = clause.progressive and becoming and not predicate.lasting
    return intends or under_way or bool(period and period.first > at.date())


def is_reaction(clause: Clause) -> bool:
    """ "Peanuts give me anaphylaxis", "I get hives from shrimp"."""
    rest = lows(clause.rest)
    if clause.negated or clause.past or w.SYMPTOMS.isdisjoint(rest[:5]):
        return False
    if clause.by_speaker:
        return "epipen" in rest or (clause.verb.low != "am" and not {"from", "if", "when", "after"}.isdisjoint(rest))
    return not w.FIRST_PERSON.isdisjoint(rest[:2]) and clause.subject[0].low not in w.POINTERS


def is_prescribed(clause: Clause) -> bool:
    """ "My doctor told me to avoid salt", but not "to come back on Monday"."""
    rest = [word for word in lows(clause.rest[:6]) if word not in ("me", "them", "i", "to")]
    limits = not {"avoid", "limit", "cut", "reduce"}.isdisjoint(rest[:1])
    limits |= rest[:1] == ["keep"] and not {"under", "below"}.isdisjoint(lows(clause.rest))
    limits |= rest[:1] in (["not"], ["never"], ["stop"]) and not _FORBIDDEN.isdisjoint(map(key, rest[1:2]))
    is_told = key(clause.verb.low) in _TELLING and "to" in lows(clause.rest[:3]) and not clause.negated
    return is_told and limits and not w.CARERS.isdisjoint(lows(clause.subject))


def _can_bind(clause: Clause) -> bool:
    """ "My keys must be in the car" only guesses, and "my essay must cite it" is about one essay."""
    return clause.by_speaker or clause.subject[-1].low in w.GOVERNED


def kind_of(clause: Clause, mode: Mode) -> FactKind | None:
    """The kind that a sentence's modality or its words of taste give it."""
    helpers, verb, rest = set(clause.helpers), key(clause.verb.low), lows(clause.rest)
    core = {*lows(clause.subject), *helpers, clause.verb.low, *rest[:8]}
    by_a_doctor = not {"doctor", "dr.", "dr"}.isdisjoint(core)
    keeps_a_diet = verb in ("keep", "put") and any(
        key(word) in GROUPS["diets"] and following in _KEPT_TO_A_DIET for word, following in pairwise([*rest[:6], ""])
    )
    if is_prescribed(clause) or (keeps_a_diet and (clause.by_speaker or by_a_doctor) and not clause.negated):
        return "constraint"
    diagnosed = by_a_doctor and not GROUPS["conditions"].isdisjoint(map(key, rest))
    if mode == "event":
        forbidden = "must" in helpers and clause.negated and _can_bind(clause)
        return "constraint" if forbidden or diagnosed or (by_a_doctor and "allergic" in rest) else None
    barred = (clause.negated and not helpers.isdisjoint(("can", "will", "would"))) or helpers == {"can", "only"}
    barred |= clause.negated and rest[:1] == ["allowed"]
    barred |= clause.negated and rest[:2] == ["supposed", "to"] and not _FORBIDDEN.isdisjoint(map(key, rest[2:3]))
    bound = (
        "must" in helpers or ("should" in helpers and clause.subject[0].low == "all") or (barred and clause.by_speaker)
    )
    if bound and _can_bind(clause) and verb not in w.DISCOURSE | w.HEDGES | {"wait", "stand"}:
        return "constraint"
    if diagnosed or "allergic" in rest or not w.LIMIT.isdisjoint(core) or is_reaction(clause):
        return "constraint"
    if verb == "have" and "only" in helpers:
        return None
    favours = {"favorite", "favourite", "only", "rather"}
    telling = core if verb == "be" else core - (favours - helpers)
    if not w.TASTE.isdisjoint(telling):
        return "preference"
    if not clause.by_speaker or clause.progressive or not helpers.isdisjoint(("have", "has")) or verb in ("be", "have"):
        return None
    does_well = verb in ("learn", "work", "focus", "studi") and not {"best", "better", "well"}.isdisjoint(rest)
    by_choice = "always" in helpers or (clause.negated and "longer" not in helpers and verb not in _NOT_A_CHOICE)
    return "preference" if verb == "find" or does_well or by_choice else None
