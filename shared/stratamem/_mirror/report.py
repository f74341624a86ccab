"""What a sync did, and what it left for a person to settle. It names files, and quotes none."""

from dataclasses import asdict, dataclass, field


class BrokenFileError(Exception):
    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(cause)
        self.line = line
        self.cause = cause


@dataclass(frozen=True, slots=True)
class FileMessage:
    file: str
    message: str
    line: int | None = None


@dataclass(frozen=True, slots=True)
class AppliedEdit:
    file: str
    id: str
    fields: tuple[str, ...] = ()


@dataclass(slots=True)
class Report:
    added: list[AppliedEdit] = field(default_factory=list)
    updated: list[AppliedEdit] = field(default_factory=list)
    forgotten: list[AppliedEdit] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    conflicts: list[FileMessage] = field(default_factory=list)
    problems: list[FileMessage] = field(default_factory=list)
    notices: list[FileMessage] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    """Edited, new and deleted files that the store has not taken."""
    stuck: int = 0
    """How many of the problems are files that could not be written or removed."""
    lost_edits: int = 0
    """How many edited files had to go, since they held forgotten text."""

    @property
    def settled(self) -> bool:
        return not (self.conflicts or self.problems)

    def problem(self, file: str, error: BrokenFileError) -> None:
        self.problems.append(FileMessage(file, error.cause, error.line))

    def as_dict(self) -> dict[str, object]:
        lists = {name: value for name, value in asdict(self).items() if isinstance(value, list)}
        return {"settled": self.settled, **lists}
