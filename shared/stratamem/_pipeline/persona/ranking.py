"""Which facts of a persona section matter most. Pure, and blind to the clock: the same facts give the same order."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from stratamem._schemas.reader import Reader
from stratamem._store import clock
from stratamem._store.records import Record
from stratamem._text.terms import content_terms

_DAY = 86_400 * clock.SECOND
# Work that has gone unmentioned for this long, while other things were told, is no longer current.
_CURRENT_DAYS = 180
_HALF_LIFE_DAYS = {"work": 30}
_USUAL_HALF_LIFE_DAYS = 180
# An attribute that is not listed comes after these.
_ATTRIBUTE_ORDER = {
    "constraints": ("allergy", "condition", "diet", "eats", "dropped", "reply_language", "address_as"),
    "identity": ("name", "home", "job", "employer", "works_for", "study", "marital", "household", "has", "age"),
}
_WEIGHTS = {"sure": 0.6, "repeated": 0.8, "recent": 1.0, "recurring": 0.4, "long": -0.4, "overlap": -1.5}
_PLAIN_BYTES = 70


@dataclass(frozen=True, slots=True)
class _Candidate:
    fact: Record
    predicate: tuple[str, str | None, bool] | None
    """Its subject, its attribute and whether it is denied, if it was parsed."""
    words: frozenset[str]


def by_need(reader: Reader, section: str, facts: Sequence[Record], latest: int, most: int) -> list[Record]:
    """The most needed first, each speaker in turn, without those that another says too.

    `latest` is the last moment at which anything for the persona was said.
    """
    speakers: defaultdict[str, list[_Candidate]] = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: -fact.key):
        if section != "work" or _is_own_word(fact) or latest - last_said(fact) <= _CURRENT_DAYS * _DAY:
            speakers[fact.speaker or ""].append(_candidate(reader, fact))
    rounds = zip_longest(*(_in_order(section, speakers[name], latest) for name in sorted(speakers)))
    return list(islice((fact for one_each in rounds for fact in one_each if fact), most))


def last_said(fact: Record) -> int:
    return fact.at if fact.last_said is None else fact.last_said


def _is_own_word(fact: Record) -> bool:
    return fact.written or bool(fact.edited)


def _candidate(reader: Reader, fact: Record) -> _Candidate:
    said = reader.attribute(reader.open(fact.claim))
    if not said:
        return _Candidate(fact, None, frozenset(content_terms(fact.text)))
    words = frozenset(word for part in (*said.values, *said.detail) for word in part.split())
    return _Candidate(fact, (said.subject, said.name, said.negated), words)


def _in_order(section: str, candidates: list[_Candidate], latest: int) -> Iterator[Record]:
    """One speaker's. Each that is taken lowers those that share its words, so one topic does not fill a section."""
    holders: defaultdict[str, list[_Candidate]] = defaultdict(list)
    for candidate in candidates:
        for word in candidate.words:
            holders[word].append(candidate)
    uses = {word: len(found) for word, found in holders.items()}
    # A constraint is never left out or put back for being like another.
    varied = section != "constraints"
    queue = []
    for index, candidate in enumerate(candidates):
        alike = min((holders[word] for word in candidate.words), key=len, default=[])
        if not (varied and any(_says_too(other, candidate) for other in alike)):
            worth = _worth(section, candidate, uses, latest)
            queue.append((_rank(section, candidate), -worth, index, worth))
    heapq.heapify(queue)
    told: set[str] = set()
    while queue:
        rank, _, index, worth = heapq.heappop(queue)
        words = candidates[index].words
        entry = (rank, -worth - _WEIGHTS["overlap"] * len(words & told) / (len(words) or 1), index, worth)
        # Worth only falls, so one that still leads once it is brought up to date is the best.
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            told |= words if varied else set()
            yield candidates[index].fact


def _says_too(other: _Candidate, own: _Candidate) -> bool:
    """Whether `other` says all that `own` does, and not much else. Of two that say the same, the later stays."""
    if own.predicate is None or own.predicate != other.predicate or _is_own_word(own.fact):
        return False
    if own.words == other.words:
        return other.fact.key > own.fact.key
    return own.words < other.words and len(other.words) < 2 * len(own.words)


def _rank(section: str, candidate: _Candidate) -> int:
    slots = _ATTRIBUTE_ORDER.get(section, ())
    subject, slot, _ = candidate.predicate or ("", "", False)
    if section == "identity" and "/" in subject:
        slot = "has"  # A relative's name or home tells of the family.
    return slots.index(slot) if slot in slots else len(slots)


def _worth(section: str, candidate: _Candidate, uses: Mapping[str, int], latest: int) -> float:
    fact = candidate.fact
    days = (latest - last_said(fact)) // _DAY
    signs = {
        "sure": fact.salience + _is_own_word(fact),
        "repeated": math.log2(max(fact.source_count, 1)),
        "recent": 0.5 ** (days / _HALF_LIFE_DAYS.get(section, _USUAL_HALF_LIFE_DAYS)),
        "recurring": sum(math.log2(uses[word]) for word in sorted(candidate.words)) / (len(candidate.words) or 1),
        "long": max(0.0, math.log2(len(fact.text.encode()) / _PLAIN_BYTES)),
    }
    return sum(_WEIGHTS[name] * value for name, value in signs.items())
