"""What every reader takes and gives: the user's choices, and messages and notes as the file has them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Choices:
    """The flags that settle what a file leaves open."""

    sample: str | None = None
    from_user: str | None = None
    all_users: bool = False
    session: str | None = None
    date_order: DateOrder | None = None
    timezone: str | None = None
    encoding: str | None = None
    speakers: Sequence[str] = ()
    assistants: Sequence[str] = ()


@dataclass(frozen=True)
class ImportedMessage:
    # Where it is, for an error to name.
    place: str
    message: object
    session_id: object = None
    # Messages with no session id form one session for each value of this.
    conversation: str = ""
    at: object = None
    owner: object = None
    # Whether it takes the ids of plain JSON, which stored data depends on. See `load.ids`.
    plain: bool = False
    # Whether `at` comes from a field that may hold something else, such as a duration.
    maybe_at: bool = False


@dataclass(frozen=True)
class NoteEntry:
    """A fact that another product has already extracted."""

    place: str
    source: str
    source_id: object
    text: object
    at: object = None
    changed_at: object = None
    expires_at: object = None
    owner: object = None
    session_id: object = None
    agent_id: object = None
    tags: Sequence[object] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # False for what its product has replaced or deleted.
    current: bool = True
    # The source ids of its earlier versions.
    replaces: Sequence[str] = ()


class LeftOut(StrEnum):
    """Why a record is not stored. A reader gives one for each record that is no entry, so that none goes uncounted."""

    HIDDEN = "hidden, empty or from tools"
    OTHER_BRANCH = "on other branches"
    OTHER_USER = "of other users"
    OTHER_SAMPLE = "of other samples"
    TITLE = "title lines"
    NOTICE = "system notices"
    REPEATED = "repeated in the file"
    REPLACED = "replaced or deleted at the source"
    EXPIRED = "expired"
    OFF_RECORD = "asked not to be remembered"
    EXCLUDED = "excluded by settings"
    FORGOTTEN = "forgotten earlier"
    MAYBE_FORGOTTEN = "taken for ones forgotten in another store (if they are new, import them with a new --session)"


Entries = Iterator[ImportedMessage | NoteEntry | LeftOut]


def fields_of(value: object) -> dict[str, Any]:
    """An object's fields under their names in lower case. Anything else has none."""
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def first(*values: object) -> object:
    """Exports from tables write an empty string where they have no value."""
    return next((value for value in values if value not in (None, "")), None)


def spelled(value: object) -> object:
    """A whole number as its digits. Data frames write 7 as 7.0."""
    whole = type(value) is int or (isinstance(value, float) and value.is_integer())
    return str(value).removesuffix(".0") if whole else value


def within(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def some(names: Sequence[str], most: int = 8) -> str:
    listed = ", ".join(name[:60] for name in names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed
