"""Tells which messages of a request the session has had, and which must stay out although it has no turn of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from stratamem._pipeline.capture.dedup import Sent, could_be, is_guess, match
from stratamem._pipeline.capture.filters import Screened, Screening
from stratamem._schemas.lookup import Seen
from stratamem._store import clock, memories, sessions, tombstones
from stratamem._store.records import new_id
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tombstones import Tombstone
from stratamem._text import message_marks
from stratamem._text.message_marks import QUARTER_HOUR

FORGOTTEN = "forgotten"
MAYBE_FORGOTTEN = "maybe_forgotten"
"""An archive has nothing of a forgotten message's words, so a new one in its place cannot be told from it."""

_ANSWER_CHARS = 80
_ASKS = re.compile("[?？]")


@dataclass(slots=True)
class Incoming:
    screened: Screened
    sent: Sent
    seen: Seen | None = None
    """The earlier message that this one is."""
    barred: str | None = None
    """Why it may not become a new turn."""

    @property
    def is_guess(self) -> bool:
        if self.seen is None:
            return self.barred == MAYBE_FORGOTTEN
        return self.barred != FORGOTTEN and is_guess(self.seen, self.sent.id, self.sent.at)

    @property
    def left_out(self) -> str | None:
        """Why no turn holds it."""
        if self.seen is None:
            return self.barred
        return None if self.seen.turn_id else MAYBE_FORGOTTEN if self.is_guess else FORGOTTEN


def recognise(space: SpaceWriter, screening: Screening, position: int) -> list[Incoming]:
    """`position` is the session's next free one."""
    session_id, mode = screening.request.session_id, screening.request.mode
    ledgers = [space, *sessions.merged_in(space)]
    incoming = [Incoming(each, as_sent(ledgers, session_id, each)) for each in screening]
    if mode == "transcript":
        known = sessions.seen(space, session_id, ledgers[1:]) or _erased_opening(space, session_id, incoming)
        _match_transcript(space, session_id, known, incoming)
        _renew_answer(space, incoming)
    else:
        _match_blind_by_time(space, session_id, incoming)
        _bar_off_record_replies(space, screening, position, incoming)
    _bar_marked(space, session_id, incoming)
    forgotten = _forgotten(ledgers, session_id, incoming)
    for item in incoming:
        item.barred = FORGOTTEN if item.screened.index in forgotten else item.barred
    return incoming


def as_sent(ledgers: Sequence[SpaceReader], session_id: str, screened: Screened) -> Sent:
    """A fingerprint is keyed to its space, so a message has some for its own and for each that was merged into it."""
    message, texts = screened.message, screened.texts
    fingerprints = [
        own
        for ledger in ledgers
        for own in sessions.fingerprints(ledger, session_id, message.role, message.name, texts)
    ]
    at = clock.to_micros(message.at) if message.at else None
    return Sent(fingerprints, screened.text, message.role, message.id, at)


def _bar_off_record_replies(space: SpaceReader, screening: Screening, position: int, incoming: list[Incoming]) -> None:
    """Nothing is kept of such a message to compare a reply with, so one that comes without it goes whatever it says."""
    opening = len(list(takewhile(lambda message: message.role != "user", screening.request.messages)))
    replies = [item for item in incoming if item.screened.index < opening and item.sent.role in ("assistant", "tool")]
    if replies and sessions.is_off_record(space, screening.request.session_id, position):
        for item in replies:
            item.barred = "off_record"


def _bar_marked(space: SpaceReader, session_id: str, incoming: list[Incoming]) -> None:
    """An erased user may have started over with the same ids, so even these are not sure."""
    marks = [message_marks.of_message(session_id, (item.sent.role, item.sent.id, item.sent.at)) for item in incoming]
    known = tombstones.marks_among(space, (mark for own in marks for mark in own))
    for item, own in zip(incoming, marks, strict=True):
        if not known.isdisjoint(own):
            item.barred = MAYBE_FORGOTTEN


