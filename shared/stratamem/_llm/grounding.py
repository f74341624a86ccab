"""Whether a sentence says only what its sources do, by their words. Pure.

Closeness in meaning would pass "sister" for "brother", so no model has a say here.
"""

import re
import tomllib
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from importlib.resources import files

from stratamem._text.terms import HAN, content_terms, fold

_WORDS = tomllib.loads(files("stratamem._llm").joinpath("words.toml").read_text("utf-8"))
_ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d(?:-\d\d)?(?!\d)")
_HAN = re.compile(f"[{HAN}]")
_PIECE = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:'[a-z]+)?")
_CLAUSE_END = re.compile(r"[,;.!?，；。！？]|\b(?:and|but|so|because)\b")
_NAME = re.compile(r"(?<=[^.!?] )[A-Z]\w+")
_NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_DIGITS = {word: str(value) for words in (_NUMERALS, "零一二三四五六七八九十") for value, word in enumerate(words)}
_DENIAL_REACH = 4
_SHORTEST_ROOT = 3


def units(text: str) -> set[str]:
    """Stems, and Chinese by character, since two wordings are rarely cut into the same words."""
    found = content_terms(_ISO_DATE.sub(" ", text))
    return {_DIGITS.get(term, term) for term in found if len(term) == 1 or not _HAN.match(term)}


# A denial may be reworded too, since `keeps_polarity` checks it.
_FRAMING = units(f"{_WORDS['framing']} {_WORDS['denials']}")
_DENIALS = frozenset(_WORDS["denials"].split())
_REFUSALS = frozenset(_WORDS["refusals"].split())
_DOUBTS = _WORDS["doubts"].split()
_ASSENT = frozenset(_WORDS["assent"].split())
_POINTERS = frozenset(_WORDS["pointers"].split())


def substance(text: str, names: Iterable[str] = ()) -> set[str]:
    """What `text` is about, without the words that any rewording might add and the `names` of its speakers."""
    return units(text) - _FRAMING - {unit for name in names for unit in units(name)}


def missing(wanted: Collection[str], sources: Collection[str]) -> set[str]:
    """The `wanted` units that are not among the `sources`, even in another form."""
    return {unit for unit in wanted if unit not in sources and not _akin(unit, sources)}


def _akin(unit: str, sources: Collection[str]) -> bool:
    if len(unit) < _SHORTEST_ROOT or not unit.isalpha():
        return False
    kin = [other for other in sources if other[:_SHORTEST_ROOT] == unit[:_SHORTEST_ROOT]]
    # A compound of the source's words ("beekeeper"), or an inflection in a language that has no stemmer here.
    compound = any(unit.startswith(root) and unit[len(root) :] in sources for root in kin)
    return compound or bool(get_close_matches(unit, kin, 1, 0.75))


def is_covered(text: str, wanted: Collection[str], lacking: Collection[str], tolerance: float) -> bool:
    """Whether a sentence may lack these of its units: a few, and never a name or a number."""
    exact = units(" ".join(_NAME.findall(text)))
    if any(unit in exact or any(map(str.isdigit, unit)) for unit in lacking):
        return False
    return len(lacking) <= tolerance * len(wanted)


def is_grounded(text: str, source: str, tolerance: float, names: Iterable[str] = ()) -> bool:
    """Whether all of `text` comes from `source`, but for that share of its words."""
    wanted = substance(text, names)
    dated = all(date in source for date in dates_in(text))
    return dated and is_covered(text, wanted, missing(wanted, units(source)), tolerance)


def dates_in(text: str) -> list[str]:
    return _ISO_DATE.findall(text)


def keeps_polarity(text: str, source: str) -> bool:
    """False if `text` denies what `source` does not, or states what `source` denies."""
    if not is_negative(source):
        return not any(map(_denies, _pieces(text)))
    return is_negative(text) or substance(text).isdisjoint(_only_denied(source))


def keeps_doubt(text: str, source: str) -> bool:
    return _doubts(text) or not _doubts(source)


def _doubts(text: str) -> bool:
    # "May" is the month.
    pieces = _pieces(text.replace("May", ""))
    return any(word in (pieces if word.isascii() else text) for word in _DOUBTS)


def _only_denied(text: str) -> set[str]:
    denied: set[str] = set()
    stated: set[str] = set()
    for clause in _CLAUSE_END.split(fold(text)):
        pieces = _PIECE.findall(clause)
        at = next((index for index, piece in enumerate(pieces) if _denies(piece)), len(pieces))
        denied |= units(" ".join(pieces[at + 1 : at + 1 + _DENIAL_REACH]))
        stated |= units(" ".join(pieces[:at]))
    return denied - stated


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(fold(text))


def _denies(piece: str) -> bool:
    return piece in _DENIALS or piece.endswith("n't")


def is_negative(text: str) -> bool:
    return any(_denies(piece) or piece in _REFUSALS for piece in _pieces(text))


def assents(text: str) -> bool:
    return not _ASSENT.isdisjoint(_pieces(text)[:1])


def points_back(text: str) -> bool:
    return not _POINTERS.isdisjoint(piece.partition("'")[0] for piece in _pieces(text))
