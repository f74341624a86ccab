"""The ways English names a date."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import cast

from stratamem._text import day_spans as spans
from stratamem._text import day_words_en as day_words
from stratamem._text.day_spans import Days, Rule, Tense, Unit


def _numbered(words: str, start: int) -> dict[str, int]:
    return {word: n for n, group in enumerate(words.split(), start) for word in group.split("/")}


MONTHS = _numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sept/sep "
    "october/oct november/nov december/dec",
    1,
)
WEEKDAYS = _numbered("monday tuesday/tues wednesday thursday/thurs friday/fri saturday sunday", 0)
_SHORT_WEEKDAYS = _numbered("mon tue wed thu/thur fri sat sun", 0)
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
UNITS = frozenset(unit + s for unit in ("day", "week", "weekend", "fortnight", "month", "year") for s in ("", "s"))
COUNTS = _numbered("one/a/an two/couple three/few four/several five six seven eight nine ten eleven twelve", 1)
COUNTS |= {"fifteen": 15, "twenty": 20, "thirty": 30}
_ORDINALS = _numbered("first/1st second/2nd third/3rd fourth/4th", 0)
_THIRDS = _numbered("early/beginning/start mid/middle late/end", 0)
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
NAMED_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
DIGITS = "0"
"""The trigger that stands for any digit."""


def _any(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


_MONTH = rf"(?P<month>{_any(MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?P<nth>st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20|21)\d\d)"
_COUNT = rf"(?:a )?(?P<count>\d{{1,3}}|{_any(COUNTS)})(?: of)?"
_UNIT = r"(?P<unit>day|weekend|week|fortnight|month|year)s?"
_STEP = r"(?:this (?=past|coming))?(?P<step>last|past|previous|this|next|coming)"
_PART = rf"(?:(?:the )?(?:(?P<week>{_any(_ORDINALS)}|last) week (?:of|in) |(?P<third>{_any(_THIRDS)})(?: of |[ -])))?"
_IN_YEAR = rf"(?:(?:,? |,| of ){_YEAR}|,? (?:of )?(?P<year_step>last|this|next) year)?"
_ON_WEEKDAY = rf"(?:(?:{_any(WEEKDAYS)}),? )?"
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_END = r"(?![\w%]|[.:/-]\d)"

_FUTURE = re.compile(
    r"\b(?:will|won['’]t|shall|gonna|going to|plan(?:s|ning)?|upcoming|due|scheduled|booked|deadline|until|by|"
    r"hope to|want to|need to|forward to)\b|['’]ll\b|(?:['’]m|['’]re|\bam|\bis|\bare) [a-z]{2,14}ing\b",
    re.I,
)
_PAST = re.compile(
    r"\b(?:did|didn['’]t|was|were|had|went|got|ran|saw|met|took|made|came|bought|left|began|won|lost|found|gave|"
    r"said|told|ate|flew|drove|wrote|spent|sold|broke|been|since|ago|back in|[a-z]{2,14}[a-df-z]ed|swam|sang|slept|"
    r"drank|fell|taught|caught|built|sent|paid|spoke|heard|felt|woke|wore|brought|chose|became|forgot|threw|drew|rode|"
    r"held)\b",
    re.I,
)
# In "gets married" and "am invited" it is the first word that has the tense.
_PARTICIPLE = re.compile(r"(\b(?:am|is|are|gets?)|['’](?:m|re))(?: (?:so|very|really|all|not))? [a-z]{2,14}ed\b", re.I)
_PRESENT = re.compile(r"\b(?:am|is|are|have|has|gets?|starts|begins|ends)\b|['’](?:m|re)\b", re.I)
_SENTENCE_END = re.compile(r"[.!?;\n]\s|\n|\b(?:but|and)\b")
_TIME_PREPOSITION = re.compile(
    r"\b(?:in|on|of|since|during|until|till|by|from|for|before|after|around|through|between|about|to|and) (?:the )?$",
    re.I,
)
_YEAR_PREPOSITION = re.compile(r"\b(?:in|since|during|until|till|before|after|by|around|year|throughout) $", re.I)
_COUNTED_NOUN = re.compile(r" (?:[a-z]{2,}[^\Wsuia]s|ms|px|mb|kb|gb|people|usd|eur)\b", re.I)
_THROUGH = r"(?: (?:to|through|thru|till|until) | ?[-–] ?)"
_OPENS_DAYS = re.compile(rf"{_THROUGH}(?:{_any(WEEKDAYS | _SHORT_WEEKDAYS)})\b", re.I)
_CLOSES_DAYS = re.compile(rf"\b(?:{_any(WEEKDAYS | _SHORT_WEEKDAYS)}){_THROUGH}$", re.I)
_OF_ANY_MONTH = re.compile(r" (?:of|in) (?:the|each|every|a) (?:month|quarter)\b", re.I)
_RESCHEDULING = re.compile(r"\b(?:mov|chang|switch|push|shift|reschedul|postpon|bump|brought)", re.I)
# The act is past, and what it was for may be still to come.
_ARRANGING = re.compile(
    r"\b(?:(?:(?:signed \w{0,4} ?up|registered|enrol+ed|applied|qualified|volunteered|rsvp['’]?e?d) (?:for|to)"
    r"|(?:invited|accepted)(?: \w{1,12})? (?:to|into|for)|enrol+ed [io]n(?! $)"
    r"|(?:got|bought)(?: \w{1,12}){0,3} (?:tickets?|flights?|seats?)"
    r"|(?:got|made)(?: \w{1,12}){0,3} (?:appointment|reservation|booking|interview|plans)|entered"
    r"|(?:pre-?)?booked|reserved|(?:re)?scheduled|arranged|planned|agreed to|promised to|decided to)\b"
    r"(?! (?:(?:it|that|them) )?(?:on|in) $)"
    r"|(?:moved|changed|switched|pushed|shifted|postponed|delayed|bumped|extended)\b(?= (?:.* )?to (?:the )?$)"
    r"|(?:set|fixed|ordered|confirmed|took|requested)\b(?= (?:.* )?for (?:the )?$))",
    re.I,
)
_LOOKING_BACK = re.compile(r"\b(?:did|had|since|ago|back in|originally)\b", re.I)
_TARGET = re.compile(r"\b(?:for|to) (?:the )?$", re.I)


def _before(match: re.Match[str], length: int = 24) -> str:
    return match.string[max(0, match.start() - length) : match.start()]


def _clause(match: re.Match[str]) -> tuple[str, str]:
    """The date's own clause up to the date, and all of it. The "and" of "Monday and Thursday" ends none."""
    start = day_words.start_of_days(match)
    before = _SENTENCE_END.split(match.string[max(0, start - 160) : start])[-1]
    return before, f"{before} {_SENTENCE_END.split(match.string[match.end() : match.end() + 80])[0]}"


