"""The commands that check a store and rebuild its indexes."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
