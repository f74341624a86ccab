"""The noun phrases of a fact: what it is about, in the speaker's own words."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import pairwise

import rjieba

from stratamem._language.english import words as w
from stratamem._language.english.tokens import Token, joined, tokenize
from stratamem._language.lexicon import key
from stratamem._language.themes import GENERAL_WORDS, singular_forms, themes_in
from stratamem._text.scripts import is_chinese
from stratamem._text.terms import content_terms

_FIGURE_OR_DAY = re.compile(
    r"[\W\d]+|\d+(?:st|nd|rd|th|k|am|pm)|[ap]m|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)
_DESTINATION = re.compile(
    r"\b(?:(?:trip|went|go|goes|going|been|fly|flying|flew|flights?|travel\w{0,5}) to|visit\w{0,3}"
    r"|(?:holiday|vacation|trip|travel\w{0,5}) (?:in|around))"
    r" (?:the )?([A-Z][^\W\dA-Z]{2,20}(?: [A-Z][^\W\dA-Z]{2,20}){0,2})\b(?!['’])"
)
_CHINESE_TITLE = re.compile("《[^《》]{1,20}》")
_NOUN_ENDINGS = ("s", "tion", "ment", "ity", "ism", "ship", "ogy")
_ADJECTIVE_ENDINGS = ("ful", "ous", "less", "ible", "able", "ical", "ional", "icant")
_LONGEST_PHRASE = 3
_MAX_CHARS = 300
# Dates are only recognised here, to be left out, so any moment serves.
_ANY_MOMENT = datetime(2000, 1, 1, tzinfo=UTC)
_BEFORE_A_NOUN = (w.DETERMINERS | w.POSSESSIVES | {"'s", "their", "his", "her"}) - {"that", "this"}
_BEFORE_A_VERB = w.AUXILIARIES | w.NEGATIONS | w.POINTERS | {"user", "others", "who", "which", "they"}
_TAKES_AN_INFINITIVE = frozenset(map(key, ("try", "want", "need", "plan", "decide", "hope", "like", "able", "how")))
_NO_TOPIC = w.VAGUE | w.DEGREE | w.NUMBERS | w.FILLERS | w.HABIT | {"user", "others", "assistant", "people"}


def keywords(text: str) -> list[str]:
    """`text` is a fact, so it begins with who it is about, and that is left out."""
    text = text[:_MAX_CHARS]
    return _chinese(text) if is_chinese(text) else _english(tokenize(text, _ANY_MOMENT))


def places(text: str) -> list[str]:
    """The named places that someone goes to."""
    text = text[:_MAX_CHARS]
    if is_chinese(text):
        return [word for word, tag in rjieba.tag(text) if tag == "ns" and re.search(f"[去到]了?{word}", text)]
    return [name for name in _DESTINATION.findall(text) if not _FIGURE_OR_DAY.fullmatch(name.split()[0].lower())]


def _chinese(text: str) -> list[str]:
    titles = _CHINESE_TITLE.findall(text)
    tagged = rjieba.tag(_CHINESE_TITLE.sub("，", text))
    tagged = [(word, tag) for word, tag in tagged if word != "用户" and not _is_general(word) and content_terms(word)]
    nouns = [
        word
        for word, tag in tagged
        if (tag.startswith(("n", "vn", "eng")) and len(word) > 1 and not word.isdigit()) or themes_in(word)
    ]
    return titles + nouns


def _is_general(word: str) -> bool:
    return not GENERAL_WORDS.isdisjoint(singular_forms(word))


def _trimmed(phrase: list[Token]) -> list[Token]:
    """From its first telling word: "new pottery class" is "pottery class", and "great experience" is nothing."""
    telling = [
        index
        for index, token in enumerate(phrase)
        if token.is_capitalised or not (_is_general(token.low) or _is_a_quality(token.low))
    ]
    if not telling:
        return []
    kept = phrase[telling[0] :][-_LONGEST_PHRASE:]
    return kept[1:] if len(kept) == _LONGEST_PHRASE and w.is_gerund(kept[0].low) and kept[0].text.islower() else kept


def _is_a_quality(word: str) -> bool:
    return word.endswith(_ADJECTIVE_ENDINGS) and len(word) > 6 and not themes_in(word)


def _english(tokens: list[Token]) -> list[str]:
    phrases: list[list[Token]] = [[]]
    described: list[list[Token]] = []
    for index in range(1, len(tokens)):
        if _is_nominal(tokens, index):
            if not phrases[-1] and _says_what_something_is_like(tokens, index):
                described.append([tokens[index]])
            else:
                phrases[-1].append(tokens[index])
        elif phrases[-1]:
            phrases.append([])
    before = {token.start: previous.low for previous, token in pairwise(tokens)}
    sure = [phrase for phrase in phrases if len(phrase) > 1 or (phrase and _is_a_noun(phrase[0], before))]
    # "Is vegetarian" has no noun, and then the adjective is the topic.
    for found in (sure, phrases, described):
        if trimmed := [joined(phrase) for phrase in map(_trimmed, found) if phrase]:
            return trimmed
    return []


def _is_a_noun(token: Token, before: Mapping[int, str]) -> bool:
    """A word that stands alone may be a verb or an adjective that the word lists do not know."""
    introduced = before[token.start] in _BEFORE_A_NOUN or before[token.start] in ("of", "about", "with", "at")
    return introduced or token.is_capitalised or token.low.endswith(_NOUN_ENDINGS) or bool(themes_in(token.low))


def _is_nominal(tokens: list[Token], index: int) -> bool:
    token, before = tokens[index], tokens[index - 1]
    if not token.is_content or token.low in _NO_TOPIC or _FIGURE_OR_DAY.fullmatch(token.low):
        return False
    if token.is_capitalised or before.low in _BEFORE_A_NOUN:
        return True
    if before.low == "to" and index > 1 and key(tokens[index - 2].low) in _TAKES_AN_INFINITIVE:
        return False
    after_the_subject = index == 1 or before.is_capitalised or (index == 2 and w.is_adverb(before.low))
    if index == 1 or w.is_past(token.low):
        return False
    if w.is_gerund(token.low):
        return before.low not in w.BE and not (index + 1 < len(tokens) and tokens[index + 1].low in _BEFORE_A_NOUN)
    if key(token.low) not in w.VERB_KEYS:
        return before.low not in w.MODALS
    verb_place = after_the_subject or before.low in _BEFORE_A_VERB or before.low == "to" or w.is_adverb(before.low)
    return not verb_place and (token.low.removesuffix("s") in w.ALSO_NOUNS or before.low in w.PREPOSITIONS)


def _says_what_something_is_like(tokens: list[Token], index: int) -> bool:
    before = [token.low for token in tokens[max(0, index - 3) : index] if not w.is_adverb(token.low)]
    return bool(before) and not tokens[index].is_capitalised and (before[-1] in w.BE or key(before[-1]) == "feel")