def _is_arranged(before: str, clause: str) -> bool:
    """Whether the date may be that of something booked, and no later verb of the clause tells when it is."""
    verb = _ARRANGING.search(before)
    if not verb or _LOOKING_BACK.search(clause):
        return False
    return not _FUTURE.search(rest := clause[verb.end() :]) and not re.search(r"\b(?:was|were|went)\b", rest, re.I)


def _tense(match: re.Match[str]) -> Tense:
    before, clause = _clause(match)
    if _TARGET.search(before) and _is_arranged(before, clause):
        return 1
    if re.search(r"\b(?:did|was|were|since)\b", clause, re.I):
        return -1
    if _FUTURE.search(clause):
        return 1
    if _PAST.search(_PARTICIPLE.sub(r"\1", clause)):
        return -1
    return 1 if _PRESENT.search(clause) else 0


def _word(match: re.Match[str], group: str) -> str:
    return (match.groupdict().get(group) or "").lower()


def _in_year(match: re.Match[str], today: date, build: Callable[[int], Days]) -> Days | None:
    if number := _word(match, "year"):
        return spans.fixed(build(int(number)))
    if step := _word(match, "year_step"):
        return build(today.year + _STEPS[step])
    if step := _word(match, "step"):
        if _STEPS[step]:
            return spans.nearest(build, today, cast(Tense, _STEPS[step]), strict=True)
        found = spans.nearest(build, today, _tense(match))
        return found and found._replace(year_known=True)
    if _is_arranged(*_clause(match)):
        return spans.arranged(build, today)
    return spans.nearest(build, today, _tense(match))


def _part(match: re.Match[str], days: Days | None) -> Days | None:
    if days and (week := _word(match, "week")):
        first = days.last - timedelta(6) if week == "last" else days.first + timedelta(7 * _ORDINALS[week])
        return days._replace(first=first, last=first + timedelta(6))
    if days and (part := _word(match, "third")):
        return spans.third(days, _THIRDS[part])
    return days


def _numeric(match: re.Match[str], today: date) -> Days:
    first, second = int(match["a"]), int(match["b"])
    # 3/8/2025 is read the American way unless it cannot be; 3.8.2025 is European.
    if match.start("year") > match.start("a") and (first > 12 or match["mark"] == "."):
        first, second = second, first
    return spans.fixed(spans.day(date(int(match["year"]), first, second)))


def _iso_range(match: re.Match[str], today: date) -> Days:
    first, last = sorted(map(date.fromisoformat, re.findall(_ISO_DAY, match[0])))
    return Days(first, last, relative=False)


def _week_of(match: re.Match[str], today: date) -> Days:
    return spans.fixed(spans.shifted(date.fromisoformat(match["day"]), cast(Unit, _word(match, "unit")), 0))


