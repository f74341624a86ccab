"""Sessions, agents, tags and metadata as the opaque labels that every index filters by."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any


def facets_of(
    session_id: str | None, agent_id: str | None, tags: Sequence[str], metadata: Mapping[str, Any]
) -> list[str]:
    """The labels of a memory, or those that a filter demands: the filter matches if its labels are a subset."""
    labels: list[object] = [("tag", tag) for tag in tags]
    labels += [(name, value) for name, value in (("session", session_id), ("agent", agent_id)) if value is not None]
    labels += [("metadata", *leaf) for key, value in metadata.items() for leaf in _leaves((key,), value)]
    return sorted({hashlib.blake2b(json.dumps(label).encode(), digest_size=10).hexdigest() for label in labels})


def _leaves(path: tuple[str, ...], value: object) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves((*path, key), item)
    elif isinstance(value, list) and value:
        for item in value:
            yield from _leaves(path, item)
    else:
        yield path, int(value) if isinstance(value, float) and value.is_integer() else value
