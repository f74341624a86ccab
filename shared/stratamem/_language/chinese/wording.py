"""Rewords a Chinese statement in the third person, with its dates written out."""

import re
from datetime import datetime

from stratamem._language.chinese.clauses import parse
from stratamem._language.chinese.words import BEINGS, DATE, WORDS, any_of
from stratamem._text.date_labels import in_chinese
from stratamem._text.dates import find_periods

_TOGETHER = re.compile(f"(?:[也还就]|经常|常|于(?:{DATE}))?(?:{any_of(WORDS['together'])})")
_TEAM = re.compile(f"的?({any_of(WORDS['teams'])})")
_WISH_AFTER_DATE = re.compile(f"(于(?:{DATE}))(想要?|打算|计划|准备)")
_OWNER = re.compile(f"的?(?:{any_of(BEINGS)})|的.{{1,12}}?(?=[是在改换涨降])")
# The 了 of 改到周五了 does not put that Friday in the past.
_PUT_OFF = re.compile("((?:改|推迟|提前|延期?|挪|调|定)[到在成].{2,12})了$")
_WEEKDAY = re.compile("(?:周|星期|礼拜).")
_WEEKLY = re.compile("[周例组晨站]会|固定|以后|课|班|休")
_ONE_OFF = re.compile("了|要|打算|计划|准备|去|截止|交|面试|考试|会议")
_WITH_MY = re.compile(f"(?<=[和跟陪带])我的?(?=(?:{any_of(being for being in BEINGS if len(being) > 1)}))")
_AT_HOME = re.compile(f"^家的?(?=(?:{any_of(BEINGS)}))")
# It leans on the sentence before, and one liking never replaces another.
_ALSO = re.compile("^[也还](?=(?:很|非常|特别|比较|挺)?喜欢)")
_TITLE = re.compile("(《[^《》]{1,30}》)")


def dated(text: str, at: datetime) -> str:
    for period in reversed(find_periods(_PUT_OFF.sub(r"\1要", text), at)):
        before, after = text[: period.start], text[period.end :]
        if re.match(".{0,3}岁", after):
            text = f"{before}{after}" if text[period.start : period.end] == "今年" else text
        elif text[period.start : period.end] == "今年" and re.match("读?上?[大研高初][一二三四]", after):
            text = f"{before}{'读' * (after[0] not in '读上')}{after}"
        elif _WEEKDAY.fullmatch(text, period.start, period.end) and (_WEEKLY.search(text) or not _ONE_OFF.search(text)):
            continue
        elif period.relative and period.year_known and before.count("《") == before.count("》"):
            governed = before.endswith(tuple("是在到从于自成")) or after.startswith(tuple("的是"))
            evening = "晚上" if text[period.end - 1] == "晚" else ""
            text = f"{before}{'' if governed else '于'}{in_chinese(period)}{evening}{after}"
    return text


def third_person(text: str) -> str:
    """What follows the speaker's name."""
    head, mark, tail = re.split("(我们?)", text, maxsplit=1)
    if mark == "我们" and tail.startswith("这边"):
        tail = tail[2:]
    elif mark == "我们" and (team := _TEAM.match(tail)):
        return f"的{team[1]}{head}{later_mentions(tail[team.end() :])}"
    if (clause := parse(f"我{tail}")) and (owned := clause.being or clause.attribute):
        tail = (
            f"的{tail}"
            if tail.startswith(owned) and owned[0] != "最" and owned not in WORDS["aspects"] - {"预算", "工作"}
            else tail
        )
        tail = re.sub("^的([妈爸姐妹哥弟])(?![妈爸姐妹哥弟夫媳])", r"的\1\1", tail)
    group = (
        "等人"
        if mark == "我们" and _TOGETHER.match(tail) and tail[0] not in "的家" and not parse(f"我{tail}").attribute
        else ""
    )
    if head and (owner := _OWNER.match(tail)):
        head, tail = owner[0] + head, tail[owner.end() :]
    tail = _ALSO.sub("", _AT_HOME.sub("的", tail))
    return _WISH_AFTER_DATE.sub(r"\2\1", f"{group}{head}{later_mentions(tail)}")


def later_mentions(text: str) -> str:
    pieces = _TITLE.split(text)
    pieces[::2] = [
        re.sub("(?<!自)我(?:自己)?", "自己", _WITH_MY.sub("", piece).replace("我们", "他们")) for piece in pieces[::2]
    ]
    return "".join(pieces)
