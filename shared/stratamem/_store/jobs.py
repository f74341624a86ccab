"""Jobs: what a caller can ask about one request's turns. The lanes do the work; a job ends when they pass it."""

from dataclasses import asdict, dataclass, field, fields

from sqlalchemy import ColumnElement, Connection, exists, func, select, tuple_, update

from stratamem._schemas.fields import JobStatus
from stratamem._schemas.requests import FailedJobsRequest
from stratamem._schemas.results import Added, Job
from stratamem._store import clock, lanes
from stratamem._store.database import Database
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import jobs, memories, receipts, spaces
from stratamem._store.tables import lanes as lane_rows

_MAX_WARNING_CHARS = 1500
WHOLE_SPACE = -1
"""The first key of a reread, and of no other job."""


@dataclass(frozen=True, slots=True, kw_only=True)
class JobRecord:
    id: str
    first_key: int
    last_key: int
    revision: int
    """The job ends once it is distilled and everything up to this revision is indexed."""
    created_at: int
    stored: int
    awaited: bool = False
    """A caller waits for it, so no layer may put its work off."""
    distilled: bool = False
    ended_at: int | None = None
    error: str | None = None
    warning: str | None = None
    request_key: str | None = None
    request_digest: str | None = None
    turn_ids: list[str] = field(default_factory=list)
    turn_runs: list[list[int]] | None = None
    """Instead of `turn_ids` where earlier turns are among them: each run of positions in the session, as a range."""


@dataclass(slots=True)
class Settled:
    """The ages, in seconds, of the jobs that one commit moved on."""

    distilled: list[float] = field(default_factory=list)
    done: list[float] = field(default_factory=list)
    failed: list[float] = field(default_factory=list)


_NAMES = [column.name for column in fields(JobRecord)]
_COLUMNS = [jobs.c[name] for name in _NAMES]
_OPEN = jobs.c.ended_at.is_(None)


def _one(space: SpaceReader, condition: ColumnElement[bool]) -> JobRecord | None:
    row = space.connection.execute(select(*_COLUMNS).where(space.owns(jobs), condition)).first()
    return JobRecord(**row._asdict()) if row else None


def by_id(space: SpaceReader, job_id: str) -> JobRecord | None:
    return _one(space, jobs.c.id == job_id)


def open_reread(space: SpaceReader) -> JobRecord | None:
    query = select(*_COLUMNS).where(space.owns(jobs), _OPEN, jobs.c.first_key == WHOLE_SPACE)
    row = space.connection.execute(query.order_by(jobs.c.last_key.desc())).first()
    return JobRecord(**row._asdict()) if row else None


def by_request_key(space: SpaceWriter, request_key: str) -> JobRecord | None:
    """A job that was pruned is made again from its receipt, so that a late retry is answered like any other."""
    if job := _one(space, jobs.c.request_key == request_key):
        return job
    taking = receipts.delete().where(space.owns(receipts), receipts.c.request_key == request_key)
    row = space.connection.execute(taking.returning(*(c for c in receipts.c if c.name in _NAMES))).first()
    if row is None:
        return None
    # A request's new turns took the last keys of its job.
    first_key = row.last_key - row.stored + 1
    standing = select(memories.c.id).where(space.owns(memories), memories.c.key.between(first_key, row.last_key))
    job = JobRecord(
        **row._asdict(),
        first_key=first_key,
        revision=space.revision,
        distilled=True,
        ended_at=clock.now(),
        turn_ids=list(space.connection.scalars(standing.order_by(memories.c.key))),
    )
    add(space, job)
    return job


def clear(space: SpaceWriter) -> None:
    space.clear(jobs)
    space.clear(receipts)


def add(space: SpaceWriter, job: JobRecord) -> None:
    space.insert(jobs, [asdict(job)])


def discard(space: SpaceWriter, job_id: str) -> None:
    space.delete(jobs, "id", [job_id])


def describe(space: SpaceReader, job: JobRecord, user_id: str) -> Job:
    lane = lanes.get(space, "distil") if job.ended_at is None else None
    return _described(job, user_id, bool(lane and (lane.done_key >= job.first_key or lane.lease_token)))


def _described(job: JobRecord, user_id: str, begun: bool) -> Job:
    status: JobStatus = "failed" if job.error else "done"
    if job.ended_at is None:
        status = "running" if begun else "queued"
    return Job(
        id=job.id,
        user_id=user_id,
        status=status,
        error=job.error,
        warnings=(job.warning or "").splitlines(),
        created_at=clock.to_datetime(job.created_at),
        turns=job.stored,
    )


def receipt(job: JobRecord, turn_ids: list[str], state: Job) -> Added:
    return Added(job_id=job.id, turn_ids=turn_ids, stored=job.stored, **state._progress())


