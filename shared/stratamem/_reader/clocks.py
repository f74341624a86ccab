"""When a statement held. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from stratamem._reader.spans import Statement
from stratamem._text.dates import Period, find_periods

# For each flag, the least that a temporary fact lasts if it names a day, and how long it lasts if it names none.
_DAYS = {"days": (0, 8), "weeks": (14, 45), "months": (45, 365)}
_HAPPENINGS = ("event", "task", "finding", "decision")
_WEEKDAY_ALONE = re.compile(r"(?i)(?:on )?[a-z]{3,6}day(?: \w+)?|(?:周|星期|礼拜)[一二三四五六日天末]|(?:the )?weekend")
_SINCE = re.compile(r"(?i)\bsince\b|以来|至今|[就一]直|开始|起")
# "From 2018 to 2021", in any language.
_YEARS = re.compile(r"\b((?:19|20)\d\d)\b\D{1,8}\b((?:19|20)\d\d)\b")
_DATED_TYPES = ("place", "organization", "occupation")
_STILL_NEWS = timedelta(days=400)
_EARLIEST = date(1000, 1, 1)


@dataclass(frozen=True, slots=True)
class Clocks:
    periods: Sequence[Period]
    valid_from: datetime
    held_at: datetime | None = None
    until: datetime | None = None


def clocks_of(statement: Statement, at: datetime) -> Clocks:
    words = statement.words()
    periods = find_periods(words, at) or _years_between(words)
    if sum(statement.flags[flag] for flag in _DAYS) >= 0.6 and statement.label not in _HAPPENINGS:
        least, usual = _DAYS[max(_DAYS, key=statement.flags.__getitem__)]
        named = [(period.last - at.date()).days + 1 for period in periods if period.last >= at.date()]
        days = min(max(*named, least) if named else usual, (date.max - at.date()).days)
        return Clocks(periods, at, until=_start(at.date() + timedelta(days), at))
    if statement.label not in _HAPPENINGS:
        # In a habit, a weekday is no date.
        periods = [period for period in periods if not _WEEKDAY_ALONE.fullmatch(words[period.start : period.end])]
    # In "my birthday is 3 May 1990", the date is the value, and says nothing of when that held.
    is_dated = statement.label == "event" or any(mention.type in _DATED_TYPES for mention in statement.mentions)
    if not (periods and is_dated) or statement.has("maybe") or not _EARLIEST <= periods[0].first < at.date():
        return Clocks(periods, at)
    last = max(period.last for period in periods)
    is_history = at.date() - last > _STILL_NEWS and not _SINCE.search(words)
    return Clocks(periods, _start(periods[0].first, at), _start(last, at) if is_history else None)


def _years_between(words: str) -> list[Period]:
    if not (found := _YEARS.search(words)) or found[1] > found[2]:
        return []
    first, last = date(int(found[1]), 1, 1), date(int(found[2]), 12, 31)
    return [Period(first, last, *found.span(), f"{first}/{last}", relative=False)]


def _start(day: date, at: datetime) -> datetime:
    return datetime.combine(day, time.min, at.tzinfo)
