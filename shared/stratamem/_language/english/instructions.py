"""Rewords standing instructions and proposals as statements by the speaker."""

from itertools import pairwise, takewhile

from stratamem._language.english import words as w
from stratamem._language.english.generality import is_general
from stratamem._language.english.tokens import Token, lows, supplied, unopened
from stratamem._language.english.wishes import wish
from stratamem._text.word_lists import GIVEN_NAMES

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
_ALWAYS = frozenset(("always", "never", "ever"))
_ADVERBS = _ALWAYS | {"only", "just"}
_ANEW = frozenset(("again", "instead", "now"))
_FORMS = w.REPLY_NOUNS - {"answers", "replies", "responses", "messages", "explanations"}
_FORBIDS_A_FORM = _FORMS | w.SECOND_PERSON | w.ASSISTING | {"or", ",", "in", "anything", "any", "for", "me", "ever"}
_PARTICULAR = w.AT_HAND | {"the", "yet", "now", "until", "them", "instead"}
_MANNERS = frozenset(("use", "avoid", "keep", "skip", "stick", "speak", "be"))
_UNTIL_ALLOWED = (("unless", "i"), ("unless", "asked"), ("unless", "told"), ("without", "asking"), ("without", "my"))
_MAY_ORDER = w.CONDUCT | w.ACTS | w.STANDING.openings | {opening[0] for opening in _ASKING}
_MAY_ORDER |= _ADVERBS | {"when", "if", "do", "no", "stop"}
_PROPOSING = (["let", "us"], ["lets"], ["we", "will"], ["i", "will"], ["we", "are", "going", "to"])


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
    start, condition = _lead_in(tokens)
    if revised := _revision(tokens[start:], among_people=among_people):
        return revised
    if (name := _wanted_name(tokens[start:])) is not None:
        return [*supplied("I want to be called", tokens[0]), *name] if name else []
    order = _Order(tokens[start:], words[:start], among_people, needed, alone)
    if not order.stands():
        return []
    return [*supplied("I want you not to" if order.negative else "I want you to", tokens[0]), *order.body(), *condition]


def _lead_in(tokens: list[Token]) -> tuple[int, list[Token]]:
    """Where the order itself starts, and the condition that comes before it."""
    words = lows(tokens)
    start, condition = w.STANDING.match(words), []
    if words[0] in ("when", "whenever", "if", "every") and "," in words[:16] and words[1] not in w.AUXILIARIES:
        start = words.index(",")
        condition = [tokens[0]._replace(text=words[0]), *tokens[1:start]]
    while length := next((len(opening) for opening in _ASKING if words[start : start + len(opening)] == opening), 0):
        start += length
    return start, condition


class _Order:
    """An imperative, after the words that lead into it."""

    def __init__(self, tokens: list[Token], lead: list[str], among_people: bool, needed: bool, alone: bool) -> None:
        self._tokens, self._lead, self._words = tokens, lead, lows(tokens)
        self._among_people, self._needed, self._alone = among_people, needed, alone
        self.negative = self._words[:2] == ["do", "not"]
        self._adverbs = list(takewhile(_ADVERBS.__contains__, self._words[2 * self.negative :]))
        self._at = 2 * self.negative + len(self._adverbs)
        self._verb, self._next, *_ = *self._words[self._at : self._at + 2], "", ""
        self._stopping = self._verb == "stop" and w.is_gerund(self._next)

    def stands(self) -> bool:
        if not self._next or (self._next in ("up", "it", "going") and not self._meets_a_need()):
            return False
        if self._among_people and self._verb in w.ADVICE and w.REPLY_NOUNS.isdisjoint(self._words):
            return False  # advice to a friend
        is_a_rule = self._is_a_rule()
        return (is_a_rule or self._lasts()) and (self._stopping or self._is_for_the_listener(is_a_rule))

    def body(self) -> list[Token]:
        body = unopened(self._tokens[2 * self.negative :])
        if lows(body[:2]) == ["keep", "it"]:
            body[1] = body[1]._replace(text="replies", low="replies")
        return body

    def _meets_a_need(self) -> bool:
        return self._needed and (self._among_people or self._words[:2] == ["keep", "it"] or self._names_a_kind())

    def _is_a_rule(self) -> bool:
        """With no word that says so."""
        words, verb = self._words, self._verb
        if self._among_people:
            return False
        forbids = (self._alone and verb in w.DELICATE) or any(pair in _UNTIL_ALLOWED for pair in pairwise(words))
        return (
            is_general(words[self._at :])
            or (self._meets_a_need() and (self.negative or verb in _MANNERS))
            or (self.negative and forbids and self._names_a_kind())
        )

    def _lasts(self) -> bool:
        words, verb, said = self._words, self._verb, self._lead + self._words
        restrains = self.negative or self._stopping or verb in ("keep", "avoid")
        in_replies = words[-3:-1] == ["in", "your"] and words[-1] in w.REPLY_NOUNS
        breaks_a_habit = self._stopping and self._next not in ("being", "going", "doing")
        return (
            # In "tell me how to avoid this in future", it is the avoiding that lasts.
            w.STANDING.occurs(said[: said.index("how")] if "how" in said else said)
            or self._lead[:3] == ["when", "i", "ask"]
            or not _ALWAYS.isdisjoint(self._adverbs)
            or (self.negative and "anymore" in words)
            or (verb in w.REPLYING and not _ANEW.isdisjoint(words))
            or (restrains and not w.REPLY_NOUNS.isdisjoint(words))
            or (not self._among_people and (in_replies or breaks_a_habit))
        )

    def _is_for_the_listener(self, is_a_rule: bool) -> bool:
        words, verb = self._words, self._verb
        if "myself" in words:
            return False
        if verb in w.CONDUCT or (self.negative and "anymore" in words and self._next == "me"):
            return True
        # "Disable it by default" and "upload fails every time" set no rule.
        is_marked = bool(w.STANDING.match(self._lead + words)) or not _ALWAYS.isdisjoint(words[:3])
        is_marked |= (is_a_rule and words[1] != "the") or words[-3:] == ["from", "now", "on"]
        acts = is_marked and verb in w.ACTS and self._next not in w.AUXILIARIES
        return not self._among_people and (acts or ("ever" in self._adverbs and self._tokens[self._at].is_content))

    def _names_a_kind(self) -> bool:
        """Of what is forbidden: "calories" and "anyone at Acme", but not "the price" or "it yet"."""
        is_particular = self._next == "unless" or not _PARTICULAR.isdisjoint(self._words[self._at + 1 :])
        return not is_particular and not any(token.period for token in self._tokens[self._at + 1 :])


def _wanted_name(tokens: list[Token]) -> list[Token] | None:
    """Of "call me Bea" or "address me as Dr Rao". None for any other order."""
    if lows(tokens[:3]) in (["just", "call", "me"], ["address", "me", "as"]):
        tokens = tokens[1:]
    elif lows(tokens[:2]) != ["call", "me"]:
        return None
    name = tokens[2 : _end_of_name(tokens)]
    if not 0 < len(name) < 4 or name[0].low in w.FUNCTION_WORDS or name[0].low in w.VAGUE:
        return None
    return [token for token in name[:2] if token.is_content]


def _end_of_name(tokens: list[Token]) -> int | None:
    """In "call me Bea, thanks". "Call me paranoid, but ..." has none."""
    words = lows(tokens[:9])
    is_a_name = len(words) > 3 and (tokens[2].is_capitalised or words[2] in GIVEN_NAMES)
    ends = (at for at in (3, 4) if (is_a_name and words[at : at + 1] == [","]) or w.STANDING.match(words, at))
    return next(ends, None)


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
