"""The three tasks: check a store, rebuild its vector indexes, and rebuild its other indexes. One space at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from stratamem._health import embeddings, repair_queries, rows, stalled_jobs
from stratamem._health.repair_queries import Named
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

    def spaces(self, check_target: CheckTarget) -> Iterator[Named]:
        if self.whole:
            return repair_queries.each_space(check_target.store.database)
        tenant = DEFAULT_TENANT if self.tenant is None else self.tenant
        if self.user_id is None:
            condition, missing = spaces.c.tenant == tenant, f"--tenant: {tenant!r} has stored nothing"
        else:
            condition = spaces.c.handle == check_target.store.handle(Space(tenant, self.user_id))
            missing = f"--user: the tenant {tenant!r} has stored nothing for this user"
        found = repair_queries.each_space(check_target.store.database, condition)
        if (first := next(found, None)) is None:
            raise NotFoundError(missing)
        return chain([first], found)


def check(check_target: CheckTarget, part: Part, *, repair: bool) -> Report:
    report = Report()
    if not check_target.prepare(report, repair=repair):
        return report
    # In the order of repair: each stands on those before it.
    in_sql = [
        Check(partial(module.find, check_target), partial(module.mend, check_target))
        for module in (rows, embeddings, stalled_jobs)
    ]
    checks = [*in_sql, *check_target.word_checks(), *check_target.vector_checks(), *check_target.file_checks()]
    for space in part.spaces(check_target):
        report.spaces += 1
        if _examine(report, space, checks, repair=repair) and repair:
            check_target.mended(space.id)
    if part.whole:
        rows.check_spaceless(check_target, report, repair=repair)
    check_target.finish(report, repair=repair, whole=part.whole)
    _note_a_missing_model(check_target, report)
    return report


def rebuild_vectors(check_target: CheckTarget, part: Part, *, embed_again: bool) -> Report:
    report = Report()
    if not check_target.prepare(report, repair=True):
        return report
    stored = Check(partial(embeddings.find, check_target), partial(embeddings.mend, check_target))
    for space in part.spaces(check_target):
        report.spaces += 1
        if embed_again:
            embeddings.embed_again(check_target, space.id)
        _examine(report, space, [stored], repair=True)
        check_target.rebuild_vectors(space.id)
        _examine(report, space, check_target.vector_checks(), repair=False)
    check_target.finish(report, repair=True, whole=False)
    _note_a_missing_model(check_target, report)
    return report


def reindex(check_target: CheckTarget, part: Part, progress: Callable[[int], None]) -> Report:
    report = Report()
    if not check_target.prepare(report, repair=True):
        return report
    done = part.whole and check_target.rebuild_shared(progress)
    for space in part.spaces(check_target):
        report.spaces += 1
        if not (done or check_target.rebuild_words(space.id)):
            report.add(space, Counter(stalled_lanes=1), Counter(stalled_lanes=1))
        _examine(report, space, check_target.word_checks(), repair=True)
    check_target.finish(report, repair=True, whole=False)
    return report


def _examine(report: Report, space: Named, checks: Sequence[Check], *, repair: bool) -> bool:
    """Returns whether anything was found."""
    left = found = sum((check.find(space.id) for check in checks), Counter[str]())
    if found and repair:
        queued: Faults = Counter()
        for check in checks:
            # An earlier repair may have mended these too, or laid more bare.
            if (faults := check.find(space.id)) and not check.mend(space.id):
                queued += faults
        left = queued | sum((check.find(space.id) for check in checks), Counter[str]())
    report.add(space, found, left)
    return bool(found)


def _note_a_missing_model(check_target: CheckTarget, report: Report) -> None:
    held = check_target.stage_context.embeddings
    if held.embedder is None and (held.problem or any(kind.endswith("_vectors") for kind in report.left)):
        cause = held.problem or "embedding.enabled is false"
        report.notes.append(f"No model here ({cause}), so missing vectors are left to a process that has it.")
