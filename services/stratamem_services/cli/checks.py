"""The commands that check a store and rebuild its indexes. The engine is imported inside them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from stratamem._schemas.callers import check_tenant
from stratamem._schemas.fields import parse
from stratamem._schemas.requests import SpaceRequest
from stratamem._schemas.settings import load_settings
from stratamem_services.cli import options as opt
from stratamem_services.cli.cluster import spaces_left
from stratamem_services.cli.engines import EngineOptions
from stratamem_services.cli.output import as_json, counted, note, one_line, say

if TYPE_CHECKING:
    from stratamem._health.checker import Part
    from stratamem._health.report import Report
    from stratamem._health.target import CheckTarget

_Tenant = Annotated[
    str | None, typer.Option("--tenant", metavar="NAME", help="Only this tenant.", callback=opt.as_typed)
]
_User = Annotated[
    str | None,
    typer.Option("--user", metavar="ID", help="Only this user, of --tenant or of `default`.", callback=opt.as_typed),
]
# Opening the store starts no work, so that a check alone changes nothing.
_AT_REST = {"pipeline": {"workers": 0}, "retention": {"sweep_seconds": 0}, "files": {"folder": None}}
_STALLED_SECONDS = 600
_MAX_LINES = 50


@dataclass(frozen=True)
class _Scope:
    tenant: _Tenant = None
    user: _User = None

    def part(self) -> "Part":
        from stratamem._health.checker import Part

        return Part(
            None if self.tenant is None else check_tenant(self.tenant),
            None if self.user is None else parse(SpaceRequest, {"user_id": self.user}).user_id,
        )


def health_check(
    scope: _Scope,
    store: EngineOptions,
    repair: Annotated[bool, typer.Option("--repair", help="Mend what is found.")] = False,
    stalled_after: Annotated[
        int, typer.Option(metavar="SECONDS", min=0, max=10**9, help="Work that has waited this long is a fault.")
    ] = _STALLED_SECONDS,
    json: opt.Json = False,
) -> None:
    """Compare SQL with the indexes and the files. Exits with 1 while faults remain."""
    from stratamem._health import checker

    part = scope.part()
    with _target(store, words=True, vectors=True, stalled_after=stalled_after) as target:
        report = checker.check(target, part, repair=repair)
    _end(report, "Checked", json, repaired=repair)


def rebuild_vector_index(
    scope: _Scope,
    store: EngineOptions,
    embed_again: Annotated[bool, typer.Option("--embed-again", help="Do not reuse the vectors in SQL.")] = False,
    json: opt.Json = False,
) -> None:
    """Build the vector indexes anew from SQL, while the old ones serve."""
    from stratamem._health import checker

    part = scope.part()
    with _target(store, words=False, vectors=True) as target:
        report = checker.rebuild_vectors(target, part, embed_again=embed_again)
    _end(report, "Rebuilt the vector indexes of", json, repaired=True)


def reindex(scope: _Scope, store: EngineOptions, json: opt.Json = False) -> None:
    """Build the indexes of words, times and names anew, while the old ones serve."""
    from stratamem._health import checker

    part = scope.part()
    with _target(store, words=True, vectors=False) as target:
        report = checker.reindex(target, part, spaces_left())
    _end(report, "Reindexed", json, repaired=True)


@contextmanager
def _target(
    store: EngineOptions, *, words: bool, vectors: bool, stalled_after: float = _STALLED_SECONDS
) -> Iterator["CheckTarget"]:
    if store.data is None:
        with store.open(_AT_REST) as engine:
            from stratamem._cluster.operations import cluster_target

            with cluster_target(engine, stalled_after, words=words, vectors=vectors) as target:
                yield target
        return
    from stratamem._engine.operations import folder_target, is_open_elsewhere

    attended = is_open_elsewhere(opt.existing_folder(store.data))
    with (
        store.open(_AT_REST if vectors else {**_AT_REST, **opt.WITHOUT_MODEL}) as engine,
        folder_target(engine, stalled_after, load_settings(file=store.config).files.folder, attended) as target,
    ):
        yield target


def _end(report: "Report", done: str, json: bool, *, repaired: bool) -> None:
    if json:
        say(as_json(report.as_dict()))
    else:
        _describe(report, done, repaired)
    if report.left:
        raise typer.Exit(1)


def _describe(report: "Report", done: str, repaired: bool) -> None:
    from stratamem._health.report import KINDS

    for finding in report.findings[:_MAX_LINES]:
        user = "(erased user)" if finding.user_id is None else finding.user_id
        place = "whole store" if finding.space is None else f"{finding.tenant}/{user}"
        outcome = (f", {finding.left:,} left" if finding.left else ", mended") if repaired else ""
        say(one_line(f"{place}: {KINDS[finding.kind]}: {finding.found:,}{outcome}"))
    if more := len(report.findings[_MAX_LINES:]) + report.unlisted:
        say(f"... and {more:,} more; --json gives the totals")
    found, left = report.found.total(), report.left.total()
    faults = f"{counted(found, 'fault')} found" if found else "no faults"
    say(f"{done} {counted(report.spaces, 'space')}: {faults}{f', {left:,} left' if found and repaired else ''}.")
    for line in report.notes:
        note(line)
