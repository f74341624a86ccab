"""Answers an importer's questions, so that it tells messages apart by the engine's own rule."""

from stratamem._pipeline.capture.filters import screen
from stratamem._pipeline.capture.recognition import as_sent
from stratamem._schemas.lookup import KnownMessage, Lookup, LookupRequest, Seen
from stratamem._schemas.requests import AddRequest
from stratamem._schemas.settings import CaptureSettings
from stratamem._store import sessions, tombstones
from stratamem._store.spaces import SpaceReader
from stratamem._store.tombstones import Tombstone


def look_up(space: SpaceReader, request: LookupRequest, settings: CaptureSettings) -> Lookup:
    ledgers = [space, *sessions.merged_in(space)]
    known: list[Seen] = []
    fingerprints: list[list[str]] = [[] for _ in request.messages]
    if (session_id := request.session_id) and request.messages:
        adding = AddRequest(user_id=request.user_id, session_id=session_id, messages=request.messages)
        for each in screen(adding, settings, str):
            fingerprints[each.index] = list(as_sent(ledgers, session_id, each).fingerprints)
    elif session_id:
        known = sessions.with_current_fingerprints(space, session_id, sessions.seen(space, session_id, ledgers[1:]))
    notes = [Tombstone(version) for version in request.note_versions]
    return Lookup(
        session_ids=sorted({name for ledger in ledgers for name in sessions.known_among(ledger, request.session_ids)}),
        note_versions=sorted({note.id for ledger in ledgers for note in tombstones.known(ledger, notes)}),
        known=[KnownMessage.model_validate(each) for each in known],
        fingerprints=fingerprints,
    )
