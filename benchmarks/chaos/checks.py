"""Compares what the cluster holds with what it acknowledged. Nothing here talks to a server."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from benchmarks.chaos.workload import Turn, User, markers_in, owner_of
from stratamem._schemas.results import MemoryItem

Kind = Literal["lost", "duplicated", "leaked", "resurrected", "unconverged", "errors"]
Place = Literal["live", "API", "index"]


class Finding(NamedTuple):
    kind: Kind
    place: Place
    what: str


@dataclass
class Account:
    """What one user has been promised."""

    user: User
    kept: dict[str, Turn] = field(default_factory=dict)
    forgotten: dict[str, Turn] = field(default_factory=dict)
    gone: frozenset[str] = frozenset()
    """The markers that only forgotten turns held. Replaced whole, so that other threads may read it."""
    jobs: dict[str, bool] = field(default_factory=dict)
    """Each job, and whether it must still exist: a forget may take earlier ones."""

    def acknowledge(self, turns: Iterable[Turn], job_id: str) -> None:
        self.kept.update((turn.id, turn) for turn in turns)
        self.jobs[job_id] = True

    def forget(self, session: str | None) -> None:
        for turn in [turn for turn in self.kept.values() if session in (None, turn.session)]:
            self.forgotten[turn.id] = self.kept.pop(turn.id)
        said = {turn.marker for turn in self.kept.values()}
        self.gone = frozenset(turn.marker for turn in self.forgotten.values()) - said
        self.jobs = dict.fromkeys(self.jobs, False)


class Document(NamedTuple):
    """A document of the search index."""

    id: str
    space: int
    key: int


def check_text(user: User, gone: Set[str], text: str, place: Place) -> Iterator[Finding]:
    """`text` is any answer that was given to `user`, after the markers in `gone` were forgotten."""
    for word in markers_in(text):
        if owner_of(word) != user.number:
            yield Finding("leaked", place, f"{user} was shown {word}, which is another user's")
        elif word in gone:
            yield Finding("resurrected", place, f"{user} was shown {word} after forgetting it")


def check_listing(account: Account, items: Sequence[MemoryItem]) -> Iterator[Finding]:
    """`items` is every memory of the user, once all work has ended."""
    user = account.user
    yield from check_text(user, account.gone, "\n".join(item.model_dump_json() for item in items), "API")
    for name in {source.message_id for item in items for source in item.sources} & account.forgotten.keys():
        yield Finding("resurrected", "API", f"{user} has a memory that cites the forgotten {name}")

    turns = Counter((item.sources[0].message_id, item.text) for item in items if item.layer == "turn")
    for turn in account.kept.values():
        if (copies := turns[turn.id, turn.text]) != 1:
            yield Finding("duplicated" if copies else "lost", "API", f"{user} has {turn.id} {copies} times")
    yield from _check_facts(account, [item for item in items if item.layer == "fact"])

    in_scenes = markers_in("\n".join(item.text or "" for item in items if item.layer == "scene"))
    stated = any(turn.states_fact for turn in account.kept.values())
    if stated and not in_scenes:
        yield Finding("unconverged", "API", f"{user} stated facts and has no scene")


def _check_facts(account: Account, facts: Sequence[MemoryItem]) -> Iterator[Finding]:
    stated: dict[str, Counter[str | None]] = defaultdict(Counter)
    for turn in account.kept.values():
        if turn.states_fact:
            stated[turn.marker][turn.id] += 1
    found = defaultdict(list)
    for fact in facts:
        for word in markers_in(fact.text or ""):
            found[word].append(fact)
    for word, sources in stated.items():
        about = f"{account.user}'s fact about {word}"
        if len(found[word]) != 1:
            yield Finding("duplicated" if found[word] else "lost", "API", f"{about} exists {len(found[word])} times")
            continue
        [fact] = found[word]
        cited = Counter(source.message_id for source in fact.sources)
        # A long list of sources is capped, and then only its count is whole.
        capped = len(fact.sources) < fact.source_count
        if fact.source_count < sources.total() or (sources - cited and not capped):
            yield Finding("lost", "API", f"{about} cites {list(cited)}, not {list(sources)}")
        elif fact.source_count > sources.total() or cited - sources:
            yield Finding("duplicated", "API", f"{about} cites {list(cited.elements())}, not {list(sources)}")


def check_index(rows: Set[tuple[int, int]], documents: Iterable[Document]) -> Iterator[Finding]:
    """`rows` is the space and key of every memory in SQL that belongs in the index."""
    copies: Counter[tuple[int, int]] = Counter()
    for document in documents:
        if document.id.partition(":")[0] != str(document.space):
            yield Finding("leaked", "index", f"document {document.id} is filed under space {document.space}")
        else:
            copies[document.space, document.key] += 1
    for space, key in rows - copies.keys():
        yield Finding("lost", "index", f"memory {space}:{key} has no document")
    for (space, key), count in copies.items():
        if (space, key) not in rows:
            yield Finding("resurrected", "index", f"document {space}:{key} has no memory")
        elif count > 1:
            yield Finding("duplicated", "index", f"memory {space}:{key} has {count} documents")
