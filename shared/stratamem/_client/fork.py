"""Lets the objects that a program holds start afresh in the child of a fork."""

import os
from typing import Protocol
from weakref import WeakSet


class _Resettable(Protocol):
    def _after_fork(self) -> None: ...


_watched: WeakSet[_Resettable] = WeakSet()


def reset_after_fork(holder: _Resettable) -> None:
    _watched.add(holder)


def _in_child() -> None:
    for holder in _watched:
        holder._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_child)
