"""Turns text into the terms that keyword search matches."""

import re
import threading
import tomllib
import unicodedata
import zlib
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files

import rjieba
import Stemmer

MAX_TERM_CHARS = 64
_MAX_ENTITY_UNITS = 6
# Jieba's cost grows faster than the run that it cuts, and real text has punctuation long before this.
_MAX_HAN_RUN = 500

_VOCABULARY = tomllib.loads(files("stratamem._text").joinpath("vocabulary.toml").read_text("utf-8"))
STOP_WORDS = frozenset[str](_VOCABULARY["stop"].split())
_IRREGULAR: dict[str, str] = dict(pair.split(":") for pair in _VOCABULARY["irregular"].split())

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# Thai, Lao, Myanmar, Khmer, kana and Hangul: words are unspaced or carry their particles, and we have no dictionary.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7a3"
# `\w` leaves out the vowel signs of Indic scripts, which would cut their words to pieces.
_SIGNS = "".join(c for c in map(chr, range(0x900, 0xE00)) if unicodedata.category(c).startswith("M"))
_WORD = rf"(?:[^\W_{HAN}{_UNSPACED}]|[{_SIGNS}])++"
_TOKEN = re.compile(
    rf"(?P<word>{_WORD}(?:(?:[.'-]|_++){_WORD})*+(?:(?:\+\+|#)(?![^\W\d{HAN}]))?)"
    rf"|(?P<han>[{HAN}]{{1,{_MAX_HAN_RUN}}})"
    rf"|(?P<unspaced>[{_UNSPACED}]+)"
    r"|(?P<emoji>[\U0001f1e6-\U0001f1ff]{2}|[\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f3fa"
    r"\U0001f400-\U0001faff])"
)
# Accents, Hebrew and Arabic vowel points, soft hyphens and variation selectors: people type them or not.
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0640\u00ad\u200c\u200d\ufe00-\ufe0f]")
# Normalising sorts a run of combining marks in quadratic time. A cut before one of these letters changes nothing.
_PIECE = re.compile(rf"(?s).{{1,256}}(?=[\x00-\x7f{HAN}\u3041-\u3096\u30a1-\u30fa\uac00-\ud7a3]|\Z)|.{{256}}")
_PLAIN = str.maketrans({"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "\u2010": "-"})
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_JOINER = re.compile(r"[._-]+")
_PROSE_COMPOUND = re.compile(r"[^\W\d_]+-[^\W\d_]+|[a-z]\.[a-z]")
_IDENTIFIER = re.compile(r"[_+#]|[a-z]-?\d|[a-z]{2}\.[a-z]|\.\d+\.|\d[a-z]+\d|\d{5}")
_LATIN = re.compile("[A-Za-z]")
_NON_LATIN = re.compile(r"[^\W\d\x00-\u036f\u1e00-\u1eff]")
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")

_local = threading.local()


def fold(text: str) -> str:
    """`text` without the differences of case, width and accent that a search should ignore."""
    if text.isascii():
        return text.lower()
    return "".join(map(_fold_piece, _PIECE.findall(text)))


def _fold_piece(text: str) -> str:
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def terms(text: str) -> list[str]:
    """The terms of `text`, in order and with repeats. Text with only stop words or symbols keeps those."""
    folded = fold(text)
    return (
        _content(folded)
        or [_bounded(match.group()) for match in _TOKEN.finditer(folded)]
        or [_bounded(chunk) for chunk in _UNPRINTABLE.sub("\ufffd", " ".join(folded.split())).split()]
    )


def content_terms(text: str) -> list[str]:
    """Like `terms`, but empty for text that has only stop words or symbols."""
    return _content(fold(text))


def entity_key(name: str) -> str:
    """The form under which two spellings of a name are one entity."""
    return " ".join(_units(name) or terms(name))


def entity_keys_in(text: str) -> list[str]:
    """The key of every short run of words in `text`: among them are the keys of the entities that it names."""
    units = _units(text)
    ends = range(1, _MAX_ENTITY_UNITS + 1)
    return list(dict.fromkeys(" ".join(units[start : start + n]) for start in range(len(units)) for n in ends))


def mostly_non_latin(text: str) -> bool:
    """Whether `text` is mainly in a script that an English model cannot read."""
    # A Chinese character says as much as a few Latin letters.
    return not text.isascii() and 3 * len(_NON_LATIN.findall(text)) > len(_LATIN.findall(text))


def is_identifier(term: str) -> bool:
    """Whether a term is a code, a version or a file name, for which only an exact match will do."""
    return len(term) > 2 and bool(_IDENTIFIER.search(term))


def _content(folded: str) -> list[str]:
    found: list[str] = []
    for word, han, unspaced, emoji in _TOKEN.findall(folded):
        if word:
            found += _word_terms(word) if len(word) <= MAX_TERM_CHARS else _word_terms.__wrapped__(word)
        elif han:
            found += _han_terms(han)
        elif unspaced:
            found += _pairs(unspaced)
        else:
            found.append(emoji)
    return found


def _units(text: str) -> list[str]:
    units: list[str] = []
    for word, han, unspaced, emoji in _TOKEN.findall(fold(text)):
        if word:
            units += filter(None, map(_stem, _JOINER.split(word)))
        else:
            # By character, so that a name has the same key however the sentence around it is cut.
            units += han or unspaced or [emoji]
    return units


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> tuple[str, ...]:
    parts = _JOINER.split(word)
    stems = tuple(filter(None, map(_stem, parts)))
    if len(parts) == 1 or _PROSE_COMPOUND.fullmatch(word):
        return stems
    # An identifier is kept whole as well, so that it beats a text that only shares its parts.
    word = _CLITIC.sub("", word)
    wholes = dict.fromkeys([word, *word.split("-"), *word.split(".")])
    return (*(_bounded(whole) for whole in wholes if _JOINER.search(whole)), *stems)


def _stem(word: str) -> str:
    """Empty for a stop word."""
    word = _CLITIC.sub("", word)
    if word in STOP_WORDS:
        return ""
    if len(word) > MAX_TERM_CHARS or not word.isalpha():
        return _bounded(word)
    if not hasattr(_local, "stemmer"):
        # A Snowball stemmer keeps state between calls.
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return str(_local.stemmer.stemWord(_IRREGULAR.get(word, word)))


def _han_terms(run: str) -> Iterator[str]:
    # Characters count beside words, because jieba cuts 我对虾过敏 at 对虾 (prawn) and 虾 must still find it.
    for word in rjieba.cut(run, False):
        if word in STOP_WORDS:
            continue
        if len(word) > 2:
            yield from (part for part in rjieba.cut_for_search(word, False) if part not in STOP_WORDS)
        elif len(word) == 2:
            yield word
        yield from (character for character in word if character not in STOP_WORDS)


def _pairs(run: str) -> list[str]:
    pairs = [run[start : start + 2] for start in range(len(run) - 1)]
    # A Korean noun of one syllable is written together with its particle.
    return [run[0], *pairs] if not pairs or run[0] >= "\uac00" else pairs


def _bounded(term: str) -> str:
    if len(term) <= MAX_TERM_CHARS:
        return term
    return f"{term[: MAX_TERM_CHARS - 9]}_{zlib.crc32(term.encode()):08x}"
