"""Puts the routers together as one app."""

import threading
from collections.abc import Sequence
from functools import cache

from fastapi import APIRouter, FastAPI

from stratamem import __version__
from stratamem._engine.engine import Engine
from stratamem_services.api import admin, archives, graph, ingest, memories, operations, recall, tenant
from stratamem_services.api.errors import handle_errors
from stratamem_services.api.observe import Observe
from stratamem_services.api.openapi import DocumentedApp
from stratamem_services.api.runtime import Runtime
from stratamem_services.console import routes as console
from stratamem_services.mcp import routes as mcp
from stratamem_services.mem0 import routes as mem0

ALL_BUT_RECALL = (
    ingest.router,
    memories.router,
    graph.router,
    tenant.router,
    archives.router,
    admin.router,
    console.router,
)
RECALLING = (recall.router, mcp.router, mem0.router)
PUBLIC = (*RECALLING, *ALL_BUT_RECALL)

_DESCRIPTION = """\
Long-term memory for AI agents: turns in, the right context out.

A key names a tenant, and `user_id` names one of its spaces: in the JSON body for POST and PATCH, and in the query for \
GET and DELETE. Unknown fields are refused. Every error is `{"error": {"code", "message"}}`."""


def create_app(
    engine: Engine,
    routers: Sequence[APIRouter] = PUBLIC,
    stopping: threading.Event | None = None,
) -> FastAPI:
    """An app over an open engine, which the caller closes. Setting `stopping` answers the waiting requests now."""
    app = _app(routers)
    if routers is not PUBLIC:
        # Behind one address, whichever process is asked describes the whole API.
        app.openapi = cache(lambda: _app(PUBLIC).openapi())  # type: ignore[method-assign]
    app.state.runtime = Runtime(engine, stopping or threading.Event(), serves_tenants=bool(routers))
    handle_errors(app)
    app.add_middleware(Observe, metrics=engine.metrics)
    return app


def _app(routers: Sequence[APIRouter]) -> FastAPI:
    app = DocumentedApp(
        title="Stratamem",
        version=__version__,
        description=_DESCRIPTION,
        # FastAPI's documentation pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in (*routers, operations.router):
        app.include_router(router)
    return app
