"""A whole space out and in. It passes through a nameless temporary file, so a slow client holds no transaction."""

import os
import tempfile
from collections.abc import AsyncIterator
from typing import IO, Annotated

from anyio import to_thread
from fastapi import Depends, Request
from fastapi.responses import StreamingResponse

from stratamem._schemas.errors import RateLimitedError, UnavailableError
from stratamem._schemas.requests import SpaceRequest
from stratamem._schemas.results import Imported
from stratamem_services.api.auth import Caller, Tenant, guarded_router
from stratamem_services.api.errors import documented
from stratamem_services.api.inputs import chunks, read_query
from stratamem_services.api.openapi import takes_query
from stratamem_services.api.runtime import AppRuntime

router = guarded_router("archives")

_SPOOLS_A_TENANT = 4
_JSON_LINES = "application/x-ndjson"
_UPLOAD = {"required": True, "content": {_JSON_LINES: {"schema": {"type": "string", "format": "binary"}}}}


class _Archive(StreamingResponse):
    media_type = _JSON_LINES


async def _spool(runtime: AppRuntime, caller: Caller) -> AsyncIterator[IO[bytes]]:
    """It lasts until the answer has been sent. Each may be large, so a tenant has only a few at a time."""
    if runtime.spools[caller.tenant] >= _SPOOLS_A_TENANT:
        raise RateLimitedError(f"a tenant may have {_SPOOLS_A_TENANT} exports and imports under way at a time", 5)
    runtime.spools[caller.tenant] += 1
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except OSError as error:
        raise UnavailableError(f"the server's temporary folder cannot hold the archive: {error.strerror}") from error
    finally:
        runtime.spools.subtract([caller.tenant])


_Spool = Annotated[IO[bytes], Depends(_spool)]


@router.get(
    "/v1/export",
    response_class=_Archive,
    response_description="The archive, as JSON Lines.",
    responses=documented(404),
    openapi_extra=takes_query(SpaceRequest),
)
async def export_space(tenant: Tenant, runtime: AppRuntime, http: Request, file: _Spool) -> _Archive:
    """All that a space holds, with history, sources and relations."""
    request = read_query(http, SpaceRequest)
    await to_thread.run_sync(tenant.export_space, request, file, limiter=runtime.archive_threads)
    headers = {"Content-Length": str(file.seek(0, os.SEEK_END)), "Cache-Control": "no-store"}
    file.seek(0)
    return _Archive(iter(lambda: file.read(2**18), b""), headers=headers)


@router.post(
    "/v1/import",
    status_code=202,
    responses=documented(413),
    openapi_extra={**takes_query(SpaceRequest), "requestBody": _UPLOAD},
)
async def import_space(tenant: Tenant, caller: Caller, runtime: AppRuntime, http: Request, file: _Spool) -> Imported:
    """Store an archive, which may be gzipped. A new space becomes just what was exported; any other is added to."""
    request = read_query(http, SpaceRequest)
    # The engine checks these too, but only once the whole body is here.
    caller.need_whole_tenant()
    caller.need_write()
    limit = runtime.engine.settings.capture.max_archive_bytes
    async for chunk in chunks(http, limit, "raise capture.max_archive_bytes"):
        file.write(chunk)
    return await to_thread.run_sync(tenant.import_space, request, file, limiter=runtime.archive_threads)
