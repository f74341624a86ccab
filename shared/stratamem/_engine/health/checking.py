"""The three tasks: check a store, rebuild its vector indexes, and rebuild its other indexes. One space at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from stratamem._contract.errors import NotFoundError
from stratamem._contract.requests import DEFAULT_TENANT
from stratamem._engine.health import embeddings, rows, work
from stratamem._engine.health.report import Faults, Report
from stratamem._engine.health.site import Check, Site
from stratamem._store import mending
from stratamem._store.mending import Named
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

    def spaces(self, site: Site) -> Iterator[Named]:
        if self.whole:
            return mending.each_space(site.store.database)
        tenant = DEFAULT_TENANT if self.tenant is None else self.tenant
        if self.user_id is None:
            condition, missing = spaces.c.tenant == tenant, f"--tenant: {tenant!r} has stored nothing"
        else:
            condition = spaces.c.handle == site.store.handle(Space(tenant, self.user_id))
            missing = f"--user: the tenant {tenant!r} has stored nothing for this user"
        found = mending.each_space(site.store.database, condition)
        if (first := next(found, None)) is None:
            raise NotFoundError(missing)
        return chain([first], found)


def check(site: Site, part: Part, *, repair: bool) -> Report:
    report = Report()
    if not site.prepare(report, repair=repair):
        return report
    # In the order of repair: each stands on those before it.
    in_sql = [Check(partial(module.find, site), partial(module.mend, site)) for module in (rows, embeddings, work)]
    checks = [*in_sql, *site.word_checks(), *site.vector_checks(), *site.file_checks()]
    for space in part.spaces(site):
        report.spaces += 1
        if _examine(report, space, checks, repair=repair) and repair:
            site.mended(space.id)
    if part.whole:
        rows.check_spaceless(site, report, repair=repair)
    site.finish(report, repair=repair, whole=part.whole)
    _note_a_missing_model(site, report)
    return report


def rebuild_vectors(site: Site, part: Part, *, embed_again: bool) -> Report:
    report = Report()
    if not site.prepare(report, repair=True):
        return report
    stored = Check(partial(embeddings.find, site), partial(embeddings.mend, site))
    for space in part.spaces(site):
        report.spaces += 1
        if embed_again:
            embeddings.embed_again(site, space.id)
        _examine(report, space, [stored], repair=True)
        site.rebuild_vectors(space.id)
        _examine(report, space, site.vector_checks(), repair=False)
    site.finish(report, repair=True, whole=False)
    _note_a_missing_model(site, report)
    return report


def reindex(site: Site, part: Part, progress: Callable[[int], None]) -> Report:
    report = Report()
    if not site.prepare(report, repair=True):
        return report
    done = part.whole and site.rebuild_shared(progress)
    for space in part.spaces(site):
        report.spaces += 1
        if not (done or site.rebuild_words(space.id)):
            report.add(space, Counter(stalled_lanes=1), Counter(stalled_lanes=1))
        _examine(report, space, site.word_checks(), repair=True)
    site.finish(report, repair=True, whole=False)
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


def _note_a_missing_model(site: Site, report: Report) -> None:
    held = site.workshop.embeddings
    if held.embedder is None and (held.problem or any(kind.endswith("_vectors") for kind in report.left)):
        cause = held.problem or "embedding.enabled is false"
        report.notes.append(f"No model here ({cause}), so missing vectors are left to a process that has it.")
