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
BEINGS = FAMILY | PETS | _chinese("acquaintances") | WORDS["others"]
MEASURE = f"[{''.join(sorted(WORDS['measures']))}]"

_SAME = {word: base for base, words in load("chinese_slots")["same"].items() for word in words.split()}
_COUNTED = re.compile(
    rf"(?<![周期拜第])([一二两三四五六七八九十]{{1,3}})(?=[岁点万千号楼年天周月]|公里|公斤|斤|小时|分钟|{MEASURE})"
)
# jieba cuts these differently from one sentence to the next.
_WHOLE = re.compile(
    rf"((?:周|星期|礼拜)[一二三四五六日天]|每[天晚年月]|每周末?(?![一二三四五六日])|[0-9]+点半?|{any_of(WORDS['transport'])})"
)
_NUMBERED = re.compile(rf"(?<![0-9])1{MEASURE}|(?<=[0-9]){MEASURE}")


def tagged(text: str) -> list[tuple[str, str]]:
    return list(rjieba.tag(text.encode(errors="replace").decode()))


def cut(text: str) -> list[str]:
    """As jieba cuts it, but with a verb apart from its object: 打篮球 has to meet 篮球."""
    words: list[str] = []
    for index, piece in enumerate(_WHOLE.split(text.encode(errors="replace").decode())):
        for word in [piece] if index % 2 else rjieba.cut(piece):
            joined = word[0] in "吃喝养戒" and len(word) == 2 and word[1] not in "完过到饱掉成"
            if joined or (len(word) > 2 and word[0] in "打踢弹骑坐看听吃喝养玩穿戴学" and word not in BEINGS):
                words += [word[0], word[1:]]
            else:
                words.append(word[:-1] if len(word) == 2 and word[1] in "了过" and word[0] not in "为不难" else word)
    return words


def listed(text: str) -> list[str]:
    """The items of 猫、狗和鱼. The 和 of 协和医院 joins nothing."""
    words = ("、" if word in ("和", "或", "或者", "以及", "还有", "跟", "，") else word for word, _ in tagged(text))
    return "".join(words).split("、")


def in_digits(text: str) -> str:
    return _COUNTED.sub(lambda match: str(number_of(match[1])), text)


def keys(text: str) -> tuple[str, ...]:
    """The words that carry meaning, with one form for synonyms and for numbers."""
    plain = _NUMBERED.sub(" ", in_digits(re.sub("一[点些下起直]", " ", text)))
    words = (re.sub("^(?:星期|礼拜)(?=.)", "周", word).lower() for word in cut(plain))
    return tuple(key(_SAME.get(word, word)) for word in words if word[:1].isalnum() and word not in WORDS["vague"])


def has_substance(text: str) -> bool:
    """Whether it names anything that a reader could picture, as 一个问题 and 很多有用的知识 do not."""
    return any(
        word[:1].isalnum()
        and word not in WORDS["vague"]
        and word not in WORDS["hollow"]
        and word not in WORDS["adverbs"]
        and (tag[0] not in "dupcrym" or word.isascii())
        for word, tag in tagged(re.sub(DATE, "", text))
    )
