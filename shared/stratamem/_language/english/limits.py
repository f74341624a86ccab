"""Rewords a limit that is told in a roundabout way, so that it reaches the persona as any other does."""

from stratamem._language.english import words as w
from stratamem._language.english.clauses import parse
from stratamem._language.english.slots import slot_of
from stratamem._language.english.tokens import Token, lows, supplied, unopened
from stratamem._language.lexicon import FOOD_GROUP, VITAL_SLOTS, key

_LEARNING = frozenset(("found", "learned", "learnt", "discovered", "realised", "realized", "told"))
_STATING = frozenset(("says", "said", "told", "confirmed"))
_AROUND_THE_VERB = frozenset(("i", "my", "the", "have", "has", "was", "been", "out", "me", "that", "just"))
_SECOND_THOUGHTS = frozenset(("but", "though", "although", "which", "wrong", "wrongly", "mistake", "once", "if", "?"))
_MAX_LEAD = 9


def plainly(tokens: list[Token]) -> list[Token]:
    words = lows(tokens)
    return (
        _learned(tokens, words) or _shared(tokens, words) or _listed(tokens, words) or _upset(tokens, words) or tokens
    )


def _learned(tokens: list[Token], words: list[str]) -> list[Token]:
    """ "I just found out I'm coeliac" and "my GP says I have gout", without how it became known."""
    start = next((index for index in range(2, min(_MAX_LEAD, len(words))) if words[index] in ("i", "my")), 0)
    lead = {t.low for t in tokens[:start] if not (t.period or t.low in _AROUND_THE_VERB or w.is_adverb(t.low))}
    by_a_carer = len(lead) == 2 and bool(lead & w.CARERS and lead & _STATING)
    if not (by_a_carer or (len(lead) == 1 and lead <= _LEARNING and words[0] == "i")):
        return []
    if lead == {"told"} and {"was", "been"}.isdisjoint(words[:start]):
        return []
    clause = parse(tokens[start:])
    if not clause or clause.past or not _SECOND_THOUGHTS.isdisjoint(words):
        return []
    cannot_eat = clause.negated and "can" in clause.helpers and slot_of(clause) == "eats"
    return tokens[start:] if cannot_eat or slot_of(clause) in VITAL_SLOTS else []


def _shared(tokens: list[Token], words: list[str]) -> list[Token]:
    """ "Neither my wife nor I eat pork"."""
    nor = words.index("nor") if words[:2] == ["neither", "my"] and "nor" in words[3:6] else 0
    if not nor or words[nor + 1 : nor + 2] != ["i"] or len(words) < nor + 4:
        return []
    verb, both = words[nor + 2], [*supplied("me and", tokens[0]), *tokens[1:nor]]
    if verb == "can":
        return [*both, *supplied("can not", tokens[nor + 2]), *tokens[nor + 3 :]]
    plain = verb.removesuffix("s")
    return [*both, *supplied(f"do not {plain}", tokens[nor + 2]), *tokens[nor + 3 :]] if plain in w.VERBS else []


def _listed(tokens: list[Token], words: list[str]) -> list[Token]:
    """ "Allergies: peanuts, shellfish", as on a form."""
    is_a_list = words[:2] in (["allergies", ":"], ["allergy", ":"]) and len(words) > 2 and tokens[2].is_content
    if not is_a_list or words[2] in ("none", "n/a", "nil", "unknown", "nka", "nkda") or parse(tokens[2:]):
        return []
    return [*supplied("I am allergic to", tokens[0]), *tokens[2:]]


def _upset(tokens: list[Token], words: list[str]) -> list[Token]:
    """ "Dairy doesn't agree with me". A person who does not is no limit."""
    if (
        words[2:6] != ["not", "agree", "with", "me"]
        or words[1] not in ("do", "does")
        or key(words[0]) not in FOOD_GROUP
    ):
        return []
    food = unopened(tokens[:1])[0]._replace(end=tokens[5].end)
    return [*supplied("I can not tolerate", tokens[0]), food, *tokens[6:]]
