"""A folder whose disk can be made full: a small tmpfs where one can be mounted, and else a limit on file sizes."""

import errno
import resource
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Disk:
    folder: Path
    mounted: bool

    @contextmanager
    def full(self, *pids):
        """A limit holds only for these processes, and for those that are started with `limit`."""
        if self.mounted:
            self._fill()
        for pid in () if self.mounted else pids:
            _limit(pid, 0)
        try:
            yield
        finally:
            (self.folder / "ballast").unlink(missing_ok=True)
            for pid in () if self.mounted else pids:
                _limit(pid, None)

    def limit(self):
        """For `preexec_fn`. It leaves room for SQLite's shared memory, but not for a copy of a store."""
        if not self.mounted:
            _limit(0, 2**16)

    def _fill(self):
        with (self.folder / "ballast").open("wb", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(2**16))
            except OSError as error:
                assert error.errno == errno.ENOSPC


def _limit(pid, size):
    _, hard = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (hard if size is None else size, hard))


@contextmanager
def small_disk(folder):
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]
    mounted = subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield Disk(folder, mounted)
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)
