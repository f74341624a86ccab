"""A token count that needs no vocabulary file, and errs high against `o200k_base`."""

import math
import re
from string import ascii_lowercase, ascii_uppercase, digits, punctuation

import numpy as np
from numpy.typing import NDArray

# The letters that commonly follow each letter in English. A tokenizer breaks a word at any other pair.
_FOLLOWERS = """
a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklortu d:adeiorsuvy e:abcdefgiklmnopqrstvwxy f:aefilortu g:aeghilnorsu
h:aeinortuy i:abcdefgklmnoprstvz j:aeou k:eins l:adefiklopstuy m:abeimopsuy n:acdefgiklnostuvy o:abcdefgiklmnoprstuvwy
p:aehilmoprstuy q:u r:acdefgiklmnoprstuvy s:acehiklmopstuwy t:acehiloprstuwy u:abcdegilmnprst v:aeio w:aehinors
x:aceipt y:eiopst z:ei
"""
_SMALL_WORDS = """
a about after all also always and any are as at be because been but by can could did do for from get had has have he
her his how i if in into is it its just like likes loves me more much my never not now of on only or our out really she
should so some than that the their them then there these they this to up user very was we were what when who why will
with would you your
"""
_ENGLISH = frozenset(_SMALL_WORDS.encode().split())
# Rare words split, and most long ones are rare: the tokens for each run of this many letters.
_LONG_RUNS = ((b"a" * 9, 0.45), (b"a" * 13, 2.0))
_UNFAMILIAR_RUN = b"a" * 6
_SHAPES = bytes(ord("a") if chr(code) in ascii_lowercase else ord(" ") for code in range(256))
_WORDS_ONLY = bytes(code if chr(code) in ascii_lowercase else ord(" ") for code in range(256))
_DIGIT_GROUP = re.compile(rb"[0-9]{1,3}")
# GB 2312's first level: the characters of everyday Chinese, which tokenizers know.
_EVERYDAY_HAN = "".join(
    bytes([row, cell]).decode("gb2312", "ignore") for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF)
)
# Tokens a character, by script. Anything else is counted by its bytes, which no tokenizer exceeds.
_SCRIPTS = (
    (re.compile("[\u0370-\u052f\u0900-\u0e7f]"), 0.7),
    (re.compile("[\u0590-\u06ff\u3040-\u30ff]"), 0.9),
    (re.compile(f"[{_EVERYDAY_HAN}\uac00-\ud7a3]"), 1.0),
    (
        re.compile(
            "[\u00a0-\u017f\u1ea0-\u1eff\u2013\u2014\u2018-\u201d\u2022\u2026\u3001\u3002\uff01\uff0c\uff1a\uff1f]"
        ),
        1.2,
    ),
    (re.compile("[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]"), 2.1),
)
_ASCII = re.compile("[\x00-\x7f]+")
_MARGIN = 1.03


def _pair_costs() -> NDArray[np.float32]:
    """What a byte of UTF-8 adds to the count, by the byte before it. The index is the pair, read little-endian."""
    lower, upper, marks = (list(kind.encode()) for kind in (ascii_lowercase, ascii_uppercase, punctuation))
    letters, space, newline = lower + upper, [ord(" ")], [ord("\n")]
    costs = np.zeros((256, 256), np.float32)
    costs[:, [*range(32), 127, *marks, *lower]] = 1
    costs[:, upper] = 1.15
    for before, after, cost in (
        (letters, lower, 0),
        (lower, upper, 1.2),
        (upper, upper, 0.3),
        (marks, marks, 0.7),
        (marks, letters, 0.6),
        ([ord("'")], list(b"stmdrvl"), -0.7),
        (marks + newline, newline, 0.1),
        (space, space, 0.13),
        (space, list(digits.encode()), 1),
        # Greek and Cyrillic words take the space before them into their first token, and other scripts may not.
        (space, [*range(0xC2, 0xCD), *range(0xD5, 0xF5)], 1),
    ):
        costs[np.ix_(before, after)] = cost
    for letter, common in (entry.split(":") for entry in _FOLLOWERS.split()):
        odd = "".join(other for other in ascii_lowercase if other not in common)
        costs[np.ix_(list((letter + letter.upper()).encode()), list((odd + odd.upper()).encode()))] += 0.85
    return costs.T.ravel()


_PAIR_COSTS = _pair_costs()


def count_tokens(text: str) -> int:
    data = b" " + text.encode(errors="surrogatepass")
    pairs = np.ndarray((len(data) - 1,), "<u2", data, strides=(1,))
    shape = data.translate(_SHAPES)
    tokens = float(np.add.reduce(_PAIR_COSTS.take(pairs))) + len(_DIGIT_GROUP.findall(data)) + _unfamiliar_words(data)
    for run, cost in _LONG_RUNS:
        tokens += shape.count(run) * cost
    rest = "" if text.isascii() else _ASCII.sub("", text)
    for script, weight in _SCRIPTS if rest else ():
        rest, count = script.subn("", rest)
        tokens += count * weight
    return math.ceil((tokens + len(rest.encode(errors="surrogatepass"))) * _MARGIN)


def _unfamiliar_words(data: bytes) -> int:
    """Words of other languages, names and jargon split more often. A line without English's small words is such."""
    extra = 0
    for line in data.lower().splitlines():
        words = line.translate(_WORDS_ONLY).split()
        if 8 * sum(map(_ENGLISH.__contains__, words)) < len(words):
            extra += line.translate(_SHAPES).count(_UNFAMILIAR_RUN)
    return extra
