"""The Chinese word lists, and the words of a text that carry its meaning."""

import re
from collections.abc import Iterable

import rjieba

from stratamem._language.lexicon import GROUP_WORDS, key, load
from stratamem._text.dates_zh import number_of

WORDS = {name: frozenset(text.split()) for name, text in load("chinese").items()}
DATE = r"[0-9]{4}(?:年|-[0-9]{2}(?:-[0-9]{2})?(?:[/至][0-9-]{10})?)"


def any_of(*groups: Iterable[str]) -> str:
    """Longest first, for use inside a regular expression."""
    words = {word for group in groups for word in group}
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def _chinese(group: str) -> frozenset[str]:
    return frozenset(word for word in GROUP_WORDS[group] if not word.isascii())


FAMILY = _chinese("family")
PETS = _chinese("pets")
BEINGS = FAMILY | PETS | _chinese("acquaintances")
MEASURE = f"[{''.join(sorted(WORDS['measures']))}]"

_SAME = {word: base for base, words in load("chinese_slots")["same"].items() for word in words.split()}
_NUMERALS = "零一二两三四五六七八九十百千万"
_COUNTED = re.compile(
    rf"(?!一个人)(?<![周期拜第大研高初])(?:[0-9]{{1,6}}(?:\.[0-9])?[万千]|[{_NUMERALS[:-3]}][{_NUMERALS}]{{0,7}})"
    rf"(?:(?<=[百千万].)|(?<=[百千万])|(?=[岁点号楼年天周月块元斤人折包根粒片]|公里|公斤|小时|分钟|{MEASURE}))"
)
# jieba cuts these differently from one sentence to the next.
_WHOLE = re.compile(
    rf"({DATE}|[0-9]{{1,2}}月(?:[0-9]{{1,2}}[号日])?|(?:周|星期|礼拜)[一二三四五六日天]|每[天晚年月]|每周末?(?![一二三四五六日])"
    rf"|[0-9]{{1,2}}点半?|{any_of(WORDS['transport'], WORDS['never_cut'])})"
)
_NUMBERED = re.compile(rf"(?<![0-9])1{MEASURE}|(?<=[0-9]){MEASURE}")
_ALONE = WORDS["vague"] | WORDS["light_verbs"] | WORDS["measures"] | WORDS["adverbs"] | WORDS["short_words"]
_NAME_TAGS = ("nr", "ns", "nt", "nz", "nrt", "nrfg")


def tagged(text: str) -> list[tuple[str, str]]:
    return list(rjieba.tag(text.encode(errors="replace").decode()))


def cut(text: str) -> list[str]:
    return [word for word, _ in _cut(text)]


def _cut(text: str) -> list[tuple[str, bool]]:
    """Each word, and whether it is in no dictionary.

    jieba's own guess at unknown words takes in their neighbours (叫小雯), so that two mentions of a name do not meet.
    """
    words: list[tuple[str, bool]] = []
    for index, piece in enumerate(_WHOLE.split(text.encode(errors="replace").decode())):
        loose = False
        for word in [piece] if index % 2 else rjieba.cut(piece, False):
            was_loose, loose = loose, len(word) == 1 and "\u4e00" <= word <= "\u9fff" and word not in _ALONE
            if loose and was_loose:
                words[-1] = (words[-1][0] + word, True)
            else:
                words += [(part, False) for part in _verb_and_object(word)]
    return words


def _verb_and_object(word: str) -> list[str]:
    """打篮球 has to meet 篮球."""
    if len(word) == 2 and word[1] in "了过" and word[0] not in "为不难":
        return [word[0]]
    joined = len(word) == 2 and word[0] in "吃喝养戒" and word[1] not in "完到饱掉成"
    joined |= len(word) > 2 and word[0] in "打踢弹骑坐看听吃喝养玩穿戴学" and word[:2] not in WORDS["no_verbs"]
    return [word[0], word[1:]] if joined else [word]


def names_in(text: str) -> tuple[str, ...]:
    """The keys of its proper names."""
    named = {word for word, tag in tagged(text) if tag in _NAME_TAGS}
    found = (word for word, unknown in _cut(text) if unknown or word in named or re.match("[A-Za-z]", word))
    return tuple(each for word in found for each in keys(word))


def listed(text: str) -> list[str]:
    """The items of 猫、狗和鱼. The 和 of 协和医院 joins nothing."""
    words = ("、" if word in ("和", "或", "或者", "以及", "还有", "跟", "，") else word for word, _ in tagged(text))
    return "".join(words).split("、")


def _in_digits(match: re.Match[str]) -> str:
    text = match[0]
    if text[0].isdigit():
        return str(round(float(text[:-1]) * (10_000 if text[-1] == "万" else 1000)))
    return str(_amount(text))


def _amount(text: str) -> int:
    for mark, size in (("万", 10_000), ("千", 1000), ("百", 100)):
        many, found, rest = text.partition(mark)
        if found:
            # 六千五 is 6500.
            return (_amount(many) or 1) * size + _amount(rest) * (size // 10 if len(rest) == 1 and rest != "十" else 1)
    return number_of(text.lstrip("零")) if text.lstrip("零") else 0


def keys(text: str) -> tuple[str, ...]:
    """The words that carry meaning, with one form for synonyms and for numbers."""
    plain = _NUMBERED.sub(" ", _COUNTED.sub(_in_digits, re.sub("(?<!十)一[点些下起直]|(?<=每)个", "", text)))
    words = (re.sub("^(?:星期|礼拜)(?=.)", "周", word).lower() for word in cut(plain))
    return tuple(key(_SAME.get(word, word)) for word in words if word[:1].isalnum() and word not in WORDS["vague"])


def has_substance(text: str) -> bool:
    """Whether it names anything that a reader could picture, as 一个问题 and 很多有用的知识 do not."""
    return any(
        word[:1].isalnum()
        and word not in WORDS["vague"]
        and word not in WORDS["hollow"]
        and word not in WORDS["adverbs"]
        and (tag[0] not in "dupcrym" or word.isascii() or word in WORDS["never_cut"])
        for word, tag in tagged(re.sub(DATE, "", text))
    )
