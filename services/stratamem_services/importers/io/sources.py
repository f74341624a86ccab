"""The files behind a path: itself, or those in a folder or a zip. Nothing is unpacked to disk under its own name."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers import limits

Advance = Callable[[int], None]

ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP_MARK = b"\x1f\x8b"
_BLOCK = 2**16
_DEPTH = 3
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)


@dataclass(frozen=True)
class Source:
    path: PurePosixPath
    size: int
    # What it takes on disk, which is less than `size` in a zip.
    packed: int
    opener: Callable[[], IO[bytes]]

    @contextmanager
    def open(self, advance: Advance | None = None) -> Iterator[IO[bytes]]:
        """Its bytes, unpacked if they are gzipped. `advance` is told how much of `size` was read."""
        _check_size(self.size, self.packed)
        try:
            with ExitStack() as stack:
                stream = io.BufferedReader(_Metered(stack.enter_context(self.opener()), self.packed, advance), _BLOCK)
                if stream.peek(2).startswith(_GZIP_MARK):
                    unpacked = stack.enter_context(gzip.GzipFile(fileobj=stream))
                    stream = io.BufferedReader(_Metered(unpacked, self.packed, None), _BLOCK)
                yield stream
        except _DAMAGE as error:
            raise _damaged(error) from None


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes] | gzip.GzipFile, packed: int, advance: Advance | None) -> None:
        self._stream, self._packed, self._advance, self._count = stream, packed, advance, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(min(len(buffer), _BLOCK))
        self._count += len(block)
        _check_size(self._count, self._packed)
        if self._advance:
            self._advance(len(block))
        buffer[: len(block)] = block
        return len(block)


def of_bytes(content: bytes) -> Source:
    return Source(PurePosixPath(), len(content), len(content), partial(io.BytesIO, content))


def of_file(file: Path, name: str = "") -> Source:
    size = file.stat().st_size
    return Source(PurePosixPath(name), size, size, lambda: file.open("rb"))


def in_folder(folder: Path) -> list[Source]:
    """Paths start with the folder's own name, which may be what tells its format."""
    folder = folder.resolve()
    found: list[Source] = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        inner = Path(parent).relative_to(folder)
        folders[:] = [name for name in folders if not _is_litter(name)] if len(inner.parts) < _DEPTH else []
        files = (Path(parent, name) for name in names if not _is_litter(name))
        found += [of_file(file, Path(folder.name, inner, file.name).as_posix()) for file in files if file.is_file()]
        _check_count(len(found))
    return sorted(found, key=lambda source: source.path)


@contextmanager
def in_zip(source: Source) -> Iterator[list[Source]]:
    with source.opener() as stream:
        try:
            archive = zipfile.ZipFile(stream)
        except (*_DAMAGE, ValueError, OSError) as error:
            raise _damaged(error) from None
        with archive:
            _check_count(len(archive.infolist()))
            found = [
                Source(path, info.file_size, min(info.compress_size, source.size), partial(_member, archive, info))
                for info in archive.infolist()
                # Some Windows tools write backslashes.
                if (path := PurePosixPath(info.filename.replace("\\", "/"))).name
                and not info.filename.endswith(("/", "\\"))
                and not any(map(_is_litter, path.parts))
            ]
            yield sorted(found, key=lambda member: member.path)


def check_together(sources: list[Source], packed: int | None) -> None:
    """Members of a zip may share their packed bytes, so they are also held to the size of the whole zip."""
    size = sum(source.size for source in sources)
    _check_size(size, size if packed is None else packed)


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """The path itself, or a copy of what a pipe gives."""
    if path.is_file() or path.is_dir():
        yield path
        return
    with path.open("rb") as pipe, TemporaryDirectory() as folder:
        with (copy := Path(folder, "input")).open("wb") as out:
            while block := pipe.read(_BLOCK):
                out.write(block)
                _check_size(out.tell(), out.tell())
        yield copy


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise InvalidInputError("is locked with a password; unpack it, and import the folder")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks the other methods a whole block at a time, however large that comes out.
        raise InvalidInputError("is packed by another method than deflate; unpack it, and import the folder")
    try:
        return archive.open(info)
    except (ValueError, OSError) as error:
        raise _damaged(error) from None


def _check_size(size: int, packed: int) -> None:
    if size > limits.MAX_BYTES:
        raise InvalidInputError(f"is larger than {limits.MAX_BYTES // 2**30} GiB, the most for one import")
    if size > max(limits.ANY_PACKING_BYTES, packed * limits.MAX_PACKING):
        raise InvalidInputError(
            f"unpacks to over {limits.MAX_PACKING} times its size, as a zip bomb does; if you trust it, unpack it first"
        )


def _check_count(count: int) -> None:
    if count > limits.MAX_FILES:
        raise InvalidInputError(f"holds more than {limits.MAX_FILES:,} files")


def _damaged(error: BaseException) -> InvalidInputError:
    return InvalidInputError(f"is damaged or cut short: {str(error)[:200] or 'it ends too soon'}")


def _is_litter(name: str) -> bool:
    return name.startswith("._") or name in ("__MACOSX", ".DS_Store", ".git", ".backup", "node_modules")


def _raise(error: OSError) -> None:
    raise error
