"""Imports an archive: exactly into a new space, and by adding to any other."""

from typing import IO

from stratamem._archive.checking import check
from stratamem._archive.converting import piece_of
from stratamem._archive.reading import read_archive
from stratamem._contract.settings import Settings
from stratamem._engine.absorbing import Arrived, absorb
from stratamem._engine.unpacking import unpack
from stratamem._store.spaces import SpaceWriter


class CheckedArchive:
    """Reads the file once to check it, with no lock held, and again to store it, so it is never all in memory."""

    def __init__(self, source: IO[bytes], settings: Settings) -> None:
        self._source = source
        self._settings = settings
        self._counts = check(read_archive(source, settings.capture.max_archive_bytes)[1])

    def put_into(self, space: SpaceWriter) -> Arrived:
        header, lines = read_archive(self._source, self._settings.capture.max_archive_bytes)
        pieces = (piece_of(line) for _, line in lines)
        if space.last_key:
            return absorb(space, pieces, self._settings.persona)
        return Arrived(unpack(space, header, pieces), self._counts)
