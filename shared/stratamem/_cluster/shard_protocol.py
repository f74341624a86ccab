"""What the recall service and a vector shard say to each other. Unknown fields are ignored, for rolling upgrades."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from stratamem._index.documents import Scope
from stratamem._index.vectors import Similarities


class _Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class SpaceAt(_Message):
    """A space at this revision or later, with this model's vectors."""

    space_id: int
    revision: int
    model: str = ""
    wait_seconds: float = 0
    """How many seconds the caller waits for a cold load. The load goes on after that."""


class Lend(SpaceAt):
    width: int
    vectors: dict[int, bytes]


class NearestQuery(_Message):
    vector: bytes
    scope: Scope
    depth: int


class Nearest(SpaceAt):
    queries: list[NearestQuery]


class Keys(_Message):
    keys: list[list[int]]
    unembedded: int = 0


class PoolQuery(_Message):
    vector: bytes
    keys: list[int]
    of_turns: bool


class Compare(SpaceAt):
    pools: list[PoolQuery]


class PoolCloseness(_Message):
    whole: bytes
    best: bytes
    passage: bytes
    usual: bytes
    background: float

    @classmethod
    def of(cls, close: Similarities) -> "PoolCloseness":
        arrays = {name: pack(getattr(close, name)) for name in ("whole", "best", "passage", "usual")}
        return cls(**arrays, background=close.background)

    def similarities(self) -> Similarities:
        passage = unpack(self.passage).astype(np.int64)
        return Similarities(unpack(self.whole), unpack(self.best), passage, unpack(self.usual), self.background)


class Closeness(_Message):
    pools: list[PoolCloseness]


def pack(values: NDArray[Any]) -> bytes:
    return values.astype("<f4").tobytes()


def unpack(data: bytes) -> NDArray[np.float32]:
    return np.frombuffer(data, "<f4").copy()
