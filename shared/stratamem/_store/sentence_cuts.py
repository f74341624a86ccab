"""Cuts sentences out of turns, and keeps a ledger from which an older copy of a turn can be cut the same way."""

from collections.abc import Iterable

from sqlalchemy import select

from stratamem._store import sessions
from stratamem._store.records import GAP, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import cuts

Span = tuple[int, int]


def cut(space: SpaceWriter, turn: Record, spans: Iterable[Span]) -> None:
    """The spans may overlap. The turn is changed, and left to the caller to save."""
    places = sorted(spans)
    text = _without(turn.text, places)
    if text != turn.text:
        before = _mark(space, turn.id, turn.text)
        space.delete(cuts, "before", [before])
        space.insert(cuts, [{"before": before, "spans": places}])
        turn.fingerprint = sessions.current_fingerprint(space, turn)
        turn.text = text


def replayed(space: SpaceReader, turn_id: str, text: str) -> str:
    """An older text of a turn, after every cut that this space has made in it."""
    met = set()
    while (before := _mark(space, turn_id, text)) not in met:
        met.add(before)
        if places := space.connection.scalar(select(cuts.c.spans).where(space.owns(cuts), cuts.c.before == before)):
            text = _without(text, places)
    return text


def _mark(space: SpaceReader, turn_id: str, text: str) -> str:
    return space.digest("cut", turn_id, text)


def _without(text: str, places: Iterable[Span]) -> str:
    kept, position = [], 0
    for start, end in places:
        if start >= position:
            kept += [text[position:start], GAP]
        position = max(position, end)
    return "".join([*kept, text[position:]])
