"""Rewords standing instructions and proposals as statements by the speaker."""

from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.tokens import Token, lows, supplied
from stratamem._language.lexicon import GROUPS, key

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
_MAX_GENERAL = 16
_AT_HAND = frozenset(("this", "these", "that", "it", "following", "above", "below", "done", "ready", "finished", ":"))
_REPLYING = frozenset(("answer", "reply", "respond", "speak", "talk"))
_ADVICE_ON = frozenset(("how", "ways", "way", "tips", "strategies"))
_ANEW = frozenset(("again", "instead", "now"))
_ONLY_A_FORM = w.NOTATIONS | {",", "and", "not", "instead", "of", "rather", "than", "units", "only", "everywhere"}
_MANNERS = frozenset(("use", "avoid", "keep", "skip", "stick", "speak", "be"))
_UNTIL_ALLOWED = (("unless", "i"), ("unless", "asked"), ("unless", "told"), ("without", "asking"), ("without", "my"))
_MAY_ORDER = w.CONDUCT | w.ACTS | w.STANDING.openings | {opening[0] for opening in _ASKING}
_MAY_ORDER |= {"when", "if", "do", "no", "stop", "always", "never", "ever", "only", "just"}


def instruction(tokens: list[Token], *, among_people: bool, needed: bool = False) -> list[Token]:
    """ "Always answer in French" as "I want you to always answer in French". Nothing for a one-off request.

    `needed` says that it follows from a lasting condition, as in "I'm dyslexic, so keep it short".
    """
    if not among_people and (wish := _standing_wish(tokens) or _contact_wish(tokens)):
        return wish
    if tokens[0].low not in _MAY_ORDER:
        return []
    words = lows(tokens)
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
    if order[:2] == ["call", "me"] and 2 < len(order) < 6 and order[2] not in w.FUNCTION_WORDS | w.VAGUE:
        named = [token for token in tokens[start + 2 : start + 4] if token.is_content]
        return [*supplied("I want to be called", tokens[0]), *named] if named else []
    negative = order[:2] == ["do", "not"]
    verb = start + 2 * negative
    while verb < len(words) and words[verb] in ("always", "never", "ever", "only", "just"):
        standing |= words[verb] in ("always", "never", "ever")
        verb += 1
    if verb + 1 >= len(words):
        return []
    stopping = words[verb] == "stop" and w.is_gerund(words[verb + 1])
    standing |= (negative and "anymore" in order) or (words[verb] in _REPLYING and not _ANEW.isdisjoint(order))
    standing |= not w.REPLY_NOUNS.isdisjoint(order) and (negative or stopping or words[verb] in ("keep", "avoid"))
    if not among_people:
        standing |= order[-3:-1] == ["in", "your"] and order[-1] in w.REPLY_NOUNS
        standing |= (stopping and words[verb + 1] not in ("being", "going", "doing")) or _is_general(words[verb:])
        needed &= order[:2] == ["keep", "it"] or w.POINTERS.isdisjoint(order)
        standing |= needed and (negative or words[verb] in _MANNERS)
        standing |= negative and any(pair in _UNTIL_ALLOWED for pair in pairwise(order)) and _AT_HAND.isdisjoint(order)
    orders = words[verb] in w.CONDUCT or (negative and "anymore" in order and words[verb + 1] == "me")
    orders |= words[verb] in w.ACTS and not among_people and words[verb + 1] not in w.AUXILIARIES
    orders &= "myself" not in order
    if not standing or not (stopping or orders) or (words[verb + 1] in ("up", "it", "going") and not needed):
        return []
    if among_people and words[verb] in w.ADVICE and w.REPLY_NOUNS.isdisjoint(order):
        return []  # advice to a friend
    body = _unopened(tokens[start + 2 * negative :])
    if lows(body[:2]) == ["keep", "it"]:
        body[1] = body[1]._replace(text="replies", low="replies")
    return [*supplied("I want you not to" if negative else "I want you to", tokens[0]), *body, *condition]


def _standing_wish(tokens: list[Token]) -> list[Token]:
    """With no verb of conduct: "Celsius only from now on", "I'd like short replies in future", "ship orders to ..."."""
    words = lows(tokens)
    if words[1:2] == ["only"] and w.STANDING.match(words, 2):
        is_a_form = words[0] in w.NOTATIONS | w.REPLY_NOUNS or key(words[0]) in GROUPS["languages"]
        form = tokens[0] if key(words[0]) in GROUPS["languages"] else tokens[0]._replace(text=words[0])
        return [*supplied("I want you to use", tokens[0]), form._replace(gap=True), *tokens[1:]] if is_a_form else []
    if words[:3] == ["i", "would", "like"] and "to" not in words[3:5] and not w.REPLY_NOUNS.isdisjoint(words[3:8]):
        return [*supplied("I prefer", tokens[0]), *tokens[3:]] if w.STANDING.occurs(words) else []
    if words[0] in ("ship", "deliver", "send") and "to" in words[2:5]:
        turn = words.index("to")
        is_an_address = len(words) > turn + 2 and words[turn + 1][0].isdigit() and tokens[turn + 2].is_capitalised
        if is_an_address and words[turn - 1] in w.DELIVERIES and _AT_HAND.isdisjoint(words):
            return [*supplied("my delivery address is", tokens[0]), *tokens[turn + 1 :]]
    return []


