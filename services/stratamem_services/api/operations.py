"""Probes and metrics. They need no key, and without one they hold nothing of any tenant."""

from contextlib import suppress

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from fastapi.security.utils import get_authorization_scheme_param

from stratamem._schemas.errors import AuthenticationError, NotFoundError, UnavailableError
from stratamem._schemas.results import Health
from stratamem_services.api.errors import documented
from stratamem_services.api.runtime import AppRuntime, Runtime

router = APIRouter(tags=["operations"])


@router.get("/healthz")
async def liveness() -> Health:
    """Whether the process answers. The store is not asked."""
    return Health()


@router.get("/readyz", responses=documented(503))
def readiness(runtime: AppRuntime) -> Health:
    """Whether the store answers, and what it is working without."""
    return runtime.engine.health()


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(runtime: AppRuntime, http: Request) -> PlainTextResponse:
    """The metrics, in Prometheus's text format. Series that name a tenant need its key, or an operator's."""
    if not runtime.engine.settings.report.metrics:
        raise NotFoundError("metrics are turned off by the setting report.metrics")
    text = runtime.engine.metrics.render(_tenants_shown(runtime, http) if runtime.serves_tenants else None)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


def _tenants_shown(runtime: Runtime, http: Request) -> list[str] | None:
    """None is all of them."""
    key = get_authorization_scheme_param(http.headers.get("authorization"))[1]
    # A scraper with a stale key, or a store that is away, must not cost the other metrics.
    with suppress(AuthenticationError, UnavailableError):
        if key and (grant := runtime.engine.grant_of(key)).user_id is None:
            return None if grant.is_operator else [grant.tenant]
    return []
