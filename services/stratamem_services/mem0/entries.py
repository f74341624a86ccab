"""What Mem0 calls a memory: a fact, a note, or what is left over of a user's message."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from stratamem._contract.requests import ListRequest
from stratamem._store import claims, clock, memories
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader
from stratamem._text.excerpts import Span
from stratamem_services.mem0.filters import Selection
from stratamem_services.mem0.leftovers import joined, leftover

# A leftover has an id apart from its turn's, so that the note that an update makes of it can keep that id.
_LEFTOVER = "said_"
_BATCH = 1000


@dataclass(frozen=True, slots=True)
class Entry:
    record: Record
    spans: list[Span] = field(default_factory=list)
    """For a turn, the sentences that are left over."""

    @property
    def is_leftover(self) -> bool:
        return self.record.layer == "turn"

    @property
    def id(self) -> str:
        return _LEFTOVER + self.record.id if self.is_leftover else self.record.id

    @property
    def text(self) -> str:
        return joined(self.record.text, self.spans) if self.is_leftover else self.record.text


def readable(record: Record) -> bool:
    return not record.held and (record.expires_at is None or record.expires_at > clock.now())


def current(record: Record) -> bool:
    return readable(record) and record.valid_to is None


def entries_of(space: SpaceReader, records: Iterable[Record]) -> list[Entry]:
    """In their order, those of the records that are memories to Mem0."""
    kept = [r for r in records if readable(r) and (r.layer == "fact" or (r.layer, r.role) == ("turn", "user"))]
    quotes: defaultdict[int, list[str]] = defaultdict(list)
    for claim in claims.of_turns(space, [record.key for record in kept if record.layer == "turn"]):
        if claim.fact_key is not None:
            quotes[claim.turn_key].append(claim.body["quote"])
    entries = (Entry(r, leftover(r.text, quotes[r.key]) if r.layer == "turn" else []) for r in kept)
    return [entry for entry in entries if entry.spans or not entry.is_leftover]


def by_id(space: SpaceReader, entry_id: str) -> Entry | None:
    records = memories.by_ids(space, [entry_id, entry_id.removeprefix(_LEFTOVER)])
    return next((entry for entry in entries_of(space, records) if entry.id == entry_id), None)


def facts_of(space: SpaceReader, turns: Sequence[Record]) -> defaultdict[int, list[Record]]:
    """By the key of each turn, the facts that it states, superseded ones too."""
    links = dict.fromkeys((c.turn_key, c.fact_key) for c in claims.of_turns(space, [turn.key for turn in turns]))
    facts = memories.by_keys(space, (fact_key for _, fact_key in links if fact_key))
    found: defaultdict[int, list[Record]] = defaultdict(list)
    for turn_key, fact_key in links:
        if fact_key in facts:
            found[turn_key].append(facts[fact_key])
    return found


def covered(space: SpaceReader, selection: Selection, **which: object) -> Iterator[list[Record]]:
    """Batches of the records that the selection covers, newest first. `which` are fields of `ListRequest`."""
    request = ListRequest(user_id=selection.user_id, order="newest", limit=_BATCH).model_copy(update=which)
    while records := memories.page(space, request):
        yield [record for record in records if selection.covers(record)]
        request = request.model_copy(update={"cursor": str(records[-1].key)})
