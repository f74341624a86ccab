"""Rewords the standing wishes that are no plain order: "email only", "no newsletters, please"."""

from stratamem._language.english import words as w
from stratamem._language.english.tokens import Token, lows, supplied, unopened
from stratamem._language.lexicon import GROUPS, key


def wish(tokens: list[Token]) -> list[Token]:
    return _standing_wish(tokens) or _contact_wish(tokens)


def refusal(tokens: list[Token]) -> list[Token]:
    """ "No sales calls, please" as "I do not want sales calls". `tokens` is a turn's first sentence."""
    no, *thing = [token for token in tokens[:7] if token.is_word] or tokens
    is_asked = no.low == "no" and 1 < len(thing) < 5 and thing[-1].low in ("please", "pls", "ever")
    if not is_asked or thing[-2].low not in w.UNWANTED or not all(token.is_content for token in thing[:-1]):
        return []
    return [*supplied("I do not want", no), *thing[:-1]]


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
        if is_an_address and words[turn - 1] in w.DELIVERIES and w.AT_HAND.isdisjoint(words):
            return [*supplied("my delivery address is", tokens[0]), *tokens[turn + 1 :]]
    return []


def _contact_wish(tokens: list[Token]) -> list[Token]:
    """How the speaker is to be reached: "don't phone me", "contact me by email", "email only"."""
    words = lows(tokens)
    if len(words) == 2 and words[0] in ("email", "e-mail", "sms", "whatsapp") and words[1] == "only":
        return [*supplied("I want you to contact me by", tokens[0]), *unopened(tokens)]
    negative = words[:2] == ["do", "not"]
    body = tokens[2 * negative :]
    order = words[2 * negative + (words[0] == "only") :]
    if len(order) < 2:
        return []
    verb, whom, *rest = order
    if verb not in w.CONTACTING or whom != "me" or not w.AT_HAND.isdisjoint(rest):
        return []
    if any(token.period or (token.is_capitalised and token.low not in w.CHANNELS) for token in body[1:]):
        return []
    by_a_channel = verb in ("contact", "reach") and not w.CHANNELS.isdisjoint(rest[:4])
    instead = not {"instead", "rather", "only"}.isdisjoint(rest[:1])
    refused = negative and (not rest or rest[0] in (",", "at", "before", "after", "during", "on", "by", "unless"))
    opening = "I want you not to" if negative else "I want you to"
    return [*supplied(opening, tokens[0]), *unopened(body)] if by_a_channel or instead or refused else []
