"""What a fact is about. Reading that is the slow part of a scene's upkeep, so it is done once and stored."""

from collections.abc import Mapping
from functools import lru_cache

from stratamem._language.keywords import keywords, places
from stratamem._language.themes import GENERAL_WORDS, themes_in
from stratamem._schemas.reader import TopicDescriptor
from stratamem._text.scripts import is_chinese
from stratamem._text.terms import content_terms

_MAX_CHARS = 600
_MAX_THEMES = 4
_MAX_PHRASES = 8
_LONGEST_PHRASE_CHARS = 40
_GENERAL_TERMS = frozenset(term for word in GENERAL_WORDS if word.isascii() for term in content_terms(word))


def gist_of(text: str, speaker: str | None) -> TopicDescriptor:
    text = text[:_MAX_CHARS]
    if speaker:
        # A speaker may be called Rose or 文化, and is not the topic.
        text = text.replace(speaker, "用户" if is_chinese(text) else "User")
    found = (phrase for phrase in keywords(text) if len(phrase) <= _LONGEST_PHRASE_CHARS and "User" not in phrase)
    phrases = list(dict.fromkeys(found))[:_MAX_PHRASES]
    return TopicDescriptor(
        themes=dict(list(themes_in(text).items())[:_MAX_THEMES]),
        phrases=phrases,
        terms=sorted({term for phrase in phrases for term in terms_of(phrase)}),
        places=[place for place in places(text) if "User" not in place],
    )


@lru_cache(maxsize=20_000)
def terms_of(phrase: str) -> frozenset[str]:
    # Single Chinese characters help a search, but would tie unrelated words together here.
    return frozenset(term for term in content_terms(phrase) if len(term) > 1 or term == phrase) - _GENERAL_TERMS


@lru_cache(maxsize=20_000)
def themes_of(phrase: str) -> Mapping[str, float]:
    return themes_in(phrase)
