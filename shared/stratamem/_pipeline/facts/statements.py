"""Reads a space as statements: facts, notes and the leftovers of a user's messages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from stratamem._pipeline.facts.unextracted_text import joined, leftover
from stratamem._schemas.requests import ListRequest
from stratamem._schemas.statements import LEFTOVER, Selection, Statement
from stratamem._store import claims, clock, history, memories
from stratamem._store.filter_labels import facets_of
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader
from stratamem._text.excerpts import Span, headline

_BATCH = 1000


class Stated(NamedTuple):
    record: Record
    spans: list[Span]
    """For a turn, the sentences that are left over."""

    @property
    def id(self) -> str:
        return LEFTOVER + self.record.id if self.spans else self.record.id

    @property
    def text(self) -> str:
        return joined(self.record.text, self.spans) if self.spans else self.record.text


def by_ids(space: SpaceReader, selection: Selection, ids: Sequence[str]) -> list[Stated]:
    records = memories.by_ids(space, list({*ids, *(each.removeprefix(LEFTOVER) for each in ids)}))
    found = {each.id: each for each in _stated(space, _selected(records, selection))}
    return [found[each] for each in ids if each in found]


def leftover_of(space: SpaceReader, user_id: str, statement_id: str) -> Stated | None:
    if not statement_id.startswith(LEFTOVER) or memories.by_id(space, statement_id):
        return None
    return next(iter(by_ids(space, Selection(user_id=user_id), [statement_id])), None)


def made_of(space: SpaceReader, ids: Sequence[str]) -> list[Stated]:
    """What still holds of these turns or notes, in their order."""
    records = sorted(memories.by_ids(space, ids), key=lambda record: record.key)
    keys: defaultdict[int, list[int]] = defaultdict(list)
    for claim in claims.of_turns(space, [record.key for record in records]):
        keys[claim.turn_key] += [claim.fact_key] if claim.fact_key else []
    known = memories.by_keys(space, (key for each in keys.values() for key in each)) | {r.key: r for r in records}
    ordered = dict.fromkeys(key for record in records for key in (*keys[record.key], record.key))
    return _stated(space, (known[key] for key in ordered if key in known and known[key].valid_to is None))


def page(space: SpaceReader, selection: Selection, offset: int, limit: int) -> tuple[int, list[Stated]]:
    count, shown = 0, list[Stated]()
    for records in selected(space, selection):
        found = _stated(space, records)
        shown += found[max(0, offset - count) : max(0, offset + limit - count)]
        count += len(found)
    return count, shown


def selected(space: SpaceReader, selection: Selection, **which: object) -> Iterator[list[Record]]:
    """Batches of the selection's records, newest first. `which` are fields of `ListRequest`."""
    request = ListRequest(user_id=selection.user_id, order="newest", limit=_BATCH).model_copy(update=which)
    while records := memories.page(space, request):
        yield _selected(records, selection)
        request = request.model_copy(update={"cursor": str(records[-1].key)})


def shown(space: SpaceReader, stated: Sequence[Stated]) -> list[Statement]:
    records = [each.record for each in stated]
    changed, ends = history.last_changed(space, [record.key for record in records]), claims.turns_end(space, records)
    statements = []
    for each, record in zip(stated, records, strict=True):
        end = min(filter(None, (record.expires_at, ends.get(record.key))), default=None)
        fields = record.public_fields() | {"id": each.id, "expires_at": end and clock.to_datetime(end)}
        if each.spans:
            fields |= {"text": each.text, "summary": headline(each.text)}
        statements.append(Statement(**fields, changed_at=clock.to_datetime(changed.get(record.key, record.at))))
    return statements


def _selected(records: Iterable[Record], selection: Selection) -> list[Record]:
    facets = set(facets_of(selection.session_id, selection.agent_id, selection.tags, selection.metadata))
    return [
        record
        for record in records
        if facets.issubset(record.facets)
        and (selection.since is None or record.at >= clock.to_micros(selection.since))
        and (selection.until is None or record.at <= clock.to_micros(selection.until))
    ]


def _stated(space: SpaceReader, records: Iterable[Record]) -> list[Stated]:
    now = clock.now()
    readable = (r for r in records if not r.held and (r.expires_at is None or r.expires_at > now))
    kept = [r for r in readable if r.layer == "fact" or (r.layer, r.role) == ("turn", "user")]
    quotes: defaultdict[int, list[str]] = defaultdict(list)
    for claim in claims.of_turns(space, [record.key for record in kept if record.layer == "turn"]):
        if claim.fact_key is not None:
            quotes[claim.turn_key].append(claim.body["quote"])
    stated = (Stated(r, leftover(r.text, quotes[r.key]) if r.layer == "turn" else []) for r in kept)
    return [each for each in stated if each.spans or each.record.layer == "fact"]
