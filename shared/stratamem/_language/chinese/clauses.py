"""Finds the subject, the adverbs and the rest of a Chinese clause.

jieba joins words across these joints ("我常去", "对虾", "猫叫"), so the head of a clause is read from closed word lists
and jieba cuts only what follows.
"""

import re
from dataclasses import dataclass

from stratamem._language.chinese.words import BEINGS, DATE, WORDS, any_of, tagged
from stratamem._text.dates_zh import NUMBER

DURATION = f"(?:未来|接下来的?|这)?(?P<count>{NUMBER}|几|半)个?(?P<unit>天|周|星期|礼拜|月)[之以]?内?"
SWITCH = (
    "(?:[改换变]|调整|更新|更换|修改)[成为]|(?:[改换涨降调挪搬升减加延]|推迟|提前|延期|增加|提高|减少|缩减|上调|下调|迁移|切换|升级)[到至]"
    "|改在|改用|改叫|换了"
)
PLAN = re.compile(f"(?!要求|想[法象念]|会[议计员]|将近)(?:{any_of(WORDS['plans'])})(?:着|于(?:{DATE}))?")
_WHEN = (
    rf"{DATE}|(?:[0-9]{{4}}年)?{NUMBER}月(?:份|{NUMBER}[日号])?|每?个?(?:周|星期|礼拜)[一二三四五六日天](?![次起直])"
    rf"|{NUMBER}点(?:半|钟|{NUMBER}分)?(?![也都儿])(?<!一点)"
)
_TIME = f"(?:[在于]|从(?=.{{4,22}}(?:起|开始)))?(?:{_WHEN})(?:起(?![床来飞]))?"
_OPENER = re.compile(f"{_TIME}|{any_of(WORDS['openers'])}")
_ADVERBS = any_of(WORDS["openers"], WORDS["adverbs"], WORDS["negations"])
_SINCE = "在[^，在]{2,14}?(?:[之以]?后|以来)(?![端台面天年])(?=..)"
_HOW_OFTEN = "一(?:天|周|星期|个月|年)(?=[^的都也没不].{0,8}[0-9一两三四五六七八九十])"
_ALL_OF_US = "(?:全家|一家人)(?=(?:都|一起|已经)?搬[到去来])"
_HELPER = re.compile(f"{_TIME}|{_ALL_OF_US}|{_SINCE}|{_HOW_OFTEN}|{DURATION}(?=都?不)|{_ADVERBS}")
_WHOLE_WORD = re.compile(any_of(WORDS["whole_words"] - {"正在"}))
_SUBJECT = re.compile(
    f"我们?(?:老两口|一家[三四五]口|一家人?|全家|俩|家里?(?![人乡庭务长教附在]|的|{any_of(BEINGS)}))?(?:的?(?P<team>{any_of(WORDS['teams'])})(?![长员主了织装]))?"
    f"(?:(?:家的?|的)?(?:现在的)?(?P<being>[大小二]?(?:{any_of(BEINGS)}))(?![们圈]))?"
)
_SAYS_WHAT = re.compile(
    f"(?:{_ADVERBS}){{0,3}}(?:是|叫|在|为|定在|用的是|用(?= ?[A-Za-z])|{SWITCH}|从.{{1,12}}?(?:{SWITCH}))"
)
_FIGURE = re.compile(
    f"(?:{_ADVERBS}){{0,3}}(?:只有|有|每个?月|一个月|[:： ]{{1,2}})?"
    "(?:[0-9A-Za-z]|[一二两三四五六七八九十]{1,3}[万千百米])"
)
_ATTRIBUTE = re.compile(f"(?:新的?|现在的|目前的|(?:{any_of(WORDS['affairs'])})的?)?(?:{any_of(WORDS['attributes'])})")
_OWN_AFFAIRS = WORDS["affairs"] - WORDS["activities"] - WORDS["teams"] - WORDS["also_verbs"]
_TOPIC = re.compile(f"(?:每?一?个月)?(?:{any_of(_OWN_AFFAIRS)})(?=..)")
_ASPECT = re.compile(f"的?({any_of(WORDS['aspects'])})")
_FAVOURITE = re.compile(r"最(?:喜欢|爱|喜爱|常用|讨厌).{0,2}的[^是]{1,8}?(?=(?:现在|已经|其实|还)?(?:是|变成|换成))")
# The 是 of 一般都是坐地铁 only stresses what follows.
_STRESSED = re.compile(f"是(?:{_WHEN}|自己|[在坐骑开用吃喝走](?![发路户]的))")
_IDIOMS = dict(entry.split(":") for entry in WORDS["idioms"])
_MAX_HELPERS = 8
_MAX_ATTRIBUTE_CHARS = 14


