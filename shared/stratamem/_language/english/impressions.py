"""Rewords how something struck the speaker as a statement about them, which needs no "it"."""

from stratamem._language.english import words as w
from stratamem._language.english.tokens import Token, lows, supplied
from stratamem._language.lexicon import key

_MAX_OPENING = 14
_REALISING = frozenset(("realize", "realise", "appreciate", "understand", "value", "rethink"))
_HERALDS = frozenset(("thing", "part", "news", "problem", "trouble", "truth", "catch", "reason"))
_OF_THE_TALK = frozenset(("talking", "chatting", "catching", "hearing", "speaking"))


def as_own(tokens: list[Token]) -> list[Token]:
    """ "It was fun meeting the crew" as "I enjoyed meeting the crew". Any other statement is left as it is."""
    words = lows(tokens[:_MAX_OPENING])
    if len(words) < 4 or words[0] in ("i", "we") or not w.NEGATIONS.isdisjoint(words):
        return tokens
    return (
        _announced(tokens, words)
        or _enjoyed(tokens, words)
        or _called_up(tokens, words)
        or _wished(tokens, words)
        or tokens
    )


def _announced(tokens: list[Token], words: list[str]) -> list[Token]:
    """ "The hard part is that we had to sell the boat" as "we had to sell the boat"."""
    that = words.index("that") if "that" in words[3:-2] else 0
    opens = words[0] == "the" and words[that - 1] in ("is", "was") and not _HERALDS.isdisjoint(words[1:that])
    return tokens[that + 1 :] if opens and words[that + 1] in ("i", "we", "my", "our") else []


def _enjoyed(tokens: list[Token], words: list[str]) -> list[Token]:
    verb = next(
        (i for i, word in enumerate(words) if word in ("was", "were") or words[i - 1 : i + 1] == ["has", "been"]), 0
    )
    subject = tokens[: verb - (words[verb] == "been")]
    praise = verb + 1
    while praise < len(words) and (w.is_adverb(words[praise]) or words[praise] in ("such", "a", "an")):
        praise += 1
    if not subject or praise >= len(words) or words[praise] not in w.PRAISE:
        return []
    rest = tokens[praise + 1 :]
    if lows(subject) == ["it"]:
        enjoyed = (
            [*supplied(w.gerund(rest[1].low), rest[0]), *rest[2:]]
            if len(rest) > 2 and rest[0].low == "to" and rest[1].low in w.VERBS
            else rest
        )
        doing = bool(enjoyed) and w.is_gerund(enjoyed[0].low)
    else:
        enjoyed = [subject[0]._replace(text=words[0], gap=True), *subject[1:]]
        occasion = words[0] == "the" and len(subject) < 5 and key(subject[-1].low) in w.OUTINGS
        plain = not any(token.low in w.AUXILIARIES or not token.is_word for token in subject)
        doing = plain and (occasion or (w.is_gerund(words[0]) and key(words[0]) in w.VERB_KEYS))
        doing &= "but" not in lows(rest) and not any(token.is_content for token in rest[:1])
    return [*supplied("I enjoyed", tokens[0]), *enjoyed] if doing and enjoyed[0].low not in _OF_THE_TALK else []


def _called_up(tokens: list[Token], words: list[str]) -> list[Token]:
    """ "It reminds me of a trip I took", "that made me realise ..."."""
    if words[0] not in ("it", "that", "this", "reminds") or "me" not in words[1:5]:
        return []
    me = words.index("me")
    verb, rest = words[me - 1], tokens[me + 1 :]
    if len(rest) < 3:
        return []
    if key(verb) == "remind" and rest[0].low == "of" and not {"i", "my", "we", "our"}.isdisjoint(lows(rest[:8])):
        return [*supplied("I recall", tokens[0]), *rest[1:]]
    if verb == "taught" and rest[0].low != "a":
        return [*supplied("I learned", tokens[0]), *rest]
    return [*supplied("I came to", tokens[0]), *rest] if verb == "made" and rest[0].low in _REALISING else []


def _wished(tokens: list[Token], words: list[str]) -> list[Token]:
    """ "It has always been a dream of mine to sail" as "my dream is to sail"."""
    if words[0] != "it" or "to" not in words[3:-1]:
        return []
    to = words.index("to", 3)
    said = [word for word in words[1:to] if not w.is_adverb(word) and word not in ("has", "been", "is", "of", "mine")]
    if said in (["a", "dream"], ["my", "dream"], ["my", "goal"], ["my", "ambition"]) and (
        "my" in said or "been" in words
    ):
        return [*supplied(f"my {said[1]} is", tokens[0]), *tokens[to:]]
    return []
