"""Tells a Chinese state that holds only for a while (这周吃素) from a lasting one, and dates it."""

import re
from datetime import date, datetime

from stratamem._language.chinese.clauses import DURATION, parse
from stratamem._language.chinese.words import WORDS, any_of
from stratamem._text import day_spans as spans
from stratamem._text.dates import Period, find_periods
from stratamem._text.dates_zh import UNITS, number_of

_DURATION = re.compile(
    f"(?<![每第0-9]){DURATION}(?![前后份]|[一二两三四五六七八九十0-9]{{1,3}}[次日号]|以[前后]|之[前后])"
)
_NO_SET_END = re.compile(any_of(WORDS["for_a_while"]))
_LOOKS_BACK = re.compile(
    "了|过(?!敏)|已经|以前|之前|曾经|每|怀孕|大$|一(?:天|周|个月|星期).{1,8}[0-9一两三四五六七八九十]"
)
_STARTS = re.compile("开始|起|以后|以来")
_NO_DATE = re.compile("周|星期|礼拜|[一二三四五六七八九十]月天")
_DATED = re.compile("（(?:截至)?[0-9]{4}-")


def periods_in(text: str, at: datetime) -> list[Period]:
    """Without the band 五月天, and without a weekday that was left as said because it comes every week."""
    return [period for period in find_periods(text, at) if not _NO_DATE.match(text, period.start)]


def with_dates(text: str, at: datetime) -> str:
    """六周 means nothing later on unless the fact says which six."""
    if find_periods(text, at) or at.year >= date.max.year - 100:
        return text
    if _NO_SET_END.search(text):
        return f"{text}（截至{at.date()}）"
    match = None if _LOOKS_BACK.search(text) else _DURATION.search(text)
    if not match or not (parse(text).helpers or match.end() == len(text)):
        return text
    unit, count = UNITS[match["unit"]], match["count"]
    if count == "半":
        days = spans.lasting(at.date(), "day", 15 if unit == "month" else 1)
    else:
        days = spans.lasting(at.date(), unit, 3 if count == "几" else number_of(count))
    return f"{text}（{days.first}至{days.last}）"


def is_temporary(head: str, at: datetime, *, begins: bool) -> bool:
    """`begins` is true of a verb of change, whose date is when it happened."""
    if _DATED.search(head) or _NO_SET_END.search(head):
        return True
    if begins or _STARTS.search(head):
        return False
    return any(period.last >= at.date() for period in periods_in(head, at))


def undated(text: str) -> str:
    match = _DATED.search(text)
    return text[: match.start()] if match else text