def _contact_wish(tokens: list[Token]) -> list[Token]:
    """How the speaker is to be reached: "don't phone me", "contact me by email", "email only"."""
    words = lows(tokens)
    if len(words) == 2 and words[0] in w.CHANNELS - {"text"} and words[1] == "only":
        return [*supplied("I want you to contact me by", tokens[0]), *_unopened(tokens)]
    negative = words[:2] == ["do", "not"]
    body = tokens[2 * negative :]
    order = words[2 * negative + (words[0] == "only") :]
    if len(order) < 2:
        return []
    verb, whom, *rest = order
    if verb not in w.CONTACTING or whom not in ("me", "us") or not _AT_HAND.isdisjoint(rest):
        return []
    if any(token.period or (token.is_capitalised and token.low not in w.CHANNELS) for token in body[1:]):
        return []
    by_a_channel = verb in ("contact", "reach") and not w.CHANNELS.isdisjoint(rest[:4])
    instead = not {"instead", "rather", "only"}.isdisjoint(rest[:1])
    refused = negative and (not rest or rest[0] in (",", "at", "before", "after", "during", "on", "by", "unless"))
    opening = "I want you not to" if negative else "I want you to"
    return [*supplied(opening, tokens[0]), *_unopened(body)] if by_a_channel or instead or refused else []


def _unopened(tokens: list[Token]) -> list[Token]:
    return [tokens[0]._replace(text=tokens[0].low, gap=True), *tokens[1:]]


def asks_how(words: list[str]) -> bool:
    """After "tips on how to sleep well and", the next verb is the speaker's to do."""
    clause = words[len(words) - words[::-1].index(",") :] if "," in words[:-2] else words
    return any(a in _ADVICE_ON and b == "to" for a, b in pairwise(clause))


def _is_general(order: list[str]) -> bool:
    """Whether an order covers a kind of occasion, though it says no "always"."""
    if len(order) > _MAX_GENERAL or not _AT_HAND.isdisjoint(order):
        return False
    pairs = set(pairwise(order))
    if order[:2] == ["remind", "me"] and any(word == "every" or word.endswith(("days", "nights")) for word in order):
        return True
    if any(a in ("before", "after") and b in ("every", "each") for a, b in pairs) and order[-1] in w.OCCASIONS:
        return True
    if order[0] in ("cc", "bcc") and not {"all", "every", "everything"}.isdisjoint(order[2:]):
        return True
    if order[0] == "use" and order[1] in w.NOTATIONS and all(word in _ONLY_A_FORM for word in order[2:]):
        return True
    occasion = any(
        a == "when" and b in ("you", "i") and c in w.ASSISTING
        for a, b, c in zip(order, order[1:], order[2:], strict=False)
    )
    if (
        (occasion and not asks_how(order))
        or (order[0] in ("use", "be") and order[-2:] == ["with", "me"])
        or (order[0] == "default" and order[1] == "to")
    ):
        return True
    covers_all = not {"any", "all", "every", "everything", "anything"}.isdisjoint(order[1:]) and "in" in order
    made_by_you = any(a == "you" and b in w.ASSISTING for a, b in pairs)
    # "Show prices in dollars": things of a kind, and the form that they are to take.
    kinds = order[order.index("in") - 1] if "in" in order[2:4] and len(order) < 7 else ""
    in_a_form = (
        kinds.endswith("s") and order[0] in ("show", "give", "quote", "display") and order[1] not in w.FUNCTION_WORDS
    )
    in_a_form &= w.DETERMINERS.isdisjoint(order)
    kinds_asked = order[2] if order[3:4] == ["in"] else ""
    manner = order[:3] in (["answer", "me", "in"], ["talk", "to", "me"], ["reply", "to", "me"]) and not {
        "in",
        "like",
    }.isdisjoint(order)
    in_a_form |= order[1] == "me" and kinds_asked in w.QUANTITIES and not w.NOTATIONS.isdisjoint(order[4:])
    return (
        _covers_every_reply(order)
        or made_by_you
        or in_a_form
        or manner
        or (covers_all and order[0] in ("cite", "format", "spell"))
    )


def _covers_every_reply(order: list[str]) -> bool:
    """ "Start each answer with ...", "use MLA for all my references", "reply in Dutch so I can practise"."""
    if any(a in ("each", "every") and b in ("reply", "response", "answer") for a, b in pairwise(order)):
        return order[0] in ("start", "begin", "end", "keep", "sign", "include", "add", "put")
    if order[0] == "use":
        return any(a in ("for", "in") and b == "all" for a, b in pairwise(order)) and "the" not in order
    in_a_language = order[0] in _REPLYING and any(
        a == "in" and key(b) in GROUPS["languages"] for a, b in pairwise(order)
    )
    return in_a_language and not {"practise", "practice", "learn", "learning", "improve"}.isdisjoint(order)


def _revision(tokens: list[Token], *, among_people: bool) -> list[Token]:
    """An instruction that is taken back: "don't call me Bob", "you can use emoji again", "no more tables"."""
    words = lows(tokens)
    if words[:4] == ["do", "not", "call", "me"] or words[:3] == ["stop", "calling", "me"]:
        named = tokens[words.index("me") + 1 :][:1]
        return [*supplied("I do not want to be called", tokens[0]), *named] if named and named[0].is_capitalised else []
    if not among_people and words[:1] == ["no"] and len(words) > 1 and set(words[1:]) <= {*w.REPLY_NOUNS, "or", ","}:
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
