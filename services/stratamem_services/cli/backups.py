"""The commands that back a store up and restore it."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
