"""Judges on absolute scores whether anything is relevant at all, and which candidates are."""

import math

import numpy as np
from numpy.typing import NDArray

from stratamem._index.features import trait
from stratamem._recall.ranking.match_scores import Column, Match
from stratamem._recall.ranking.neighbours import Neighbours
from stratamem._recall.ranking.retrieval import Candidates
from stratamem._recall.ranking.signals import Signals

# Evidence is on the scale of the default model's cosine. These say how much of it other things are worth.
_TOPIC = 0.5
_TOPIC_ALONE = 0.8
_NAMED_SPEAKER = 0.12
_NAMED_PERIOD = 0.15
_CERTAIN = 0.8
_RARE_IDENTIFIER = 0.5

# The best of many unrelated texts is closer than the best of a few, so the bar rises with the space.
_LOW_BAR, _HIGH_BAR, _MANY = 0.2, 0.46, 1000
# It need not rise above what chance gives this query, which shows in the candidates some way down the list.
_CHANCE_RANK, _ABOVE_CHANCE = 20, 0.2
_BAR_FOR_WORDS_ALONE = 0.3

# Once something has cleared the bar, the others need this share of its evidence.
_SHARE_AMONG_FEW, _SHARE_AMONG_MANY = 0.55, 0.25
_FLOOR = 0.15
_BORROWED_SHARE = 0.7

_STANDING_BAR, _STANDING_FLOOR = 0.2, 0.14


def evidence(candidates: Candidates, match: Match, signals: Signals) -> Column:
    """How sure it is that each candidate bears on the query, whatever the other candidates are."""
    parsed = candidates.parsed
    then = np.maximum(signals["said_then"], signals["speaks_of_then"])
    certain = match.complete | (match.identifier > _RARE_IDENTIFIER)
    named = signals["named"] == 1
    if not parsed.topic and parsed.periods:
        # "What did we talk about last week?" is answered by last week, and by nothing else.
        return np.where(then > 0 if then.any() else certain, _CERTAIN, 0.0)
    if not parsed.topic and (parsed.speakers or parsed.broad):
        certain |= named if parsed.speakers else True
    found = _by_words(candidates, match) + match.cosine
    found = found + (found > 0) * (_NAMED_SPEAKER * named + _NAMED_PERIOD * then)
    return np.asarray(np.maximum(found, _CERTAIN * certain))


def anything_relevant(candidates: Candidates, match: Match, found: Column) -> bool:
    """Whether the best evidence is more than an unrelated query would have found."""
    chance = np.partition(match.cosine, -_CHANCE_RANK)[-_CHANCE_RANK] if len(found) > 2 * _CHANCE_RANK else 1
    bar = min(_by_size(candidates, _LOW_BAR, _HIGH_BAR), max(_LOW_BAR, chance + _ABOVE_CHANCE))
    return bool((found >= np.where(match.believed, bar, _BAR_FOR_WORDS_ALONE)).any())


def relevant(candidates: Candidates, found: Column, best: float, around: Neighbours | None) -> NDArray[np.bool_]:
    """Which candidates are worth returning beside one whose evidence is `best`."""
    if around and candidates.parsed.topic:
        # "Yes, in Porto" bears on whatever the question before it does, and "to friday" on what its burst does.
        asks, fragment = (trait(candidates.pool.rows, name) for name in ("asks", "fragment"))
        burst = fragment * np.maximum.reduce([around.of(step, found * fragment) for step in (-2, -1, 1)])
        found = np.maximum(found, _BORROWED_SHARE * np.maximum(around.of(-1, found * asks), burst))
    share = _by_size(candidates, _SHARE_AMONG_FEW, _SHARE_AMONG_MANY)
    return np.asarray(found >= max(_FLOOR, min(best, _CERTAIN) * share))


def confidence(best: float) -> float:
    """Scales a pool's scores, so that the best of a poor pool does not tie with the best of a good one."""
    return 0.3 + 0.7 * min(best, 1)


def bearing(candidates: Candidates, match: Match) -> dict[str, Column]:
    """The parts of the score of preferences and constraints for a request."""
    return {"words": _by_words(candidates, match), "meaning": match.cosine}


def bears(scores: Column) -> NDArray[np.bool_]:
    """Which preferences and constraints bear on the request, by those scores."""
    # "I don't eat dairy" is further from dinner than "I'm vegetarian" is, and comes in on its strength.
    return scores >= (_STANDING_FLOOR if scores.max(initial=0) >= _STANDING_BAR else _STANDING_BAR)


def _by_words(candidates: Candidates, match: Match) -> Column:
    # Beside a cosine, one shared word of several is mostly chance. Without one it is all that there is to go by,
    # though less so in Chinese, whose single characters are terms.
    alone = match.topic ** (0.75 if candidates.parsed.non_latin else 0.5)
    return np.where(match.believed, _TOPIC * match.topic**1.5, _TOPIC_ALONE * alone)


def _by_size(candidates: Candidates, for_one: float, for_many: float) -> float:
    return for_one + (for_many - for_one) * min(math.log(max(candidates.corpus.count, 1), _MANY), 1)
