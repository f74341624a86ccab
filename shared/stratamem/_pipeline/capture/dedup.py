"""Works out which messages of a resent transcript, or of a file imported again, are new."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from stratamem._schemas.lookup import Seen
from stratamem._text.canonical import canonical
from stratamem._text.message_marks import QUARTER_HOUR

# One shared message could be a coincidence: people do say "yes" twice.
_MIN_OVERLAP = 2
_TAKEN_OUT = re.compile(r"\[[^\[\]]*\]")


@dataclass(frozen=True, slots=True)
class Sent:
    fingerprints: Sequence[str]
    """Its own, and then any other that it may have been stored or forgotten under."""
    text: str
    role: str
    id: str | None = None
    at: int | None = None
    """Given only where another time would make it another message."""


def match(known: Sequence[Seen], sent: Sequence[Sent], *, windows: bool = True) -> list[Seen | None]:
    """For each sent message, the known one that it is, or None if it is new."""
    placed = [each for each in known if each.position >= 0]
    had = {each.fingerprint for each in placed}
    stored = [f"?{place}" if each.blind else each.fingerprint for place, each in enumerate(placed)]
    words = [next((own for own in each.fingerprints if own in had), each.fingerprints[0]) for each in sent]
    # A message may have been stored under one of its fingerprints and, said again, under another.
    usual = {own: word for each, word in zip(sent, words, strict=True) for own in each.fingerprints}
    stored = [usual.get(word, word) for word in stored]
    words = [usual[word] for word in words]
    if any(each.blind for each in placed):
        for place, index in _Blanks(placed, stored, sent, words).filled().items():
            stored[place] = words[index] = f"?{place}"
    found = [None if place is None else placed[place] for place in (align if windows else by_count)(stored, words)]
    unplaced: defaultdict[str, list[Seen]] = defaultdict(list)
    for each in known:
        if each.position < 0:
            unplaced[each.fingerprint].append(each)
    return [
        seen or next((unplaced[own].pop() for own in each.fingerprints if unplaced.get(own)), None)
        for seen, each in zip(found, sent, strict=True)
    ]


def align(known: Sequence[str], sent: Sequence[str]) -> list[int | None]:
    """For each sent fingerprint, the place of the known message that it is, or None if it is new."""
    shared = _common_prefix(known, sent)
    if shared < min(len(known), len(sent)):
        # A client that trims its history sends the same opening, if any, and then a window onto the end.
        overlap = _overlap(known[shared:], sent[shared:])
        if overlap >= _MIN_OVERLAP:
            new: list[int | None] = [None] * (len(sent) - shared - overlap)
            return [*range(shared), *range(len(known) - overlap, len(known)), *new]
    return by_count(known, sent)


def by_count(known: Sequence[str], sent: Sequence[str]) -> list[int | None]:
    """The nth time that something is said is the nth time that it was stored, whatever was edited around it."""
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for place, fingerprint in enumerate(known):
        places[fingerprint].append(place)
    return [places[fingerprint].popleft() if places[fingerprint] else None for fingerprint in sent]


def could_be(seen: Seen, message: Sent) -> bool:
    """Whether nothing that is known of a blind message tells the two apart."""
    if seen.role not in (None, message.role):
        return False
    if seen.message_id and message.id:
        alike = seen.message_id == message.id
    else:
        alike = None in (seen.at, message.at) or seen.at == message.at
    return alike and (seen.remains is None or _is_left_of(seen.remains, canonical(message.text)))


def is_guess(seen: Seen, message_id: str | None, at: int | None) -> bool:
    """Whether a message was taken for this one by its place alone, so that it may as well be new."""
    by_id = message_id is not None and message_id == seen.message_id
    by_time = at is not None and at == seen.at and at % QUARTER_HOUR != 0
    return (seen.blind or seen.learned) and not (by_id or by_time)


def _is_left_of(remains: str, text: str) -> bool:
    first, *others = (canonical(piece) for piece in _TAKEN_OUT.split(remains))
    start = len(first)
    for piece in others[:-1]:
        if (found := text.find(piece, start)) < 0:
            return False
        start = found + len(piece)
    return text.startswith(first) and text[start:].endswith(others[-1] if others else "")


class _Blanks:
    """Finds the sent messages that stand where blind ones stood: by their ids or times, or by their neighbours."""

    def __init__(
        self, known: Sequence[Seen], stored: Sequence[str], sent: Sequence[Sent], words: Sequence[str]
    ) -> None:
        self._known, self._stored, self._sent, self._words = known, stored, sent, words
        self._filled: dict[int, int] = {}
        self._taken: set[int] = set()
        self._walked: set[int] = set()
        # Only what is sent more often than it is stored can be a blind message.
        self._spare = Counter(words) - Counter(stored)

    def filled(self) -> dict[int, int]:
        """The index of a sent message, by the place of the blind one that it is."""
        by_id = {each.id: index for index, each in enumerate(self._sent) if each.id}
        for place, seen in enumerate(self._known):
            self._fill(place, by_id.get(seen.message_id or "", -1))
        # A time that several messages share, such as a mere date, tells none of them.
        moments = Counter([*(each.at for each in self._known), *(each.at for each in self._sent)])
        by_time = {each.at: index for index, each in enumerate(self._sent) if each.at and each.at % QUARTER_HOUR}
        for place, seen in enumerate(self._known):
            self._fill(place, by_time.get(seen.at or 0, -1) if moments[seen.at] == 2 else -1)
        pairs = {place: index for index, place in enumerate(by_count(self._stored, self._words)) if place is not None}
        # Words that are said once are the surest landmarks, and the opening is the next.
        times = Counter([*self._stored, *self._words])
        self._around({place: index for place, index in pairs.items() if times[self._words[index]] == 2} | self._filled)
        for place in range(len(self._known)):
            if not self._adjoins(place - 1, place):
                self._from_opening(place)
        self._around(self._filled | pairs)
        return self._filled

    def _around(self, landmarks: dict[int, int]) -> None:
        for place, index in landmarks.items():
            # Every conversation of an agent opens with the same system prompt.
            if place not in self._walked and self._known[place].role not in ("system", "developer"):
                self._walk(place, index, 1)
                self._walk(place, index, -1)

    def _from_opening(self, start: int) -> None:
        """Blind messages count once a known one follows them, or once the transcript has covered all that is known."""
        waiting = []
        for index, place in enumerate(range(start, len(self._known))):
            if index == len(self._sent) or (index and not self._adjoins(place - 1, place)):
                return
            seen = self._known[place]
            if not (could_be(seen, self._sent[index]) if seen.blind else self._stored[place] == self._words[index]):
                return
            waiting.append((place, index))
            if seen.turn_id or not seen.blind or place == len(self._known) - 1:
                for pair in waiting:
                    self._fill(*pair)
                waiting = []

    def _walk(self, place: int, index: int, step: int) -> None:
        self._walked.add(place)
        while self._adjoins(place, place + step) and 0 <= index + step < len(self._sent):
            place, index = place + step, index + step
            same = self._stored[place] == self._words[index] or self._filled.get(place) == index
            if place in self._walked or not (same or self._fill(place, index)):
                return
            self._walked.add(place)

    def _fill(self, place: int, index: int) -> bool:
        seen = self._known[place]
        free = seen.blind and place not in self._filled and index >= 0 and index not in self._taken
        if not (free and self._spare[self._words[index]] and could_be(seen, self._sent[index])):
            return False
        self._filled[place] = index
        self._taken.add(index)
        self._spare[self._words[index]] -= 1
        return True

    def _adjoins(self, one: int, other: int) -> bool:
        """A free position parts two conversations that have come to share a session."""
        inside = min(one, other) >= 0 and max(one, other) < len(self._known)
        return inside and abs(self._known[one].position - self._known[other].position) == 1


def _common_prefix(known: Sequence[str], sent: Sequence[str]) -> int:
    pairs = enumerate(zip(known, sent, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(known), len(sent)))


def _overlap(known: Sequence[str], sent: Sequence[str]) -> int:
    """The length of the longest end of `known` that begins `sent`, by the Knuth-Morris-Pratt prefix function."""
    joined = [*sent, None, *known[-len(sent) :]]
    border = [0] * len(joined)
    for index in range(1, len(joined)):
        length = border[index - 1]
        while length and joined[index] != joined[length]:
            length = border[length - 1]
        border[index] = length + (joined[index] == joined[length])
    return border[-1]
