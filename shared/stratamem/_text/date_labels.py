"""Writes a period as a person would, in words that `find_periods` reads back as the same days."""

from datetime import date

from stratamem._text import day_spans as spans
from stratamem._text.dates import Period

_SEASONS = {3: "spring", 6: "summer", 9: "autumn"}  # "winter 2024" could be either of two


def in_english(period: Period) -> tuple[str, str]:
    """The preposition, and what follows it. A range that has no name brings its own."""
    first, days = period.first, (period.first, period.last)
    if "/" not in period.label:
        return "on" if first == period.last else "in", period.label
    if first.year < date.max.year:
        if days == spans.shifted(first, "week", 0)[:2]:
            return "in", f"the week of {first}"
        if days == spans.shifted(first, "weekend", 0)[:2]:
            return "on", f"the weekend of {first}"
        if first.month in _SEASONS and days == spans.season(first.year, first.month)[:2]:
            return "in", f"{_SEASONS[first.month]} {first.year}"
    return "", f"between {first} and {period.last}"


def in_chinese(period: Period) -> str:
    return f"{period.label}年" if len(period.label) == len("2025") else period.label.replace("/", "至")
