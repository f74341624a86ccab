"""Compares a file's conversation with a stored session.

The engine says which messages have the same words. Several files may share a session, though, and another file's
"yes" is another "yes". So equal words count only with an equal time, or with equal messages around them.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from stratamem._pipeline.capture.dedup import Sent, match
from stratamem._schemas.lookup import Seen
from stratamem._store import clock
from stratamem_services.importers.load.ids import Session


class Comparison:
    def __init__(self, session: Session, session_id: str, known: list[Seen], fingerprints: list[list[str]]) -> None:
        self.session_id = session_id
        self.known = known
        self._session = session
        self._fingerprints = fingerprints
        had = {each.fingerprint for each in known}
        self._words = [next((own for own in forms if own in had), None) for forms in fingerprints]
        # The name of such a session has its times already, as they read in UTC.
        timed = not (session.plain and session.unnamed)
        self._times = [clock.to_micros(each.at) if each.at and timed else None for each in session.messages]
        self._unmet = list(self._parts())
        self._alike = self._match()
        self.matched = len(self._alike)
        self._all_there = self.matched == sum(map(bool, fingerprints))

    def _match(self) -> dict[int, Seen]:
        said = {(word, at) for word, at in zip(self._words, self._times, strict=True) if at is not None}
        timed: Counter[tuple[str | None, int | None]] = Counter(
            pair for each in self.known if (pair := (each.fingerprint, each.at)) in said
        )
        timeless = {each.fingerprint for each in self.known if each.at is None}
        known = [
            replace(
                each,
                key=place,
                fingerprint=f"{each.fingerprint}@{each.at}"
                if (each.fingerprint, each.at) in timed
                else each.fingerprint,
            )
            for place, each in enumerate(self.known)
        ]
        sent = {}
        for index, (message, word, at) in enumerate(zip(self._session.messages, self._words, self._times, strict=True)):
            if forms := self._fingerprints[index]:
                by_words = at is None or (word in timeless and timed[word, at] <= 0)
                timed[word, at] -= 1
                forms = forms if by_words else [f"{word or forms[0]}@{at}"]
                sent[index] = Sent(forms, message.content, message.role, message.id, at)
        found = match(known, list(sent.values()), windows=False)
        return {index: self.known[seen.key] for index, seen in zip(sent, found, strict=True) if seen}

    @property
    def is_a_version(self) -> bool:
        """One of the two has all that the other has, and not only by the places of blind messages."""
        told = [each for each in self._alike.values() if each.turn_id or not each.blind]
        return bool(told) and (self._all_there or self.matched == len(self.known))

    def same_messages(self) -> dict[int, Seen]:
        """By their index in the file. Of plain JSON without times, only those that have lost words."""
        pairs = set(pairwise(each.fingerprint for each in self.known))
        starts = {part[0].fingerprint for part in self._parts()}
        places = {(each.fingerprint, (each.message_id or "").rpartition("-")[2]) for each in self.known}
        words = [None, *self._words, None]

        def is_same(index: int, seen: Seen) -> bool:
            if seen.blind or (self._times[index] is not None and seen.at is not None):
                return True
            before, word, after = words[index : index + 3]
            beside = (before, word) in pairs or (word, after) in pairs
            if _lost_words(seen):
                return beside or not index or self._all_there or 2 * self.matched >= len(self.known)
            in_place = (word, str(index)) in places and index - 1 in self._alike if index else word in starts
            return not self._session.plain and (beside or in_place or self.is_a_version)

        return {index: seen for index, seen in self._alike.items() if is_same(index, seen)}

    def continued(self, same: dict[int, Seen], done: int) -> Iterator[dict[int, Seen]]:
        """What each earlier import holds of the file, if it is all of that import and starts the file or goes on.

        Each import is given once, however often this is called.
        """
        for part in list(self._unmet):
            walks = (self._walk(part, start, same) for start in dict.fromkeys((done, 0)))
            if found := next(filter(None, walks), None):
                done = max(done, max(found) + 1)
                self._unmet.remove(part)
                yield found

    def _walk(self, part: Sequence[Seen], index: int, same: dict[int, Seen]) -> dict[int, Seen]:
        found: dict[int, Seen] = {}
        place, any_whole = 0, not all(map(_lost_words, part))
        while place < len(part) and index < len(self._words):
            seen, at = part[place], self._times[index]
            in_time = at is None or seen.at in (None, at)
            if same.get(index) is seen or (seen.fingerprint in self._fingerprints[index] and in_time):
                found[index], index, place = seen, index + 1, place + 1
            elif not self._fingerprints[index] or (index in same and _lost_words(same[index])):
                index += 1
            elif _lost_words(seen) and (found or any_whole):
                place += 1
            else:
                return {}
        return found

    def _parts(self) -> Iterator[list[Seen]]:
        """The ids that one import gives its messages differ only after their last hyphen."""
        return (list(part) for _, part in groupby(self.known, lambda each: (each.message_id or "").rpartition("-")[0]))


def _lost_words(seen: Seen) -> bool:
    return seen.cut or seen.blind or not seen.turn_id
