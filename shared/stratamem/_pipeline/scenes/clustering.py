"""Groups facts by what they are about. Pure."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stratamem._pipeline.scenes.similarity_scale import SimilarityScale, Vector
from stratamem._schemas.reader import CLEAR, TRAVEL, TopicDescriptor

# A fact belongs in a topic when these add up to 1.
_SAME_THEME = 1.5
_SAME_AREA = 0.25
# Two lone facts about neighbouring themes share a scene, until one of the themes grows.
_SAME_AREA_IF_TINY = 1.0
_TINY = 2
_SAME_TRIP = 1.0
_SAME_WORDS = 1.5
_SAME_MEANING = 0.9
_MEANING_ALONE = 0.65
_SAID_TOGETHER = 0.5
_OTHER_THEME = -0.45
# A fact with no clear theme would make a poor scene, so it joins on less evidence.
_ENOUGH_WITHOUT_THEME = 0.45
# Without a model, the other signs must say it all.
_WITHOUT_MEANING = 1.3
_NEARBY_TURNS = 4
_SMALLEST_CONSIDERED = 8
# Vague facts must not hand the topic on from one to the next for ever.
_VAGUE_TURN = 0.7
_MAX_PLACES_OF_A_TRIP = 2
# At the cap, a new theme takes the place of a scene up to this many times its size.
_NEW_IS_WORTH = 3
_CROWDED = 24
_MIN_SPLIT = 4

Turn = tuple[str | None, int]


@dataclass(slots=True, eq=False)
class Member:
    """A fact, as far as grouping needs it."""

    key: int
    gist: TopicDescriptor
    chinese: bool
    session: str | None
    position: int
    vector: Vector | None = None
    """Known only for a fact that is being placed."""
    theme: str | None = field(init=False, default=None)
    """Its surest theme, if that is clear."""

    def __post_init__(self) -> None:
        name, weight = next(iter(self.gist["themes"].items()), (None, 0))
        self.theme = name if weight >= CLEAR else None


@dataclass(slots=True, eq=False)
class Topic:
    """A scene's facts so far."""

    scene_key: int | None = None
    vector: Vector | None = None
    """The sum of the facts' directions."""
    pinned: bool = False
    """A user has tagged it, so it is the last to be merged away."""
    members: list[Member] = field(default_factory=list)
    joined: list[int] = field(default_factory=list)
    """The keys of the facts that it gained."""
    absorbed: list[int] = field(default_factory=list)
    """The keys of the scenes that were merged into it."""
    shrunk: bool = False
    themes: dict[str, float] = field(default_factory=dict)
    terms: Counter[str] = field(default_factory=Counter)
    places: set[str] = field(default_factory=set)
    turns: dict[Turn, float] = field(default_factory=dict)
    """Where its facts were said, and how surely the talk there was about it."""
    theme: str | None = None
    """The theme that its facts have most."""

    def add(self, members: Sequence[Member]) -> "Topic":
        self.members += members
        self.terms.update([term for member in members for term in member.gist["terms"]])
        self.places.update(place for member in members for place in member.gist["places"])
        for member in members:
            turn = member.session, member.position
            self.turns[turn] = max(self.turns.get(turn, 0), 1 if member.theme else _VAGUE_TURN)
            for name, weight in member.gist["themes"].items():
                self.themes[name] = self.themes.get(name, 0) + min(weight, 1.5)
        self.theme = max(self.themes, key=self.themes.__getitem__, default=None)
        return self

    def remove(self, members: Sequence[Member]) -> None:
        staying = [member for member in self.members if member not in members]
        leaving = {member.key for member in members}
        self.joined = [key for key in self.joined if key not in leaving]
        self.members, self.themes, self.terms, self.places, self.turns = [], {}, Counter(), set(), {}
        self.shrunk = True
        self.add(staying)


