"""Changes files for a run, and notes each change in its report."""

import errno
import itertools
from functools import cached_property

from stratamem._mirror.report import FileMessage
from stratamem._mirror.sync_run import SyncRun

# These concern one file, so the rest can still be written. A full disk ends the run.
_OF_ONE_FILE = (errno.EACCES, errno.EPERM, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


class FileWriter:
    def __init__(self, sync: SyncRun) -> None:
        self._scan = sync.scan
        self._report = sync.report
        self._removed: set[str] = set()

    def write(self, path: str, content: bytes, replacing: str | None) -> bool:
        """False if the file has changed since it was read, or cannot be written."""
        if self._scan.is_closed(path):
            return False
        try:
            done = self._scan.folder.write(path, content, replacing)
        except OSError as error:
            return self._failed(path, "written", error)
        if done:
            self._report.written.append(path)
        return done

    def remove(self, path: str, digest: str | None) -> bool:
        if path in self._removed:
            return True
        try:
            done = self._scan.folder.remove(path, digest)
        except OSError as error:
            return self._failed(path, "removed", error)
        if done:
            self._removed.add(path)
            self._report.removed.append(path)
        return done

    def remove_leftovers(self, path: str) -> None:
        for leftover in self._scan.leftovers.pop(path, ()):
            self.remove(leftover, None)

    def free(self, path: str) -> str:
        """`path`, or the like, so that no file has it in any letter case."""
        others = (f"{path.removesuffix('.md')}+{number}.md" for number in itertools.count(2))
        path = next(each for each in itertools.chain([path], others) if each not in self._used)
        self._used.add(path)
        return path

    @cached_property
    def _used(self) -> set[str]:
        listing, entries = self._scan.listing, self._scan.state.memories.values()
        taken = {path.casefold() for path in (*listing.files, *listing.folders, *listing.closed)}
        return taken | {entry.path.casefold() for entry in entries if entry.status == "arriving"}

    def _failed(self, path: str, verb: str, error: OSError) -> bool:
        if error.errno not in _OF_ONE_FILE:
            raise error
        self._report.problems.append(FileMessage(path, f"cannot be {verb}: {error.strerror}"))
        self._report.stuck += 1
        return False
