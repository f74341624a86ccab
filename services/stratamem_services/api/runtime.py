"""What the routes of one app share."""

import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Request

from stratamem._engine.engine import Engine
from stratamem._store.lanes import QUICK_ITEMS


@dataclass(frozen=True)
class Runtime:
    engine: Engine
    stopping: threading.Event
    serves_tenants: bool
    # Writes queue for a lock and waits only sit, so each has threads of its own and the default pool serves reads.
    write_threads: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(16))
    wait_threads: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(64))
    # Storing a large request is mostly Python, so a second at once would gain little and slow every small one.
    import_threads: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))
    archive_threads: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(2))
    spools: Counter[str] = field(default_factory=Counter)
    """The exports and imports under way, by tenant."""

    def threads_to_add(self, messages: int) -> CapacityLimiter:
        return self.import_threads if messages > QUICK_ITEMS else self.write_threads


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


AppRuntime = Annotated[Runtime, Depends(_runtime)]
