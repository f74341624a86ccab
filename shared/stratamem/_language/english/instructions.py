"""Rewords standing instructions and proposals as statements by the speaker."""

from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.generality import is_general
from stratamem._language.english.tokens import Token, lows, supplied, unopened
from stratamem._language.english.wishes import wish
from stratamem._language.lexicon import GIVEN_NAMES

_ASKING = (
    ["i", "want", "you", "to"],
    ["i", "need", "you", "to"],
    ["i", "would", "like", "you", "to"],
    ["i", "would", "prefer", "you"],
    ["can", "you"],
    ["can", "u"],
    ["could", "you"],
    ["you", "should"],
    ["you", "must"],
    ["make", "sure", "to"],
    ["make", "sure", "you"],
    ["remember", "to"],
    ["please"],
    [","],
)
_ANEW = frozenset(("again", "instead", "now"))
_FORMS = w.REPLY_NOUNS - {"answers", "replies", "responses", "messages", "explanations"}
_FORBIDS_A_FORM = _FORMS | w.SECOND_PERSON | w.ASSISTING | {"or", ",", "in", "anything", "any", "for", "me", "ever"}
_PARTICULAR = w.AT_HAND | {"the", "yet", "now", "until", "them", "instead"}
_MANNERS = frozenset(("use", "avoid", "keep", "skip", "stick", "speak", "be"))
_UNTIL_ALLOWED = (("unless", "i"), ("unless", "asked"), ("unless", "told"), ("without", "asking"), ("without", "my"))
_MAY_ORDER = w.CONDUCT | w.ACTS | w.STANDING.openings | {opening[0] for opening in _ASKING}
_MAY_ORDER |= {"when", "if", "do", "no", "stop", "always", "never", "ever", "only", "just"}


def instruction(tokens: list[Token], *, among_people: bool, needed: bool = False, alone: bool = False) -> list[Token]:
    """ "Always answer in French" as "I want you to always answer in French". Nothing for a one-off request.

    `needed` says that it follows from a lasting condition, as in "I'm dyslexic, so keep it short". `alone`
    says that it opens a short turn, so that no task comes before it.
    """
    if not among_people and (wished := wish(tokens)):
        return wished
    if tokens[0].low not in _MAY_ORDER:
        return []
    words = lows(tokens)
    if words[:6] == ["i", "would", "rather", "you", "did", "not"] and not among_people:
        return instruction([*supplied("do not", tokens[0]), *tokens[6:]], among_people=False, alone=alone)
    start, condition = 0, []
    # In "tell me how to avoid this in future", it is the avoiding that lasts.
    standing = w.STANDING.occurs(words[: words.index("how")] if "how" in words else words)
    if words[0] in ("when", "whenever", "if", "every") and "," in words[:16] and words[1] not in w.AUXILIARIES:
        start = words.index(",")
        condition = [tokens[0]._replace(text=words[0]), *tokens[1:start]]
        standing |= words[:3] == ["when", "i", "ask"]
    else:
        start = w.STANDING.match(words)
    while length := next((len(opening) for opening in _ASKING if words[start : start + len(opening)] == opening), 0):
        start += length
    order = words[start:]
    if revised := _revision(tokens[start:], among_people=among_people):
        return revised
    if order[:3] in (["just", "call", "me"], ["address", "me", "as"]):
        start, order = start + 1, ["call", "me", *order[3:]]
    naming = order[: _end_of_name(tokens[start:])]
    if order[:2] == ["call", "me"] and 2 < len(naming) < 6 and order[2] not in w.FUNCTION_WORDS | w.VAGUE:
        named = [token for token in tokens[start + 2 : start + min(4, len(naming))] if token.is_content]
        return [*supplied("I want to be called", tokens[0]), *named] if named else []
    negative = order[:2] == ["do", "not"]
    opens_with_a_mark = bool(w.STANDING.match(words)) or not {"always", "never", "ever"}.isdisjoint(order[:3])
    verb = start + 2 * negative
    while verb < len(words) and words[verb] in ("always", "never", "ever", "only", "just"):
        standing |= words[verb] in ("always", "never", "ever")
        verb += 1
    if verb + 1 >= len(words):
        return []
    stopping = words[verb] == "stop" and w.is_gerund(words[verb + 1])
    standing |= (negative and "anymore" in order) or (words[verb] in w.REPLYING and not _ANEW.isdisjoint(order))
    standing |= not w.REPLY_NOUNS.isdisjoint(order) and (negative or stopping or words[verb] in ("keep", "avoid"))
    is_a_rule = False
    if not among_people:
        standing |= order[-3:-1] == ["in", "your"] and order[-1] in w.REPLY_NOUNS
        standing |= stopping and words[verb + 1] not in ("being", "going", "doing")
        needed &= order[:2] == ["keep", "it"] or _names_a_kind(tokens[verb + 1 :])
        forbids = (alone and words[verb] in w.DELICATE) or any(pair in _UNTIL_ALLOWED for pair in pairwise(order))
        is_a_rule = is_general(words[verb:]) or (needed and (negative or words[verb] in _MANNERS))
        is_a_rule |= negative and forbids and _names_a_kind(tokens[verb + 1 :])
        standing |= is_a_rule
    orders = words[verb] in w.CONDUCT or (negative and "anymore" in order and words[verb + 1] == "me")
    # "Disable it by default" and "upload fails every time" set no rule.
    is_marked = opens_with_a_mark or (is_a_rule and order[1] != "the") or order[-3:] == ["from", "now", "on"]
    orders |= is_marked and words[verb] in w.ACTS and not among_people and words[verb + 1] not in w.AUXILIARIES
    orders |= "ever" in words[start:verb] and tokens[verb].is_content and not among_people
    orders &= "myself" not in order
    if not standing or not (stopping or orders) or (words[verb + 1] in ("up", "it", "going") and not needed):
        return []
    if among_people and words[verb] in w.ADVICE and w.REPLY_NOUNS.isdisjoint(order):
        return []  # advice to a friend
    body = unopened(tokens[start + 2 * negative :])
    if lows(body[:2]) == ["keep", "it"]:
        body[1] = body[1]._replace(text="replies", low="replies")
    return [*supplied("I want you not to" if negative else "I want you to", tokens[0]), *body, *condition]


