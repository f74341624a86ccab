"""The signals that a score is the weighted sum of. Each lies in about 0 to 1, and more is better."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stratamem._index.features import ASSISTANT, LAYERS, MACHINE, PERSON, Rows, label, said_in, speak_of, trait
from stratamem._recall.ranking.match_scores import Column, Match
from stratamem._recall.ranking.neighbours import Neighbours
from stratamem._recall.ranking.retrieval import SOON_AFTER_DAYS, Candidates

Signals = dict[str, Column]

# A best match that is weaker than this is not blown up to look like a good one.
_LEAST_BM25, _MIN_MEANING = 0.5, 0.2
_BRIEF_TERMS = 32
_LOOKUP_TERMS = 3
_MAYBE_NAMED = 0.7
_ANSWER_SHAPES = ("gives_time", "gives_number", "gives_name", "names")
# What a fact takes from its turn, and what a memory without a turn gets: about what a well-matching turn has.
_NEIGHBOURS = {"question_before": 0.2, "two_before": 0.3, "after": 0.4}
_MANNER = {"first_person": 0.6, "opening": 0.3, "first_mention": 0, "news": 0, "instruction": 0, "preference": 0}
_TAKEN = (*_NEIGHBOURS, *_MANNER)
# A fact has these itself, unless its turn has more.
_SHARED = ("window", "session", "named", "speaks_of_then", "gives_time")
# A best cosine of the first value leaves no doubt about what the query means. One of the second is a guess.
_SURE_COSINE, _UNSURE_COSINE = 0.65, 0.35


@dataclass(frozen=True, slots=True)
class BestMatch:
    """The best match in a pool, which the others are measured against."""

    bm25: float = _LEAST_BM25
    meaning: float = _MIN_MEANING

    def raised_to(self, match: Match) -> "BestMatch":
        meaning = float((match.whole + match.passage).max()) / 2
        return BestMatch(max(self.bm25, float(match.bm25.max())), max(self.meaning, meaning))


def turn_signals(turns: Candidates, match: Match, best_match: BestMatch, around: Neighbours) -> Signals:
    """The signals of a pool of turns."""
    rows, parsed = turns.pool.rows, turns.parsed
    signals = _own_signals(turns, match, best_match)
    meaning, voice = signals["meaning"], signals["voice"]
    fit = _fit(signals, turns)
    beside = around.at((-2, -1, 1, 2), match.has)
    earlier = beside[0] | beside[1]
    # A turn that matches nothing itself gets half, so that it follows the turn that does.
    borrows = np.minimum(0.5 + fit, 1)
    signals |= {name: borrows * signals[name] for name in _ANSWER_SHAPES}
    two_before, after = borrows * around.at((-2, 1), fit)
    first_person = trait(rows, "first_person") * voice
    surveys = parsed.broad or parsed.asks_sequence
    is_request = not (surveys or parsed.looks_back)
    own_wish = (rows["voice"] == PERSON) * np.float32(not surveys)
    asked_about = (voice * signals["named"] if parsed.speakers else voice) > 0
    return signals | {
        "fresh": (match.has & ~earlier) @ match.shares,
        "first_mention": _first_mentions(rows, match, asked_about & (not is_request)),
        "question_before": borrows * around.of(-1, fit * trait(rows, "asks")),
        "two_before": two_before,
        "after": after,
        "window": (match.has | earlier | beside[2] | beside[3]) @ match.shares * _spread(turns),
        "session": around.session_best((signals["bm25"] + meaning) / 2 if turns.by_words else meaning),
        "first_person": first_person,
        "opening": voice / (1 + np.maximum(rows["position"], 0) / 2),
        "news": first_person * trait(rows, "time_word") * _doubt(match),
        "instruction": own_wish * trait(rows, "instructs") * (meaning + is_request / 2),
        "preference": own_wish * trait(rows, "prefers") * is_request,
    }


def other_signals(
    others: Candidates, match: Match, best_match: BestMatch, turns: tuple[Signals, Neighbours] | None
) -> Signals:
    """The signals of a pool of facts, notes and scenes. A fact whose turn is a candidate shares its context."""
    signals = _own_signals(others, match, best_match)
    fit = _fit(signals, others)
    signals |= {"fresh": signals["coverage"], "window": signals["coverage"] * _spread(others), "session": fit}
    usual = [share * fit for share in _NEIGHBOURS.values()] + [np.full(len(fit), value) for value in _MANNER.values()]
    signals |= zip(_TAKEN, usual, strict=True)
    if turns:
        theirs, around = turns
        source = around.find(others.pool.rows["place"])
        taken = np.array([theirs[name] for name in _TAKEN]).take(source, axis=1)
        signals |= zip(_TAKEN, np.where(source >= 0, taken, usual), strict=True)
        shared = np.array([theirs[name] for name in _SHARED]).take(source, axis=1) * (source >= 0)
        signals |= zip(_SHARED, np.maximum([signals[name] for name in _SHARED], shared), strict=True)
    return signals


def _own_signals(candidates: Candidates, match: Match, best_match: BestMatch) -> Signals:
    rows, parsed = candidates.pool.rows, candidates.parsed
    nothing = np.zeros(len(rows))
    said_then = soon_after = nothing
    if candidates.said:
        # A scene spans many days, so the moment that it was last added to says little.
        dated = rows["layer"] != LAYERS["scene"]
        said_then = (said_in(rows, candidates.said) & dated).astype(np.float64)
        days = rows["day"] - np.array([last for _, last in candidates.said])[:, None]
        soon_after = ((days > 0) * np.exp(-np.abs(days) / SOON_AFTER_DAYS)).max(axis=0) * (dated - said_then)
    named = np.zeros(len(rows))
    for speaker in parsed.speakers:
        named[rows["speaker"] == label(speaker)] = 1
    if parsed.speakers:
        # A note or a scene has no speaker, and may well be about the one who is named.
        named[(rows["speaker"] == 0) & (rows["layer"] != LAYERS["turn"])] = _MAYBE_NAMED
    # Someone who gives a word or two wants the text that has them, not the talk around it.
    looks_up = len(parsed.topic) <= _LOOKUP_TERMS and not parsed.speakers
    voice = rows["voice"] == PERSON
    if parsed.asks_assistant and (rows["voice"] == ASSISTANT).any():
        voice = rows["voice"] == ASSISTANT
    brevity = np.sqrt(_BRIEF_TERMS / np.maximum(rows["length"], _BRIEF_TERMS))
    if parsed.broad:
        # An overview draws on both sides of a conversation, and on its long answers too.
        voice, brevity = rows["voice"] != MACHINE, np.ones(len(rows))
    graph = nothing
    if candidates.links:
        names = rows["place" if "turn" in candidates.probe.scope.layers else "key"]
        graph = np.array([candidates.links.get(name, 0.0) for name in names.tolist()])
    whole, passage = _diminishing(match.whole / best_match.meaning), _diminishing(match.passage / best_match.meaning)
    return {
        "bm25": match.bm25 / best_match.bm25,
        "coverage": match.has @ match.shares,
        "complete": match.complete * (1 if looks_up else 0.25),
        "identifier": match.identifier,
        "whole": whole,
        "passage": passage,
        "meaning": (whole + passage) / 2,
        "named": named,
        "voice": voice.astype(np.float32),
        "said_then": said_then,
        "said_soon_after": soon_after,
        "speaks_of_then": speak_of(rows, candidates.probe.about) + nothing if candidates.probe.about else nothing,
        "gives_time": trait(rows, "time_word") if parsed.asks_when else nothing,
        "entity": graph,
        "distilled": (rows["layer"] == LAYERS["fact"]).astype(np.float32),
        "gives_number": trait(rows, "number") if parsed.asks_number else nothing,
        "gives_name": trait(rows, "names") if parsed.asks_name else nothing,
        "statement": 1 - trait(rows, "asks"),
        "names": trait(rows, "names"),
        "brevity": brevity,
    }


def _fit(signals: Signals, candidates: Candidates) -> Column:
    """How well a candidate matches by itself, in one number."""
    return (signals["coverage"] + signals["meaning"]) / 2 if candidates.by_words else signals["meaning"]


def _first_mentions(rows: Rows, match: Match, among: NDArray[np.bool_]) -> Column:
    """The share of the query's words that each turn is the earliest to have. Later turns take the details as told."""
    members = np.flatnonzero(among)
    if not len(members) or not len(match.shares):
        return np.zeros(len(rows))
    members = members[np.lexsort((rows["key"][members], rows["at"][members]))]
    has = match.has[members]
    return np.asarray(np.bincount(members[has.argmax(axis=0)], match.shares * has.any(axis=0), len(rows)), np.float64)


def _spread(candidates: Candidates) -> Column:
    """How far the query's words may be spread over several turns: one word cannot be, unless a burst is one thought."""
    return np.maximum(trait(candidates.pool.rows, "fragment"), 1 - 1 / max(len(candidates.parsed.topic), 1))


def _doubt(match: Match) -> float:
    """From 0 if some candidate clearly means what the query does, or cosines say nothing, to 1 if none is close."""
    closest = float(match.cosine.max())
    return min(max((_SURE_COSINE - closest) / (_SURE_COSINE - _UNSURE_COSINE), 0), 1) if closest else 0


def _diminishing(values: Column) -> Column:
    # The very closest text is often the question asked again, not its answer.
    return np.log2(1 + values)
