"""Reads noun phrases: the values of a predicate, and the names in a sentence."""

from stratamem._language.english import words as w
from stratamem._language.english.tokens import Token, joined
from stratamem._language.lexicon import GROUPS, key
from stratamem._schemas.results import Entity

_MAX_VALUES = 6
_NUMERALS = {
    word: str(n)
    for n, word in enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1)
}
_STOPS = (
    w.PREPOSITIONS
    | w.SUBORDINATORS
    | w.CONDITIONALS
    | w.AUXILIARIES
    | w.HABIT
    | {"but", "so", "named", "called", "i", "they", "instead", "rather"}
)
_ENDS_A_LIST = w.POINTERS | w.NEGATIONS | _STOPS | {"find"}
# These are not content, yet leaving them out would make two different statements one.
_MEANINGFUL = frozenset(
    ("not", "never", "no", "without", "before", "after", "against", "except", "only", "if", "under", "over")
)
_EMPTY = frozenset(("lot", "bit", "way", "others", "kind", "sort", "form", "days", "course"))
_PLACE_BEFORE = frozenset(map(key, ("in", "to", "near", "visit", "around", "from")))
_PERSON_BEFORE = frozenset(map(key, ("with", "meet", "name", "call", "marry", "and", "tell")))


def keys(tokens: list[Token]) -> tuple[str, ...]:
    """The words that carry meaning."""
    return tuple(
        _NUMERALS.get(token.low) or key(token.low.strip('"“”`').strip() or token.low)
        for token in tokens
        if (token.is_content and token.low not in _EMPTY) or token.low in _MEANINGFUL
    )


def split_values(tokens: list[Token]) -> tuple[list[list[Token]], list[Token]]:
    """The coordinated noun phrases at the start of `tokens`, and what follows them."""
    values: list[list[Token]] = [[]]
    index = 0
    for index, token in enumerate(tokens):
        low, current = token.low, values[-1]
        if low in ("and", "or", "nor", ","):
            following = tokens[index + 1].low if index + 1 < len(tokens) else ""
            if len(values) == _MAX_VALUES or following in _ENDS_A_LIST:
                break
            values.append([])
        elif (low == "of" and not current) or (
            low == "to" and index == 0 and len(tokens) > 1 and tokens[1].low in w.VERBS
        ):
            continue
        elif token.period or low in _STOPS or not token.is_word:
            break
        elif current and (low in w.DETERMINERS or w.is_adverb(low)) and not token.is_capitalised:
            if key(current[-1].low) not in w.VERB_KEYS or w.is_adverb(low):
                break
        elif (token.is_content and low not in _EMPTY) or (low == "'s" and current) or token.is_capitalised:
            current.append(token)
    else:
        index = len(tokens)
    return [value for value in values if keys(value)], tokens[index:]


def names(tokens: list[Token]) -> list[Entity]:
    """Runs of capitalised words and quoted titles, typed by what stands before them."""
    found = []
    index = 0
    while index < len(tokens):
        end = index
        while end < len(tokens) and end and tokens[end].is_capitalised:
            end += 1
        if tokens[index].text[0] in '"“' and len(tokens[index].text) > 2:
            found.append(Entity(name=tokens[index].text[1:-1].strip(" ,."), type="work"))
        elif end > index and key(tokens[index].low) not in _DAYS:
            found.append(Entity(name=joined(tokens[index:end]), type=_type(tokens, index)))
        index = max(end, index + 1)
    return found


_DAYS = frozenset(key(f"{day}day") for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun"))


def _type(tokens: list[Token], index: int) -> str:
    word = key(tokens[index].low)
    before = [key(token.low) for token in tokens[max(0, index - 5) : index] if token.is_word and token.low != "the"]
    for group, kind in (("tools", "technology"), ("regions", "place"), ("languages", "language")):
        if word in GROUPS[group]:
            return kind
    if before and before[-1] in _PLACE_BEFORE:
        return "place"
    if before[-1:] == ["at"]:
        return "organization"
    if not GROUPS["pets"].isdisjoint(before[-4:]):
        return "animal"
    related = not (GROUPS["family"] | GROUPS["acquaintances"]).isdisjoint(before[-2:])
    return "person" if related or (before and before[-1] in _PERSON_BEFORE and before[-1] != "and") else "thing"