def _iso_month(match: re.Match[str], today: date) -> Days:
    return spans.fixed(spans.month(int(match["year"]), int(match["a"])))


def _is_plain_word(match: re.Match[str]) -> bool:
    """Whether "may" or "march" is more likely a verb than a month."""
    marked = any(_word(match, group) for group in ("year", "nth", "year_step"))
    return match["month"] in ("may", "march", "mar") and not marked and not _TIME_PREPOSITION.search(_before(match))


def _day_of_month(match: re.Match[str], today: date) -> Days | None:
    if _is_plain_word(match):
        return None
    number, first = MONTHS[_word(match, "month")], int(match["day"])
    last = max(first, int(_word(match, "until") or first))
    return _in_year(match, today, lambda year: Days(date(year, number, first), date(year, number, last)))


def _month_or_season(match: re.Match[str], today: date) -> Days | None:
    name = _word(match, "month")
    following = match.string[match.end() : match.end() + 12]
    if not any(_word(match, group) for group in ("year", "year_step", "week", "third")):
        if _word(match, "step"):
            if match["month"] in ("may", "march", "fall") and re.match(
                r" (?:be|not|have|seem|help|sound)\b", following
            ):
                return None
            if match["month"] == "may" and _word(match, "step") == "this" and re.match(r" \w", following):
                return None
        else:
            lead = _TIME_PREPOSITION.search(_before(match))
            if not lead or (len(name) < 5 and name not in ("may", "june", "july")) or name in SEASONS:
                return None
            could_be_else = name in ("may", "march", "april", "june", "august")
            if could_be_else and lead[0].lower().split()[0] in ("to", "and", "about", "on"):
                return None
            if lead[0].lower().endswith("the ") or following[:2] in ("'s", "’s"):
                return None
    if name in SEASONS:
        return _part(match, _in_year(match, today, lambda year: spans.season(year, SEASONS[name])))
    return _part(match, _in_year(match, today, lambda year: spans.month(year, MONTHS[name])))


def _year(match: re.Match[str], today: date) -> Days | None:
    named = _word(match, "third") or _YEAR_PREPOSITION.search(_before(match))
    if not named or (int(match["year"]) % 50 == 0 and _COUNTED_NOUN.match(match.string, match.end())):
        return None
    return _part(match, spans.fixed(spans.year(int(match["year"]))))


def _named_day(match: re.Match[str], today: date) -> Days | None:
    if day_words.is_a_title(match):
        return None
    offset = NAMED_DAYS[_word(match, "name")]
    return spans.shifted(today, "day", offset * (2 if match["further"] else 1))


def _time_of_day(match: re.Match[str], today: date) -> Days:
    return spans.shifted(today, "day", _STEPS[_word(match, "step")])


def _is_in_a_run_of_days(match: re.Match[str]) -> bool:
    """ "Monday to Friday" is any week's, unless something is moved from the one to the other."""
    is_a_run = _OPENS_DAYS.match(match.string, match.end()) or _CLOSES_DAYS.search(_before(match))
    earlier = _before(match, 60)
    is_placed = re.search(rf"\b(?:last|this|next) (?:{_any(WEEKDAYS)}){_THROUGH}$", earlier, re.I)
    return bool(is_a_run) and not is_placed and not _RESCHEDULING.search(earlier)


def _is_any_weeks(match: re.Match[str]) -> bool:
    return (
        _is_in_a_run_of_days(match)
        or day_words.is_a_name(match)
        or day_words.is_a_label(match)
        or day_words.is_weekly(match, past=_tense(match) < 0)
    )


def _weekday(match: re.Match[str], today: date) -> Days | None:
    name, step = _word(match, "name"), _word(match, "step")
    if day_words.follows_every(match) or (name not in WEEKDAYS and not (step and match["name"].istitle())):
        return None
    if _OF_ANY_MONTH.match(match.string, match.end()):
        return None
    if not step and not match["week_step"] and _is_any_weeks(match):
        return None
    number = (WEEKDAYS | _SHORT_WEEKDAYS)[name]
    if week := _word(match, "week_step"):
        return spans.day(spans.shifted(today, "week", _STEPS[week]).first + timedelta(number))
    if step and _STEPS[step]:
        return spans.weekday(today, number, cast(Tense, _STEPS[step]), strict=True)
    return spans.weekday(today, number, _tense(match))


def _stepped_unit(match: re.Match[str], today: date) -> Days | None:
    unit, step = cast(Unit, _word(match, "unit")), _word(match, "step")
    owned = re.search(r"\b(?:an?|my|his|her|our|their|your) $", _before(match), re.I)
    if owned or (step != "this" and match.string.startswith(" of ", match.end())):
        return None
    if step in ("last", "past") and unit != "weekend" and _before(match).lower().endswith("the "):
        return Days(today - timedelta(_LENGTHS[unit]), today)
    if step == "next" and unit != "weekend" and _before(match).lower().endswith(("for the ", "over the ")):
        return Days(today, today + timedelta(_LENGTHS[unit]))
    count = _STEPS[step]
    if unit == "weekend" and today.weekday() < 5 and (step == "coming" or (step == "this" and _tense(match) < 0)):
        count -= 1
    return _part(match, spans.shifted(today, unit, count))


_LENGTHS = {"day": 1, "week": 7, "weekend": 7, "fortnight": 14, "month": 30, "year": 365}


def _count(match: re.Match[str]) -> int:
    return COUNTS.get(_word(match, "count")) or int(match["count"])


def _counted(match: re.Match[str], today: date) -> Days | None:
    direction = -1 if _word(match, "direction") in ("ago", "back") else 1
    if not _word(match, "direction") and _tense(match) <= 0:
        return None  # "built it in two weeks" is a duration
    unit, count = _word(match, "unit"), direction * _count(match)
    if unit == "fortnight":
        unit, count = "week", 2 * count
    days = spans.shifted(today, cast(Unit, unit), count)
    if _word(match, "count") in ("few", "several"):
        ends = [spans.shifted(today, cast(Unit, unit), direction * n) for n in (2, 5)]
        return Days(min(ends).first, max(ends).last)
    return days


def _window(match: re.Match[str], today: date) -> Days:
    other = today + timedelta(_STEPS[_word(match, "step")] * _count(match) * _LENGTHS[_word(match, "unit")])
    return Days(min(today, other), max(today, other))


def _rule(triggers: Iterable[str], pattern: str, read: Callable[[re.Match[str], date], Days | None]) -> Rule:
    return Rule(frozenset(triggers), re.compile(rf"(?<![\w./#$-]){pattern}", re.I | re.A), read)


_MONTH_OR_SEASON = rf"(?P<month>{_any([*MONTHS, *SEASONS])})"
_WEEKDAY = rf"(?P<name>{_any(WEEKDAYS | _SHORT_WEEKDAYS)})"
_TIMES_OF_DAY = ("night", "morning", "afternoon", "evening")
_UNTIL = r"(?:[-–](?P<until>\d\d?)(?:st|nd|rd|th)?)?"
RULES = (
    _rule(DIGITS, rf"(?:{_ISO_DAY}(?:/|至)|from {_ISO_DAY} until |between {_ISO_DAY} and ){_ISO_DAY}", _iso_range),
    _rule(DIGITS, rf"the (?P<unit>weekend|week) of (?P<day>{_ISO_DAY})", _week_of),
    _rule(DIGITS, rf"{_YEAR}(?P<mark>[-/.])(?P<a>\d\d?)(?P=mark)(?P<b>\d\d?)(?:(?=T\d)|{_END})", _numeric),
    _rule(DIGITS, rf"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark){_YEAR}{_END}", _numeric),
    _rule(DIGITS, rf"{_YEAR}-(?P<a>\d\d){_END}(?!-)", _iso_month),
    _rule(DIGITS, rf"{_PART}{_YEAR}{_END}", _year),
    _rule(
        MONTHS,
        rf"{_ON_WEEKDAY}{_MONTH}\.?[ -](?:the )?{_DAY}{_UNTIL}{_IN_YEAR}{_END}",
        _day_of_month,
    ),
    _rule(MONTHS, rf"{_ON_WEEKDAY}(?:the )?{_DAY}(?: of | |-){_MONTH}{_IN_YEAR}\b", _day_of_month),
    _rule([*MONTHS, *SEASONS], rf"{_PART}(?:{_STEP} )?{_MONTH_OR_SEASON}{_IN_YEAR}\b(?! \d)", _month_or_season),
    _rule(NAMED_DAYS, rf"(?P<further>(?:the )?day (?:before|after) )?(?P<name>{_any(NAMED_DAYS)})\b", _named_day),
    _rule(_TIMES_OF_DAY, r"(?P<step>last(?= night)|this) (?:night|morning|afternoon|evening)\b", _time_of_day),
    _rule(
        WEEKDAYS | _SHORT_WEEKDAYS,
        rf"(?:{_STEP} )?{_WEEKDAY}(?: (?:of )?(?P<week_step>last|this|next) week)?\b",
        _weekday,
    ),
    _rule(UNITS, rf"{_PART}{_STEP} (?P<unit>weekend|week|month|year)\b", _stepped_unit),
    _rule(UNITS, rf"{_COUNT} {_UNIT} (?P<direction>ago|back|from now|from today)\b", _counted),
    _rule(UNITS, rf"in {_COUNT} {_UNIT}\b", _counted),
    _rule(UNITS, rf"(?:the )?(?P<step>last|past|next|coming) {_COUNT} {_UNIT}\b(?! of\b)", _window),
)
