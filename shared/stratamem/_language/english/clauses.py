"""Finds the subject and the verb group of an English clause."""

from dataclasses import dataclass

from stratamem._language.english import words as w
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import key

_MAX_SUBJECT = 10
_MAX_LEAD = 20
_VERBS_TOO = w.AUXILIARIES | {"like"}
_OPENS_AN_OBJECT = frozenset(("a", "an", "the", "my", "our", "up", "off", "out"))
_NOUN_ENDINGS = ("ants", "ments", "ions", "ances", "ences", "ers", "ors", "ities", "ings")
_NEEDS_A_NOUN = (w.DETERMINERS - {"this", "that"}) | w.PREPOSITIONS | {"'s", "and"}


@dataclass(frozen=True, slots=True)
class Clause:
    """`lead`, `subject`, `helpers`, `verb` and `rest` follow each other in the sentence."""

    lead: list[Token]
    subject: list[Token]
    helpers: list[str]
    """Auxiliaries, negations and adverbs."""
    verb: Token
    rest: list[Token]

    @property
    def by_speaker(self) -> bool:
        return any(token.low in ("i", "we") for token in self.subject) or (
            len(self.subject) > 2 and (self.subject[0].low, self.subject[1].low) == ("me", "and")
        )

    @property
    def negated(self) -> bool:
        return not w.NEGATIONS.isdisjoint(self.helpers)

    @property
    def progressive(self) -> bool:
        return w.is_gerund(self.verb.low) and not w.BE.isdisjoint(self.helpers)

    @property
    def past(self) -> bool:
        if not {"did", "was", "were", "had"}.isdisjoint(self.helpers):
            return True
        perfect = "have" in self.helpers or "has" in self.helpers
        return w.is_past(self.verb.low) or (perfect and self.verb.low != "been" and w.is_participle(self.verb.low))


def opens_with_adverbial(token: Token) -> bool:
    low = token.low
    return bool(token.period) or low in w.PREPOSITIONS or low in w.SUBORDINATORS or w.is_adverb(low) or low in _OPENERS


_OPENERS = frozenset(("every", "each", "last", "back", "being", "growing", "starting", "earlier", "these"))


def parse(tokens: list[Token]) -> Clause | None:
    start = _subject_start(tokens)
    end = _subject_end(tokens, start)
    if end is None:
        return None
    helpers: list[str] = []
    verb = None
    index = end
    while index < len(tokens):
        token = tokens[index]
        low = token.low
        if (low in w.NEGATIONS and (low != "no" or _low(tokens, index + 1) == "longer")) or (
            w.is_adverb(low) and not (verb is not None and token.is_capitalised)
        ):
            helpers.append(low)
        elif low in ("kind", "sort") and _low(tokens, index + 1) == "of":
            index += 1
        elif token.is_word and (verb is None or _continues(tokens[verb].low, low)):
            if verb is not None:
                helpers.append(tokens[verb].low)
            verb = index
            if low not in w.AUXILIARIES:
                index += 1
                break
        else:
            break
        index += 1
    if verb is None or (tokens[verb].low in w.FUNCTION_WORDS and tokens[verb].low not in _VERBS_TOO):
        return None  # "for i in range"
    if tokens[verb].period or not tokens[verb].low.replace("-", "").isalpha():
        return None
    return Clause(tokens[:start], tokens[start:end], helpers, tokens[verb], tokens[index:])


def is_a_fragment(clause: Clause) -> bool:
    """ "Old friends and the ones we choose" has a verb, but only in its relative clause."""
    subject = lows(clause.subject)
    if len(subject) > 4 and subject[-3:] == [",", "and", "i"]:
        return True
    if all(w.is_adverb(token.low) and not token.is_capitalised for token in clause.subject):
        return True
    rest = lows(clause.rest[:3])
    if rest[::2] in (["and", "has"], ["and", "is"], ["and", "was"]) and w.is_participle(rest[1]):
        return True  # "[being seen,] heard and valued has helped"
    if clause.by_speaker and clause.verb.low == "last":
        return True  # "since I last wrote"
    if subject[0] in ("something", "things", "tons", "lots", "stuff") and len(subject) < 4:
        return True
    if subject[-1] in ("i", "we") and len(subject) > 1 and subject[-2] != "and":
        return True
    if subject[:2] == ["more", "like"] or (subject[0] in ("a", "an") and subject[2:3] == ["to"] and "and" in subject):
        return True  # "a chance to rest and visit loved ones"
    if subject[0] in ("feels", "sounds", "looks", "seems") or subject[1:2] in (["me"], ["us"]):
        return not w.is_gerund(subject[0])
    if len(subject) == 1 and w.is_gerund(subject[0]) and clause.verb.low.removesuffix("s") in w.ALSO_NOUNS:
        return w.FIRST_PERSON.isdisjoint(lows(clause.rest[:1]))  # "making plans for my trip"
    lead = [token for token in clause.lead if not w.is_adverb(token.low)]
    if lead and (lead[0].is_content or lead[0].low in w.DETERMINERS | w.POINTERS):
        opens_with_noun = w.is_adverb(clause.lead[0].low) and clause.lead[0].low != "most"
        if opens_with_noun and lead[-1].is_word and lead[0].low not in ("every", "each", "last", "back"):
            return True
    plain_noun = clause.verb.low in w.ALSO_NOUNS and not clause.helpers and lows(clause.rest[:1]) != ["me"]
    return plain_noun and not clause.by_speaker and subject[0] not in ("my", "our")


