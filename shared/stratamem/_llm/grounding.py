"""Whether a sentence has only the words of its sources. Pure.

Closeness in meaning would pass "sister" for "brother", so no model has a say here.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from importlib.resources import files

from stratamem._text.terms import HAN, content_terms, fold

WORDS = tomllib.loads(files("stratamem._llm").joinpath("words.toml").read_text("utf-8"))
_ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d(?:-\d\d)?(?!\d)")
_HAN = re.compile(f"[{HAN}]")
_NAME = re.compile(r"(?<=[^.!?] )[A-Z]\w+")
# An elided article ("l'opéra"), and the joint of a number with its unit ("50mg").
_JOINT = re.compile(r"\b(?:[cdjlmnst]|qu)'|(?<=\d)(?=[a-z]{1,4}\b)")
_NUMBER_DRESS = re.compile(r"(?<=\d)(?:,(?=\d{3}\b)|(?:st|nd|rd|th)\b)")
_DIGITS = {
    term: str(value) for value, line in enumerate(WORDS["numerals"].splitlines()) for term in content_terms(line)
}
_SHORTEST_ROOT = 3
_LONGEST_SWAP = 2


def sequence(text: str) -> list[str]:
    """Stems, and Chinese by character, since two wordings are rarely cut into the same words."""
    found = content_terms(_JOINT.sub(" ", _NUMBER_DRESS.sub("", fold(_ISO_DATE.sub(" ", text)))))
    return [_DIGITS.get(term, term) for term in found if len(term) == 1 or not _HAN.match(term)]


def units(text: str) -> set[str]:
    return set(sequence(text))


def _stand_ins() -> dict[str, set[str]]:
    """For a fact's word, the words of a source that bear it out."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    for group in map(units, WORDS["alike"].splitlines()):
        for unit in group:
            found[unit] |= group
    for general, *specific in map(sequence, WORDS["implied"].splitlines()):
        found[general] |= set(specific)
    return dict(found)


_STAND_INS = _stand_ins()
# A denial or a doubt may be reworded too, since `stance` checks those.
_FRAMING = units(f"{WORDS['framing']} {WORDS['denials']} {WORDS['doubts']}")
PEOPLE = units(WORDS["people"]) - _FRAMING
_AVERSIONS = units(WORDS["aversions"])
_LIGHT = (_FRAMING | _AVERSIONS) - units(WORDS["weighty"])


def substance(text: str, names: Iterable[str] = ()) -> set[str]:
    """What `text` is about, without the words that any rewording might add and the `names` of its speakers."""
    return units(text) - _FRAMING - {unit for name in names for unit in units(name)}


def missing(wanted: Collection[str], sources: Collection[str]) -> set[str]:
    """The `wanted` units that are not among the `sources`, even in another form."""
    return {unit for unit in wanted if unit not in sources and not bearers(unit, sources)}


def bearers(unit: str, sources: Collection[str]) -> list[str]:
    """Those of the `sources` that bear `unit` out."""
    stand_ins, root = _STAND_INS.get(unit, ()), unit[:_SHORTEST_ROOT]
    return [
        other
        for other in sources
        if other == unit or other in stand_ins or (other.startswith(root) and _is_a_form(unit, other, sources))
    ]


def _is_a_form(unit: str, other: str, sources: Collection[str]) -> bool:
    """A compound ("beekeeper"), a doer ("runner"), or an inflection in a language that has no stemmer here."""
    if len(unit) < _SHORTEST_ROOT or not unit.isalpha():
        return False
    short, long = sorted((unit, other), key=len)
    if long in (f"{short}er", f"{short}{short[-1]}er") or (unit.startswith(other) and unit[len(other) :] in sources):
        return True
    shared = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if shared == _SHORTEST_ROOT:
        return len(short) == len(long) == shared + 1 and {short[-1], long[-1]} <= set("aeo")
    return len(short) - shared <= 1 + (shared > 5) and len(long) - shared <= 3


def swaps_a_word(text: str, source: str, known: Collection[str]) -> bool:
    """Whether a word that is not `known` stands just where `source` has another: "teaches physics" for chemistry."""
    said = sequence(source)
    theirs = [unit for unit in said if unit not in _LIGHT]
    own = [
        unit if unit in theirs else next((b for b in bearers(unit, said) if b in theirs), unit)
        for unit in sequence(text)
        if unit not in _LIGHT and (unit not in known or unit in theirs)
    ]
    return any(
        change == "replace"
        and last - first == end - start <= _LONGEST_SWAP
        and set(own[first:last]).isdisjoint(theirs)
        and set(theirs[start:end]).isdisjoint(own)
        for change, first, last, start, end in SequenceMatcher(None, own, theirs, autojunk=False).get_opcodes()
    )


def is_covered(text: str, wanted: Collection[str], lacking: Collection[str], tolerance: float) -> bool:
    """Whether a sentence may lack these of its units: a few, and never a name, a number, a person or an allergy."""
    exact = units(" ".join(_NAME.findall(text))) | PEOPLE | _AVERSIONS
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
