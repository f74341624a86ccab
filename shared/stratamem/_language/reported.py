"""Blanks other people's words that come with no quotation marks: "My brother texted me, I moved to Berlin"."""

import re
from collections.abc import Iterator

from stratamem._language.lexicon import GROUP_WORDS, load
from stratamem._text import scan
from stratamem._text.word_lists import REPORTING_VERBS

AT_AN_OPENING = r"(?!(?<=[a-z])[a-z]|(?<=[^\n]) )"
"""Put before many alternatives, it spares trying each of them inside a word or at a space."""

_REPORTING = "|".join(REPORTING_VERBS)
_PEOPLE = [word for group in ("family", "acquaintances") for word in GROUP_WORDS[group]]
_ENGLISH_PEOPLE = "|".join([*(word for word in _PEOPLE if word.isascii()), "mom", "mum", "dad", "he", "she"])
_CHINESE_PEOPLE = "|".join(word for word in _PEOPLE if not word.isascii())
_FIRST_PERSON = r"(?:i|im|ive|my|we|our)\b"

_NOT_NAMES = "|".join(load("chinese")["before_saying"].split())

_INTRODUCES = re.compile(
    rf"{AT_AN_OPENING}(?:\b(?:{_REPORTING}|(?:texts|messages) (?:me|us)|(?:was|is|were|['’]s) like"
    rf"|sent (?:me |us )?an? \w{{1,10}}|in (?:his|her|their) (?:own )?words"
    r"|according to(?! my (?:doctor|allergist))(?: \w{1,15}){1,2})"
    r"(?: (?:to|me|us|back|him|her|them|everyone|this|just|now|again|earlier|today|yesterday|last \w{3,9}|morning"
    r"|(?:on|in|over|at) (?:the |our )?\w{2,12})){0,4}"
    r"(?P<pause> ?[,:—–-]| ?\.\.\.)? "
    rf"(?:(?:and i quote|quote|hey|hi|oh|well|no|yes|sorry|look|guess what)[,!]? ){{0,2}}(?={_FIRST_PERSON})"
    rf"|^(?:from )?(?:my )?(?:{_ENGLISH_PEOPLE}) ?(?P<label>:) )",
    re.I | re.M,
)
# Whatever `_INTRODUCES` finds ends at one of these, which are far quicker to look for.
_MAY_INTRODUCE = re.compile(rf" {_FIRST_PERSON}|: ", re.I)
# The speaker's own saying, a turn of phrase, or a doctor's word about the speaker.
_NOT_A_REPORT = re.compile(
    r"\b(?:i|we|you|u|that|having|as|to|let['’]s|doctor|doc|dr\.? \w{2,20}|gp|allergist|dentist|nurse)"
    r"(?:['’]\w{1,2}| (?:\w{2,12}ly|just|also|already|have|had"
    r"|has|am|was|will|would|must|should|can|being|been|not)){0,3} \Z"
    r"|\b(?:my|the|these|those|some|of|time|life) \Z",
    re.I,
)
_ATTRIBUTED = re.compile(
    rf", (?:(?:my \w{{2,15}}|he|she|they|(?-i:[A-Z][a-z]{{1,15}})) (?:{_REPORTING})(?: me| us)?"
    r"|(?:said|says|wrote|writes) (?:my )?\w{2,15})(?=[.!]|$)"
    rf"|[，,](?:我的?)?(?:{_CHINESE_PEOPLE}|他|她)(?:这么|这样)?说的?(?=[。！]|$)",
    re.I | re.M,
)
_CHINESE = re.compile(
    rf"(?:{_CHINESE_PEOPLE}|他|她|有人|老师|客户|[小老][\u4e00-\u9fff](?<!小说|老实))们?"
    r"(?:(?:[跟对和给]我|[^，。！？\n我]){0,8}?(?:(?<![小听来再])说道?|写道|发来消息|发消息|留言|回复)"
    r"|告诉我|问我)[，,：: ]{0,2}(?=我)"
    rf"|(?:^|(?<=[，。！？]))(?![^，]{{0,3}}(?:{_NOT_NAMES}))[\u4e00-\u9fffA-Za-z]{{2,6}}说[，,：:](?=我)"
)
_LINE_END = re.compile(r"\n|\Z")
_SENTENCE_END = re.compile(r"[.!?。！？\n]|\Z")
_BREAKS = ".!?,\n。！？，"
_LOOK_BACK = 200


def blank_reported(prose: str) -> str:
    """Nothing says where such words end, so the rest of their paragraph goes with them."""
    spans = [*_introduced(prose, _INTRODUCES)] if _MAY_INTRODUCE.search(prose) else []
    spans += () if prose.isascii() else _introduced(prose, _CHINESE)
    spans += [
        (_opening(prose, match.start(), ".!?\n。！？"), match.end()) for match in scan.find_all(_ATTRIBUTED, prose)
    ]
    characters = list(prose) if spans else []
    for start, end in spans:
        characters[start:end] = "\n" * (end - start)
    return "".join(characters) or prose


def _introduced(prose: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    position = 0
    while match := scan.search(pattern, prose, position):
        position = match.end()
        if pattern is _CHINESE or match["label"]:
            ending = _LINE_END
        elif _is_no_report(match):
            continue
        else:
            ending = _LINE_END if match["pause"] else _SENTENCE_END
        end = ending.search(prose, position)
        position = end.end() if end else len(prose)
        yield _opening(prose, match.start(), _BREAKS), position


def _is_no_report(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 40) : match.start()]
    subject_left_out = not before.strip() and match[0].lower().startswith(("told", "asked", "said"))
    takes_an_object = not match["pause"] and match.string[match.end()] not in "iI"  # "she asked my name"
    return subject_left_out or takes_an_object or bool(_NOT_A_REPORT.search(before))


def _opening(prose: str, position: int, marks: str) -> int:
    floor = max(0, position - _LOOK_BACK)
    joint = prose.rfind(" and ", floor, position) if "," in marks else -1
    return max(floor - 1, joint, *(prose.rfind(mark, floor, position) for mark in marks)) + 1
