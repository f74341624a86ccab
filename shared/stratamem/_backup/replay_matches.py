"""Finds the stored turns and notes that a ledger's hashes stand for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from stratamem._backup.erasure_log import Erasure, KnownSpace
from stratamem._store import memories, sentence_cuts, sessions
from stratamem._store.records import GAP, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter

_BATCH = 2000


@dataclass(frozen=True, slots=True)
class NewErasures:
    """What one space of the ledger has forgotten, and the store has not."""

    known: KnownSpace
    hashes: SpaceReader
    """Only for its keyed hashes: its connection is closed."""
    erasures: list[Erasure]
    cuts: dict[str, list[sentence_cuts.Span]]


def families(known: Sequence[KnownSpace], merges: Sequence[tuple[int, int]]) -> Iterator[list[KnownSpace]]:
    """The spaces that may have held the same messages: merged ones, and those that one user had under several ids."""
    sharing: defaultdict[int | str, list[KnownSpace]] = defaultdict(list)
    for space in known:
        sharing[space.id].append(space)
        sharing[space.handle].append(space)
    merged: defaultdict[int, list[int]] = defaultdict(list)
    for source, target in merges:
        merged[source].append(target)
        merged[target].append(source)
    met: set[KnownSpace] = set()
    for first in known:
        family = [] if first in met else [first]
        met.add(first)
        for space in family:
            links: list[int | str] = [space.handle, *merged[space.id]]
            kin = {other for link in links for other in sharing[link]} - met
            met |= kin
            family += kin
        if family:
            yield family


def forgotten(space: SpaceWriter, news: Sequence[NewErasures]) -> tuple[list[Record], list[Record]]:
    """The turns and notes that must go, and the other turns, unsaved, that have now been cut."""
    cutting = [each for each in news if each.cuts]
    erasing = [(each, {entry.fingerprint for entry in each.erasures}) for each in news if each.erasures]
    candidates: defaultdict[tuple[int, str | None], list[Record]] = defaultdict(list)
    shortened = []
    for record in _messages(space) if cutting or erasing else ():
        texts = [record.text] if record.written else _cut(space, record, cutting)
        if len(texts) > 1:
            shortened.append(record)
        for each, fingerprints in erasing:
            moved = each.known.id != space.space_id
            for form in _forms(each.hashes, record, texts if moved else texts[:1]):
                if form.fingerprint in fingerprints:
                    candidates[each.known.id, sessions.identity_of(each.hashes, form)].append(record)
                    if moved and record.written:
                        # A merge gives a note another id if its own is taken.
                        candidates[each.known.id, form.fingerprint].append(record)
    gone: dict[int, Record] = {}
    for each, _ in erasing:
        for entry in each.erasures:
            alike = candidates[each.known.id, entry.identity] or candidates[each.known.id, entry.fingerprint]
            # One request may hold the same words twice, and then only the place tells which of them was forgotten.
            placed = [record for record in alike if record.position == entry.position]
            gone |= {record.key: record for record in placed or alike}
    return list(gone.values()), [turn for turn in shortened if turn.key not in gone]


def _forms(ledger: SpaceReader, record: Record, texts: Sequence[str]) -> list[Record]:
    """A merge gives a turn a new fingerprint, from whichever text it has then, and a forget renews an outdated one."""
    if record.written:
        return [record]
    forms = sessions.fingerprints(ledger, record.session_id, record.role, record.speaker, texts)
    forms.append(str(record.fingerprint))
    if GAP in record.text:
        forms.append(sessions.unknown_words(ledger, record.session_id, record.role))
    return [replace(record, fingerprint=fingerprint) for fingerprint in dict.fromkeys(forms)]


def _cut(space: SpaceWriter, turn: Record, news: Sequence[NewErasures]) -> list[str]:
    """Cuts the turn, and gives each text that it has had."""
    texts = [turn.text]
    while spans := [span for each in news for span in each.cuts.get(each.hashes.digest("cut", turn.id, turn.text), ())]:
        sentence_cuts.cut(space, turn, spans)
        if turn.text in texts:
            break
        texts.append(turn.text)
    return texts


def _messages(space: SpaceReader) -> Iterator[Record]:
    for layer in ("turn", "fact"):
        for records in memories.in_batches(space, layer, _BATCH):
            yield from (record for record in records if record.fingerprint)