@dataclass(frozen=True, slots=True)
class Clause:
    has_subject: bool
    team: str
    """ "公司" in "我们公司"."""
    being: str
    """ "猫" in "我的猫"."""
    attribute: str
    """ "生日" in "我的生日是…", and "膝盖" in "我的膝盖不好"."""
    helpers: tuple[str, ...]
    rest: str

    def has(self, *groups: str) -> bool:
        return any(word in WORDS[group] for word in self.helpers for group in groups)

    @property
    def is_denied(self) -> bool:
        return any(word in WORDS["negations"] and word not in WORDS["not_only"] for word in self.helpers)

    @property
    def is_dated(self) -> bool:
        return any(re.search("[0-9]{4}|^[^月]*月.*[日号]", word) for word in self.helpers)

    @property
    def is_habit(self) -> bool:
        return self.has("habit") or any(
            word.startswith(("每", "一天", "一周", "一星期", "一个月", "一年")) for word in self.helpers
        )


def parse(text: str) -> Clause:
    helpers: list[str] = []
    position = _collect(_OPENER, text, 0, helpers)
    subject = _SUBJECT.match(text, position)
    attribute = ""
    if subject:
        position = subject.end()
        attribute, position = _attribute(text, position, helpers)
    # In 例会在周五下午 the time is what is said, and no adverb.
    if not (attribute and text.startswith("在", position) and _collect(_HELPER, text, position, []) == len(text)):
        position = _collect(_HELPER, text, position, helpers)
    if helpers and _STRESSED.match(text, position):
        position = _collect(_HELPER, text, position + 1, helpers)
    rest = text[position:]
    if idiom := next((idiom for idiom in _IDIOMS if rest.startswith(idiom)), None):
        plain = parse(_IDIOMS[idiom] + rest[len(idiom) :])
        helpers, rest = [*helpers, *plain.helpers], plain.rest
    if helpers[-1:] == ["没有"] and not re.match(".{1,2}过(?!敏)|在|再|对", rest):
        helpers[-1], rest = "没", f"有{rest}"
    team, being = (subject["team"] or "", subject["being"] or "") if subject else ("", "")
    return Clause(bool(subject), team, being, attribute, tuple(helpers), rest)


def names_attribute(text: str) -> bool:
    """Whether it opens as 预算是五万 does."""
    match = _ATTRIBUTE.match(text) or _FAVOURITE.match(text)
    return bool(match and (_SAYS_WHAT.match(text, match.end()) or _FIGURE.match(text, match.end())))


def _attribute(text: str, position: int, helpers: list[str]) -> tuple[str, int]:
    times: list[str] = []
    start = _collect(_OPENER, text, position, times)
    owned = text.startswith("的", start)
    start += owned
    match = _FAVOURITE.match(text, start) or (_ATTRIBUTE.match(text, start) if names_attribute(text[start:]) else None)
    if match:
        helpers += times
        return match[0], match.end()
    if not owned and (topic := _TOPIC.match(text, start)):
        helpers += times
        return topic[0], topic.end()
    if not owned:
        aspect = _ASPECT.match(text, position)
        return (aspect[1], aspect.end()) if aspect and aspect[1] != "工作" and _is_a_word(aspect) else ("", position)
    helpers += times
    ends = range(start + 1, min(len(text), start + _MAX_ATTRIBUTE_CHARS) + 1)
    end = next((end for end in ends if _SAYS_WHAT.match(text, end)), None)
    if end is None or text[start:end].endswith(("正", "实", "认", "因", "作", "成")) != text[start:end].endswith(
        "工作"
    ):
        aspect = _ASPECT.match(text, start)
        end = aspect.end() if aspect and _is_a_word(aspect) else start + _noun_length(text[start:])
    return text[start:end], end


def _is_a_word(aspect: re.Match[str]) -> bool:
    """Not the 腰 of 腰椎."""
    return len(aspect[1]) > 1 or not tagged(aspect.string[aspect.start(1) :])[0][0][1:].strip("不疼痛好酸")


def _noun_length(text: str) -> int:
    length = 0
    for word, tag in tagged(text):
        if length and (tag in ("v", "d", "p", "a", "t") or _HELPER.match(text, length)):
            break
        length += len(word)
    return length


def _collect(pattern: re.Pattern[str], text: str, position: int, helpers: list[str]) -> int:
    while len(helpers) < _MAX_HELPERS and (match := pattern.match(text, position)):
        word = _WHOLE_WORD.match(text, position)
        # 现在的公司 and 开始学 are read whole too.
        if (word and word.end() > match.end()) or (text.startswith("的", match.end()) and pattern is _HELPER):
            break
        helpers.append(match[0])
        position = match.end()
    return position