class Grouping:
    """Places new facts among the topics that exist, so that scenes keep their members and their ids."""

    def __init__(
        self, topics: list[Topic], most: int, scales: Mapping[bool, SimilarityScale | None], areas: Mapping[str, str]
    ) -> None:
        """`scales` holds the model's scale for Chinese under True, and for other text under False."""
        self.topics = topics
        self._most = most
        self._scales = scales
        self._areas = areas
        self._spread = Counter(term for topic in topics for term in topic.terms)
        for topic in topics:
            if topic.vector is not None:
                direction = self._direction(topic.vector, topic.members[-1].chinese)
                # The directions of a topic's facts agree only in part, so their sum grows slower than their number.
                topic.vector = None if direction is None else direction * len(topic.members) ** 0.75

    def place(self, facts: Sequence[Member]) -> None:
        # Facts with a clear theme go first, so that a vague remark can join what was said just after it.
        for fact in sorted(facts, key=lambda fact: fact.theme is None):
            self._place(fact)
        while len(self.topics) > self._most:
            self._merge_one()
        for topic in [topic for topic in self.topics if topic.joined]:
            # A quarter of the scenes is kept free for new subjects.
            while len(topic.members) >= _CROWDED and len(self.topics) < 0.75 * self._most and self._split(topic):
                pass

    def _place(self, fact: Member) -> None:
        vector = None if fact.vector is None else self._direction(fact.vector, fact.chinese)
        alone = Topic(vector=vector, joined=[fact.key]).add([fact])
        fit, best = self._best(alone, self.topics)
        enough = 1 if fact.theme else _ENOUGH_WITHOUT_THEME
        if not (fact.gist["terms"] or fact.gist["themes"]):
            enough /= 2
        if best and (fit >= enough or (not fact.theme and len(self.topics) >= self._most)):
            self._spread.update(term for term in alone.terms if term not in best.terms)
            _merge(alone, best)
            return
        self._spread.update(alone.terms.keys())
        self._reclaim(alone)
        self.topics.append(alone)
        if len(self.topics) > self._most:
            self._merge_one(alone)

    def _reclaim(self, new: Topic) -> None:
        """Take back the facts of this theme that had to go elsewhere while it had no scene."""
        theme = new.members[0].theme
        if theme is None or theme == TRAVEL:
            return
        for topic in self.topics:
            if theme in topic.themes and topic.theme != theme:
                strays = [m for m in topic.members if m.theme == theme and topic.theme not in m.gist["themes"]]
                if strays and len(strays) < len(topic.members):
                    topic.remove(strays)
                    new.add(strays).joined += [member.key for member in strays]

    def _split(self, topic: Topic) -> bool:
        """Give a crowded topic's largest thread, a second theme or a recurring name, a scene of its own."""
        threads: defaultdict[str, list[Member]] = defaultdict(list)
        for member in topic.members:
            themes = (name for name, weight in member.gist["themes"].items() if weight >= 1)
            names = (phrase.lower() for phrase in member.gist["phrases"] if " " in phrase or phrase[0] == "《")
            for label in dict.fromkeys([*themes, *names]):
                threads[label].append(member)
        threads.pop(topic.theme or "", None)
        minor = ((label, found) for label, found in threads.items() if len(found) <= len(topic.members) / 2)
        label, thread = max(minor, key=lambda pair: len(pair[1]), default=("", []))
        if len(thread) < _MIN_SPLIT:
            return False
        topic.remove(thread)
        part = Topic(joined=[member.key for member in thread]).add(thread)
        if home := next((other for other in self.topics if other.theme == label and other is not topic), None):
            _merge(part, home)
        else:
            self.topics.append(part)
        return True

    def _merge_one(self, newest: Topic | None = None) -> None:
        """Make room where it does least harm: a small, old topic goes to the one that is most like it."""

        def worth(topic: Topic) -> int:
            themed = any(member.theme for member in topic.members)
            return len(topic.members) * (1 + themed) * (_NEW_IS_WORTH if topic is newest else 1)

        free = [topic for topic in self.topics if not topic.pinned] or self.topics
        options = []
        for topic in sorted(free, key=lambda t: (worth(t), max(m.key for m in t.members)))[:_SMALLEST_CONSIDERED]:
            others = [other for other in self.topics if other is not topic and other is not newest]
            fit, best = self._best(topic, others)
            if best:
                options.append((math.sqrt(worth(topic)) * max(1.3 - fit, 0.1), topic, best))
        _, topic, best = min(options, key=lambda option: option[0])
        if len(topic.members) > len(best.members) and not best.pinned and topic is not newest:
            # The larger of the two keeps its id.
            topic, best = best, topic
        self.topics.remove(topic)
        _merge(topic, best)

    def _direction(self, vector: Vector, chinese: bool) -> Vector | None:
        stick = self._scales.get(chinese)
        return stick.direction(vector) if stick else None

    def _best(self, part: Topic, topics: Sequence[Topic]) -> tuple[float, Topic | None]:
        # A word that turns up in many topics says little about which one is meant.
        rarity = {term: 1 / math.sqrt(max(self._spread[term], 1)) for term in part.terms}
        last = part.members[-1]
        steps = sorted(range(-_NEARBY_TURNS, _NEARBY_TURNS + 1), key=abs)
        nearby = {(last.session, last.position + step): 1 - abs(step) / 10 for step in steps}
        fits = ((self._fit(part, topic, rarity, nearby), topic) for topic in topics)
        return max(fits, key=lambda pair: pair[0], default=(0.0, None))

    def _fit(self, part: Topic, topic: Topic, rarity: Mapping[str, float], nearby: Mapping[Turn, float]) -> float:
        size, last = len(topic.members), part.members[-1]
        fit = _theme_fit(part, topic, self._areas)
        if shared := rarity.keys() & topic.terms.keys():
            held = sum(rarity[term] * math.sqrt(topic.terms[term] / size) for term in sorted(shared))
            fit += _SAME_WORDS * min(held / math.sqrt(len(rarity) + 1), 1)
        if _is_one_trip(topic, self._areas) and not topic.places.isdisjoint(last.gist["phrases"]):
            fit += _SAME_TRIP
        if turns := topic.turns.keys() & nearby.keys():
            fit += _SAID_TOGETHER * max(nearby[turn] * topic.turns[turn] for turn in turns)
        elif _is_one_trip(topic, self._areas) and part.places and part.places.isdisjoint(topic.places):
            return 0.0
        stick = self._scales.get(last.chinese)
        if stick is None or part.vector is None or topic.vector is None:
            return fit * _WITHOUT_MEANING
        norms = math.sqrt(float(part.vector @ part.vector) * float(topic.vector @ topic.vector)) or 1.0
        # The mean of many facts is close to everything, so a large scene asks for more.
        closeness = stick.closeness(float(part.vector @ topic.vector) / norms) / (1 + 0.15 * math.log(size))
        return fit + (_SAME_MEANING if fit > 0 else _MEANING_ALONE) * closeness


