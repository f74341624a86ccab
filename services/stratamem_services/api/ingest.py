"""Turns in, and the jobs that they start."""

import re
import time
from typing import Annotated

from anyio import to_thread
from fastapi import Header, Request, Response

from stratamem._schemas import requests
from stratamem._schemas.backend import Backend
from stratamem._schemas.fields import ENDED, parse
from stratamem._schemas.lookup import Lookup, LookupRequest
from stratamem._schemas.results import Added, Job, JobPage, Session
from stratamem_services.api.auth import Tenant, guarded_router
from stratamem_services.api.errors import documented
from stratamem_services.api.inputs import IdempotencyKey, body_of, read_query
from stratamem_services.api.openapi import takes_body, takes_query
from stratamem_services.api.runtime import AppRuntime, Runtime

router = guarded_router("ingest")

_PREFERRED_WAIT = re.compile(r"\bwait=([0-9]{1,9})\b")
_WAIT_SLICE_SECONDS = 0.5
_Prefer = Annotated[str | None, Header(alias="Prefer", description="`wait=N` shortens the server's wait to N seconds.")]


@router.post(
    "/v1/turns",
    status_code=202,
    response_description="The turns are stored. Their job may still be running.",
    responses={200: {"model": Added, "description": "`wait` was true, and the job ended in time."}, **documented(409)},
    openapi_extra=takes_body(
        requests.AddRequest, session_id="s1", messages=[{"role": "user", "content": "I keep bees."}]
    ),
)
async def add_turns(
    tenant: Tenant,
    runtime: AppRuntime,
    key: IdempotencyKey,
    request: Annotated[requests.AddRequest, body_of(requests.AddRequest)],
    response: Response,
    prefer: _Prefer = None,
) -> Added:
    """Store messages. The very next request can recall them; facts, scenes and the persona follow in a job."""
    threads = runtime.threads_to_add(len(request.messages))
    added = await to_thread.run_sync(tenant.add, request, key, limiter=threads)
    if not request.wait:
        return added
    job = await wait_for_job(
        tenant, runtime, requests.ItemRequest(user_id=request.user_id, id=added.job_id), prefer, response
    )
    return added.model_copy(update=job._progress())


@router.post("/v1/turns/lookup", openapi_extra=takes_body(LookupRequest, session_ids=["s1"]))
async def look_up_turns(
    tenant: Tenant, runtime: AppRuntime, request: Annotated[LookupRequest, body_of(LookupRequest)]
) -> Lookup:
    """What `stratamem import` asks before it stores: which sessions and messages the space has, or has forgotten."""
    return await to_thread.run_sync(tenant.look_up, request, limiter=runtime.import_threads)


@router.post(
    "/v1/session/commit",
    status_code=202,
    response_description="The job may still be running.",
    responses={200: {"model": Job, "description": "`wait` was true, and the job ended in time."}, **documented(404)},
    openapi_extra=takes_body(requests.CommitRequest, session_id="s1", wait=True),
)
async def commit_session(
    tenant: Tenant,
    runtime: AppRuntime,
    request: Annotated[requests.CommitRequest, body_of(requests.CommitRequest)],
    response: Response,
    prefer: _Prefer = None,
) -> Job:
    """Run every layer now, and store the session's summary. `GET /v1/session` has it once the job is done."""
    job = await to_thread.run_sync(tenant.commit, request, limiter=runtime.write_threads)
    if not request.wait:
        return job
    return await wait_for_job(tenant, runtime, requests.ItemRequest(user_id=job.user_id, id=job.id), prefer, response)


@router.get("/v1/session", responses=documented(404), openapi_extra=takes_query(requests.SessionRequest))
def get_session(tenant: Tenant, http: Request) -> Session:
    """A session, with the summary that its last commit stored."""
    return tenant.session(read_query(http, requests.SessionRequest))


@router.get("/v1/jobs", openapi_extra=takes_query(requests.FailedJobsRequest))
def list_failed_jobs(tenant: Tenant, http: Request) -> JobPage:
    """One page of the tenant's jobs, or of one user's: by default those that failed."""
    return tenant.failed_jobs(read_query(http, requests.FailedJobsRequest))


@router.post("/v1/jobs/{job_id}/retry", responses=documented(404), openapi_extra=takes_body(requests.SpaceRequest))
def retry_job(
    tenant: Tenant, job_id: str, request: Annotated[requests.SpaceRequest, body_of(requests.SpaceRequest)]
) -> Job:
    """Run a failed job's turns through the layers again. Any other job is left as it is."""
    return tenant.retry(parse(requests.ItemRequest, {"user_id": request.user_id, "id": job_id}))


@router.get("/v1/jobs/{job_id}", responses=documented(404), openapi_extra=takes_query(requests.SpaceRequest))
def get_job(tenant: Tenant, job_id: str, http: Request) -> Job:
    """The state of a job."""
    return tenant.job(read_query(http, requests.ItemRequest, id=job_id))


async def wait_for_job(
    tenant: Backend, runtime: Runtime, item: requests.ItemRequest, prefer: str | None, response: Response
) -> Job:
    """Makes the answer a 200 if the job ends in time."""
    seconds = runtime.engine.settings.capture.wait_seconds
    if preferred := _PREFERRED_WAIT.search(prefer or ""):
        seconds = min(seconds, int(preferred[1]))
    deadline = time.monotonic() + seconds

    # In slices, so that waiters take turns on their threads and a stopping server lets them all go.
    def one_slice() -> Job:
        left = 0 if runtime.stopping.is_set() else max(0, deadline - time.monotonic())
        return tenant.wait(item, min(left, _WAIT_SLICE_SECONDS))

    while True:
        job = await to_thread.run_sync(one_slice, limiter=runtime.wait_threads)
        if job.status in ENDED:
            response.status_code = 200
        if job.status in ENDED or runtime.stopping.is_set() or time.monotonic() >= deadline:
            return job
