"""Each of Mem0's calls as calls of a backend."""

import re
from collections.abc import Sequence

from stratamem._schemas.backend import LocalBackend
from stratamem._schemas.errors import InvalidInputError, NotFoundError
from stratamem._schemas.fields import MAX_QUERY_CHARS, Layer, parse
from stratamem._schemas.requests import ForgetRequest, ItemRequest, RecallRequest, UpdateRequest
from stratamem._schemas.results import Recall
from stratamem._schemas.statements import LEFTOVER, Selection, Statement
from stratamem_services.mcp.search import in_third_person
from stratamem_services.mem0 import responses
from stratamem_services.mem0.requests import Paging, Search, Update
from stratamem_services.mem0.responses import Json

_ID = re.compile(r"([0-9a-f]{32})\.([\w.:@-]{1,128})", re.ASCII)
_MAX_HITS = 1000
_TOKENS_A_HIT = 150
# Many turns have no leftover: the assistant's, questions, and those that facts took up.
_TURNS_A_RESULT, _SPARE_HITS = 4, 20
# A fact goes before raw words that match as well.
_LEFTOVER_SHARE = 0.8


def events(backend: LocalBackend, selection: Selection, ids: Sequence[str]) -> list[Json]:
    """What came of the turns or notes that an add stored."""
    handle, added = backend.handle(selection), set(ids)

    def event(each: Statement) -> str:
        if each.id in added or (each.kind != "note" and all(source.turn_id in added for source in each.sources)):
            return "ADD"
        # A new fact may also cite an earlier question that it answers.
        steps = backend.get(ItemRequest(user_id=selection.user_id, id=each.id)).history
        return {"added": "ADD", "updated": "UPDATE"}.get(steps[-1].action, "NONE") if steps else "NONE"

    return [
        {"id": f"{handle}.{each.id}", "memory": each.text, "event": event(each), "data": {"memory": each.text}}
        for each in backend.statements_from(selection, ids)
    ]


def search(backend: LocalBackend, call: Search) -> Json:
    selection = call.selection()

    def recall(query: str, layer: Layer, wanted: int) -> Recall:
        limit = min(_MAX_HITS, wanted + _SPARE_HITS)
        request = RecallRequest(
            **selection.model_dump(),
            query=query[:MAX_QUERY_CHARS],
            layers=[layer],
            limit=limit,
            budget=limit * _TOKENS_A_HIT,
            strategy="hybrid" if call.keyword_search else "embedding",
            now=call.reference_date,
        )
        return backend.recall(request)

    facts = [recall(query, "fact", call.top_k) for query in dict.fromkeys([call.query, in_third_person(call.query)])]
    turns = recall(call.query, "turn", call.top_k * _TURNS_A_RESULT)
    scored = [(hit.score, hit.id) for found in facts for hit in found.hits]
    scored += [(hit.score * _LEFTOVER_SHARE, LEFTOVER + hit.id) for hit in turns.hits]
    scores: dict[str, float] = {}
    # Ties keep recall's order, which has a fact ahead of an older one that it may have changed.
    for score, hit_id in sorted(scored, key=lambda pair: -pair[0]):
        scores.setdefault(hit_id, min(max(score, 0), 1))
    ranked = [each for each in scores if scores[each] >= call.threshold]
    handle, results = backend.handle(selection), dict[str | None, Json]()
    for each in backend.statements(selection, ranked):
        if each.status == "active":
            results.setdefault(each.text, {**responses.memory(each, handle, selection), "score": scores[each.id]})
    degraded = sorted({part for found in (*facts, turns) for part in found.degraded})
    return {"results": list(results.values())[: call.top_k], "degraded": degraded}


def get_all(backend: LocalBackend, selection: Selection, paging: Paging) -> tuple[int, list[Json]]:
    count, page = backend.statement_page(selection, (paging.page - 1) * paging.page_size, paging.page_size)
    handle = backend.handle(selection)
    return count, [responses.memory(each, handle, selection) for each in page]


def get(backend: LocalBackend, memory_id: str) -> Json:
    owner, statement = _find(backend, memory_id)
    return responses.memory(statement, backend.handle(owner), owner)


def history(backend: LocalBackend, memory_id: str) -> list[Json]:
    owner, statement = _find(backend, memory_id)
    steps = (
        backend.get(ItemRequest(user_id=owner.user_id, id=statement.id)).history if statement.layer == "fact" else []
    )
    return responses.history(statement, steps, memory_id, owner.user_id)


def update(backend: LocalBackend, memory_id: str, call: Update) -> Json:
    if not (changes := call.changes()):
        raise InvalidInputError("give at least one of text, metadata and expiration_date")
    owner, statement = _find(backend, memory_id)
    try:
        backend.update(statement.id, parse(UpdateRequest, {"user_id": owner.user_id, **changes}))
    except InvalidInputError as error:
        raise InvalidInputError(re.sub("^expires_at", "expiration_date", str(error))) from None
    return get(backend, memory_id)


def delete(backend: LocalBackend, memory_id: str, *, linked: bool) -> None:
    owner, statement = _find(backend, memory_id)
    if linked and statement.layer == "fact":
        backend.forget_with_predecessors(ItemRequest(user_id=owner.user_id, id=statement.id))
    else:
        backend.forget(ForgetRequest(user_id=owner.user_id, memory_id=statement.id))


def delete_all(backend: LocalBackend, selection: Selection) -> None:
    if selection.session_id or selection.agent_id or selection.tags:
        backend.forget_selection(selection)
    else:
        backend.forget(ForgetRequest(user_id=selection.user_id, everything=True))


def _find(backend: LocalBackend, memory_id: str) -> tuple[Selection, Statement]:
    """An id that is malformed, gone, held or another's gets one answer, which so tells nothing."""
    if (parts := _ID.fullmatch(memory_id)) and (user_id := backend.owner(parts[1])) is not None:
        for statement in backend.statements(owner := Selection(user_id=user_id), [parts[2]]):
            return owner, statement
    raise NotFoundError("memory_id: there is no such memory")
