"""A conversation whose messages were edited or regenerated is a tree, of which its user sees one branch."""

from collections.abc import Mapping

from stratamem._schemas.errors import InvalidInputError


def branch(parents: Mapping[str, object], leaf: str, place: str) -> list[str]:
    """The ids from the root to `leaf`."""
    path: dict[str, None] = {}
    node: object = leaf
    while isinstance(node, str) and node in parents:
        if node in path:
            raise InvalidInputError(f"{place}: its messages are each other's parents")
        path[node] = None
        node = parents[node]
    return list(reversed(path))


def leaves(parents: Mapping[str, object]) -> list[str]:
    """In a loop there is none, so every message is given, and `branch` refuses it."""
    inner = {parent for parent in parents.values() if isinstance(parent, str)}
    return [node for node in parents if node not in inner] or list(parents)
