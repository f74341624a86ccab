"""Cuts English into words, with contractions spelled out and each date as one token."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from stratamem._language.english import words as w
from stratamem._language.english.lookalikes import LOOKALIKES, is_no_function_word
from stratamem._text.dates import Period, find_periods

_TOKEN = re.compile(
    r"\b(?:Mrs?|Ms|Dr|St|Mt|Prof)\.(?= [A-Z])|\b(?:mrs?|dr|prof)\.(?= \w)|(?<=[rsf]\. )[A-HJ-Z]\.(?= [A-Z][a-z])|"
    r"\b[A-HJ-Z]\.(?= [A-Z]\. )|(?<=\b[A-Z]\. )[A-Z]\.(?= [A-Z][a-z])|"
    r'"[^"]{1,80}"|“[^“”]{1,80}”|`[^`]{1,80}`|[$€£#@+]?\w+(?:(?:[-./@_\'’&+]|://|(?<=\d)[,:](?=\d))\w+)*[%+#]{0,2}|\S'
)
_MISTYPED_APOSTROPHE = re.compile(r"(?<=[A-Za-z])[`´](?=(?:m|s|t|d|ve|ll|re) )")
_UNHYPHENATED = re.compile(
    r"(?:(?<=gluten)|(?<=dairy)|(?<=sugar)) (?=free\b)|(?<=plant) (?=based\b)|(?<=\bself) (?=host|employ)", re.I
)
_HYPHENATED = re.compile(r"(?<=\w)-(?=intolerant\b)", re.I)
_RESCHEDULED = re.compile(
    r"\b(?:moved|pushed|postponed|rescheduled|extended|delayed|changed|bumped|slid|shifted) (?:[\w'’-]{1,20} ){0,4}"
    r"(?:to|until|till) \Z"
)
_NOWADAYS = re.compile(r"today['’]s (?:[\w-]{1,15} )?(?:world|society|age|economy|market|standards|landscape)\b", re.I)
_AS_IF = re.compile(r"\b(?:like|as if) (?:it was |it were )?(?:just |only )?yesterday\Z", re.I)
_GOES_ON = re.compile(
    r"(?:(?i:ph\.d|\d{0,2}[ap]\.m|u\.[sk]|d\.c)|Inc|Ltd|Co|Corp|Jr|Sr|St|Ave)"
    r"\. (?:in|on|at|from|for|every|each|since|as|and|until|to|daily|with)\b"
)
_CLITICS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}
_TAKES_IS = frozenset(("it", "that", "he", "she", "there", "here", "what", "who", "how", "where", "name", "birthday"))
_AFTER_IS = re.compile(
    r" (?:an?|the|not|been|in|on|at|called|named|allergic|going|my|so|super|such|always|really|very|no longer|now"
    r"|mostly|definitely|still|out (?:until|of)|off (?:work|sick)|back (?:at|in|from)|fully"
    r"|finally|given up|(?:finish|start|stopp|mov)ed (?:with|at|to)"
    r"|(?:stay|liv|work|mov|start)ing (?:at|in|to|with)|[a-z]{3,12}ed me)\b"
)
_AFTER_HAS = re.compile(
    r" (?:(?:\w{1,14}ly|just|also|always|never|already|all|sure) ){0,2}"
    r"(?:been|got|gotten|had|become|given up|(?:start|stopp|mov)ed|"
    r"(?:made|given|taught|brought|shown|kept|(?!called|named)\w{2,12}ed) (?:me|us|my|a|an|the|such))\b"
)


class Token(NamedTuple):
    text: str
    low: str
    start: int
    end: int
    gap: bool = True
    """Whether a space comes before it."""
    period: Period | None = None

    @property
    def is_word(self) -> bool:
        return len(self.low) > 1 or self.low.isalnum()

    @property
    def is_content(self) -> bool:
        return not self.period and _is_content(self.low)

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper() and not self.period and self.low not in w.FUNCTION_WORDS


@lru_cache(maxsize=20_000)
def _is_content(low: str) -> bool:
    return (len(low) > 1 or low.isalnum()) and low not in w.FUNCTION_WORDS and not w.is_adverb(low)


def tokenize(text: str, now: datetime) -> list[Token]:
    # These keep the offsets.
    text = _HYPHENATED.sub(" ", _UNHYPHENATED.sub("-", _MISTYPED_APOSTROPHE.sub("'", text)))
    tokens: list[Token] = []
    position = 0
    for found in find_periods(text, now):
        period = found
        if _NOWADAYS.match(text, period.start) or _AS_IF.search(text, max(0, period.start - 30), period.end):
            continue
        if text.count('"', 0, period.start) % 2 or text.count("“", 0, period.start) > text.count("”", 0, period.start):
            continue  # part of a title
        _add_words(tokens, text, position, period.start)
        written = text[period.start : period.end]
        if period.last < now.date() and _RESCHEDULED.search(text, max(0, period.start - 60), period.start):
            period = _still_to_come(period, written, now)
        low = period.label if period.year_known else written.lower()
        tokens.append(Token(written, low, period.start, period.end, True, period))
        position = period.end
        if text[position : position + 2] in ("'s", "’s"):
            tokens.append(Token("'s", "'s", position, position + 2, False))
            position += 2
    _add_words(tokens, text, position, len(text))
    return tokens


def _still_to_come(period: Period, written: str, now: datetime) -> Period:
    """ "Was moved to Friday" is in the past tense, but its Friday is not."""
    ahead = find_periods(f"It will be on {written}", now)
    return replace(ahead[0], start=period.start, end=period.end) if ahead else period


def _add_words(tokens: list[Token], text: str, first: int, last: int) -> None:
    for match in _TOKEN.finditer(text, first, last):
        start, end = match.span()
        word = match[0]
        low = word.lower().replace("’", "'")
        gap = start == 0 or text[start - 1].isspace()
        if word == "." and tokens and _GOES_ON.match(text, tokens[-1].start):
            tokens[-1] = tokens[-1]._replace(text=f"{tokens[-1].text}.", end=end)
            continue
        if low in LOOKALIKES and word != low and is_no_function_word(text, start, end):
            tokens.append(Token(word, word, start, end, gap))
            continue
        if "'" not in low and low not in w.SPELLINGS and word != "US":
            tokens.append(Token(word, low, start, end, gap))
            continue
        stem, _, clitic = low.rpartition("'")
        if word == "US":
            tokens.append(Token(word, "usa", start, end, gap))
        elif low == "let's" and word[0] == "L" and tokens and tokens[-1].is_word and text[end + 1 : end + 2].isupper():
            tokens.append(Token(word, "lets", start, end, gap))  # part of a name
        elif parts := w.SPELLINGS.get(low) or _contraction(stem, clitic, text, end):
            keeps_case = parts[0] == stem and (stem == "i" or stem not in w.FUNCTION_WORDS)
            texts = [word[: len(stem)], *parts[1:]] if keeps_case else parts
            tokens += [Token(each, each.lower(), start, end, gap or index > 0) for index, each in enumerate(texts)]
        elif stem and clitic == "s":
            tokens += [Token(word[:-2], stem, start, end - 2, gap), Token("'s", "'s", end - 2, end, False)]
        else:
            tokens.append(Token(word, low, start, end, gap))


def _contraction(stem: str, clitic: str, text: str, end: int) -> list[str] | None:
    if not stem:
        return None
    if clitic == "t" and stem[:-1] in w.AUXILIARIES:
        return [stem[:-1], "not"]
    if clitic == "s" and (stem in _TAKES_IS or _AFTER_IS.match(text, end)):
        return [stem, "has" if _AFTER_HAS.match(text, end) else "is"]
    if clitic == "d" and text.startswith((" been", " never", " already", " just"), end):
        return [stem, "had"]
    return [stem, _CLITICS[clitic]] if clitic in _CLITICS else None


def lows(tokens: Sequence[Token]) -> list[str]:
    return [token.low for token in tokens]


def joined(tokens: Sequence[Token]) -> str:
    return "".join(f" {token.text}" if token.gap else token.text for token in tokens).strip()


def supplied(text: str, beside: Token) -> list[Token]:
    """Words that the speaker left out. They cover no part of the turn."""
    return [Token(word, word.lower(), beside.start, beside.start) for word in text.split()]


def unopened(tokens: list[Token]) -> list[Token]:
    """For when other words are put before them."""
    return [tokens[0]._replace(text=tokens[0].low, gap=True), *tokens[1:]]
