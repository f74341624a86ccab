"""An exhaustive FAISS index, in 8-bit integers, of documents that each have several vectors."""

from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from stratamem._index.dynamic_array import DynamicArray

_SLOT = np.dtype(
    [("id", np.int64), ("start", np.int64), ("count", np.int64), ("step", np.float32), ("alive", np.bool_)], align=True
)
# The mean of a few vectors is mostly those vectors, so it is drawn towards zero as if by this many more.
_IMAGINED_DOCUMENTS = 30
# 127 stands for this many times the usual size of a component. That puts a cosine within about 0.002 of the true one.
_RANGE = 7


@dataclass(frozen=True, slots=True)
class Similarities:
    """How close some documents are to a query. A document without vectors has NaN, and passage -1."""

    whole: NDArray[np.float32]
    """The cosine of the text as a whole."""
    best: NDArray[np.float32]
    """The best cosine of the whole or any passage."""
    passage: NDArray[np.int64]
    """The number of the closest passage."""
    usual: NDArray[np.float32]
    """The cosine of the text with the store's average document: a text that is like all others is like any query."""
    background: float
    """The cosine of the query with the store's average document."""

    @classmethod
    def unknown(cls, count: int) -> "Similarities":
        whole, best, usual = np.full((3, count), np.nan, np.float32)
        return cls(whole, best, np.full(count, -1), usual, 0.0)


