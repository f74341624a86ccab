"""Commits a session, and writes its summary."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from stratamem._schemas.claims import Claim
from stratamem._schemas.errors import NotFoundError
from stratamem._store import claims, clock, jobs, lanes, memories, summaries
from stratamem._store.jobs import JobRecord
from stratamem._store.records import Record, new_id
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.summaries import SessionRecord

_LATEST_TURNS = 2000
LLM_ONLY = "llm"
"""The distil lane's `model` while there are extraction instructions, which the built-in reader cannot follow."""


def require(space: SpaceReader, session_id: str) -> None:
    if not summaries.turn_keys(space, session_id, space.last_key, 1):
        raise NotFoundError("session_id: this user has no such session")


def commit_session(space: SpaceWriter, session_id: str) -> JobRecord:
    require(space, session_id)
    job = one_more_pass(space)
    summaries.put(space, replace(summaries.get(space, session_id), wanted_key=job.last_key))
    return job


def one_more_pass(space: SpaceWriter, stored: int = 0) -> JobRecord:
    """The job holds a key that no turn has, so it ends only after the lane has been through every layer again."""
    key = space.next_key()
    first = min(key, lanes.get(space, "distil").done_key + 1)
    job = JobRecord(
        id=new_id("job"),
        first_key=first,
        last_key=key,
        revision=space.revision,
        created_at=clock.now(),
        stored=stored,
        awaited=True,
    )
    jobs.add(space, job)
    lanes.wake(space, "distil", items=stored)
    return job


def write_summary(space: SpaceWriter, session: SessionRecord, up_to: int) -> None:
    """The LLM's rolling summary if it has had the last word of a person, and otherwise one made of their own words."""
    turns = _turns(space, session.session_id, up_to)
    last_said = max((turn.key for turn in turns if turn.role == "user"), default=0)
    current = session.rolling and session.rolling_key >= last_said and not _any_corrected(space, turns)
    text = session.rolling if current else _recap(space, turns)
    # Behind an import, the lane may not have reached this session's first turn yet.
    committed_at = clock.now() if turns or up_to == session.wanted_key else session.committed_at
    summaries.put(space, replace(session, summary=text, summary_key=up_to, committed_at=committed_at))


def summarise_again(space: SpaceWriter, turns: Sequence[Record]) -> None:
    """These turns were read after their sessions' summaries may have been written."""
    for session in summaries.stored(space, {str(turn.session_id) for turn in turns}):
        if session.summary_key >= turns[0].key:
            summaries.put(space, replace(session, summary_key=turns[0].key - 1))


def forget_in_summaries(space: SpaceWriter, session_ids: Collection[str]) -> None:
    """These sessions lost turns or sentences. What the LLM wrote cannot be traced word by word, so all of it goes."""
    for session in summaries.stored(space, session_ids):
        if summaries.turn_keys(space, session.session_id, space.last_key, 1):
            text = _recap(space, _turns(space, session.session_id, session.summary_key))
            summaries.put(space, replace(session, rolling="", rolling_key=0, summary=text))
        else:
            summaries.discard(space, [session.session_id])


def _turns(space: SpaceReader, session_id: str, up_to: int) -> list[Record]:
    found = memories.by_keys(space, summaries.turn_keys(space, session_id, up_to, _LATEST_TURNS))
    return [found[key] for key in sorted(found) if not found[key].held]


def _any_corrected(space: SpaceReader, turns: Sequence[Record]) -> bool:
    stored = claims.of_turns(space, [turn.key for turn in turns])
    return any(fact.corrected for fact in memories.by_keys(space, filter(None, (c.fact_key for c in stored))).values())


def _recap(space: SpaceWriter, turns: Sequence[Record]) -> str:
    stored = sorted(claims.of_turns(space, [turn.key for turn in turns]), key=lambda claim: claim.key)
    facts = memories.by_keys(space, filter(None, (claim.fact_key for claim in stored)))
    said: dict[int, Claim] = {}
    last = turns[-1].at if turns else 0
    for claim in stored:
        fact = facts.get(claim.fact_key or 0)
        # Its own claims rather than its facts, whose wording may hold what another session said. A correction wins.
        if fact and (fact.valid_to is None or fact.valid_to > last):
            own = Claim.model_validate(fact.claim if fact.corrected else claim.body)
            said[fact.key] = max(said.get(fact.key, own), own, key=lambda each: len(each.text))
    people = [(turn.speaker, turn.text) for turn in turns if turn.role == "user"]
    talk = people or [(turn.speaker or turn.role, turn.text) for turn in turns]
    return space.reader.session_summary(
        list(said.values()), [] if lanes.get(space, "distil").model == LLM_ONLY else talk
    )
