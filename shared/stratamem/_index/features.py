"""Reduces a document to the numbers that filters and the ranker read. Each depends on that document alone."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratamem._index.documents import Document, Scope
from stratamem._schemas.fields import Layer
from stratamem._text.dates import find_periods, has_time_word
from stratamem._text.terms import mostly_non_latin, terms

Rows = NDArray[np.void]
"""An array of `ROW`."""
Days = tuple[int, int]
"""The ordinals of a first and a last day."""

LAYERS: dict[Layer, int] = {"turn": 0, "fact": 1, "scene": 2, "persona": 3}
PERSON, ASSISTANT, MACHINE = range(3)
NOWHERE = -1
NEVER = np.iinfo(np.int64).max
TRAITS = ("first_person", "asks", "time_word", "number", "names", "non_latin", "fragment", "instructs", "prefers")

ROW = np.dtype(
    [
        ("key", np.int64),
        ("kind", np.int64),
        ("speaker", np.int64),
        ("session", np.int64),
        # The session's label plus the position, so that the next turn is at `place + 1`.
        ("place", np.int64),
        ("at", np.int64),
        ("valid_from", np.int64),
        ("valid_to", np.int64),
        # The day it was said and the days it speaks of, as ordinals of the speaker's own calendar. 0 is none.
        ("day", np.int32),
        ("about_first", np.int32),
        ("about_last", np.int32),
        ("position", np.int32),
        ("length", np.int32),
        ("layer", np.int8),
        ("voice", np.int8),
        ("traits", np.float32, len(TRAITS)),
    ],
    align=True,
)

# Traits are about how a message is put, which its opening shows.
_TRAIT_CHARS = 2000
# One of a burst of messages: this short, with neither a capital nor a full stop.
_FRAGMENT_CHARS = 24
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our|mine|myself)\b|我", re.IGNORECASE | re.ASCII)
_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b")
_NAME = re.compile(r"(?<=[a-z] )[\"“']?[A-Z][A-Za-z]")
# "Always answer in French", but not "Always a pleasure" or "Never tried it".
_INSTRUCTS = re.compile(
    r"""(?:^|[.!:\n]\s?|please\s) (?:always|never) \s
        (?! (?:mind|an?|the|been|had|here|there|good|great|nice|happy|glad|thought|\w{1,20}(?:[^e]ed|[^r]ing)) \b )
    | \b (?:from\snow\son | going\sforward | when(?:ever)?\si\sask) \b
    | (?:以后|今后|从现在开始|从现在起) [,，]? (?:请|你|都|别|不要|回答|回复)""",
    re.ASCII | re.VERBOSE,
)
# Looking for these first spares most texts the pattern above, which has to be tried at every character.
_INSTRUCTION_HINTS = ("always", "never", "now on", "going forward", "i ask", "以后", "今后", "从现在")
_PREFERS = re.compile(
    r"""i (?<!\wi) (?:['’]d|\swould)? \s (?:(?:\w{2,20}ly|don['’]t|do\snot|also|much)\s)?
        (?:prefer|rather|(?:like|love)(?!\sto\b)|hate|dislike|avoid|can['’]t\sstand) \b""",
    re.ASCII | re.VERBOSE,
)
_PREFERS_IN_CHINESE = re.compile("我(?:很|更|最|不|不太|比较|特别|非常)?(?:喜欢|讨厌|偏好|爱吃)")
_EPOCH = date(1970, 1, 1).toordinal()


def analyse(document: Document) -> tuple[tuple[Any, ...], Counter[str]]:
    """The document's `ROW`, and how often it has each term."""
    counts = Counter(terms(document.text))
    opening = document.text[:_TRAIT_CHARS]
    day = _EPOCH + (document.at // 1_000_000 + document.offset) // 86_400
    timed = has_time_word(opening)
    row = (
        document.key,
        label(document.kind),
        label(document.speaker),
        label(document.session),
        place(document),
        document.at,
        document.at if document.valid_from is None else document.valid_from,
        NEVER if document.valid_to is None else document.valid_to,
        day,
        *(_days_spoken_of(opening, day) if timed and document.layer != "scene" else (0, 0)),
        NOWHERE if document.position is None else document.position,
        counts.total(),
        LAYERS[document.layer],
        _voice(document),
        _traits(opening, document.text[-300:], timed),
    )
    return row, counts


def in_scope(rows: Rows, scope: Scope) -> NDArray[np.bool_]:
    """Which rows `scope` admits, leaving its facets aside."""
    admitted: NDArray[np.bool_] = np.array([layer in scope.layers for layer in LAYERS]).take(rows["layer"])
    if scope.kinds is not None:
        admitted &= np.isin(rows["kind"], [label(kind) for kind in scope.kinds])
    if scope.since is not None:
        admitted &= rows["at"] >= scope.since
    if scope.until is not None:
        admitted &= rows["at"] <= scope.until
    if scope.as_of is not None:
        admitted &= (rows["valid_from"] <= scope.as_of) & (rows["valid_to"] > scope.as_of)
    elif "fact" in scope.layers:
        admitted &= rows["valid_to"] == NEVER
    return admitted


def said_in(rows: Rows, days: Sequence[Days]) -> NDArray[np.bool_]:
    """Which rows were said on any of these days."""
    return _overlap(rows["day"], rows["day"], days)


def speak_of(rows: Rows, days: Sequence[Days]) -> NDArray[np.bool_]:
    """Which rows name any of these days, as "tomorrow" does on the day before."""
    return _overlap(rows["about_first"], rows["about_last"], days)


def trait(rows: Rows, name: str) -> NDArray[np.float32]:
    """One of `TRAITS`, from 0 to 1."""
    return rows["traits"][:, TRAITS.index(name)]


@lru_cache(maxsize=4096)
def label(name: str | None) -> int:
    """A number that stands for a name in every process. 0 is no name."""
    if name is None:
        return 0
    return int.from_bytes(hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest()) >> 2


def place(document: Document) -> int:
    """Where in which session a turn, or the turn of a fact, was said."""
    if document.session is None or document.position is None:
        return NOWHERE
    return label(document.session) + document.position


def _overlap(firsts: NDArray[np.int32], lasts: NDArray[np.int32], days: Sequence[Days]) -> NDArray[np.bool_]:
    found = np.zeros(len(firsts), np.bool_)
    for first, last in days:
        found |= (lasts >= first) & (firsts <= last)
    return found


def _voice(document: Document) -> int:
    if document.layer != "turn" or document.role in ("user", None):
        return PERSON
    if document.role != "assistant":
        return MACHINE
    # A chat between two people is often imported with one of them as the assistant.
    return ASSISTANT if (document.speaker or "assistant").lower() == "assistant" else PERSON


def _traits(opening: str, ending: str, timed: bool) -> tuple[float, ...]:
    lower = opening.lower()
    return (
        _some(len(_FIRST_PERSON.findall(opening))),
        "?" in ending or "？" in ending,
        timed,
        bool(_NUMBER.search(opening)),
        _some(len(_NAME.findall(opening))),
        mostly_non_latin(opening),
        len(opening) <= _FRAGMENT_CHARS and opening[:1].islower() and opening[-1:].isalnum(),
        any(hint in lower for hint in _INSTRUCTION_HINTS) and bool(_INSTRUCTS.search(lower)),
        bool(_PREFERS.search(lower) or _PREFERS_IN_CHINESE.search(lower)),
    )


def _some(count: int) -> float:
    return 1 - math.exp(-count / 2)


def _days_spoken_of(text: str, day: int) -> tuple[int, int]:
    periods = find_periods(text, datetime.fromordinal(day).replace(tzinfo=UTC))
    spans = ((period.first.toordinal(), period.last.toordinal()) for period in periods)
    # "Last year" overlaps too many questions to answer any of them.
    return next(((first, last) for first, last in spans if last - first <= 31), (0, 0))
