"""Runs recurring duties, each on a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterable

from stratamem._schemas.errors import StratamemError

logger = logging.getLogger("stratamem.schedule")

PeriodicTask = tuple[Callable[[], object], float]
"""What to run, and the seconds between two runs. With 0 it never runs."""


class PeriodicTasks:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self, tasks: Iterable[PeriodicTask], *, at_once: bool = True) -> None:
        for task, seconds in tasks:
            if seconds:
                arguments = (task, seconds, 0 if at_once else seconds)
                thread = threading.Thread(target=self._repeat, args=arguments, name="stratamem-schedule", daemon=True)
                thread.start()
                self._threads.append(thread)

    def stop(self) -> None:
        self.stopping.set()
        for thread in self._threads:
            thread.join(5)

    def _repeat(self, task: Callable[[], object], seconds: float, pause: float) -> None:
        trouble = ""
        while not self.stopping.wait(pause):
            try:
                task()
                trouble = ""
            except StratamemError as error:
                if str(error) != trouble:
                    logger.warning("%s is waiting: %s", task.__qualname__, trouble := str(error))
            except Exception:
                # A thread that died would end its duty for good, in a process that still looks healthy.
                logger.exception("%s failed, and will run again", task.__qualname__)
            pause = seconds
