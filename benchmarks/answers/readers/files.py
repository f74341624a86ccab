"""What the readers share: opening a file, saying where a fault is, and the fields that every set has."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from stratamem import InvalidInputError
from stratamem._schemas.fields import Query, Role, Text
from stratamem_services.importers.io.json_stream import json_values

Words = Annotated[Query, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]
"""Text that is not blank. Years, counts and ids come as numbers too."""


class Said(BaseModel):
    role: Role
    content: Text


@contextmanager
def inside(place: object) -> Iterator[None]:
    """Puts `place` before the message of any input error."""
    try:
        yield
    except InvalidInputError as error:
        raise InvalidInputError(f"{place}: {error}") from None


def content_of(file: Path) -> bytes:
    try:
        content = file.read_bytes()
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InvalidInputError("is a damaged or incomplete gzip file") from None
    except OSError as error:
        raise InvalidInputError(f"cannot be read: {error.strerror}") from None


def records(file: Path) -> Iterator[tuple[str, dict[str, object]]]:
    """The objects of a JSON list or of JSON Lines, each with its place."""
    with inside(file):
        values = json_values(content_of(file))
    for line, value in values:
        listed = isinstance(value, list)
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{file}: item {number}" if listed else f"{file}: line {line}"
            if not isinstance(item, dict):
                raise InvalidInputError(f"{place}: must be an object")
            yield place, item