class VectorStore:
    """Holds what `embed_document` gives, under small ids of the owner's choice. Not safe for concurrent use."""

    def __init__(self) -> None:
        self._index: Any = None
        self._slots = DynamicArray(_SLOT)
        self._slot_of = DynamicArray(np.int64)
        """By id. -1 is none."""
        self._count = 0
        self._dead_vectors = 0
        self._sum = np.zeros(0)

    def __len__(self) -> int:
        return self._count

    @property
    def nbytes(self) -> int:
        vectors = self._index.ntotal * self._index.code_size if self._index else 0
        return int(vectors) + self._slots.nbytes + self._slot_of.nbytes

    @property
    def ids(self) -> NDArray[np.int64]:
        """The ids that a mask for `nearest` is laid over. Removed ones may linger here; they are never returned."""
        return self._slots.values["id"]

    def put(self, id_: int, vectors: NDArray[np.floating]) -> None:
        """Store or replace the vectors of one document."""
        if vectors.ndim != 2 or not vectors.size:
            raise ValueError(f"a document needs a row for each vector, not the shape {vectors.shape}")
        if self._index is None:
            self._index = _new_index(vectors.shape[1])
            self._sum = np.zeros(vectors.shape[1])
        self._check_width(vectors)
        self.remove(id_)
        wide = vectors.astype(np.float32)
        # A document with a component beyond the range gets a coarser step, and `nearest` underrates it by as much.
        step = np.float32(max(min(_RANGE / self._index.d**0.5, 1), float(np.abs(wide).max())) / 127)
        levels = np.rint(wide / step)
        while len(self._slot_of) <= id_:
            self._slot_of.append(-1)
        self._slot_of.values[id_] = len(self._slots)
        self._slots.append((id_, self._index.ntotal, len(levels), step, True))
        self._index.add_sa_codes((levels + 128).astype(np.uint8))
        self._sum += levels[0] * step
        self._count += 1

    def get(self, id_: int) -> NDArray[np.float32] | None:
        """The vectors of one document, if it has any."""
        if id_ >= len(self._slot_of) or self._slot_of.values[id_] < 0:
            return None
        slot = self._slots.values[self._slot_of.values[id_]]
        vectors: NDArray[np.float32] = self._levels(slot["start"] + np.arange(slot["count"])) * slot["step"]
        return vectors

    def remove(self, id_: int) -> None:
        """Drop the vectors of one document, if it has any."""
        if (vectors := self.get(id_)) is None:
            return
        self._slots.values["alive"][self._slot_of.values[id_]] = False
        self._slot_of.values[id_] = -1
        self._count -= 1
        self._sum -= vectors[0]
        self._dead_vectors += len(vectors)
        if self._dead_vectors * 2 > self._index.ntotal:
            self._compact()

    def renumber(self, new_ids: NDArray[np.int64]) -> None:
        """Give each document the id `new_ids[id]`, which is no larger."""
        if self._index is not None:
            self._compact()
            self.ids[:] = new_ids[self.ids]
            self._map_ids()

    def nearest(self, vector: NDArray[np.float32], count: int, allowed: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The ids of the `count` allowed documents that have the closest vector, closest first."""
        slots = self._slots.values
        left = allowed & slots["alive"]
        found = np.empty(0, np.int64)
        # Another round is needed only when a few long documents held most of the closest vectors.
        while len(found) < count and left.any():
            self._check_width(vector)
            wanted = int(count * (0.5 + 0.5 * self._index.ntotal / len(slots))) + count // 4
            hits = self._search(vector, wanted, None if left.all() else np.repeat(left, slots["count"]))
            if not len(hits):
                break
            owners = np.searchsorted(slots["start"], hits, "right") - 1
            owners = owners[np.sort(np.unique(owners, return_index=True)[1])]
            left[owners] = False
            found = np.concatenate((found, owners))
        return self.ids[found[:count]]

    def similarities(self, vector: NDArray[np.float32], ids: NDArray[np.int64]) -> Similarities:
        """How close each of these documents is to `vector`. An id of -1 is none."""
        result = Similarities.unknown(len(ids))
        if not self._count:
            return result
        numbers = self._slot_of.values.take(ids, mode="clip")
        known = (numbers >= 0) & (ids >= 0) & (ids < len(self._slot_of))
        if not known.any():
            return result
        self._check_width(vector)
        slots = self._slots.values.take(numbers[known])
        counts = slots["count"]
        firsts = np.cumsum(counts) - counts
        within = np.arange(counts.sum()) - np.repeat(firsts, counts)
        levels = self._levels(np.repeat(slots["start"], counts) + within)
        # Unlike a matrix product, `vecdot` never wakes BLAS's threads.
        products = np.vecdot(levels, vector)
        mean = (self._sum / (len(self) + _IMAGINED_DOCUMENTS)).astype(np.float32)
        result.whole[known] = products[firsts] * slots["step"]
        result.best[known] = np.maximum.reduceat(products, firsts) * slots["step"]
        result.usual[known] = np.vecdot(levels, mean)[firsts] * slots["step"]
        products[firsts[counts > 1]] = -np.inf
        closest = products == np.repeat(np.maximum.reduceat(products, firsts), counts)
        result.passage[known] = np.maximum(np.maximum.reduceat(within * closest, firsts) - 1, 0)
        return Similarities(result.whole, result.best, result.passage, result.usual, float(mean @ vector))

    def _search(self, vector: NDArray[np.float32], count: int, mask: NDArray[np.bool_] | None) -> NDArray[np.int64]:
        parameters = None
        if mask is not None:
            bits = np.packbits(mask, bitorder="little")
            selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
            parameters = faiss.SearchParameters()
            parameters.sel = selector
        # FAISS multiplies integers by integers, so the query is spread over their whole range too.
        query = np.rint(vector * (127 / max(float(np.abs(vector).max()), 1e-12)))[None]
        with _OneThread():
            hits: NDArray[np.int64] = self._index.search(query, min(count, self._index.ntotal), params=parameters)[1][0]
        return hits[hits >= 0]

    def _levels(self, numbers: NDArray[np.int64]) -> NDArray[np.float32]:
        with _OneThread():
            levels: NDArray[np.float32] = self._index.sa_decode(self._codes().take(numbers, axis=0))
        return levels

    def _codes(self) -> NDArray[np.uint8]:
        """A view of FAISS's own memory, good until the next change."""
        codes: NDArray[np.uint8] = faiss.rev_swig_ptr(self._index.codes.data(), self._index.codes.size())
        return codes.reshape(-1, self._index.d)

    def _compact(self) -> None:
        if not self._dead_vectors:
            return
        slots = self._slots.values
        kept = self._codes()[np.repeat(slots["alive"], slots["count"])]
        # A new index, because a reset one keeps its memory.
        self._index = _new_index(self._index.d)
        if len(kept):
            self._index.add_sa_codes(kept)
        self._slots.keep(slots["alive"])
        slots = self._slots.values
        slots["start"] = np.cumsum(slots["count"]) - slots["count"]
        self._dead_vectors = 0
        self._map_ids()

    def _map_ids(self) -> None:
        self._slot_of.values[:] = -1
        self._slot_of.values[self.ids] = np.arange(len(self._slots))

    def _check_width(self, vectors: NDArray[np.floating]) -> None:
        if vectors.shape[-1] != self._index.d:
            raise ValueError(f"this index holds vectors of width {self._index.d}, not {vectors.shape[-1]}")


def _new_index(width: int) -> Any:
    return faiss.IndexScalarQuantizer(width, faiss.ScalarQuantizer.QT_8bit_direct_signed, faiss.METRIC_INNER_PRODUCT)


class _OneThread:
    """Keeps FAISS on the calling thread: requests already run side by side, and OpenMP's helpers spin when idle."""

    def __enter__(self) -> None:
        self._before = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        faiss.omp_set_num_threads(self._before)
