"""Reads and checks all of a file, a zip or a folder."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers import limits
from stratamem_services.importers.bundles import Bundle, pick
from stratamem_services.importers.entries import Choices, Entries, ImportedMessage, LeftOut, NoteEntry, some
from stratamem_services.importers.formats import tencent
from stratamem_services.importers.io import sources
from stratamem_services.importers.io.sources import Advance, Source
from stratamem_services.importers.load import notes
from stratamem_services.importers.load.notes import Notes
from stratamem_services.importers.load.owners import Owners, owner_of
from stratamem_services.importers.load.sessions import Grouping, Session
from stratamem_services.importers.reader import Reader, is_archive
from stratamem_services.importers.times import Clock

Watch = Callable[[int], Advance]
"""Is told how many bytes there are to read, and returns what is told of each block."""


@dataclass(frozen=True)
class ImportPlan:
    # All that the readers met: `messages`, the current `notes`, and those that are `left_out`.
    records: int
    sessions: Sequence[Session]
    # The LoCoMo samples that the sessions come from.
    samples: list[str]
    messages: int
    notes: Notes
    format: str
    # How many messages and memories were not taken, by the reason.
    left_out: dict[str, int]
    # What the user should know about how the file was read.
    warnings: list[str]


def holds_a_space(path: Path) -> bool:
    return not path.is_dir() and is_archive(sources.of_file(path))


def read_file(content: bytes, sample: str | None = None) -> ImportPlan:
    return _read_source(sources.of_bytes(content), Choices(sample=sample), None)


def read_path(path: Path, choices: Choices, watch: Watch | None = None) -> ImportPlan:
    if not path.is_dir():
        return _read_source(sources.of_file(path), choices, watch)
    bundle = pick(sources.in_folder(path))
    if bundle.from_tencent and path.resolve().name.lower() == "records":
        beside = (path.resolve().with_name(tencent.DATABASE + ending) for ending in ("", "-wal"))
        bundle = replace(bundle, database=[sources.of_file(file, file.name) for file in beside if file.is_file()])
    sources.check_together(bundle.files, None)
    return _read(bundle, choices, watch)


def _read_source(source: Source, choices: Choices, watch: Watch | None) -> ImportPlan:
    with source.opener() as stream:
        is_zip = stream.read(4) in sources.ZIP_MARKS
    if not is_zip:
        return _read(Bundle([source]), choices, watch)
    with sources.in_zip(source) as members:
        bundle = pick(members)
        sources.check_together(bundle.files, source.size)
        return _read(bundle, choices, watch)


def _read(bundle: Bundle, choices: Choices, watch: Watch | None) -> ImportPlan:
    clock, owners = Clock(choices.date_order, choices.timezone), Owners(choices)
    reader = Reader(choices, watch(sum(file.size for file in bundle.files)) if watch else None)
    records, left_out = 0, Counter[str]()
    grouping = Grouping(choices, clock, owners, left_out)
    memories: list[NoteEntry] = []
    for entry in _entries(bundle, reader, clock):
        records += 1
        if isinstance(entry, LeftOut):
            left_out[entry] += 1
        elif records - left_out.total() > limits.MAX_ENTRIES:
            raise InvalidInputError(f"holds more than {limits.MAX_ENTRIES:,} messages and memories")
        elif isinstance(entry, ImportedMessage):
            grouping.add(entry)
        else:
            owners.notice(owner_of(entry.owner), entry.place)
            for time in (entry.at, entry.changed_at, entry.expires_at):
                clock.notice(time, entry.place)
            memories.append(entry)
    samples = _chosen(reader.samples, choices.sample)
    owners.check()
    sessions, checked = grouping.sessions(), notes.checked(memories, clock, owners, left_out)
    if records == left_out[LeftOut.TITLE]:
        raise InvalidInputError("holds no messages")
    warnings = [*dict.fromkeys(reader.warnings), *_warnings(samples, owners, choices, grouping)]
    return ImportPlan(
        records, sessions, samples, grouping.messages, checked, ", ".join(reader.formats), dict(left_out), warnings
    )


def _entries(bundle: Bundle, reader: Reader, clock: Clock) -> Entries:
    for file in bundle.files:
        name = "/".join(file.path.parts[-2 if bundle.from_tencent else -1 :])
        if is_archive(file):
            raise InvalidInputError("holds a whole space, as `stratamem export` writes it; import that file itself")
        yield from reader.read(file, name, from_tencent=bundle.from_tencent)
    if reader.records:
        current = tencent.current_records(bundle.database) if bundle.database else None
        if current is None:
            reader.warnings.append(
                f"no {tencent.DATABASE} says which records are current, so old versions were told by their timestamps"
            )
        yield from tencent.read_records(reader.records, current, clock)


def _chosen(samples: list[str], sample: str | None) -> list[str]:
    if sample is None:
        return samples
    if not samples:
        raise InvalidInputError("--sample is for LoCoMo's file, and this is not one")
    if sample not in samples:
        raise InvalidInputError(f"has no sample {sample}; it has {', '.join(samples)}")
    return [sample]


def _warnings(samples: list[str], owners: Owners, choices: Choices, grouping: Grouping) -> Iterator[str]:
    if len(samples) > 1:
        names = ", ".join(samples)
        yield f"the file holds {len(samples)} conversations ({names}); all go to this user. --sample picks one"
    if len(owners.first_at) > 1 and choices.all_users:
        yield f"the data of {len(owners.first_at):,} users ({some(list(owners.first_at))}) all goes to this user"
    elif len(grouping.people) > 1 and not samples:
        yield f"{some(list(grouping.people))} all go to this user, each under their name. --assistant NAME marks a bot"
    if 0 < grouping.undated < grouping.messages:
        yield f"{grouping.undated:,} of the messages have no time, and get that of the import"