def fail(space: SpaceWriter, turn_key: int | None, error: str) -> None:
    """Mark the open job that holds this turn, or every open job. It still ends only when its other turns are done."""
    holding = () if turn_key is None else (jobs.c.first_key <= turn_key, jobs.c.last_key >= turn_key)
    space.update(jobs, _OPEN, jobs.c.error.is_(None), *holding, error=error)


def warn(space: SpaceWriter, warning: str, first_key: int = 0, last_key: int | None = None) -> None:
    """Add a line to the warnings of the open jobs that hold turns between these keys, unless they have it."""
    before = func.coalesce(jobs.c.warning + "\n", "")
    holding = (jobs.c.last_key >= first_key, jobs.c.first_key <= (space.last_key if last_key is None else last_key))
    lacking = (~before.contains(warning, autoescape=True), func.length(before) < _MAX_WARNING_CHARS)
    space.update(jobs, _OPEN, *holding, *lacking, warning=before + warning)


def await_job(space: SpaceWriter, job_id: str) -> None:
    space.update(jobs, jobs.c.id == job_id, awaited=True)


def any_beyond(space: SpaceReader, key: int) -> bool:
    return space.has(jobs, _OPEN, jobs.c.last_key > key)


def any_awaited(space: SpaceReader) -> bool:
    return space.has(jobs, _OPEN, jobs.c.awaited, ~jobs.c.distilled)


def settle(space: SpaceWriter) -> Settled:
    """End the jobs that the index and distil lanes have both passed."""
    now, settled, open_jobs = clock.now(), Settled(), update(jobs).where(space.owns(jobs), _OPEN)
    distil, index = lanes.get(space, "distil"), lanes.get(space, "index")
    if distil.stage == lanes.FIRST_STAGE["distil"]:
        passed = open_jobs.where(~jobs.c.distilled, jobs.c.last_key <= distil.done_key)
        rereading = exists().where(space.owns(lane_rows), lane_rows.c.lane == "reread")
        passed = passed.where((jobs.c.first_key != WHOLE_SPACE) | ~rereading)
        passed = passed.values(distilled=True, revision=space.revision)
        began = space.connection.scalars(passed.returning(jobs.c.created_at))
        settled.distilled += [(now - created_at) / clock.SECOND for created_at in began]
    unindexed = select(func.min(memories.c.revision)).where(
        space.owns(memories),
        tuple_(memories.c.revision, memories.c.key) > (index.done_revision, index.done_key),
        memories.c.layer != "persona",
    )
    frontier = func.coalesce(unindexed.scalar_subquery(), space.revision + 1)
    ending = open_jobs.where(jobs.c.distilled, jobs.c.revision < frontier).values(ended_at=now)
    for created_at, error in space.connection.execute(ending.returning(jobs.c.created_at, jobs.c.error)):
        (settled.failed if error else settled.done).append((now - created_at) / clock.SECOND)
    return settled


def reopen(space: SpaceWriter, job_id: str) -> None:
    space.update(jobs, jobs.c.id == job_id, ended_at=None, error=None, warning=None, distilled=False)


def page(connection: Connection, tenant: str, request: FailedJobsRequest) -> list[Job]:
    """In order of id, with one more than the page holds if there are more. The recent ones are a single page."""
    distil = (lane_rows.c.space_id == jobs.c.space_id) & (lane_rows.c.lane == "distil")
    begun = (lane_rows.c.done_key >= jobs.c.first_key) | lane_rows.c.lease_token.is_not(None)
    query = select(*_COLUMNS, spaces.c.user_id, begun)
    query = query.join(spaces, spaces.c.id == jobs.c.space_id).outerjoin(lane_rows, distil)
    query = query.where(spaces.c.tenant == tenant)
    query = query.where(spaces.c.user_id == request.user_id if request.user_id else spaces.c.user_id.is_not(None))
    if request.status == "recent":
        query = query.order_by(jobs.c.created_at.desc()).limit(request.limit)
    else:
        ended = jobs.c.ended_at.is_not(None)
        query = query.where(jobs.c.error.is_not(None) & ended if request.status == "failed" else ~ended)
        query = query.where(jobs.c.id > (request.cursor or "")).order_by(jobs.c.id).limit(request.limit + 1)
    return [
        _described(JobRecord(**dict(zip(_NAMES, job, strict=True))), user_id, has_begun)
        for *job, user_id, has_begun in connection.execute(query)
    ]


def unended(database: Database) -> tuple[int, int | None]:
    """How many jobs are open in the whole store, and when the oldest was made."""
    with database.read() as connection:
        count, oldest = connection.execute(select(func.count(), func.min(jobs.c.created_at)).where(_OPEN)).one()
        return count, oldest
