"""The routes under `/mem0`."""

from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Depends, Request, Response

from stratamem._schemas.backend import LocalBackend
from stratamem._schemas.errors import InvalidInputError, StratamemError
from stratamem._schemas.fields import parse, storable
from stratamem._schemas.requests import AddRequest, ItemRequest
from stratamem._schemas.statements import Selection
from stratamem_services.api.auth import TokenCaller
from stratamem_services.api.errors import routes_that_refuse_with
from stratamem_services.api.ingest import wait_for_job
from stratamem_services.api.inputs import body_of, read_query
from stratamem_services.api.runtime import AppRuntime
from stratamem_services.mem0 import operations
from stratamem_services.mem0.filters import NO_RUN, shown
from stratamem_services.mem0.requests import Add, Call, Delete, DeleteAll, GetAll, Paging, Search, Update
from stratamem_services.mem0.responses import Json

_STATUSES = {"done": "SUCCEEDED", "failed": "FAILED"}
# Each note is a transaction.
_MAX_NOTES = 100


def _with_detail(error: StratamemError) -> object:
    """Mem0's client takes an exception's message from `detail`."""
    message = storable(str(error))
    return {"detail": message, "error": {"code": error.code, "message": message}}


async def _backend(runtime: AppRuntime, grant: TokenCaller) -> LocalBackend:
    return runtime.engine.backend(grant)


async def _no_query(request: Request) -> None:
    read_query(request, Call)


async def _no_body(request: Request) -> None:
    """A scope in the body of a delete would go unread, and the delete would take more than was meant."""
    if request.headers.get("content-length", "0") != "0" or "transfer-encoding" in request.headers:
        raise InvalidInputError("body: this route takes its fields in the query")


async def _get_all_body(request: Request, runtime: AppRuntime) -> GetAll:
    """`body_of` refuses a query, and this call alone has both."""
    call: GetAll = await body_of(GetAll).dependency(Request({**request, "query_string": b""}, request.receive), runtime)
    return call


_Backend = Annotated[LocalBackend, Depends(_backend)]

router = APIRouter(
    prefix="/mem0",
    include_in_schema=False,
    route_class=routes_that_refuse_with(_with_detail),
    dependencies=[Depends(_backend)],
)


@router.get("/v1/ping/", dependencies=[Depends(_no_query)])
async def ping(backend: _Backend) -> Json:
    # The client cannot be made without an organisation and a project.
    tenant = backend.scope().tenant
    return {"status": "ok", "org_id": tenant, "project_id": tenant, "user_email": None}


@router.post("/v3/memories/add/")
async def add(backend: _Backend, runtime: AppRuntime, call: Annotated[Add, body_of(Add)]) -> Json:
    threads = runtime.threads_to_add(len(call.messages))
    selection = await to_thread.run_sync(call.selection)
    request = await to_thread.run_sync(_add_request, call, selection)
    if not call.infer:
        if len(request.messages) > _MAX_NOTES:
            raise InvalidInputError(f"messages: with infer=False, send at most {_MAX_NOTES} at a time")
        notes, left_out = await to_thread.run_sync(backend.add_as_notes, request, selection.session_id, limiter=threads)
        results = await to_thread.run_sync(operations.events, backend, selection, [note.id for note in notes])
        held = sum(note.held is not None for note in notes)
        return {"status": "SUCCEEDED", "left_out": left_out, "results": results, "held": held}
    added = await to_thread.run_sync(backend.add, request, None, limiter=threads)
    status, error = added.status, added.error
    if request.wait:
        job = await wait_for_job(
            backend, runtime, ItemRequest(user_id=request.user_id, id=added.job_id), None, Response()
        )
        status, error = job.status, job.error
    # Until the facts are made, all of a message is left over, and that memory's id would not last.
    ids = added.turn_ids if status in _STATUSES else []
    receipt = {
        "status": _STATUSES.get(status, "PENDING"),
        "event_id": added.job_id,
        "left_out": added.left_out,
        "results": await to_thread.run_sync(operations.events, backend, selection, ids),
        "held": len(added.held),
    }
    return {**receipt, "message": error} if error else receipt


def _add_request(call: Add, selection: Selection) -> AddRequest:
    fields = {
        "user_id": selection.user_id,
        "messages": [{**dict(message), "at": message.at or call.timestamp} for message in call.messages],
        "session_id": selection.session_id or NO_RUN,
        "agent_id": selection.agent_id,
        "tags": selection.tags,
        "metadata": call.metadata,
        "expires_at": call.expiration_date,
        "wait": not call.async_mode,
    }
    return parse(AddRequest, fields)


@router.post("/v3/memories/search/")
def search(backend: _Backend, call: Annotated[Search, body_of(Search)]) -> Json:
    found = operations.search(backend, call)
    return {**found, "results": _narrowed(found["results"], call)}


@router.post("/v3/memories/")
def get_all(backend: _Backend, http: Request, call: Annotated[GetAll, Depends(_get_all_body)]) -> Json:
    paging = read_query(http, Paging)
    count, results = operations.get_all(backend, call.selection(), paging)

    def link(page: int) -> str:
        return f"/mem0/v3/memories/?page={page}&page_size={paging.page_size}"

    return {
        "count": count,
        "next": link(paging.page + 1) if paging.page * paging.page_size < count else None,
        "previous": link(paging.page - 1) if paging.page > 1 else None,
        "results": _narrowed(results, call),
    }


def _narrowed(results: list[Json], call: Search | GetAll) -> list[Json]:
    wanted = set(call.fields or ())
    return [{name: value for name, value in each.items() if name in wanted or not wanted} for each in results]


@router.get("/v1/memories/{memory_id}/", dependencies=[Depends(_no_query)])
def get(backend: _Backend, memory_id: str) -> Json:
    return operations.get(backend, memory_id)


@router.get("/v1/memories/{memory_id}/history/", dependencies=[Depends(_no_query)])
def history(backend: _Backend, memory_id: str) -> list[Json]:
    return operations.history(backend, memory_id)


@router.put("/v1/memories/{memory_id}/")
async def update(
    backend: _Backend, runtime: AppRuntime, memory_id: str, call: Annotated[Update, body_of(Update)]
) -> Json:
    return await to_thread.run_sync(operations.update, backend, memory_id, call, limiter=runtime.write_threads)


@router.delete("/v1/memories/{memory_id}/", dependencies=[Depends(_no_body)])
async def delete(backend: _Backend, runtime: AppRuntime, memory_id: str, http: Request) -> Json:
    erase = partial(operations.delete, backend, memory_id, linked=read_query(http, Delete).delete_linked)
    await to_thread.run_sync(erase, limiter=runtime.write_threads)
    return {"message": "The memory was deleted."}


@router.delete("/v1/memories/", dependencies=[Depends(_no_body)])
async def delete_all(backend: _Backend, runtime: AppRuntime, http: Request) -> Json:
    selection = read_query(http, DeleteAll).selection()
    await to_thread.run_sync(operations.delete_all, backend, selection, limiter=runtime.write_threads)
    return {"message": "The memories were deleted."}


@router.api_route("/{path:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
async def unsupported(path: str, http: Request) -> None:
    """Not a 404, which the client would raise as a missing memory."""
    raise InvalidInputError(
        f"{http.method} /{shown(path)}: not supported by Stratamem, which has add, search, get_all, get, update, "
        "delete, delete_all and history, as mem0ai 2.2 or later sends them"
    )
