"""Calendar arithmetic that the English and Chinese date readers share."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Literal, NamedTuple

Unit = Literal["day", "week", "weekend", "month", "year"]
Tense = Literal[-1, 0, 1]
"""Past, unknown or future."""
_ONLY_JUST = timedelta(60)


class Days(NamedTuple):
    """A run of days, with the two flags of `Period`."""

    first: date
    last: date
    relative: bool = True
    year_known: bool = True

    @property
    def label(self) -> str:
        if self.first == self.last:
            return self.first.isoformat()
        if self[:2] == year(self.first.year)[:2]:
            return self.first.isoformat()[:4]
        if self[:2] == month(self.first.year, self.first.month)[:2]:
            return self.first.isoformat()[:7]
        return f"{self.first.isoformat()}/{self.last.isoformat()}"


class Rule(NamedTuple):
    """One way to write a date. It is tried only on a text that holds one of its `triggers`."""

    triggers: frozenset[str]
    pattern: re.Pattern[str]
    read: Callable[[re.Match[str], date], Days | None]


def day(when: date) -> Days:
    return Days(when, when)


def month(year_number: int, number: int) -> Days:
    return Days(date(year_number, number, 1), date(year_number, number, calendar.monthrange(year_number, number)[1]))


def year(number: int) -> Days:
    return Days(date(number, 1, 1), date(number, 12, 31))


def season(year_number: int, first_month: int) -> Days:
    """Three months of the northern hemisphere. A winter belongs to the year it starts in."""
    first = date(year_number, first_month, 1)
    return Days(first, shifted(first, "month", 2).last)


def shifted(today: date, unit: Unit, count: int) -> Days:
    """The calendar day, week (from Monday), weekend, month or year that lies `count` of them from today's."""
    if unit == "day":
        return day(today + timedelta(count))
    if unit == "year":
        return year(today.year + count)
    if unit == "month":
        years, months = divmod(today.month - 1 + count, 12)
        return month(today.year + years, months + 1)
    monday = today + timedelta(7 * count - today.weekday())
    return Days(monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6))


def weekday(today: date, number: int, tense: Tense, *, strict: bool = False) -> Days:
    """The last such weekday for the past, else the next. `strict` leaves out today."""
    step = -1 if tense < 0 else 1
    distance = (step * (number - today.weekday())) % 7 or (7 if strict else 0)
    return day(today + timedelta(step * distance))


def nearest(build: Callable[[int], Days], today: date, tense: Tense, *, strict: bool = False) -> Days | None:
    """The year's version of a period that fits the tense and lies closest to today."""
    found = []
    for number in range(today.year - 4, today.year + 5):  # wide enough to meet a 29 February
        try:
            days = build(number)
        except ValueError:
            continue
        running = days.first <= today <= days.last
        if (running and strict) or (tense < 0 and days.first > today) or (tense > 0 and days.last < today):
            continue
        found.append((0 if running else min(abs((days.first - today).days), abs((days.last - today).days)), days))
    return min(found)[1]._replace(year_known=strict) if found else None


def arranged(build: Callable[[int], Days], today: date) -> Days | None:
    """The year's version of a period that something was booked for: the coming one, unless the last has only just been.

    That one is rather the day of the booking.
    """
    last = nearest(build, today, -1)
    return last if last and today - last.last <= _ONLY_JUST else nearest(build, today, 1)


def fixed(days: Days) -> Days:
    return days._replace(relative=False)


def third(days: Days, index: int) -> Days:
    """The early (0), middle (1) or late (2) part of a period."""
    length = (days.last - days.first).days + 1
    first = days.first + timedelta(length * index // 3)
    return days._replace(first=first, last=max(first, days.first + timedelta(length * (index + 1) // 3 - 1)))


def lasting(today: date, unit: Unit, count: int) -> Days:
    """From today until `count` days, weeks, months or years have gone by."""
    if unit in ("month", "year"):
        end = shifted(today, "month", count * (12 if unit == "year" else 1)).last
        return Days(today, end.replace(day=min(today.day, end.day)))
    return Days(today, today + timedelta(count * (1 if unit == "day" else 7)))
