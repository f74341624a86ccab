"""What a health check needs to know of the mode that it runs in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stratamem._health.report import Faults, Report
from stratamem._jobs.stage import StageContext
from stratamem._store.lanes import LaneName


@dataclass(frozen=True, slots=True)
class Check:
    """Looks at one space, by its id."""

    find: Callable[[int], Faults]
    fix: Callable[[int], bool]
    """False if it only queued the work. A second look would then take the faults for work on its way."""


class CheckTarget(ABC):
    lanes: Sequence[LaneName]
    """The lanes that work in this mode."""
    attended = True
    """Whether anything is there to do waiting work."""

    def __init__(self, stage_context: StageContext, stalled_seconds: float) -> None:
        self.stage_context = stage_context
        self.store, self.settings = stage_context.store, stage_context.settings
        self.stalled_seconds = stalled_seconds

    @abstractmethod
    def prepare(self, report: Report, *, repair: bool) -> bool:
        """Check what all spaces stand on. False if nothing that is read from SQL can be trusted."""

    @abstractmethod
    def finish(self, report: Report, *, repair: bool, whole: bool) -> None:
        """Report the servers that failed meanwhile and, of the `whole` store, what belongs to no space."""

    def word_checks(self) -> list[Check]:
        """Only a cluster has indexes outside the memory of the processes that use them."""
        return []

    def vector_checks(self) -> list[Check]:
        return []

    def file_checks(self) -> list[Check]:
        """Only a data folder keeps a mirror."""
        return []

    def after_repair(self, space_id: int) -> None:  # noqa: B027 - indexes that were compared one by one need nothing more
        """Called after a space's repairs."""

    @abstractmethod
    def rebuild_vectors(self, space_id: int) -> None:
        """Have the space's vectors loaded from SQL anew, wherever they are held."""

    @abstractmethod
    def rebuild_words(self, space_id: int) -> bool:
        """The same for its words, times and names. False if that is not done yet."""

    @abstractmethod
    def rebuild_shared(self, progress: Callable[[int], None]) -> bool:
        """Rebuild the indexes that all spaces share. True if that leaves nothing for `rebuild_words` to do."""