def _theme_fit(part: Topic, topic: Topic, areas: Mapping[str, str]) -> float:
    if part.theme is None or topic.theme is None:
        return 0.0
    own, other = part.themes[part.theme], topic.themes[topic.theme]
    sure = math.pow(min(own / len(part.members) / CLEAR, 1), 1.5)
    # Only the topic's leading theme draws facts. Its side themes would let it drift from one subject to the next.
    agreement = part.themes.get(topic.theme, 0) / own
    if not agreement:
        same_area = areas.get(part.theme, part.theme) == areas.get(topic.theme, topic.theme)
        if same_area and len(topic.members) <= _TINY and sure == 1 and other >= CLEAR:
            return _SAME_AREA_IF_TINY
        return (_SAME_AREA * same_area + _OTHER_THEME * sure) * min(other, 1)
    return _SAME_THEME * agreement**2 * sure * math.sqrt(min(other / len(topic.members) / CLEAR, 1))


def _is_one_trip(topic: Topic, areas: Mapping[str, str]) -> bool:
    travelling = topic.theme is not None and areas.get(topic.theme, topic.theme) == areas.get(TRAVEL, TRAVEL)
    return travelling and 0 < len(topic.places) <= _MAX_PLACES_OF_A_TRIP


def _merge(part: Topic, into: Topic) -> None:
    into.add(part.members)
    into.joined += part.joined
    into.absorbed += part.absorbed if part.scene_key is None else [*part.absorbed, part.scene_key]
    if part.vector is not None:
        into.vector = part.vector if into.vector is None else np.add(into.vector, part.vector)
