"""The index of one space, in this process."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from stratamem._index.bm25 import saturation
from stratamem._index.documents import Document, Scope
from stratamem._index.dynamic_array import DynamicArray
from stratamem._index.features import LAYERS, NOWHERE, ROW, analyse, in_scope, label, place, said_in, speak_of
from stratamem._index.postings import Postings
from stratamem._index.vectors import Similarities, VectorStore
from stratamem._index.view import REACH, Corpus, Mentions, Pool, Probe, Statistics

_TURN = LAYERS["turn"]
_TURNS = Scope(layers=frozenset({"turn"}))
# A document's entries in the dictionaries below.
_BYTES_A_DOCUMENT = 250
_MIN_DEAD_ROWS = 32
_MAX_MASKS = 8
_BESIDE = np.array([step for step in range(-REACH, REACH + 1) if step])


class LocalIndex:
    """A `SpaceView` that is kept up to date one document at a time. The caller holds a lock around every use."""

    def __init__(self) -> None:
        self._rows = DynamicArray(ROW)
        self._alive = DynamicArray(np.bool_)
        self._text_hashes = DynamicArray(np.int64)
        self._row_of: dict[int, int] = {}
        self._turn_at: dict[int, int] = {}
        self._terms, self._facets, self._entities = Postings(), Postings(), Postings()
        # Apart, so that neither crowds the other out of the vector arm or shifts the other's average.
        self._turn_vectors, self._other_vectors = VectorStore(), VectorStore()
        self._unembedded: set[int] = set()
        self._speaker_names: dict[int, str] = {}
        self._turns_by_speaker: Counter[int] = Counter()
        self._count_by_layer = [0] * len(LAYERS)
        self._length_by_layer = [0] * len(LAYERS)
        self._days: Counter[int] = Counter()
        self._masks: dict[Scope, NDArray[np.bool_]] = {}

    def __len__(self) -> int:
        return len(self._row_of)

    @property
    def nbytes(self) -> int:
        """Roughly how much memory it holds."""
        parts = self._rows, self._terms, self._facets, self._entities, self._turn_vectors, self._other_vectors
        return sum(part.nbytes for part in parts) + len(self._rows) * _BYTES_A_DOCUMENT

    def put(self, documents: Sequence[Document]) -> None:
        """Insert documents, or replace those with the same keys. One whose text is unchanged keeps its vectors."""
        for document in documents:
            values, counts = analyse(document)
            vectors = None
            if (old := self._row_of.get(document.key)) is not None:
                if self._text_hashes.values[old] == hash(document.text):
                    vectors = self._vectors_for(old).get(old)
                self._drop(document.key)
            row = self._row_of[document.key] = len(self._rows)
            self._rows.append(values)
            self._alive.append(True)
            self._text_hashes.append(hash(document.text))
            self._terms.add(row, counts)
            self._facets.add(row, dict.fromkeys(document.facets, 1))
            self._entities.add(row, dict.fromkeys(document.entities, 1))
            if document.layer == "turn":
                if place(document) != NOWHERE:
                    self._turn_at[place(document)] = row
                if document.speaker is not None:
                    self._speaker_names[label(document.speaker)] = document.speaker
            self._tally(row, 1)
            self._unembedded.add(document.key)
            if vectors is not None:
                self.put_vectors(document.key, vectors)
        self._reclaim()

    def put_vectors(self, key: int, vectors: NDArray[np.floating]) -> None:
        """Give a document what `embed_document` made of its text. An unknown key is ignored."""
        if (row := self._row_of.get(key)) is not None:
            self._vectors_for(row).put(row, vectors)
            self._unembedded.discard(key)

    def remove(self, keys: Iterable[int]) -> None:
        """Drop documents. Unknown keys are ignored."""
        for key in keys:
            if key in self._row_of:
                self._drop(key)
        self._reclaim()

    def unembedded(self) -> list[int]:
        """The keys of the documents that have no vectors, newest first."""
        return sorted(self._unembedded, reverse=True)

    @property
    def unembedded_count(self) -> int:
        return len(self._unembedded)

    def speakers(self) -> frozenset[str]:
        return frozenset(self._speaker_names.values())

    def survey(
        self, terms: Sequence[str], entities: Sequence[str], scope: Scope, most: int
    ) -> tuple[Statistics, dict[str, Mentions]]:
        return self.statistics(terms), self.mentions(entities, scope, most)

    def statistics(self, terms: Sequence[str]) -> Statistics:
        rows, columns, _ = self._terms.find_all(terms)
        masks = self._allowed(_TURNS), self._alive.values
        frequencies = [np.bincount(columns[mask[rows]], minlength=len(terms)) for mask in masks]
        turns = self._count_by_layer[_TURN]
        return Statistics(
            turns=Corpus(turns, self._length_by_layer[_TURN] / max(turns, 1), frequencies[0]),
            everything=Corpus(len(self), sum(self._length_by_layer) / max(len(self), 1), frequencies[1]),
            first_day=min(self._days, default=0),
            last_day=max(self._days, default=0),
        )

    def mentions(self, entities: Sequence[str], scope: Scope, most: int) -> dict[str, Mentions]:
        known = [entity for entity in entities if entity in self._entities]
        if not known:
            return {}
        allowed = self._allowed(scope)
        found = {}
        for entity in known:
            rows = self._entities.find(entity)[0]
            rows = rows[allowed[rows]]
            if 0 < len(rows) <= most:
                facts = self._rows.values.take(rows)
                facts = facts[np.lexsort((-facts["key"], -facts["at"]))]
                found[entity] = Mentions(facts["key"].tolist(), facts["place"].tolist())
        return found

    def gather(self, probes: Sequence[Probe]) -> list[Pool]:
        return [self._gather(probe) for probe in probes]

    def nearest(self, vector: NDArray[np.float32], scope: Scope, depth: int) -> list[int]:
        """The keys that the vector arm of a probe gives, for a shard server."""
        store = self._turn_vectors if "turn" in scope.layers else self._other_vectors
        rows = store.nearest(vector, depth, self._allowed(scope)[store.ids])
        return list(self._rows.values["key"][rows].tolist())

    def similarities(self, vector: NDArray[np.float32], keys: Sequence[int], of_turns: bool) -> Similarities:
        """The `similarities` of a pool, for a shard server."""
        rows = np.array([self._row_of.get(key, -1) for key in keys], np.int64)
        return (self._turn_vectors if of_turns else self._other_vectors).similarities(vector, rows)

    def _gather(self, probe: Probe) -> Pool:
        table = self._rows.values
        of_turns = "turn" in probe.scope.layers
        store = self._turn_vectors if of_turns else self._other_vectors
        allowed = self._allowed(probe.scope)
        rows, columns, times = self._terms.find_all(probe.terms)
        inside = allowed[rows]
        rows, columns, counts = rows[inside], columns[inside], times[inside].astype(np.float32)

        gains = probe.weights[columns] * saturation(counts, table["length"][rows], probe.mean_length)
        words = np.bincount(rows, gains, len(table)).astype(np.float64, copy=False)
        chosen = np.zeros(len(table), np.bool_)
        chosen[self._best(words > 0, words, probe.depth)] = True
        if probe.vector is not None:
            chosen[store.nearest(probe.vector, probe.depth, allowed[store.ids])] = True
        if probe.said or probe.about:
            then = said_in(table, probe.said) | speak_of(table, probe.about)
            chosen[self._best(allowed & then, words + table["length"] * 1e-9, probe.depth)] = True
        chosen[_look_up(self._row_of, probe.keys)] = True
        chosen[_look_up(self._turn_at, probe.places)] = True
        chosen &= allowed
        if of_turns:
            around = table["place"][np.flatnonzero(chosen)][:, None] + _BESIDE
            chosen[_look_up(self._turn_at, around.ravel().tolist())] = True

        members = np.flatnonzero(chosen & allowed)
        pooled = chosen[rows]
        matrix = np.zeros((len(members), len(probe.terms)), np.float32)
        matrix[np.searchsorted(members, rows[pooled]), columns[pooled]] = counts[pooled]
        close = (
            Similarities.unknown(len(members)) if probe.vector is None else store.similarities(probe.vector, members)
        )
        return Pool(table.take(members), matrix, close)

    def _allowed(self, scope: Scope) -> NDArray[np.bool_]:
        """Most recalls share a few scopes, so their masks are kept until the next change."""
        if scope not in self._masks:
            if len(self._masks) == _MAX_MASKS:
                self._masks.clear()
            self._masks[scope] = self._mask(scope)
        return self._masks[scope]

    def _mask(self, scope: Scope) -> NDArray[np.bool_]:
        allowed: NDArray[np.bool_] = in_scope(self._rows.values, scope) & self._alive.values
        for facet in scope.facets:
            has = np.zeros(len(allowed), np.bool_)
            has[self._facets.find(facet)[0]] = True
            allowed &= has
        return allowed

    def _best(self, among: NDArray[np.bool_], scores: NDArray[np.float64], count: int) -> NDArray[np.intp]:
        rows = np.flatnonzero(among)
        if len(rows) > count:
            rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
            rows = rows[np.lexsort((self._rows.values["key"][rows], scores[rows]))[-count:]]
        return rows

    def _vectors_for(self, row: int) -> VectorStore:
        return self._turn_vectors if self._rows.values["layer"][row] == _TURN else self._other_vectors

    def _tally(self, row: int, change: int) -> None:
        values = self._rows.values[row]
        layer, day, speaker = int(values["layer"]), int(values["day"]), int(values["speaker"])
        self._count_by_layer[layer] += change
        self._length_by_layer[layer] += change * int(values["length"])
        self._days[day] += change
        if not self._days[day]:
            del self._days[day]
        if layer == _TURN and speaker:
            self._turns_by_speaker[speaker] += change
            if not self._turns_by_speaker[speaker]:
                del self._turns_by_speaker[speaker], self._speaker_names[speaker]

    def _drop(self, key: int) -> None:
        row = self._row_of.pop(key)
        self._alive.values[row] = False
        self._vectors_for(row).remove(row)
        self._unembedded.discard(key)
        self._tally(row, -1)
        where = int(self._rows.values["place"][row])
        if self._turn_at.get(where) == row:
            del self._turn_at[where]

    def _reclaim(self) -> None:
        self._masks.clear()
        if len(self._rows) - len(self) <= max(len(self), _MIN_DEAD_ROWS):
            return
        alive = self._alive.values
        new_rows = np.where(alive, np.cumsum(alive) - 1, -1)
        for numbered in (self._terms, self._facets, self._entities, self._turn_vectors, self._other_vectors):
            numbered.renumber(new_rows)
        for column in (self._rows, self._text_hashes, self._alive):
            column.keep(alive)
        moved = new_rows.tolist()
        self._row_of = {key: moved[row] for key, row in self._row_of.items()}
        self._turn_at = {where: moved[row] for where, row in self._turn_at.items()}


def _look_up(rows: dict[int, int], names: Iterable[int]) -> list[int]:
    return [row for row in map(rows.get, names) if row is not None]
