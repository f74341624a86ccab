"""A query, and what can be read from its words alone."""

import re
import tomllib
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from stratamem._schemas.fields import Strategy
from stratamem._text.dates import Period, asks_when, find_periods
from stratamem._text.scripts import LATIN_ONLY, script_of
from stratamem._text.terms import HAN, STOP_WORDS, content_terms, entity_keys_in, fold, mostly_non_latin, terms

# A very long query is a paste with the request before or after it.
_END_CHARS = 1500
_MAX_PERIODS = 4
_CUES = tomllib.loads(files("stratamem._recall.ranking").joinpath("cues.toml").read_text("utf-8"))
_RECALLING = frozenset(content_terms(_CUES["recalling"]))
_BROAD = frozenset(term for term in content_terms(_CUES["broad"]) if len(term) > 1)
_EVERYDAY_NAMES = STOP_WORDS | frozenset(_CUES["everyday_names"].split())
_PATTERNS = {name: re.compile(pattern, re.I | re.A | re.X) for name, pattern in _CUES["patterns"].items()}
_LETTER = rf"[^\W{HAN}]"


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    now: datetime
    """The moment that "last week" counts from."""
    vector: NDArray[np.float32] | None = None
    """The embedding of `text_to_embed(text, speakers)`. Without it the search is by keyword."""
    strategy: Strategy = "hybrid"
    scripts: frozenset[str] = LATIN_ONLY
    """Those that the model reads."""
    readings: dict[frozenset[str], "ParsedQuery"] = field(default_factory=dict, init=False, repr=False, compare=False)
    """What `read` made of it, by speakers: one recall searches several times."""


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    """What a query asks for."""

    terms: list[str]
    """Distinct, and without the speakers that it names unless it has nothing else."""
    topic: frozenset[str]
    """The terms that are left without its speakers, its dates and its words about remembering."""
    speakers: frozenset[str]
    periods: list[Period]
    """The periods that it names."""
    past_periods: list[Period]
    """Those of them in which the answer may have been said: "what shall I cook today?" is not about today's talk."""
    entities: list[str]
    """Keys that might be those of entities."""
    asks_when: bool
    asks_number: bool
    asks_name: bool
    asks_assistant: bool
    """Whether it asks what the assistant said."""
    asks_sequence: bool
    """Whether it asks how something went over time, which takes many turns to tell."""
    looks_back: bool
    """Whether it is about the past. If not, it may be a request, which instructions and preferences bear on."""
    non_latin: bool
    model_reads: bool
    """Whether the model reads its script."""
    broad: bool


def text_to_embed(text: str, speakers: frozenset[str]) -> str:
    """The query as it should be embedded. People do not say their own names, so a speaker's name only misleads."""
    text = _ends(text)
    rest = _without_speakers(text, speakers)[0]
    return next(filter(content_terms, (_unframed(rest), rest)), text)


def read(query: Query, speakers: frozenset[str]) -> ParsedQuery:
    """Take a query apart, given who speaks in the space."""
    if speakers not in query.readings:
        query.readings[speakers] = _read(query, speakers)
    return query.readings[speakers]


def _read(query: Query, speakers: frozenset[str]) -> ParsedQuery:
    text = _ends(query.text)
    rest, named = _without_speakers(text, speakers)
    periods = find_periods(rest, query.now)[:_MAX_PERIODS]
    undated = rest
    for period in reversed(periods):
        undated = f"{undated[: period.start]} {undated[period.end :]}"
    every = content_terms(rest)
    subject = _unframed(rest)
    wanted = [term for term in (every if subject == rest else content_terms(subject)) if term not in _RECALLING]
    undated = _PATTERNS["measure"].sub(" ", _unframed(undated) if periods else subject)
    looks_back = bool(_PATTERNS["looks_back"].search(text))
    return ParsedQuery(
        terms=list(dict.fromkeys(wanted or [term for term in every if term not in _RECALLING] or terms(text))),
        topic=frozenset(wanted if undated == subject else content_terms(undated)) - _RECALLING - _BROAD,
        speakers=named,
        periods=periods,
        past_periods=[period for period in periods if looks_back or period.last < query.now.date()],
        entities=entity_keys_in(rest),
        asks_when=asks_when(text),
        asks_number=bool(_PATTERNS["asks_number"].search(text)),
        asks_name=bool(_PATTERNS["asks_name"].search(text)),
        asks_assistant=bool(_PATTERNS["asks_assistant"].search(text)),
        asks_sequence=bool(_PATTERNS["asks_sequence"].search(text)),
        looks_back=looks_back,
        non_latin=mostly_non_latin(rest),
        model_reads=script_of(rest) in query.scripts,
        broad=not _BROAD.isdisjoint(every),
    )


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _END_CHARS else f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"


def _unframed(text: str) -> str:
    return " ".join(_PATTERNS["framing"].sub(" ", text).split())


def _without_speakers(text: str, speakers: frozenset[str]) -> tuple[str, frozenset[str]]:
    if not speakers:
        return text, frozenset()
    pattern, owners = _name_pattern(speakers)
    named: set[str] = set()

    def take(match: re.Match[str]) -> str:
        name = match["name"]
        folded = fold(name)
        if folded not in owners:
            return match[0]
        # "Will you…" and "May I…" owe their capital to their place.
        opens = match.start() == 0 and (folded in STOP_WORDS or folded == "may")
        if folded in _EVERYDAY_NAMES and (opens or not name[0].isupper()):
            return match[0]
        named.update(owners[folded])
        return ""

    return " ".join(pattern.sub(take, text).split()), frozenset(named)


@lru_cache(maxsize=256)
def _name_pattern(speakers: frozenset[str]) -> tuple[re.Pattern[str], dict[str, set[str]]]:
    """Matches each speaker's whole name and first name. The dictionary says whose they are."""
    spellings = {"(?!)"}
    owners: dict[str, set[str]] = {}
    for speaker in speakers:
        for name in {speaker.strip(), *speaker.split()[:1]}:
            if len(name) > 1 and (name == speaker.strip() or (name.isalpha() and fold(name) not in STOP_WORDS)):
                owners.setdefault(fold(name), set()).add(speaker)
                spellings |= {re.escape(name), re.escape(fold(name))}
    names = "|".join(sorted(spellings, key=lambda name: (-len(name), name)))
    # The look-arounds leave alone a name inside an identifier or an address.
    before, after = rf"(?<!{_LETTER})(?<!\w[.-])", rf"(?!{_LETTER}|[.@-]\w)"
    return re.compile(rf"{before}(?P<name>{names})(?:['’]s)?{after}", re.IGNORECASE), owners
