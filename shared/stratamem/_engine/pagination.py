"""Cuts a page out of a listing that was read one item beyond it."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def paged(found: list[T], limit: int, cursor_of: Callable[[T], str]) -> tuple[list[T], str | None]:
    """The page, and the cursor of the next if there is one."""
    shown = found[:limit]
    return shown, cursor_of(shown[-1]) if len(found) > limit else None