def _erased_opening(space: SpaceWriter, session_id: str, incoming: list[Incoming]) -> list[Seen]:
    """Where a session's first transcript opens like a conversation that was erased elsewhere, enter its places."""
    roles = [item.screened.message.role for item in incoming]
    outlines = list(message_marks.outlines(session_id, roles))
    known = tombstones.marks_among(space, outlines)
    count = max((count for count, mark in enumerate(outlines, 1) if mark in known), default=0)
    if not count:
        return []
    tombstones.add(space, [Tombstone(new_id("turn"), session_id, place, role=roles[place]) for place in range(count)])
    return sessions.seen(space, session_id)


def _forgotten(ledgers: Sequence[SpaceReader], session_id: str, incoming: list[Incoming]) -> set[int]:
    """The indexes of the messages that a ledger has by their id or their time."""
    indexes: set[int] = set()
    for ledger in ledgers:
        identities = [
            (sessions.identity(ledger, fingerprint, sent.id, sent.at), item.screened.index)
            for item in incoming
            if (sent := item.sent).id or sent.at is not None
            for fingerprint in (
                *sent.fingerprints,
                *([sessions.unknown_words(ledger, session_id, sent.role)] if sent.id else []),
            )
        ]
        known = sessions.forgotten(ledger, [identity for identity, _ in identities])
        indexes |= {index for identity, index in identities if identity in known}
    return indexes


def _match_blind_by_time(space: SpaceReader, session_id: str, incoming: list[Incoming]) -> None:
    """Only a time that no other message of the session has, and that is no mere date in some zone."""
    timed = [item for item in incoming if not item.sent.id and item.sent.at]
    if not timed or not sessions.any_blind(space, session_id, {item.sent.role for item in timed}):
        return
    known = sessions.seen(space, session_id)
    known_times, sent_times = Counter(each.at for each in known), Counter(item.sent.at for item in incoming)
    blind = {each.at: each for each in known if each.blind and known_times[each.at] == sent_times[each.at] == 1}
    # A round time is no mere date if the session's clock gave others in the minutes around it.
    precise = {at // QUARTER_HOUR + side for at in known_times if at and at % QUARTER_HOUR for side in (0, 1)}
    for item in timed:
        at = item.sent.at or 0
        if at // QUARTER_HOUR in precise and (seen := blind.get(at)) and could_be(seen, item.sent):
            item.seen = seen


def _match_transcript(space: SpaceWriter, session_id: str, known: list[Seen], incoming: list[Incoming]) -> None:
    sent = [item.sent for item in incoming]
    fingerprints, had = {own for each in sent for own in each.fingerprints}, {each.fingerprint for each in known}
    # Only a turn that nothing sent matches can have an outdated fingerprint that matters. A trimmed history leaves
    # many, so the search is as long as the request.
    if any(had.isdisjoint(each.fingerprints) for each in sent):
        unmatched = [each for each in known if each.turn_id and each.fingerprint not in fingerprints]
        suspects = list(dict.fromkeys([*unmatched[: len(sent)], *unmatched[-len(sent) :]]))
        current = {each.key: each for each in sessions.with_current_fingerprints(space, session_id, suspects)}
        known = [current.get(each.key, each) for each in known]
    # A client may stamp the whole transcript anew each time that it sends it.
    if any(each.turn_id for each in known) and {each.at for each in known}.isdisjoint(each.at for each in sent):
        sent = [replace(each, at=None) for each in sent]
    for item, seen in zip(incoming, match(known, sent), strict=True):
        item.seen = seen
        if seen and seen.blind and not seen.turn_id:
            sessions.learn(space, session_id, seen.position, item.sent.fingerprints[0])


def _renew_answer(space: SpaceReader, incoming: list[Incoming]) -> None:
    """The same "Yes." says something else after a new question, where the talk goes on from there."""
    last = max((index for index, item in enumerate(incoming) if item.seen), default=0)
    if not last or incoming[last - 1].seen or not _may_answer(incoming[last].screened, incoming[last - 1].screened):
        return
    seen = incoming[last].seen
    turn = memories.by_keys(space, [seen.key]).get(seen.key) if seen else None
    # One that was forgotten, whole or in part, must not come back this way.
    if turn and sessions.is_whole(space, turn):
        incoming[last].seen = None


def _may_answer(reply: Screened, question: Screened) -> bool:
    roles = question.message.role, reply.message.role
    return roles == ("assistant", "user") and len(reply.text) <= _ANSWER_CHARS and bool(_ASKS.search(question.text))
