"""The entities that facts name, and the relations between them."""

from fastapi import Request

from stratamem._schemas.requests import EntitiesRequest, GraphRequest
from stratamem._schemas.results import EntityPage, Graph
from stratamem_services.api.auth import Tenant, guarded_router
from stratamem_services.api.errors import documented
from stratamem_services.api.inputs import read_query
from stratamem_services.api.openapi import takes_query

router = guarded_router("graph")


@router.get("/v1/entities", openapi_extra=takes_query(EntitiesRequest))
def list_entities(tenant: Tenant, http: Request) -> EntityPage:
    """One page of a space's entities. Send `next_cursor` back as `cursor` until it is null: a page may be short."""
    return tenant.entities(read_query(http, EntitiesRequest))


@router.get("/v1/graph", responses=documented(404), openapi_extra=takes_query(GraphRequest))
def get_graph(tenant: Tenant, http: Request) -> Graph:
    """An entity's neighbours, relations and facts. Outdated ones are marked, or with `as_of` left out."""
    return tenant.graph(read_query(http, GraphRequest))
