"""The lines that give a plain transcript its shape: one that may start a message, and one that holds only a date."""

import re
from dataclasses import dataclass

from stratamem_services.importers.formats import whatsapp

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?:\d{{1,4}}[-/.年]\d\d?[-/.月]\d{{1,4}}日?|{_DAY}[ -]{_MONTH},?[ -]\d{{2,4}}|{_MONTH} {_DAY},? \d{{4}})"
)
_CLOCK = (
    r"(?:[上下]午 ?)?\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[ap]\.?m\b\.?)?"
    r"(?:Z| ?(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?| (?-i:UTC|GMT|[A-Z]{1,2}[SDE]T)\b(?![:：]))?"
)
_MOMENT = rf"{_DATE}(?:(?:T|,? (?:at )?|){_CLOCK})?"
_STAMP = rf"{_MOMENT}|{_CLOCK}(?:,? (?:on )?{_DATE})?|\d{{10}}(?:\d{{3}}|\.\d{{1,9}})?"
# "Smith, Jo" is a name, and "Thanks, Jo" is not.
_OPENER = r"(?:thanks|hi|hey|hello|ok|okay|yes|no|well|sure|also|so|sorry|first|next|then|finally|however),"
_SURNAME = rf"(?!{_OPENER})(?-i:[A-Z][\w'-]{{1,24}}, (?=[A-Z]))"
_NAME = rf"(?:{_SURNAME})?" + r"(?:[^\W\d_]|[@~+])[^:：,，。!！?？;；\"`*|=<>{}\[\]/\\]{0,47}?"
_START = re.compile(
    rf"(?:[\[(【]?(?P<before>{_STAMP})[\])】]?(?:[,:]| ?[-–—|])? ?)?"
    rf"(?:\*\*)?(?P<name>{_NAME})(?:\*\*)?"
    rf"(?: ?[\[(（]?(?P<after>{_STAMP})[\])）]?)?(?:\*\*)?"
    r" ?(?:：|:(?!//|\\|:|(?<=\d:)\d))(?:\*\*(?= |$))?",
    re.IGNORECASE,
)
_DATE_LINE = re.compile(
    rf"(?P<rule>[-=#*_—\[(【 ]*)(?:(?:date|日期|时间) ?[:：] ?)?(?P<at>{_MOMENT})[-=#*_—\])】 ]*", re.IGNORECASE
)
_NOTICE = re.compile(rf"(?:\[{_DATE},? {_CLOCK}\]|{_DATE},? {_CLOCK} -) ", re.IGNORECASE)
_ONLY_CLOCK = re.compile(_CLOCK, re.IGNORECASE)
_ANY_CLOCK = re.compile(rf"(?:T|,? (?:at )?|){_CLOCK}$", re.IGNORECASE)
_LOOKED_AT = 160
_MAX_WORDS = 4


@dataclass(frozen=True)
class Start:
    name: str
    at: str | None
    text: str
    # Whether a space or the end of the line follows the colon, as far as the script has spaces.
    spaced: bool


def start_of(line: str) -> Start | None:
    exported = whatsapp.line_of(line)
    if exported and exported.name:
        return Start(exported.name, exported.at, exported.text, spaced=True)
    match = _START.match(whatsapp.tidied(line))
    if match is None or len(words := match["name"].split()) > _MAX_WORDS:
        return None
    name, text = " ".join(words), whatsapp.after(line, match.end())
    spaced = not text[:1].strip() or not (name + match[0][-1] + text[0]).isascii()
    return Start(name, match["before"] or match["after"], text.strip(), spaced)


def date_of(line: str, after_gap: bool) -> str | None:
    """A bare date straight after text is part of that text."""
    match = _DATE_LINE.fullmatch(whatsapp.tidied(line).strip()) if len(line) < _LOOKED_AT else None
    return match["at"] if match and (after_gap or match["rule"].strip("-* ") or "--" in match["rule"]) else None


def is_ruled(line: str) -> bool:
    """Whether a date is set off as a heading, by a rule, brackets or a label."""
    match = _DATE_LINE.fullmatch(whatsapp.tidied(line).strip())
    return bool(match and match.start("at"))


def is_notice(line: str) -> bool:
    """A messenger's own line, such as that someone joined. It has a time and no speaker."""
    return bool(whatsapp.line_of(line) or _NOTICE.match(whatsapp.tidied(line)))


def on_day(at: str, last: str | None) -> str | None:
    """A time of day falls on the date that was last given. Without one it says nothing."""
    if not _ONLY_CLOCK.fullmatch(at):
        return at
    return last and f"{_ANY_CLOCK.sub('', last)} {at}"