def _end_of_name(tokens: list[Token]) -> int | None:
    """In "call me Bea, thanks". "Call me paranoid, but ..." has none."""
    words = lows(tokens[:9])
    is_a_name = len(words) > 3 and (tokens[2].is_capitalised or words[2] in GIVEN_NAMES)
    ends = (at for at in (3, 4) if (is_a_name and words[at : at + 1] == [","]) or w.STANDING.match(words, at))
    return next(ends, None)


def _names_a_kind(tokens: list[Token]) -> bool:
    """Of what is forbidden: "calories" and "anyone at Acme", but not "the price" or "it yet"."""
    words = lows(tokens)
    is_particular = words[0] == "unless" or not _PARTICULAR.isdisjoint(words)
    return not is_particular and not any(token.period for token in tokens)


def _revision(tokens: list[Token], *, among_people: bool) -> list[Token]:
    """An instruction that is taken back: "don't call me Bob", "you can use emoji again", "no more tables"."""
    words = lows(tokens)
    if words[:4] == ["do", "not", "call", "me"] or words[:3] == ["stop", "calling", "me"]:
        named = tokens[words.index("me") + 1 :][:1]
        is_a_name = bool(named) and (named[0].is_capitalised or named[0].text[0] in '"“')
        return [*supplied("I do not want to be called", tokens[0]), *named] if is_a_name else []
    if not among_people and words[:1] == ["no"] and len(words) > 1 and _FORBIDS_A_FORM.issuperset(words[1:]):
        return [*supplied("I want you not to use", tokens[0]), *tokens[1:]]
    if among_people or len(words) < 3:
        return []
    if words[:2] == ["no", "more"] and not w.REPLY_NOUNS.isdisjoint(words[2:4]):
        return [*supplied("I want you not to use", tokens[0]), *tokens[2:]]
    allows = words[:2] in (["you", "can"], ["you", "may"]) and len(words) > 4
    if allows and (words[2] == "stop" or (words[2] in w.CONDUCT | {"go"} and not _ANEW.isdisjoint(words))):
        return [*supplied("I want you to", tokens[0]), *tokens[2:]]
    return []


def decision(tokens: list[Token]) -> list[Token]:
    """ "Let's go with Postgres" as "I decided to go with Postgres"."""
    words = lows(tokens[:8])
    if words[:4] in (["we", "are", "going", "with"], ["i", "am", "going", "with"]) and "my" not in words:
        return [*supplied("I decided to go", tokens[0]), *tokens[3:]] if words[0] == "we" else []
    start = next((len(opening) for opening in _PROPOSING if words[: len(opening)] == opening), 0)
    if not start or not (length := w.DECISIONS.match(words, start)):
        return []
    if words[0] == "i" and words[start + 1 : start + 2] != ["with"]:
        return []
    chosen = tokens[start + length :]
    if not chosen or chosen[0].low in w.POINTERS or not any(t.is_content and t.low not in w.VAGUE for t in chosen[:4]):
        return []
    return [*supplied("I decided to", tokens[0]), *tokens[start:]]


_PROPOSING = (["let", "us"], ["lets"], ["we", "will"], ["i", "will"], ["we", "are", "going", "to"])
