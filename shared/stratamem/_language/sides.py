"""Sorts the terms of a fact, or of a turn, for comparing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from stratamem._language.claims import Term
from stratamem._language.marking import terms
from stratamem._language.marks import Mark

ASIDE = Mark.UNREAL | Mark.LONG_AGO | Mark.QUESTION
"""Words with one of these marks say nothing of how things stand."""
# A note may be a whole document, and marking is made for a sentence.
_MAX_READ_CHARS = 1200


@dataclass(frozen=True, slots=True)
class Side:
    terms: tuple[Term, ...]
    content: tuple[Term, ...]
    """Those that are neither signals nor amounts."""
    keys: frozenset[str]
    marks: int
    amounts: dict[str, set[str]]
    members: dict[str, dict[str, Term]]
    """By class and member."""
    matters: dict[str, set[str]]
    """For each class, the roles that its words play."""
    topics: frozenset[str]
    people: frozenset[str]


@lru_cache(maxsize=1024)
def side(said: tuple[Term, ...]) -> Side:
    amounts: dict[str, set[str]] = defaultdict(set)
    members: dict[str, dict[str, Term]] = defaultdict(dict)
    matters: dict[str, set[str]] = defaultdict(set)
    topics, content = set(), []
    for term in said:
        for tag in () if term.marks & ASIDE else term.tags:
            if tag[0] == "#":
                amounts[tag].add(term.key)
            elif tag[0] in "~<":
                topics.add(tag)
            elif tag[0] in "=?^&":
                matters[tag[1:9]].add(tag[0])
                if tag[0] in "=?":
                    members[tag[1:9]][tag[9:]] = term
        if not term.marks & Mark.SIGNAL and not any(tag[0] == "#" for tag in term.tags):
            content.append(term)
    people = frozenset(term.key for term in said if term.marks & Mark.PERSON)
    keys = frozenset(term.key for term in said)
    return Side(said, tuple(content), keys, marks_of(said), amounts, members, matters, frozenset(topics), people)


@lru_cache(maxsize=4096)
def fact_terms(text: str, speaker: str | None) -> tuple[Term, ...]:
    """A fact is read from its text, so one that was stored long ago or worded by an LLM reads like any other."""
    text = text[:_MAX_READ_CHARS]
    if text.isascii() or not text.startswith((speaker or "用户", "用户")) or " " in text[:12]:
        name = speaker or "User"
        text = text.replace(" wants the assistant", " want").replace(f"{name}'s", "my").replace(name, "I")
        text = text.replace("I and others", "we")
    return tuple(terms(text.replace("希望助手", "").replace(speaker or "用户", "我")))


def marks_of(said: Iterable[Term]) -> int:
    marks = 0
    for term in said:
        marks |= term.marks
    return marks