def _low(tokens: list[Token], index: int) -> str:
    return tokens[index].low if index < len(tokens) else ""


def _continues(auxiliary: str, word: str) -> bool:
    """Whether `word` is the verb that `auxiliary` helps. A passive counts as "be" and an adjective."""
    if auxiliary in w.BE:
        return w.is_gerund(word) and word not in ("boring", "amazing", "interesting", "exciting", "willing")
    if auxiliary in ("have", "has", "had"):
        return (
            w.is_participle(word)
            and (key(word) in w.VERB_KEYS or word == "been" or word.endswith("ed"))
            and word != "limited"
        )
    if auxiliary in ("do", "does", "did"):
        return word in w.VERBS or word in ("mind", "fancy", "tolerate") or key(word) in w.DISCOURSE
    return word not in w.FUNCTION_WORDS or word in w.AUXILIARIES or word == "like"


def _subject_start(tokens: list[Token]) -> int:
    if not tokens or not opens_with_adverbial(tokens[0]) or tokens[0].low == "that":
        return 0
    # "When I was young, I ...": the first subject belongs to the opening clause.
    skip = 2 if tokens[0].low in w.SUBORDINATORS else 1
    for index in range(skip, min(len(tokens), _MAX_LEAD)):
        before = tokens[index - 1]
        if tokens[index].low in ("i", "we") and before.low not in w.SUBORDINATORS and before.low != "and":
            return index
        if tokens[index].low in ("my", "our") and (before.low == "," or before.period or w.is_adverb(before.low)):
            return index
    return 0


def _subject_end(tokens: list[Token], start: int) -> int | None:
    first = _low(tokens, start)
    if first in ("i", "we", "it", "he", "she", "they", "you") and _low(tokens, start + 1) != "and":
        return start + 1
    for index in range(start + 1, min(len(tokens), start + _MAX_SUBJECT + 1)):
        low, before = tokens[index].low, tokens[index - 1].low
        if before == "i" and index > 1 and tokens[index - 2].low == "and":
            return index
        if (before in ("i", "we") and low != "and") or (low in w.SUBORDINATORS and low != "as"):
            return None
        if before in _NEEDS_A_NOUN or (before in ("getting", "being", "feeling") and index > 1 and low.endswith("ed")):
            continue
        following = index
        while w.is_adverb(_low(tokens, following)) or _low(tokens, following) in ("never", "no"):
            following += 1
        if _is_finite(tokens, following):
            return index
    return None


def _is_finite(tokens: list[Token], index: int) -> bool:
    low = _low(tokens, index)
    if low in w.AUXILIARIES:
        return low not in ("be", "been", "being")
    if not low or w.is_gerund(low) or tokens[index].is_capitalised:
        return False
    if key(low) not in w.VERB_KEYS:
        # An unlisted verb shows by its ending and its object.
        following = _low(tokens, index + 1)
        inflected = tokens[index].is_content and (w.is_past(low) or low.endswith("s"))
        return inflected and (following in ("me", "us") or (w.is_past(low) and _takes_more(tokens, index + 1)))
    if (
        low not in w.VERBS
        and not w.is_participle(low)
        and (not low.endswith("s") or low.endswith(_NOUN_ENDINGS))
        and low[:-1] not in w.VERBS
    ):
        return False  # "development" only shares a stem with a verb
    if _low(tokens, index + 1) in w.AUXILIARIES or low in ("named", "called"):
        return False  # "my travel plans are"
    if low.removesuffix("s") in w.ALSO_NOUNS and w.is_past(_low(tokens, index + 1)):
        return False  # "my travel plans changed"
    if low in w.VERBS and not w.is_past(low) and low not in w.UNCHANGING:
        before = tokens[index - 1].low
        return (
            before.endswith("s")
            or before in ("children", "people")
            or w.is_adverb(before)
            or "and" in (t.low for t in tokens[:index])
        )
    return True


def _takes_more(tokens: list[Token], index: int) -> bool:
    """False of "the cake iced in blue is mine", where the real verb is still to come."""
    following = _low(tokens, index)
    if following in _OPENS_AN_OBJECT:
        return True
    later = any(token.low in w.AUXILIARIES for token in tokens[index : index + 8])
    return not later and following in w.PREPOSITIONS and following != "by"
