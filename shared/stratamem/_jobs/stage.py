"""What every stage looks like: read and compute with no transaction open, then commit under the lease."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from stratamem._embedding.provider import Embeddings
from stratamem._llm.chat import Llm
from stratamem._schemas.settings import Settings
from stratamem._store.lanes import Lane
from stratamem._store.spaces import SpaceWriter, Store
from stratamem._telemetry.metrics import Metrics


@dataclass(frozen=True, slots=True)
class StageContext:
    """What stages work with."""

    store: Store
    settings: Settings
    embeddings: Embeddings
    metrics: Metrics
    stages: Mapping[str, "Stage"]
    llm: Llm | None = None
    bulk_threads: int = 1
    """How many threads may share the embedding of one bulk slice."""
    closed: threading.Event = field(default_factory=threading.Event)
    """Set once the store is closed, so that a run that hung and came back leaves it alone."""


@dataclass(frozen=True, slots=True)
class Progress:
    """A lane's new checkpoint and stage, and whether it has more to do."""

    lane: Lane
    more: bool
    at: int | None = None
    """When to do it, if not at once."""


Commit = Callable[[SpaceWriter], Progress]


@dataclass(frozen=True, slots=True)
class Stage:
    prepare: Callable[[StageContext, Lane, int], Commit]
    """Does the slow part for a slice of at most that many items."""
    dead_letter: Callable[[SpaceWriter, Lane, str], Progress] | None = None
    """Steps over the item that keeps failing, and gives its job the cause. Without one, the stage never gives up."""
