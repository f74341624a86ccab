"""Tells an order that covers a kind of occasion from one for the task at hand, where no "always" says so."""

from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.lexicon import GROUPS, key

_MAX_GENERAL = 16
_ADVICE_ON = frozenset(("how", "ways", "way", "tips", "strategies"))
_ASKING_FIRST = (["ask", "before"], ["ask", "me", "before"], ["confirm", "before"], ["check", "with", "me", "before"])
_ACTS = frozenset(map(key, w.ACTS))
_ONLY_A_FORM = w.NOTATIONS | {",", "and", "not", "instead", "of", "rather", "than", "units", "only", "everywhere"}


def asks_how(words: list[str]) -> bool:
    """After "tips on how to sleep well and", the next verb is the speaker's to do."""
    clause = words[len(words) - words[::-1].index(",") :] if "," in words[:-2] else words
    return any(a in _ADVICE_ON and b == "to" for a, b in pairwise(clause))


def is_general(order: list[str]) -> bool:
    """Whether an order covers a kind of occasion, though it says no "always"."""
    if len(order) > _MAX_GENERAL or not w.AT_HAND.isdisjoint(order):
        return False
    pairs = set(pairwise(order))
    if _recurs(order) or _sets_a_form(order):
        return True
    occasion = any(
        a == "when" and b in ("you", "i") and c in w.ASSISTING
        for a, b, c in zip(order, order[1:], order[2:], strict=False)
    )
    if (
        (occasion and not asks_how(order))
        or (order[0] == "use" and ("with", "me") in pairs)
        or (order[0] == "be" and order[-2:] == ["with", "me"])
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


def _recurs(order: list[str]) -> bool:
    """ "Lint before every commit", "ask before you delete anything", "cc Ana on all invoices"."""
    if order[:2] == ["remind", "me"]:
        return any(word == "every" or word.endswith(("days", "nights")) for word in order)
    if order[0] in ("alert", "notify", "warn") and order[1:3] == ["me", "whenever"]:
        return len(order) > 5
    if order[0] in ("cc", "bcc"):
        return order[-1] == "everything" or (order[-1] in w.WRITINGS and "all" in order)
    if asking := next((len(opening) for opening in _ASKING_FIRST if order[: len(opening)] == opening), 0):
        acts = [word for word in order[asking : asking + 2] if word != "you"][:1]
        return "the" not in order and any(key(word) in _ACTS for word in acts)
    pairs = pairwise(order)
    return order[-1] in w.OCCASIONS and any(a in ("before", "after") and b in ("every", "each") for a, b in pairs)


def _sets_a_form(order: list[str]) -> bool:
    """ "Use tabs, not spaces", "keep my emails short"."""
    if order[0] == "use":
        return order[1] in w.NOTATIONS and _ONLY_A_FORM.issuperset(order[2:])
    return order[0] in ("keep", "sign") and "my" in order[1:3] and not w.WRITINGS.isdisjoint(order[2:-1][:3])


def _covers_every_reply(order: list[str]) -> bool:
    """ "Start each answer with ...", "use MLA for all my references", "reply in Dutch so I can practise"."""
    if any(a in ("each", "every") and b in ("reply", "response", "answer") for a, b in pairwise(order)):
        return order[0] in ("start", "begin", "end", "keep", "sign", "include", "add", "put")
    if order[0] == "use":
        return any(a in ("for", "in") and b == "all" for a, b in pairwise(order)) and "the" not in order
    in_a_language = order[0] in w.REPLYING and any(
        a == "in" and key(b) in GROUPS["languages"] for a, b in pairwise(order)
    )
    return in_a_language and not {"practise", "practice", "learn", "learning", "improve"}.isdisjoint(order)
