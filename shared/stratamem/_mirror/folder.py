"""Every read and write of a mirror's folder. None follows a link, and none leaves a file half written."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from stratamem._mirror import hashes
from stratamem._mirror.names import OWN
from stratamem._schemas.errors import InvalidInputError, UnavailableError

WAIT_SECONDS = 300
_IGNORED = b"/draft\n/*.lock\n"
_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
# Past this many new files, one flush of the disk is far quicker than one for each.
_FLUSHED_SINGLY = 200


class BusyError(UnavailableError):
    pass


@dataclass(slots=True)
class Listing:
    files: dict[str, int] = field(default_factory=dict)
    """When each regular file last changed, in nanoseconds."""
    closed: dict[str, str] = field(default_factory=dict)
    """Links, devices and folders that cannot be listed, each with the reason why it is not looked into."""
    folders: set[str] = field(default_factory=set)


class Folder:
    """Paths are relative, with `/`, and come from `listing` or from `names`: never from a file's content."""

    def __init__(self, root: Path, *, dry_run: bool = False, draft: str = "draft") -> None:
        self.root = root
        self._draft_path = f"{root}/{OWN}/{draft}"
        self.dry_run = dry_run
        self._changed: set[str] = set()
        self._created = 0
        if (root / OWN).is_symlink():
            raise InvalidInputError(f"{OWN} is a link, and links are not followed; remove it")

    @contextmanager
    def locked(self, name: str, seconds: float = WAIT_SECONDS) -> Iterator[None]:
        if self.dry_run:
            yield
            return
        for parent in reversed([parent for parent in self.root.parents if not parent.exists()]):
            parent.mkdir(mode=0o700, exist_ok=True)
        self.root.mkdir(mode=0o700, exist_ok=True)
        (self.root / OWN).mkdir(mode=0o700, exist_ok=True)
        try:
            lock = FileLock(self.root / OWN / f"{name}.lock", mode=0o600).acquire(timeout=seconds)
        except Timeout:
            raise BusyError("another process is writing this folder; try again when it is done") from None
        with lock:
            yield

    def prepare(self) -> None:
        """A draft that a crash left behind may hold what has since been forgotten."""
        if not self.dry_run:
            Path(self._draft_path).unlink(missing_ok=True)
            self.write(f"{OWN}/.gitignore", _IGNORED, None)

    def listing(self) -> Listing:
        """Hidden folders, such as `.git`, are not the mirror's."""
        found, waiting = Listing(), [""] if self.root.exists() else []
        while waiting:
            prefix = waiting.pop()
            try:
                with os.scandir(self.root / prefix) as entries:
                    for entry in entries:
                        waiting += _note(found, prefix + entry.name, entry)
            except OSError as error:
                if not prefix:
                    raise
                found.closed[prefix[:-1]] = f"cannot be listed: {error.strerror}"
        return found

    def read(self, path: str, max_bytes: int = -1) -> bytes:
        with os.fdopen(os.open(f"{self.root}/{path}", os.O_RDONLY | _FLAGS), "rb") as file:
            return file.read(max_bytes)

    def exists(self, path: str) -> bool:
        return os.path.lexists(f"{self.root}/{path}")

    def write(self, path: str, content: bytes, replacing: str | None) -> bool:
        """`replacing` is the digest that the file was seen with, or None if there was none. False if it has changed."""
        if self.dry_run:
            return True
        if replacing is None and self.exists(path):
            return False
        self._created += replacing is None
        self._draft(content, flush=replacing is not None or not self._in_bulk)
        if not self._still_is(path, replacing):
            Path(self._draft_path).unlink()
            return False
        self._put(path)
        return True

    def write_own(self, name: str, content: bytes) -> None:
        """After all that was written before it is on disk, since it vouches for those files."""
        if not self.dry_run:
            self._flush()
            self._draft(content, flush=True)
            self._put(f"{OWN}/{name}")
            self._flush()

    def remove(self, path: str, digest: str | None = None) -> bool:
        """With a `digest`, only if the file still has it."""
        if self.dry_run:
            return True
        if digest is not None and not self._still_is(path, digest):
            return False
        (self.root / path).unlink(missing_ok=True)
        self._changed.add(path.rpartition("/")[0])
        return True

    @property
    def _in_bulk(self) -> bool:
        return self._created > _FLUSHED_SINGLY and sys.platform != "win32"

    def _still_is(self, path: str, digest: str | None) -> bool:
        if digest is None:
            return not self.exists(path)
        try:
            return hashes.digest(self.read(path)) == digest
        except FileNotFoundError:
            return False

    def _draft(self, content: bytes, *, flush: bool) -> None:
        draft = self._draft_path
        with suppress(FileNotFoundError):
            os.unlink(draft)  # noqa: PTH108 - a Path for each of 100,000 files takes seconds
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _FLAGS, 0o600), "wb") as file:
            file.write(content)
            if flush:
                file.flush()
                os.fsync(file.fileno())

    def _put(self, path: str) -> None:
        if (within := path.rpartition("/")[0]) not in self._changed:
            parent = self.root
            for name in filter(None, within.split("/")):
                if (parent := parent / name).is_symlink():
                    raise InvalidInputError(f"{name} is a link, and links are not followed; remove it")
                parent.mkdir(mode=0o700, exist_ok=True)
            self._changed |= {"", within}
        os.replace(self._draft_path, f"{self.root}/{path}")  # noqa: PTH105 - as in `_draft`

    def _flush(self) -> None:
        if sys.platform != "win32":
            if self._in_bulk:
                os.sync()
            for folder in self._changed:
                descriptor = os.open(self.root / folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
        self._changed, self._created = set(), 0


def _note(found: Listing, path: str, entry: os.DirEntry[str]) -> list[str]:
    """Returns the folders to look into."""
    try:
        status = entry.stat(follow_symlinks=False)
    except FileNotFoundError:
        return []
    if stat.S_ISREG(status.st_mode):
        found.files[path] = max(status.st_ctime_ns, status.st_mtime_ns)
    elif entry.name.startswith("."):
        pass
    elif not stat.S_ISDIR(status.st_mode) or getattr(status, "st_reparse_tag", False):
        found.closed[path] = "is a link or a device, and is not followed"
    elif os.path.lexists(f"{entry.path}/{OWN}"):
        found.closed[path] = "is a mirror of its own, and is not looked into; move it out of this one"
    else:
        found.folders.add(path)
        return [f"{path}/"]
    return []
