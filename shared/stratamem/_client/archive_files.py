"""The files that a space is exported to and imported from."""

import gzip
import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from stratamem._client.lazy_backend import PathLike
from stratamem._schemas.errors import InvalidInputError

File = PathLike | IO[bytes]


@contextmanager
def to_write(file: File) -> Iterator[IO[bytes]]:
    """A path gets the whole archive or stays as it was, and only its owner can read it."""
    if not isinstance(file, str | os.PathLike):
        yield _binary(file, "write")
        return
    path = _path(file).resolve()
    with _named(file, "written"):
        if path.exists() and not path.is_file():
            # A pipe or a device must not be replaced.
            with path.open("wb") as out:
                yield out
            return
        with tempfile.TemporaryDirectory(prefix=".export-", dir=path.parent) as folder:
            part = Path(folder) / "part"
            part.touch(0o600)
            with part.open("wb") as out:
                if path.suffix.lower() == ".gz":
                    with gzip.GzipFile("", "wb", 6, out, mtime=0) as zipped:
                        yield cast(IO[bytes], zipped)
                else:
                    yield out
                out.flush()
                os.fsync(out.fileno())
            part.replace(path)


@contextmanager
def to_read(file: File) -> Iterator[IO[bytes]]:
    """A file that can seek."""
    if isinstance(file, str | os.PathLike):
        with _named(file, "read"), _path(file).open("rb") as opened, to_read(opened) as source:
            yield source
    elif _binary(file, "read").seekable():
        yield file
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            yield copy


def _path(file: PathLike) -> Path:
    if not os.fspath(file) or "\x00" in os.fspath(file):
        raise InvalidInputError("file: must be the path of a file")
    return Path(os.path.expanduser(file))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def _binary(file: IO[bytes], method: str) -> IO[bytes]:
    if not hasattr(file, method) or isinstance(file, io.TextIOBase):
        raise InvalidInputError("file: must be a path, or a file that is open in binary mode")
    return file


@contextmanager
def _named(file: PathLike, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"file: {os.fspath(file)} cannot be {verb}: {error.strerror or error}") from None
