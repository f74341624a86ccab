"""LangGraph's `BaseStore`, with each item kept as a note in its user's space."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from anyio import to_thread
from langgraph.store.base import BaseStore, GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp
from langgraph.store.base.embed import get_text_at_path

from stratamem._agents.fail_open import logger
from stratamem._client.memory import Memory
from stratamem._guard.secrets import redact
from stratamem._schemas.errors import ConflictError, InvalidInputError, NotFoundError
from stratamem._schemas.results import MemoryItem
from stratamem.langgraph._matching import meets, satisfies

Namespace = tuple[str, ...]

# These are stored in users' spaces, so they cannot change.
_SESSION, _FIELD, _NO_WORDS = "langgraph-store", "langgraph", "[…]"
_MAX_HITS, _ANY_BUDGET = 1000, 1_000_000


class MemoryStore(BaseStore):
    """The label at `user_at` in a namespace is the user: 0 for `("ana", "notes")`, and 1 for `("notes", "ana")`.

    Keys, passwords and card numbers are taken out of a value's strings, unless `redact` is false.
    """

    def __init__(self, memory: Memory, *, user_at: int = 0, redact: bool = True) -> None:
        if not isinstance(memory, Memory):
            raise InvalidInputError("memory: must be a Memory, for an async graph too")
        if not isinstance(user_at, int) or user_at < 0:
            raise InvalidInputError("user_at: must be 0 or more")
        self._memory = memory
        self._user_at = user_at
        self._redacts = redact

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await to_thread.run_sync(self.batch, list(ops))

    def _run(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            with suppress(NotFoundError):
                note = self._memory.get(_id(op.namespace, op.key), user_id=self._user(op.namespace))
                return None if note.held else Item(**_fields(note))
        elif isinstance(op, SearchOp):
            return self._search(op)
        elif isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        elif op.value is None:
            with suppress(NotFoundError):
                self._memory.delete(_id(op.namespace, op.key), user_id=self._user(op.namespace))
        else:
            self._put(op, op.value)
        return None

    def _user(self, namespace: Namespace) -> str:
        if len(namespace) <= self._user_at:
            raise InvalidInputError(f"namespace: needs the user's id as its label number {self._user_at}, from 0")
        return namespace[self._user_at]

    def _put(self, op: PutOp, given: Mapping[str, Any]) -> None:
        try:
            value = json.loads(json.dumps(dict(given), allow_nan=False))
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"value: must be JSON: {error}") from None
        value = _redacted(value) if self._redacts else value
        words = _strings(value) if op.index is None else (t for p in op.index or () for t in get_text_at_path(value, p))
        text = "\n".join(words).strip() or _NO_WORDS
        own = {
            # As one string, so that its leaves do not each become a label of the index.
            "item": json.dumps([op.namespace, op.key, value], ensure_ascii=False),
            "under": [_id(op.namespace[:size]) for size in range(len(op.namespace) + 1)] if text != _NO_WORDS else [],
            "updated_at": datetime.now(UTC).isoformat(),
        }
        note_id, user_id, metadata = _id(op.namespace, op.key), self._user(op.namespace), {_FIELD: own}
        try:
            note = self._memory.write(text, user_id=user_id, id=note_id, session_id=_SESSION, metadata=metadata)
        except ConflictError:
            note = self._memory.update(note_id, user_id=user_id, text=text, metadata=metadata)
        if note.held:
            logger.warning("The guard holds the item %s back until it is released: %s", note_id, note.held)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        prefix = tuple(op.namespace_prefix)
        if op.query and op.query.strip():
            limit = _MAX_HITS if op.filter else max(1, min(_MAX_HITS, op.offset + op.limit))
            under = {_FIELD: {"under": _id(prefix)}}
            recalls = (
                self._memory.recall(
                    op.query, user_id=user, layers=["fact"], metadata=under, limit=limit, budget=_ANY_BUDGET
                )
                for user in self._users(prefix)
            )
            hits = sorted((hit for found in recalls for hit in found.hits), key=lambda hit: -hit.score)
            items = [SearchItem(**_fields(hit), score=hit.score) for hit in hits]
        else:
            items = [SearchItem(**_fields(note)) for note in self._notes(prefix)]
            items.sort(key=lambda item: item.updated_at, reverse=True)
        items = [i for i in items if i.namespace[: len(prefix)] == prefix and satisfies(i.value, op.filter or {})]
        return items[op.offset : op.offset + op.limit]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
        every = {
            _fields(note)["namespace"] for note in self._notes(() if "*" in prefix[self._user_at :][:1] else prefix)
        }
        kept = {found[: op.max_depth] for found in every if all(meets(found, each) for each in conditions)}
        return sorted(kept)[op.offset : op.offset + op.limit]

    def _users(self, prefix: Namespace) -> list[str]:
        if len(prefix) > self._user_at:
            return [prefix[self._user_at]]
        return [user.user_id for user in self._memory.users()]

    def _notes(self, prefix: Namespace) -> Iterator[MemoryItem]:
        for user in self._users(prefix):
            listed = self._memory.memories(user_id=user, layer="fact", session_id=_SESSION, status="all", held=False)
            yield from (note for note in listed if _FIELD in note.metadata)


def _id(*parts: object) -> str:
    return "item_" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _fields(note: MemoryItem) -> dict[str, Any]:
    own = note.metadata[_FIELD]
    namespace, key, value = json.loads(own["item"])
    updated_at = max(note.at, datetime.fromisoformat(own["updated_at"]))
    return {"namespace": tuple(namespace), "key": key, "value": value, "created_at": note.at, "updated_at": updated_at}


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _strings(item)


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _redacted(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value
