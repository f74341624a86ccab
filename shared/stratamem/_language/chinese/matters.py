"""Finds statements about the speaker's affairs that leave the speaker out, as Chinese does: 项目预算砍到三十万了."""

import re

from stratamem._language.chinese.changes import ending_in, is_won, replaced_in, switch_in
from stratamem._language.chinese.words import (
    BEINGS,
    DATE,
    FAMILY,
    PETS,
    WORDS,
    any_of,
    has_substance,
    keys,
    names_in,
    tagged,
)
from stratamem._language.knowledge import CLASS_WORDS, MILESTONE_WORDS
from stratamem._text.dates_zh import NUMBER

MENTIONS = "提到"
"""Comes between the speaker and such a statement, since nothing says for certain whose affair it is."""

_AFFAIR = re.compile(any_of(WORDS["affairs"], WORDS["attributes"] - WORDS["hollow"] - {"车", "课", "版本", "系统"}))
_TASK = re.compile(any_of(WORDS["task"] - {"程序", "测试", "接口"}, WORDS["glitches"]))
_OPINION = re.compile(
    f"应该|可以|可能|也许|最好|建议|需要|必须|(?<![周例年晨早站大组生])会(?![议员计])|很|非常|挺|比较|据说|听说|{any_of(WORDS['generic'])}"
)
_WHEN = re.compile(f"{DATE}|{NUMBER}(?:月|号|点)|(?:周|星期|礼拜)[一二三四五六日天]|月底|年底")
_DUE = re.compile("截止|到期|上线|发布|交付|验收|开学|开工|交$|提交|答辩|出发|举行|定在")
_FIGURE = re.compile("[0-9]|[一二两三四五六七八九十][万千百]|[二两三四五六七八九十][个人楼层折]")
_IN_CHARGE = re.compile("[由归].{1,8}(?:负责|管|开发|维护|对接|带|接手)|.{2,6}(?:在)?(?:负责|接手)")
_ARRANGED = re.compile("[用是在走跑叫找写填]")
_NOW = re.compile("现在|以后|今后|已经|终于|开始|固定|统一|全部|改")
_NEWS = re.compile("(?<![太可不])..了(?:$|.?[个台辆套间])|^现在|^以后|[0-9一二两三四五六七八九十]年$")
_NOT_THE_SPEAKERS = re.compile(
    f"(?:{any_of(BEINGS - FAMILY - PETS)})家?的|"
    f"(?!已经|上个|于).{{2,3}}[从在跟和把].{{1,10}}(?:{any_of(WORDS['life_events'])})"
)
_A_PART = re.compile(f"了(?:一[批些半]|几|部分)|第{NUMBER}[章节部期]|一部分")
_ALLERGY = re.compile("(?P<who>[^我对吃喝有]{2,4}?)(?:也|还|现在|已经)?对[^不没]{1,10}(?:过敏|不耐受)")
_MAX_CHARS = 36


def is_own_matter(text: str) -> bool:
    """Whether it tells of a change, a deadline, or how something of the speaker's is arranged."""
    if not 3 <= len(text) <= _MAX_CHARS or _TASK.search(text) or _OPINION.search(text):
        return False
    if is_anothers_allergy(text):
        return True
    affair = _AFFAIR.search(text, 0, 12)
    if text[0] == "把" and "了" not in text:
        return False  # an order
    if ending := ending_in(text):
        return has_substance(ending)
    if replaced_in(text) or (affair and is_won(text)) or (_NEWS.search(text) and _is_about_life(text)):
        return True
    if switch := switch_in(text):
        is_done = "了" in text or bool(affair) or bool(_WHEN.search(text) or _FIGURE.search(text) or _NOW.search(text))
        return is_done and (bool(affair) or has_substance(switch[0]) or has_substance(switch[1]))
    if _WHEN.search(text) and (_DUE.search(text) or (affair and not re.match(f"于?(?:{DATE})", text))):
        return has_substance(_DUE.sub("", _WHEN.sub("", text)))
    if not affair:
        return False
    said = text[affair.end() :]
    if _IN_CHARGE.search(said) or _FIGURE.search(said):
        return True
    return bool(_ARRANGED.search(said) and (names_in(said) or "我" in said)) or bool(
        _NOW.search(text) and has_substance(said)
    )


def is_anothers_allergy(text: str) -> bool:
    """朵朵对芒果过敏 names someone else. In 皮肤对酒精过敏 and 天生对花粉过敏 it is still the speaker."""
    match = _ALLERGY.fullmatch(text)
    if match is None:
        return False
    who = match["who"]
    is_a_pet_name = (
        len(who) == 2 and (who[0] == who[1] or who[0] in "小阿老") and who not in WORDS["adverbs"] | {"天天"}
    )
    return is_a_pet_name or [tag[:2] for _, tag in tagged(who)] == ["nr"]


def is_beside_the_point(text: str) -> bool:
    """Whether what ends is someone else's, or only a part: 邻居家的猫丢了, 笔记删了一批."""
    return bool(_NOT_THE_SPEAKERS.match(text) or _A_PART.search(text))


def _is_about_life(text: str) -> bool:
    """Whether it names a life event, or one of the things that people have one of at a time."""
    words = [word for word in keys(text) if word in text.lower()]
    if any(role != "unless" for (_, role), _ in MILESTONE_WORDS.find(words)):
        return True
    found = CLASS_WORDS.find(words)
    return not text.startswith("太") and any(
        role == "members" and len(words[span[0]]) > 1 for (_, role, _), span in found
    )
