"""The folder of a store that keeps nothing."""

import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from stratamem._store import filesystem


class TemporaryFolder:
    """The children of a fork inherit the claim on it, and the last process to close it deletes it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="stratamem-"))
        self._claim = ExitStack()
        self._claim.enter_context(filesystem.claimed(self.path))

    def close(self) -> None:
        self._claim.close()
        with suppress(FileNotFoundError), filesystem.claimed(self.path, alone=True) as alone:
            if alone:
                shutil.rmtree(self.path, ignore_errors=True)
