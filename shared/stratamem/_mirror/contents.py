"""The files that a space would have, as the store now stands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from stratamem._mirror import documents, hashes, names, views
from stratamem._schemas.backend import Backend
from stratamem._schemas.requests import ListRequest
from stratamem._schemas.results import MemoryItem

_PAGE = 1000


@dataclass(frozen=True, slots=True)
class ExpectedFile:
    path: str
    """For a fact or a note, only where a new file goes: one that was renamed stays where it is."""
    content: bytes
    stamp: str = ""
    """For a file of turns, a hash of their ids."""
    index_start: str = ""


@dataclass(slots=True)
class Contents:
    memories: dict[str, ExpectedFile] = field(default_factory=dict)
    """Facts and notes, by id."""
    views: dict[str, ExpectedFile] = field(default_factory=dict)
    """By path, and without the index."""
    same_memories: set[str] = field(default_factory=set)
    same_views: set[str] = field(default_factory=set)
    """With `same_memories`: what the store has too, and is known not to have changed since it was written."""


def of_items(user_id: str, items: Iterable[MemoryItem]) -> Contents:
    """`items` are in the store's order, and hold each file's turns whole."""
    contents = Contents()
    turns: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for item in items:
        if item.layer == "turn":
            turns[names.turns_path(item.session_id, item.at)][item.id] = views.turn_line(item)
        elif item.layer == "fact":
            contents.memories[item.id] = of_memory(user_id, item)
        elif item.layer == "scene":
            path = names.scene_path(item.id)
            contents.views[path] = ExpectedFile(path, views.page(user_id, item), "", views.index_start(item))
        else:
            contents.views[names.PERSONA] = ExpectedFile(names.PERSONA, views.page(user_id, item))
    for path, lines in turns.items():
        contents.views[path] = ExpectedFile(path, views.turns(user_id, list(lines.values())), hashes.short(list(lines)))
    return contents


def of_memory(user_id: str, item: MemoryItem) -> ExpectedFile:
    path = f"{names.NOTES if item.kind == 'note' else names.FACTS}{names.safe_name(item.id)}.md"
    return ExpectedFile(path, *documents.render(user_id, item), views.index_start(item))


def of_space(backend: Backend, user_id: str) -> Contents:
    return of_items(user_id, _items(backend, user_id))


def _items(backend: Backend, user_id: str) -> Iterator[MemoryItem]:
    cursor = None
    while True:
        page = backend.page(ListRequest(user_id=user_id, status="all", cursor=cursor, limit=_PAGE))
        yield from page.items
        if (cursor := page.next_cursor) is None:
            return
