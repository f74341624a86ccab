"""Takes out of a space's pieces whatever would let an archive's holder test a guess at forgotten text.

An importer derives ids from the text of whole conversations. So once a space has lost any words, such message ids
are left out, and such a session is renamed after a turn that the archive holds anyway. One with no turn
left is told only by marks, as an erased space is.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from stratamem._archive.snapshot import Piece, holdings
from stratamem._schemas.claims import ClaimBody
from stratamem._schemas.fields import MAX_NAME_CHARS
from stratamem._store import memories, sessions, tombstones
from stratamem._store.claims import StoredClaim
from stratamem._store.filter_labels import facets_of
from stratamem._store.records import GAP, Record
from stratamem._store.spaces import SpaceReader
from stratamem._store.summaries import SessionRecord
from stratamem._store.tombstones import Tombstone
from stratamem._text import import_ids

_SUFFIX_CHARS = 20


def portable_contents(space: SpaceReader) -> Iterator[Piece]:
    portable = _Portable(space)
    yield from portable.forgotten(space)
    yield from filter(None, map(portable.piece, holdings(space)))


class _Portable:
    def __init__(self, space: SpaceReader) -> None:
        self._lost_words = tombstones.any_words_lost(space)
        self._names = _new_names(space) if self._lost_words else {}
        self._facets = {_facet(old): _facet(new) for old, new in self._names.items()}
        self._cut: set[str] = set()

    def forgotten(self, space: SpaceReader) -> list[Tombstone]:
        named: list[Tombstone] = []
        nameless: list[Tombstone] = []
        for each in tombstones.every(space):
            session_id = each.session_id and self._names.get(each.session_id, each.session_id)
            if each.session_id and self._is_gone(each.session_id):
                nameless.append(each)
            else:
                message_id = import_ids.safe_message_id(each.message_id, whole=False)
                named.append(replace(each, session_id=session_id, message_id=message_id))
        erased = map(tombstones.own_marks, (space, *sessions.merged_in(space)))
        marks = tombstones.marks_of(nameless).union(*erased) - {each.id for each in named}
        return tombstones.in_order([*named, *map(Tombstone, marks)])

    def _is_gone(self, session_id: str) -> bool:
        """Its name is a digest of its text, and it has no turn to be renamed after."""
        return session_id not in self._names and bool(import_ids.session_stem(session_id))

    def piece(self, piece: Piece) -> Piece | None:
        """None for a piece that is left out."""
        if isinstance(piece, Record) and piece.layer == "turn":
            piece = replace(piece, fingerprint=None)
        if not self._lost_words:
            return piece
        if isinstance(piece, Record):
            return self._record(piece)
        if isinstance(piece, StoredClaim):
            return replace(piece, body=self._claim(piece.body))
        if isinstance(piece, SessionRecord):
            name = self._names.get(piece.session_id, piece.session_id)
            return None if self._is_gone(piece.session_id) else replace(piece, session_id=name)
        return piece

    def _record(self, record: Record) -> Record:
        if record.layer == "turn" and GAP in record.text:
            self._cut.add(record.id)
        return replace(
            record,
            session_id=record.session_id and self._names.get(record.session_id, record.session_id),
            message_id=self._message_id(record.id, record.message_id),
            sources=[[t, self._names.get(s, s), self._message_id(t, m)] for t, s, m in record.sources],
            facets=sorted(self._facets.get(facet, facet) for facet in record.facets),
            claim=self._claim(record.claim),
            corrected_from=self._claim(record.corrected_from),
        )

    def _claim(self, claim: ClaimBody) -> ClaimBody:
        supports = [
            {**each, "message_id": self._message_id(each["turn_id"], each["message_id"])}
            for each in claim.get("supports", ())
        ]
        return {**claim, "supports": supports} if supports else claim

    def _message_id(self, turn_id: str, message_id: str | None) -> str | None:
        return import_ids.safe_message_id(message_id, whole=turn_id not in self._cut)


def _facet(session_id: str) -> str:
    return facets_of(session_id, None, [], {})[0]


def _new_names(space: SpaceReader) -> dict[str, str]:
    names = {}
    alike: Counter[str] = Counter()
    for session_id in sessions.oldest_first(space):
        if stem := import_ids.session_stem(session_id):
            # Brackets may stand for a cut or a redaction, and then the file has other words.
            turns = (each for each in memories.of_session(space, session_id) if each.layer == "turn")
            longest = max((turn.text for turn in turns if "[" not in turn.text), key=lambda t: (len(t), t), default="")
            name = stem[-(MAX_NAME_CHARS - _SUFFIX_CHARS) :] + import_ids.landmark(longest)
            alike[name] += 1
            names[session_id] = f"{name}.{alike[name]}"
    return names
