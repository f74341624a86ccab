"""What the frozen part of the encoder makes of each text. It is kept on disk for later runs."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

import numpy as np

from stratamem._encoder.encoder import Encoder
from stratamem._encoder.layers import WIDTH, Array
from stratamem._reader.inputs import Ids


class Frozen:
    def __init__(self, encoder: Encoder, cache: Path) -> None:
        self.encoder = encoder
        self._cache = sqlite3.connect(cache, timeout=60, isolation_level=None)
        self._cache.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS arrays (name TEXT PRIMARY KEY, value BLOB)"
        )

    def states(self, ids: Ids) -> Array:
        return self._kept(f"states {ids}", lambda: self.encoder.states(ids)).reshape(-1, WIDTH)

    def vector(self, ids: Ids) -> Array:
        return self._kept(f"vector {ids}", lambda: self.encoder.pool(self.states(ids).astype(np.float32)))

    def _kept(self, name: str, make: Callable[[], Array]) -> Array:
        row = self._cache.execute("SELECT value FROM arrays WHERE name = ?", [name]).fetchone()
        value = row[0] if row else make().astype(np.float16).tobytes()
        if not row:
            self._cache.execute("INSERT OR IGNORE INTO arrays VALUES (?, ?)", [name, value])
        found: Array = np.frombuffer(value, np.float16)
        return found
