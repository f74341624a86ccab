"""Sends a failed job's turns through the layers again."""

from dataclasses import replace

from stratamem._store import jobs, lanes, memories
from stratamem._store.jobs import JobRecord
from stratamem._store.spaces import SpaceWriter


def retry(space: SpaceWriter, job: JobRecord) -> None:
    """Every stage skips what it has already done, so going back redoes only what was set aside."""
    jobs.reopen(space, job.id)
    memories.unplace_sceneless_facts(space)
    lanes.void(space, "index", "distil")
    distil = lanes.get(space, "distil")
    stage = "consolidate" if distil.stage in ("extract", "profile") else distil.stage
    lanes.advance(space, replace(distil, stage=stage, done_key=min(distil.done_key, job.first_key - 1)), more=True)
    lanes.advance(space, replace(lanes.get(space, "index"), done_revision=0, done_key=0), more=True)
