"""Where each space's mirror is in `files.folder`, and how far it has been written."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from stratamem._mirror import state
from stratamem._mirror.folder import Folder
from stratamem._mirror.names import OWN, safe_name
from stratamem._schemas.errors import InvalidInputError, StratamemError

LEFT_OVER = "_left-over"
"""No tenant's folder has this name, since none starts with `_`."""


class Mark(BaseModel):
    """Kept outside the space's folder, which would otherwise change with every revision, and go back with git."""

    tenant: str
    user_id: str
    revision: int = -1
    forgot_at: int = 0
    looked_at: int = 0
    """In nanoseconds."""
    state_file: tuple[int, ...] = ()
    """Shows whether anything else has written the folder's state since."""


class MirrorPaths:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().absolute()

    def of(self, tenant: str, user_id: str) -> Path:
        path = self.root / safe_name(tenant) / safe_name(user_id)
        if path.parent.is_symlink() or path.is_symlink():
            raise InvalidInputError(
                "the folder of this tenant or user in files.folder is a link, which is not followed"
            )
        return path

    def locked(self, handle: str, seconds: float) -> AbstractContextManager[None]:
        return Folder(self.root).locked(handle, seconds)

    def mark(self, handle: str) -> Mark | None:
        try:
            return Mark.model_validate_json(Folder(self.root).read(f"{OWN}/{handle}"))
        except (FileNotFoundError, ValidationError):
            return None

    def set_mark(self, handle: str, mark: Mark) -> None:
        folder = Folder(self.root, draft=f"{handle}.draft")
        folder.write(f"{OWN}/.gitignore", b"*\n", None)
        folder.write_own(handle, mark.model_dump_json().encode())

    def drop_mark(self, handle: str) -> None:
        for name in (f"{handle}.draft", handle):
            (self.root / OWN / name).unlink(missing_ok=True)

    def mirrors(self) -> Iterator[tuple[Path, state.State]]:
        """Every space's folder that has memories in it, found without the marks."""
        for path in self.root.glob("[!._]*/[!.]*"):
            if path.is_dir() and not (path.is_symlink() or path.parent.is_symlink()):
                with suppress(OSError, StratamemError):
                    known = state.load(Folder(path), only_its_start=True)
                    if len(known.memories) + len(known.views) > 1:
                        yield path, known

    def vacate(self, path: Path, handle: str) -> Path | None:
        """Take an erased user's name away. Returns where the files that were never the store's are now."""
        moved = None
        if path.exists():
            if (self.root / LEFT_OVER).is_symlink():
                raise InvalidInputError(f"{LEFT_OVER} in files.folder is a link, which is not followed")
            (self.root / LEFT_OVER).mkdir(mode=0o700, exist_ok=True)
            moved = path.rename(self.root / LEFT_OVER / f"{handle[:8]}-{path.stat().st_ctime_ns}")
        with suppress(OSError):
            path.parent.rmdir()
        return moved


def state_file(path: Path) -> tuple[int, ...]:
    try:
        status = (path / state.PATH).lstat()
    except (FileNotFoundError, NotADirectoryError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
