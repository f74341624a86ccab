"""The three tasks: check a store, rebuild its vector indexes, and rebuild its other indexes. One space at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from stratamem._health import embeddings, repair_queries, rows, stalled_jobs
from stratamem._health.repair_queries import SpaceInfo
from stratamem._health.report import Faults, Report
from stratamem._health.target import Check, CheckTarget
from stratamem._schemas.errors import NotFoundError
from stratamem._schemas.requests import DEFAULT_TENANT
from stratamem._store.spaces import Space
from stratamem._store.tables import spaces


@dataclass(frozen=True, slots=True)
class Part:
    """The spaces to work on: all, a tenant's, or a user's."""

    tenant: str | None = None
    user_id: str | None = None

    @property
    def whole(self) -> bool:
        return self.tenant is None and self.user_id is None

    def spaces(self, target: CheckTarget) -> Iterator[SpaceInfo]:
        if self.whole:
            return repair_queries.each_space(target.store.database)
        tenant = DEFAULT_TENANT if self.tenant is None else self.tenant
        if self.user_id is None:
            condition, missing = spaces.c.tenant == tenant, f"--tenant: {tenant!r} has stored nothing"
        else:
            condition = spaces.c.handle == target.store.handle(Space(tenant, self.user_id))
            missing = f"--user: the tenant {tenant!r} has stored nothing for this user"
        found = repair_queries.each_space(target.store.database, condition)
        if (first := next(found, None)) is None:
            raise NotFoundError(missing)
        return chain([first], found)


def check(target: CheckTarget, part: Part, *, repair: bool) -> Report:
    report = Report()
    if not target.prepare(report, repair=repair):
        return report
    # In the order of repair: each stands on those before it.
    in_sql = [
        Check(partial(module.find, target), partial(module.fix, target)) for module in (rows, embeddings, stalled_jobs)
    ]
    checks = [*in_sql, *target.word_checks(), *target.vector_checks(), *target.file_checks()]
    for space in part.spaces(target):
        report.spaces += 1
        if _examine(report, space, checks, repair=repair) and repair:
            target.after_repair(space.id)
    if part.whole:
        rows.check_spaceless(target, report, repair=repair)
    target.finish(report, repair=repair, whole=part.whole)
    _note_a_missing_model(target, report)
    return report


def rebuild_vectors(target: CheckTarget, part: Part, *, embed_again: bool) -> Report:
    report = Report()
    if not target.prepare(report, repair=True):
        return report
    stored = Check(partial(embeddings.find, target), partial(embeddings.fix, target))
    for space in part.spaces(target):
        report.spaces += 1
        if embed_again:
            embeddings.embed_again(target, space.id)
        _examine(report, space, [stored], repair=True)
        target.rebuild_vectors(space.id)
        _examine(report, space, target.vector_checks(), repair=False)
    target.finish(report, repair=True, whole=False)
    _note_a_missing_model(target, report)
    return report


def reindex(target: CheckTarget, part: Part, progress: Callable[[int], None]) -> Report:
    report = Report()
    if not target.prepare(report, repair=True):
        return report
    done = part.whole and target.rebuild_shared(progress)
    for space in part.spaces(target):
        report.spaces += 1
        if not (done or target.rebuild_words(space.id)):
            report.add(space, Counter(stalled_lanes=1), Counter(stalled_lanes=1))
        _examine(report, space, target.word_checks(), repair=True)
    target.finish(report, repair=True, whole=False)
    return report


def _examine(report: Report, space: SpaceInfo, checks: Sequence[Check], *, repair: bool) -> bool:
    """Returns whether anything was found."""
    left = found = sum((check.find(space.id) for check in checks), Counter[str]())
    if found and repair:
        queued: Faults = Counter()
        for check in checks:
            # An earlier repair may have fixed these too, or uncovered more.
            if (faults := check.find(space.id)) and not check.fix(space.id):
                queued += faults
        left = queued | sum((check.find(space.id) for check in checks), Counter[str]())
    report.add(space, found, left)
    return bool(found)


def _note_a_missing_model(target: CheckTarget, report: Report) -> None:
    held = target.stage_context.embeddings
    if held.embedder is None and (held.problem or any(kind.endswith("_vectors") for kind in report.left)):
        cause = held.problem or "embedding.enabled is false"
        report.notes.append(f"No model here ({cause}), so missing vectors are left to a process that has it.")
