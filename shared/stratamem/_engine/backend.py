"""The engine as one caller in one tenant sees it."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO, get_args

from stratamem._archive import aged_turns, merge_users
from stratamem._archive.load import import_archive
from stratamem._archive.writer import export
from stratamem._engine import views
from stratamem._engine.base import BaseEngine
from stratamem._engine.lookup import look_up
from stratamem._engine.pagination import paged
from stratamem._engine.quotas import check_room
from stratamem._graph import traversal
from stratamem._jobs.retry import retry
from stratamem._lifecycle import edit, forget, reread
from stratamem._lifecycle.release import release
from stratamem._pipeline import sessions
from stratamem._pipeline.capture.filters import other_forms, relations_text, screen, suspicion, without_secrets
from stratamem._pipeline.capture.turns import capture
from stratamem._pipeline.facts import statements
from stratamem._pipeline.facts.statements import Stated
from stratamem._priority import QUICK_SECONDS, urgent, waive
from stratamem._schemas import requests, results
from stratamem._schemas.errors import ForbiddenError, InvalidInputError, NotFoundError
from stratamem._schemas.fields import Layer, parse
from stratamem._schemas.grants import Grant
from stratamem._schemas.lookup import Lookup, LookupRequest
from stratamem._schemas.statements import Selection, Statement
from stratamem._store import history, jobs, keys, memories, row_counts, summaries, tables, tenants
from stratamem._store.audit import AuditLog
from stratamem._store.long_write import LongWrite
from stratamem._store.records import Record
from stratamem._store.spaces import Space, SpaceReader, SpaceWriter


class EngineBackend:
    def __init__(self, engine: BaseEngine, grant: Grant) -> None:
        grant.need_tenant()
        self._engine = engine
        self._store = engine.store
        self._grant = grant
        self._tenant = grant.tenant
        self._audit_log = AuditLog(grant.tenant, grant.actor)
        self._settings = engine.settings
        self._persona = engine.settings.persona

    def _space(self, request: requests.SpaceRequest) -> Space:
        """Every request reaches its space through here."""
        self._grant.need_space(request.user_id)
        return Space(self._tenant, request.user_id)

    def _to_change(self, request: requests.SpaceRequest) -> Space:
        self._grant.need_write_in(request.user_id)
        return self._space(request)

    def _to_search(self, request: requests.RecallRequest) -> str:
        for user_id in request.also:
            self._grant.need_space(user_id, "also")
        return self._space(request).tenant

    @contextmanager
    def _write(self, space: Space | int) -> Iterator[SpaceWriter]:
        with self._store.write_when_free(space) as writer:
            yield writer
            keys.confirm(writer.connection, self._grant)

    @urgent(QUICK_SECONDS)
    def add(self, request: requests.AddRequest, idempotency_key: str | None) -> results.Added:
        named, quotas = self._to_change(request), self._engine.quotas
        quotas.admit_turns(self._tenant)
        limits = quotas.limits(self._tenant)
        screened = screen(request, self._settings.capture, partial(self._last_said, named, request.session_id))
        with self._write(named) as space:
            before, room = space.last_key, partial(check_room, space, limits=limits)
            added = capture(space, screened, idempotency_key, self._settings.pipeline, room)
        quotas.took_turns(self._tenant, new := min(added.stored, space.last_key - before))
        self._engine.metrics.turns.inc(new)
        return added

    def _last_said(self, named: Space, session_id: str) -> str:
        with self._store.read(named) as space:
            last = memories.by_keys(space, summaries.turn_keys(space, session_id, space.last_key, 1))
        return "".join(turn.text for turn in last.values())

    def look_up(self, request: LookupRequest) -> Lookup:
        # Like an add, it tells whether given words were forgotten, so a key that only reads may not ask.
        with self._store.read(self._to_change(request)) as space:
            return look_up(space, request, self._settings.capture)

    def job(self, request: requests.ItemRequest) -> results.Job:
        return self._job(request)[0]

    def _job(self, request: requests.ItemRequest) -> tuple[results.Job, int]:
        with self._store.read(self._space(request)) as space:
            return jobs.describe(space, _find_job(space, request.id), request.user_id), space.space_id

    def wait(self, request: requests.ItemRequest, timeout: float | None) -> results.Job:
        waive()
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        return self._engine.await_job(lambda: self._job(request), deadline)

    def failed_jobs(self, request: requests.FailedJobsRequest) -> results.JobPage:
        if request.user_id is None:
            self._grant.need_whole_tenant()
        else:
            self._grant.need_space(request.user_id)
        with self._store.database.read() as connection:
            found = jobs.page(connection, self._tenant, request)
        shown, cursor = paged(found, request.limit, lambda job: job.id)
        return results.JobPage(items=shown, next_cursor=cursor)

    def retry(self, request: requests.ItemRequest) -> results.Job:
        self._to_change(request)
        with self._write(self._job(request)[1]) as space:
            job = _find_job(space, request.id)
            if job.error and job.ended_at:
                if job.first_key == jobs.WHOLE_SPACE:
                    reread.start(space, job)
                else:
                    retry(space, job)
                self._audit_log.record(space, "retry", job.id)
        return self.job(request)

    def used(self, recall_id: str, request: requests.UsedRequest) -> results.Used:
        return self._engine.recaller.used(self._space(request).tenant, recall_id, request)

    def recall(self, request: requests.RecallRequest) -> results.Recall:
        with urgent():
            return self._engine.recaller.recall(self._to_search(request), request)

    def recall_stream(self, request: requests.RecallRequest) -> Iterator[results.RecallEvent]:
        return self._engine.recaller.stream(self._to_search(request), request)

    def page(self, request: requests.ListRequest) -> results.Page:
        with self._store.read(self._space(request)) as space:
            records = memories.page(space, request)
        shown, cursor = paged(records, request.limit, lambda record: str(record.key))
        return results.Page(items=[record.item() for record in shown], next_cursor=cursor)

    def get(self, request: requests.ItemRequest) -> results.MemoryItem:
        with self._store.read(self._space(request)) as space:
            return _with_history(space, _find(space, request.id, "id"))

    def write(self, request: requests.WriteRequest, idempotency_key: str | None) -> results.MemoryItem:
        named, limits = self._to_change(request), self._engine.quotas.limits(self._tenant)
        forms, request = other_forms(request), without_secrets(request, self._settings.capture)
        held = suspicion(self._settings.capture, request.text, request.summary, relations_text(request))
        with self._write(named) as space:
            note = edit.write_note(space, request, idempotency_key, held, self._persona, forms)
            if note.revision == space.revision:
                check_room(space, 0, limits)
                self._audit_log.record(space, "write", note.id)
            return _with_history(space, note)

    def update(self, memory_id: str, request: requests.UpdateRequest) -> results.MemoryItem:
        named = self._to_change(request)
        request = without_secrets(request, self._settings.capture)
        texts = {"text": request.text, "summary": request.summary, "relations": relations_text(request)}
        for field, text in texts.items():
            if reason := suspicion(self._settings.capture, text):
                raise InvalidInputError(
                    f"{field}: the guard takes it for an attempt to steer the agent ({reason}); "
                    "write it as a note, and release that"
                )
        with self._write(named) as space:
            leftover = statements.leftover_of(space, request.user_id, memory_id)
            removed = self._make_note(space, request.user_id, leftover) if leftover else Counter[Layer]()
            edit.update(space, _find(space, memory_id, "id"), request, self._persona)
            fields = sorted(request.model_fields_set - {"user_id"})
            self._audit_log.record(space, "update", memory_id, {"fields": fields})
            updated = _with_history(space, _find(space, memory_id, "id"))
        if leftover:
            self._engine.forgot(space, removed)
        return updated

    def _make_note(self, space: SpaceWriter, user_id: str, leftover: Stated) -> Counter[Layer]:
        """A turn is kept as it was said, so its leftover moves into a note of the same id to be changed."""
        kept = {"session_id", "agent_id", "tags", "metadata", "at", "expires_at"}
        labels = leftover.record.item().model_dump(include=kept)
        note = requests.WriteRequest(user_id=user_id, id=leftover.id, text=leftover.text, **labels)
        removed = forget.forget_leftover(space, leftover, self._persona)
        edit.write_note(space, note, None, None, self._persona)
        return removed

    def persona(self, request: requests.SpaceRequest) -> results.Persona:
        with self._store.read(self._space(request)) as space:
            return views.persona(space)

    def persona_versions(self, request: requests.SpaceRequest) -> results.PersonaVersions:
        with self._store.read(self._space(request)) as space:
            return results.PersonaVersions(items=views.persona_versions(space))

    def commit(self, request: requests.CommitRequest) -> results.Job:
        # Read first, so that committing in a space that never existed does not create it.
        with self._store.read(self._to_change(request)) as known:
            sessions.require(known, request.session_id)
        with self._write(known.space_id) as space:
            return jobs.describe(space, sessions.commit_session(space, request.session_id), request.user_id)

    def session(self, request: requests.SessionRequest) -> results.Session:
        with self._store.read(self._space(request)) as space:
            return views.session(space, request.session_id)

    def scope(self) -> results.Scope:
        grant = self._grant
        teams, read = sorted(grant.teams), sorted(grant.read_teams)
        return results.Scope(
            tenant=grant.tenant, access=grant.access, user_id=grant.user_id, teams=teams, read_teams=read
        )

    def tenant(self) -> results.Tenant:
        self._grant.need_whole_tenant()
        with self._store.database.read() as connection:
            return results.Tenant(
                name=self._tenant,
                llm_usage=tenants.usage(connection, self._tenant),
                llm_usage_this_month=tenants.usage_this_month(connection, self._tenant),
                extraction_instructions=tenants.settings(connection, self._tenant).get("extraction_instructions", ""),
            )

    def update_tenant(self, request: requests.TenantUpdate) -> results.Tenant:
        self._grant.need_write()
        self._grant.need_whole_tenant()
        tenants.change_settings(self._store.database, self._audit_log, request.model_dump(exclude_none=True))
        return self.tenant()

    def entities(self, request: requests.EntitiesRequest) -> results.EntityPage:
        with self._store.read(self._space(request)) as space:
            return traversal.entities(space, request)

    def graph(self, request: requests.GraphRequest) -> results.Graph:
        with self._store.read(self._space(request)) as space:
            return traversal.neighbourhood(space, self._store.reader, request)

    def users(self, request: requests.UsersRequest) -> results.UserPage:
        self._grant.need_whole_tenant()
        with self._store.database.read() as connection:
            found = row_counts.users(connection, self._tenant, request)
        shown, cursor = paged(list(found), request.limit, str)
        return results.UserPage(items=[found[space_id] for space_id in shown], next_cursor=cursor)

    def sessions(self, request: requests.SessionsRequest) -> results.SessionPage:
        with self._store.read(self._space(request)) as space:
            found = row_counts.sessions(space, request.cursor or "", request.limit + 1)
        shown, cursor = paged(found, request.limit, lambda session: session.session_id)
        return results.SessionPage(items=shown, next_cursor=cursor)

    def release(self, request: requests.ItemRequest) -> results.Job:
        # Or whoever wrote the text could let it through.
        self._grant.need_whole_tenant()
        with self._store.read(self._to_change(request)) as known:
            _find(known, request.id, "id")
        with self._write(known.space_id) as space:
            if (record := _find(space, request.id, "id")).held:
                release(space, record, self._settings)
                self._audit_log.record(space, "release", record.id)
            return jobs.describe(space, sessions.one_more_pass(space), request.user_id)

    def reread(self, request: requests.SpaceRequest) -> results.Job:
        # It may spend the tenant's LLM tokens on a whole history.
        self._grant.need_whole_tenant()
        with self._store.read(self._to_change(request)) as known:
            if not known.has(tables.memories):
                raise NotFoundError("user_id: this user has no memory")
        with self._write(known.space_id) as space:
            job = reread.start(space)
            self._audit_log.record(space, "reread", job.id)
            return jobs.describe(space, job, request.user_id)

    def merge(self, request: requests.MergeRequest) -> results.Job:
        self._grant.need_whole_tenant()
        named = [self._to_change(request), Space(self._tenant, request.into)]
        limits = self._engine.quotas.limits(self._tenant)
        # By name, so that two merges in opposite directions take their locks in the same order.
        order = sorted(named, key=self._store.handle)
        with self._store.write_together(order) as writers:
            source, target = (writers[order.index(space)] for space in named)
            check_room(target, size := source.count(tables.memories), limits)
            cutoff = aged_turns.fact_cutoff(target.connection, self._tenant, self._settings)
            job = merge_users.merge(source, target, self._persona, cutoff)
            self._audit_log.record(source, "merge.from", job.id, {"memories": size})
            self._audit_log.record(target, "merge.into", job.id, {"memories": size})
            keys.confirm(target.connection, self._grant)
            described = jobs.describe(target, job, request.into)
        self._engine.forgot(source, {})
        return described

    def export_space(self, request: requests.SpaceRequest, out: IO[bytes]) -> None:
        space_id = export(self._store, self._space(request), out)
        with self._store.database.write() as connection:
            self._audit_log.record(connection, "export", space_id=space_id)

    def import_space(self, request: requests.SpaceRequest, archive: IO[bytes]) -> results.Imported:
        # An archive's facts and persona go in as they are, past the guard.
        self._grant.need_whole_tenant()
        named, quotas = self._to_change(request), self._engine.quotas
        quotas.admit_turns(self._tenant)
        limits = quotas.limits(self._tenant)

        def check(space: SpaceWriter) -> None:
            check_room(space, 0, limits)
            keys.confirm(space.connection, self._grant)

        with self._store.database.read() as connection:
            cutoff = aged_turns.fact_cutoff(connection, self._tenant, self._settings)
        writes, reader = LongWrite(self._store, named, check), self._store.reader
        return import_archive(archive, writes, request.user_id, self._settings, reader, self._audit_log, cutoff)

    def forget(self, request: requests.ForgetRequest) -> results.Forgotten:
        named = self._to_change(request)
        if request.everything:
            self._grant.need_own_space(request.user_id)
        with self._store.read(named) as known:
            if request.memory_id is not None and not statements.leftover_of(known, request.user_id, request.memory_id):
                _find(known, request.memory_id, "memory_id")
        target = request.memory_id or request.session_id
        return self._erase(known.space_id, target, partial(self._forget, request), everything=request.everything)

    def forget_with_predecessors(self, request: requests.ItemRequest) -> results.Forgotten:
        def erase(space: SpaceWriter) -> tuple[str, Counter[Layer]]:
            return "memory", forget.forget_with_predecessors(space, _find(space, request.id, "id"), self._persona)

        with self._store.read(self._to_change(request)) as known:
            _find(known, request.id, "id")
        return self._erase(known.space_id, request.id, erase)

    def forget_selection(self, selection: Selection) -> results.Forgotten:
        def erase(space: SpaceWriter) -> tuple[str, Counter[Layer]]:
            return "filtered", forget.forget_selection(space, selection, self._persona)

        with self._store.read(self._to_change(selection)) as known:
            space_id = known.space_id
        return self._erase(space_id, None, erase)

    def _erase(
        self,
        space_id: int,
        target: str | None,
        erase: Callable[[SpaceWriter], tuple[str, Counter[Layer]]],
        *,
        everything: bool = False,
    ) -> results.Forgotten:
        removed: Counter[Layer] = Counter()
        # By id, so that forgetting in a space that never existed does not create it.
        if space_id:
            if everything:
                removed = forget.thin_out(self._store, partial(self._write, space_id))
            with self._write(space_id) as space:
                what, rest = erase(space)
                removed += rest
                self._audit_log.record(space, f"forget.{what}", target, +removed)
            self._engine.forgot(space, removed)
        return results.Forgotten(removed={layer: removed[layer] for layer in get_args(Layer)})

    def _forget(self, request: requests.ForgetRequest, space: SpaceWriter) -> tuple[str, Counter[Layer]]:
        if request.memory_id is not None:
            if leftover := statements.leftover_of(space, request.user_id, request.memory_id):
                return "memory", forget.forget_leftover(space, leftover, self._persona)
            record = _find(space, request.memory_id, "memory_id")
            return "memory", forget.forget_memory(space, record, self._persona)
        if request.session_id is not None:
            return "session", forget.forget_session(space, request.session_id, self._persona)
        if request.speaker is not None:
            return "speaker", forget.forget_speaker(space, request.speaker, self._persona)
        keys.unname_ended(space.connection, self._tenant, request.user_id)
        return "everything", forget.forget_everything(space)

    def handle(self, request: requests.SpaceRequest) -> str:
        return self._store.handle(self._space(request))

    def owner(self, handle: str) -> str | None:
        if (user_id := self._store.user_of(self._tenant, handle)) is not None:
            try:
                self._grant.need_space(user_id)
            except ForbiddenError:
                return None
        return user_id

    def add_as_notes(
        self, request: requests.AddRequest, session_id: str | None
    ) -> tuple[list[results.MemoryItem], dict[str, int]]:
        last_said = partial(self._last_said, self._to_change(request), request.session_id)
        screening = screen(request, self._settings.capture, last_said)
        labels = request.model_dump(include={"user_id", "agent_id", "tags", "metadata", "expires_at"})
        notes = [
            parse(requests.WriteRequest, {**labels, "session_id": session_id, "text": each.text, "at": each.message.at})
            for each in screening
            if each.message.role not in ("system", "developer")
        ]
        return [self.write(note, None) for note in notes], dict(screening.left_out)

    def statements(self, selection: Selection, ids: Sequence[str]) -> list[Statement]:
        with self._store.read(self._space(selection)) as space:
            return statements.shown(space, statements.by_ids(space, selection, ids))

    def statements_from(self, request: requests.SpaceRequest, ids: Sequence[str]) -> list[Statement]:
        with self._store.read(self._space(request)) as space:
            return statements.shown(space, statements.made_of(space, ids))

    def statement_page(self, selection: Selection, offset: int, limit: int) -> tuple[int, list[Statement]]:
        with self._store.read(self._space(selection)) as space:
            count, page = statements.page(space, selection, offset, limit)
            return count, statements.shown(space, page)

    def health(self) -> results.Health:
        return self._engine.health()

    def metrics(self) -> str:
        return self._engine.metrics.render([self._tenant])


def _find(space: SpaceReader, memory_id: str, field: str) -> Record:
    record = memories.by_id(space, memory_id)
    if record is None:
        raise NotFoundError(f"{field}: this user has no such memory")
    return record


def _find_job(space: SpaceReader, job_id: str) -> jobs.JobRecord:
    job = jobs.by_id(space, job_id)
    if job is None:
        raise NotFoundError("id: this user has no such job")
    return job


def _with_history(space: SpaceReader, record: Record) -> results.MemoryItem:
    return results.MemoryItem(**record.public_fields(), history=history.of_memory(space, record.key))
