"""Works out which of TencentDB Agent Memory's records a later one has replaced.

An update or a merge appends a record with a new id and marks nothing. Its only trace is in `timestamps`: a fresh
record has its own time there, and one that replaces others carries theirs.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers.entries import first, spelled
from stratamem_services.importers.times import Clock

_NEVER = datetime.min.replace(tzinfo=UTC)
# Shares of a record's pairs of letters that are found in the later record.
_RELATED = 0.3
_CARRIED_OVER = 0.8
# One extraction writes a few records at a time. A time that more of them share says nothing.
_MAX_SHARING = 50


@dataclass(frozen=True, eq=False)
class Record:
    place: str
    fields: Mapping[str, Any]
    id: str
    created: datetime
    changed: datetime
    version: int
    trail: frozenset[datetime]

    @classmethod
    def of(cls, place: str, fields: Mapping[str, Any], clock: Clock) -> Self:
        if not isinstance(record_id := spelled(first(fields.get("id"))), str):
            raise InvalidInputError(f"{place}: id: a record must have one")
        trail = set()
        for stamp in stamps if isinstance(stamps := fields.get("timestamps"), list) else ():
            # A model wrote these, and not always as times.
            with suppress(InvalidInputError):
                trail.add(clock.read(stamp, place))
        times = frozenset(filter(None, trail))
        created = clock.read(fields.get("createdat"), place, "createdAt") or max(times, default=_NEVER)
        changed = clock.read(fields.get("updatedat"), place, "updatedAt") or created
        version = fields.get("version")
        return cls(place, fields, record_id, created, changed, version if isinstance(version, int) else 0, times)


def replaced_by_trail(records: Sequence[Record]) -> dict[str, list[str]]:
    """For each record, the ids of those that it replaced, directly or through others."""
    written = {record.created for record in records}
    standing: defaultdict[tuple[str, datetime], list[Record]] = defaultdict(list)
    earlier: dict[str, list[str]] = {}
    for record in sorted(records, key=lambda record: record.created):
        owner = str(record.fields.get("userid") or "default")
        replaced: dict[Record, None] = {}
        for stamp in sorted(record.trail - {record.created}):
            if len(sharing := standing[owner, stamp]) <= _MAX_SHARING:
                olds = [old for old in sharing if stamp in written or _extends(record, old)]
                replaced |= dict.fromkeys(_meant(record, [old for old in olds if old.created < record.created]))
        for old in replaced:
            earlier.setdefault(record.id, []).extend([old.id, *earlier.pop(old.id, ())])
            for stamp in old.trail | {old.created}:
                standing[owner, stamp].remove(old)
        for stamp in record.trail | {record.created}:
            standing[owner, stamp].append(record)
    return earlier


def _extends(record: Record, old: Record) -> bool:
    """A time at which no record was written is that of a conversation, which unrelated records may share."""
    longer = old.trail < record.trail or (old.trail == record.trail and old.version < record.version)
    return longer and _share(old, record) >= _RELATED


def _meant(record: Record, olds: list[Record]) -> list[Record]:
    """Of records that were written in the same millisecond, the wording tells which were taken over."""
    if len(olds) < 2:
        return olds
    shares = {old: _share(old, record) for old in olds}
    return [old for old in olds if shares[old] >= min(_CARRIED_OVER, max(shares.values()))]


def _share(old: Record, new: Record) -> float:
    pairs, others = (_pairs(str(record.fields.get("content"))[:2000].casefold()) for record in (old, new))
    return len(pairs & others) / max(1, len(pairs))


def _pairs(text: str) -> set[str]:
    return {text[start : start + 2] for start in range(len(text) - 1)}
