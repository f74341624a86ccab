"""The ways Chinese names a date."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from stratamem._text import day_spans as spans
from stratamem._text.day_spans import Days, Rule, Tense, Unit

_DIGITS = {c: n for n, group in enumerate(["零〇", "一", "二两", *"三四五六七八九"]) for c in group}
_DAYS = {"大前天": -3, "前天": -2, "昨天": -1, "昨日": -1, "昨晚": -1, "今天": 0, "今日": 0, "今晚": 0, "今早": 0}
_DAYS |= {"大后天": 3, "后天": 2, "明天": 1, "明日": 1, "明晚": 1, "明早": 1}
_YEARS = {"前年": -2, "去年": -1, "今年": 0, "明年": 1, "后年": 2}
_STEPS = {"上上": -2, "下下": 2, "上": -1, "下": 1, "这": 0, "本": 0}
_SEASONS = {"春": 3, "夏": 6, "秋": 9, "冬": 12}
_THIRDS = {"初": 0, "上旬": 0, "中旬": 1, "下旬": 2, "底": 2, "末": 2}
UNITS: dict[str, Unit] = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_LENGTHS = {"day": 1, "week": 7, "month": 30, "year": 365}

NUMBER = "(?:[0-9]{1,3}|[一二两三四五六七八九十]{1,3})"
# The look-behinds keep "以前天天", "马上周末" and "晚上月亮" from being cut in the wrong place.
_STEP = f"(?<![马晚早加以楼网])(?P<step>{'|'.join(_STEPS)})一?个?"
_YEAR_NUMBER = "(?:19|20|21)[0-9]{2}|[一二][九〇零][〇零一二三四五六七八九]{2}"
_YEAR = f"(?:(?<![0-9])(?P<year>{_YEAR_NUMBER}) ?年|(?<![以之过目])(?P<named>{'|'.join(_YEARS)}))"
_THIRD = f"(?P<third>{'|'.join(_THIRDS)})"
_DAY = f"(?: ?(?P<day>{NUMBER}) ?[日号]|份?{_THIRD}|份)?"
_UNIT = f"(?P<count>{NUMBER}|几) ?个?(?P<unit>{'|'.join(UNITS)})"
_WEEKLY_OR_A_NAME = re.compile(
    "(?:[每逢][个周]?|(?:通常|一般|经常|总是|习惯|平时|固定)[都会是在]{0,2}|黑色|疯狂|超级)"
    "(?:(?:周|星期|礼拜)[一二三四五六日天](?:[上下]午|[早晚]上)?[、和跟与或及，]?){0,6}$"
)
# The act is past, and what it was for may be still to come.
_ARRANGING = re.compile("(?:报名(?:参加)?|(?<![汇举预])报|订|(?<![大纽])约|定|安排|改|推迟|延期?|挪)[好到在了]{1,3} ?$")
_BUYING, _TICKET = re.compile("[买抢][好到]?了 ?$"), re.compile("[^，。！？,!?]*票")
_IN_A_NAME = "头条|资本|说法|美术馆|之星|之子|方舟|集团|控股"


def number_of(text: str) -> int:
    if text.isascii():
        return int(text)
    if "十" in text:
        tens, _, ones = text.partition("十")
        return 10 * _DIGITS.get(tens, 1) + _DIGITS.get(ones, 0)
    return int("".join(str(_DIGITS[c]) for c in text))


def _tense(match: re.Match[str]) -> Tense:
    before = re.split("[，。！？,!?\n]", match.string[max(0, match.start() - 30) : match.start()])[-1]
    clause = before + re.split("[，。！？,!?\n]", match.string[match.end() : match.end() + 30])[0]
    if re.search("要|将|打算|计划|准备|想去", clause):
        return 1
    return -1 if re.search("了|过|曾|已经", clause) else 0


def _in_year(match: re.Match[str], today: date, build: Callable[[int], Days]) -> Days | None:
    if match["year"]:
        return spans.fixed(build(number_of(match["year"])))
    if match["named"]:
        return build(today.year + _YEARS[match["named"]])
    if _tense(match) <= 0 and _is_arranged(match):
        return spans.arranged(build, today)
    return spans.nearest(build, today, _tense(match))


def _is_arranged(match: re.Match[str]) -> bool:
    before, after = (
        match.string[max(0, match.start() - 8) : match.start()],
        match.string[match.end() : match.end() + 16],
    )
    return bool(_ARRANGING.search(before) or (_BUYING.search(before) and _TICKET.match(after)))


def _within(match: re.Match[str], days: Days) -> Days:
    if number := match.groupdict().get("day"):
        return spans.day(days.first.replace(day=number_of(number)))
    return spans.third(days, _THIRDS[match["third"]]) if match["third"] else days


def _month(match: re.Match[str], today: date) -> Days | None:
    return _in_year(match, today, lambda year: _within(match, spans.month(year, number_of(match["month"]))))


def _year(match: re.Match[str], today: date) -> Days | None:
    if match["season"]:
        return _in_year(match, today, lambda year: spans.season(year, _SEASONS[match["season"]]))
    return _in_year(match, today, lambda year: _within(match, spans.year(year)))


def _stepped_month(match: re.Match[str], today: date) -> Days:
    return _within(match, spans.shifted(today, "month", _STEPS[match["step"]]))


def _week(match: re.Match[str], today: date) -> Days | None:
    name = match["name"]
    number = 6 if name in ("日", "天") else _DIGITS.get(name, 0) - 1
    if not match["step"]:
        habit = _WEEKLY_OR_A_NAME.search(match.string[max(0, match.start() - 30) : match.start()])
        often = re.search("[常都总]", match.string[match.end() : match.end() + 4])
        return None if number < 0 or habit or often else spans.weekday(today, number, _tense(match))
    week = spans.shifted(today, "weekend" if name == "末" else "week", _STEPS[match["step"]])
    return week if number < 0 else spans.day(week.first + timedelta(number))


def _named_day(match: re.Match[str], today: date) -> Days:
    return spans.shifted(today, "day", _DAYS[match[0]])


def _counted(match: re.Match[str], today: date) -> Days:
    direction, unit = (-1 if match["direction"] == "前" else 1), UNITS[match["unit"]]
    counts = (2, 5) if match["count"] == "几" else (number_of(match["count"]),)
    ends = [spans.shifted(today, unit, direction * count) for count in counts]
    return Days(min(ends).first, max(ends).last)


def _window(match: re.Match[str], today: date) -> Days:
    count = 5 if match["count"] == "几" else number_of(match["count"])
    return Days(today - timedelta(count * _LENGTHS[UNITS[match["unit"]]]), today)


def _rule(triggers: str, pattern: str, read: Callable[[re.Match[str], date], Days | None]) -> Rule:
    return Rule(frozenset(triggers), re.compile(pattern), read)


RULES = (
    _rule("月", f"(?:{_YEAR}的? ?|(?<![0-9每]))(?P<month>{NUMBER}) ?月{_DAY}", _month),
    _rule("年", f"{_YEAR}(?:的?(?P<season>[春夏秋冬])[天季]|{_THIRD})?", _year),
    _rule("月", f"{_STEP}月{_DAY}", _stepped_month),
    _rule("周期拜", f"(?:{_STEP}|(?<![一两几0-9]))(?:周|星期|礼拜)(?P<name>[一二三四五六日天末](?![次起直]))?", _week),
    _rule("天日晚早", f"(?<![以之目然最说聪证如])(?:{'|'.join(_DAYS)})(?!{_IN_A_NAME})", _named_day),
    _rule("前后", f"(?<![0-9]){_UNIT}[以之]?(?P<direction>[前后])", _counted),
    _rule("近去前", f"(?:最近|过去|前(?=几)){_UNIT}", _window),
)
