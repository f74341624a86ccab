"""Whether a sentence means its words as its source does: denied, doubted, hoped for, or about someone else. Pure."""

import re
from dataclasses import dataclass, field

from stratamem._llm.grounding import PEOPLE, WORDS, missing, sequence, substance, units
from stratamem._text.terms import HAN, fold

_PIECE = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:'[a-z]+|-etre)?")
_CLAUSE_END = re.compile(r"[,;.!?，；。！？\n但]|\b(?:and|but|so|because|mais|pero|aber)\b")
_IDIOM = re.compile(WORDS["idioms"].replace("\n", ""))
_SELF_QUESTION = re.compile(WORDS["self_question"])
_HEDGES = [(re.compile(hedge["said"]), re.compile(hedge["kept"])) for hedge in WORDS["hedges"]]
_DENIALS, _AVERSIONS, _DOUBTS, _ASSENT, _POINTERS, _PEOPLE, _SPEAKERS, _TIMES = (
    frozenset(WORDS[name].split())
    for name in ("denials", "aversions", "doubts", "assent", "pointers", "people", "speakers", "times")
)
_REFUSALS = _AVERSIONS.union(WORDS["refusals"].split())
_MINE = ("my", "mon", "ma", "mi", "我", "的", "家", "老")
_DENIAL_REACH = 4


@dataclass(slots=True)
class _Stances:
    stated: set[str] = field(default_factory=set)
    denied: set[str] = field(default_factory=set)
    heads: set[str] = field(default_factory=set)
    """The first word after each denial."""
    refused: set[str] = field(default_factory=set)
    """Beside a word such as "allergic", where a denial may say the same."""
    ruled_out: set[str] = field(default_factory=set)


def _stances(text: str) -> _Stances:
    found = _Stances()
    for clause in _CLAUSE_END.split(_IDIOM.sub(" ", fold(text))):
        pieces = _PIECE.findall(clause)
        at = next((index for index, piece in enumerate(pieces) if _denies(piece)), len(pieces))
        after = sequence(" ".join(pieces[at : at + 1 + _DENIAL_REACH]))
        about = substance(" ".join(pieces[at:]))
        found.denied |= set(after)
        found.heads |= set([unit for unit in after if unit in about][:1])
        refusals = _REFUSALS.intersection(pieces[:at])
        stated = units(" ".join(refusals or pieces[:at]))
        found.stated |= stated
        found.ruled_out |= units(clause) if refusals & _AVERSIONS else set()
        found.refused |= units(" ".join(pieces[:at])) - stated
    return found


def keeps_polarity(text: str, source: str) -> bool:
    """False if `text` denies what `source` does not, or states what `source` denies."""
    if not is_negative(source):
        return not has_denial(text)
    own, theirs = _stances(text), _stances(source)
    about = substance(text) or units(text)
    if about and about <= theirs.ruled_out and not is_negative(text):
        return False
    only_stated = theirs.stated - theirs.denied - theirs.refused
    only_denied = theirs.denied - theirs.stated - theirs.refused
    return own.heads.isdisjoint(only_stated) and only_denied.isdisjoint((own.stated - own.denied) & about)


def keeps_doubt(text: str, source: str) -> bool:
    """False if `text` states as so what `source` doubts, asks, hopes for or puts in the past."""
    if _doubts(text):
        return True
    said, written, own = fold(source), fold(text), units(text)
    if _doubts(source) or (said.endswith("?") and _SELF_QUESTION.search(said)):
        return False
    return not any(
        own.intersection(sequence(said[found.end() : found.end() + 40])[:1]) and not kept.search(written)
        for hedge, kept in _HEDGES
        for found in hedge.finditer(said)
    )


def keeps_subject(text: str, source: str, speaker: str) -> bool:
    """False if `text` says of the speaker what `source` says only of someone else."""
    pieces = [piece.removesuffix("'s") for piece in _pieces(source)]
    named = [piece for piece in pieces[:4] if piece not in _MINE][:1]
    subject = named[0].partition("'")[0] if named else ""
    if subject not in _PEOPLE or not text.startswith(speaker) or text[len(speaker) :].startswith(("'", "’", "的")):
        return True
    involved = any(piece in _SPEAKERS or piece.partition("'")[0] in _SPEAKERS for piece in pieces) or "我" in pieces[1:]
    if involved or PEOPLE & units(text):
        return True
    # A pronoun is resolved to a name, which the fact then has and this clause has not.
    return not units(subject) and any(map(str.isalpha, missing(substance(text, [speaker]), units(source))))


def _doubts(text: str) -> bool:
    # "May" is the month.
    pieces = _pieces(text.replace("May", ""))
    return any(word in (pieces if word.isascii() else text) for word in _DOUBTS)


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(_IDIOM.sub(" ", fold(text)))


def _denies(piece: str) -> bool:
    return piece in _DENIALS or piece.endswith("n't") or piece.startswith("n'")


def has_denial(text: str) -> bool:
    return any(map(_denies, _pieces(text)))


def is_negative(text: str) -> bool:
    return any(_denies(piece) or piece in _REFUSALS for piece in _pieces(text))


def assents(text: str) -> bool:
    return not _ASSENT.isdisjoint(_pieces(text[:40])[:1])


def points_back(text: str) -> bool:
    return not _POINTERS.isdisjoint(piece.partition("'")[0] for piece in _pieces(text))


def names_a_time(text: str) -> bool:
    return not _TIMES.isdisjoint(_pieces(text))
