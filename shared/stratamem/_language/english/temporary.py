"""Tells a state that holds only for a while ("vegan this week") from a lasting one, and dates it."""

from datetime import date, datetime
from itertools import pairwise
from typing import cast

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause, parse
from stratamem._language.english.predicates import find_predicate
from stratamem._language.english.tokens import Token, lows, supplied
from stratamem._text import day_spans as spans
from stratamem._text.dates_en import COUNTS

_ENDS_THE_CLAUSE = w.SUBORDINATORS | w.COORDINATORS | w.CONDITIONALS | set(",;:(—–-") | {"i", "we", "they"}
_BEFORE_A_COUNT = ("the", "next", "another", "about", "around", "at", "least", "just", "only", "of", "more", "whole")
_RECURS = frozenset(("every", "each", "usually", "often", "sometimes"))
_MARKS_A_START = ("since", "from", "starting", "beginning", "of", "effective", "by")
# A date beside one of these says when it was noticed, not how long it holds.
_NOT_BY_THE_DAY = ("allergy", "name", "age", "origin", "marital", "condition", "language")


def is_temporary(clause: Clause, slot: str, at: datetime) -> bool:
    if slot == "decision" or slot.startswith("my:") or not _is_present(clause):
        return False
    scope = _scope(clause)
    if _has_no_set_end(clause, scope) or _duration(scope, at.date()):
        return True
    for index, token in enumerate(scope):
        before = scope[index - 1].low if index else ""
        if not token.period or before in _MARKS_A_START:
            continue
        if token.period.last < at.date() and (token.period.year_known or before != "for"):
            continue
        if before in ("until", "till", "through") or token.text.startswith("from "):
            return True
        begins = clause.past or find_predicate(clause).sense in ("begins", "ends") or clause.verb.low in w.BECOMING
        if (clause.negated or slot not in _NOT_BY_THE_DAY) and (before == "for" or not begins):
            return True
    return False


def with_dates(tokens: list[Token], at: datetime) -> list[Token]:
    """ "For six weeks" means nothing later on unless the fact says which six."""
    clause = parse(tokens)
    if not clause or not _is_present(clause) or find_predicate(clause).slot == "decision":
        return tokens
    scope = _scope(clause)
    if any(token.period for token in scope):
        return tokens
    if days := _duration(scope, at.date()):
        dates = f"(from {days.first} until {days.last})"
    elif _has_no_set_end(clause, scope):
        dates = f"(as of {at.date()})"
    else:
        return tokens
    return [*tokens, *supplied(dates, tokens[-1])]


def _is_present(clause: Clause) -> bool:
    """ "Have lived here for six years" and "lived there for a year" look back. "Moved here for a month" does not."""
    if "been" in (*clause.helpers, clause.verb.low) or not _RECURS.isdisjoint(lows(clause.rest)):
        return False
    if clause.past:
        predicate = find_predicate(clause)
        over = any(token.period for token in clause.lead) or "ago" in lows(clause.rest) or "when" in lows(clause.rest)
        return not over and (predicate.sense in ("begins", "ends") or clause.verb.low in w.BECOMING)
    return "will" not in clause.helpers or clause.negated


def _scope(clause: Clause) -> list[Token]:
    """The words that modify the main verb: "I'm vegan and cooking tonight" is not vegan for a night."""
    scope = list(clause.lead)
    for index, token in enumerate(clause.rest):
        following = clause.rest[index + 1].low if index + 1 < len(clause.rest) else ""
        goes_on = token.low == "until" or (token.low == "while" and index and clause.rest[index - 1].low == "a")
        restricts = token.low in (",", "but") and following in ("but", "only", "just", "for", "until")
        lists = (
            token.low in ("and", "or") and not w.is_gerund(following) and following not in w.VERBS | w.FUNCTION_WORDS
        )
        if token.low == "about" and w.is_gerund(following):
            break  # "worried about being away for a week"
        if token.low in _ENDS_THE_CLAUSE and not (goes_on or restricts or lists):
            break
        scope.append(token)
    return scope


def _has_no_set_end(clause: Clause, scope: list[Token]) -> bool:
    words = lows(scope)
    if "temporarily" in clause.helpers or _while_away(clause.rest):
        return True
    for index in range(len(words)):
        if (length := w.FOR_A_WHILE.match(words, index)) and words[index + length : index + length + 1] != ["now"]:
            return True
    # "I don't eat until noon" is a habit, and "until my knee heals" an end.
    return words[-1:] == ["until"] or any(a == "until" and b in w.POSSESSIVES for a, b in pairwise(words))


def _while_away(rest: list[Token]) -> bool:
    """ "While I'm in India" will end. "While I'm at work" comes round every day."""
    words = lows(rest)
    during = rest[words.index("while") + 1 :][:4] if "while" in words else []
    return any(token.is_capitalised or token.low in w.SPELLS for token in during)


def _duration(scope: list[Token], today: date) -> spans.Days | None:
    words = lows(scope)
    for index, word in enumerate(words):
        unit = word.removesuffix("s")
        if unit not in ("day", "week", "fortnight", "month", "year"):
            continue
        start = next((i for i in range(index - 1, max(-1, index - 6), -1) if words[i] == "for"), None)
        if start is None or not {"now", "already", "a", "per", "straight"}.isdisjoint(words[index + 1 : index + 2]):
            continue
        between = words[start + 1 : index]
        counts = [COUNTS.get(each) or _figure(each) for each in between if each not in _BEFORE_A_COUNT]
        if not between or not all(counts):
            continue
        count = counts[-1] if counts else 1
        # "I live here for six years" is a common way to say "have lived".
        if (unit == "year" and count > 1 and "next" not in between) or today.year > date.max.year - 1000:
            continue
        if unit == "fortnight":
            return spans.lasting(today, "week", 2 * count)
        return spans.lasting(today, cast(spans.Unit, unit), count)
    return None


def _figure(word: str) -> int:
    last = word.rpartition("-")[2]  # "4-6 weeks"
    return int(last) if last.isascii() and last.isdigit() and len(last) < 4 else 0
