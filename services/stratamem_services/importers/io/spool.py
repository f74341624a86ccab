"""Holds checked messages outside memory until they are stored."""

import io
import pickle
import weakref
from collections.abc import Iterable, Sequence
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar, overload

T = TypeVar("T")

_IN_MEMORY_BYTES = 16 * 2**20


class Spool(Generic[T]):
    """The file has no name and only this process writes it, so what is unpickled is what was pickled."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 - it lives as long as its values are used
        weakref.finalize(self, self._file.close)

    def put(self, value: T) -> int:
        offset = self._file.seek(0, io.SEEK_END)
        self._file.write(pickle.dumps(value))
        return offset

    def get(self, offset: int) -> T:
        self._file.seek(offset)
        value: T = pickle.load(self._file)
        return value


class Spooled(Sequence[T]):
    """Values that are read one at a time."""

    def __init__(self, spool: Spool[T], offsets: Iterable[int]) -> None:
        self._spool, self._offsets = spool, list(offsets)

    def __len__(self) -> int:
        return len(self._offsets)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        found = self._offsets[index]
        return Spooled(self._spool, found) if isinstance(found, list) else self._spool.get(found)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
