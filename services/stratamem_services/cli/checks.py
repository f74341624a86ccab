"""The commands that check a store and rebuild its indexes. The engine is imported inside them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stratamem._schemas.callers import check_tenant
from stratamem._schemas.fields import parse
from stratamem._schemas.requests import SpaceRequest
from stratamem._schemas.settings import load_settings
from stratamem_services.cli import options as opt
from stratamem_services.cli.cluster import spaces_left
from stratamem_services.cli.engines import DataOrCluster, open_engine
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
_SERVER_SECONDS = 120
_MAX_LINES = 50


def health_check(
    repair: Annotated[bool, typer.Option("--repair", help="Mend what is found.")] = False,
    stalled_after: Annotated[
        int, typer.Option(metavar="SECONDS", min=0, max=10**9, help="Work that has waited this long is a fault.")
    ] = _STALLED_SECONDS,
    tenant: _Tenant = None,
    user: _User = None,
    json: opt.Json = False,
    data: DataOrCluster = None,
    config: opt.Config = None,
) -> None:
    """Compare SQL with the indexes and the files. Exits with 1 while faults remain."""
    from stratamem._health import checker

    part = _part(tenant, user)
    with _site(data, config, words=True, vectors=True, stalled_after=stalled_after) as check_target:
        report = checker.check(check_target, part, repair=repair)
    _end(report, "Checked", json, repaired=repair)


def rebuild_vector_index(
    embed_again: Annotated[bool, typer.Option("--embed-again", help="Do not reuse the vectors in SQL.")] = False,
    tenant: _Tenant = None,
    user: _User = None,
    json: opt.Json = False,
    data: DataOrCluster = None,
    config: opt.Config = None,
) -> None:
    """Build the vector indexes anew from SQL, while the old ones serve."""
    from stratamem._health import checker

    part = _part(tenant, user)
    with _site(data, config, words=False, vectors=True) as check_target:
        report = checker.rebuild_vectors(check_target, part, embed_again=embed_again)
    _end(report, "Rebuilt the vector indexes of", json, repaired=True)


def reindex(
    tenant: _Tenant = None,
    user: _User = None,
    json: opt.Json = False,
    data: DataOrCluster = None,
    config: opt.Config = None,
) -> None:
    """Build the indexes of words, times and names anew, while the old ones serve."""
    from stratamem._health import checker

    part = _part(tenant, user)
    with _site(data, config, words=True, vectors=False) as check_target:
        report = checker.reindex(check_target, part, spaces_left())
    _end(report, "Reindexed", json, repaired=True)


def _part(tenant: str | None, user: str | None) -> "Part":
    from stratamem._health.checker import Part

    return Part(
        None if tenant is None else check_tenant(tenant),
        None if user is None else parse(SpaceRequest, {"user_id": user}).user_id,
    )


@contextmanager
def _site(
    data: str | None, config: Path | None, *, words: bool, vectors: bool, stalled_after: float = _STALLED_SECONDS
) -> Iterator["CheckTarget"]:
    from stratamem._engine.embedded import EmbeddedEngine
    from stratamem._health.folder import FolderTarget
    from stratamem._jobs.stage import StageContext
    from stratamem._llm.chat import open_llm
    from stratamem._mirror.auto_export import AutoExport

    attended = data is None or _is_open_elsewhere(opt.existing_folder(data))
    overrides = _AT_REST if vectors else {**_AT_REST, **opt.WITHOUT_MODEL}
    with open_engine(data, config, overrides=overrides) as engine, ExitStack() as stack:
        if isinstance(engine, EmbeddedEngine):
            llm = stack.enter_context(open_llm(engine.settings.llm))
            stage_context = StageContext(
                engine.store, engine.settings, engine.embeddings, engine.metrics, engine.stages, llm
            )
            root = load_settings(file=config).files.folder
            mirrors = AutoExport(engine, root) if root else None
            yield FolderTarget(stage_context, stalled_after, attended=attended, mirrors=mirrors)
            return
        from stratamem._cluster.engine import ClusterEngine
        from stratamem._cluster.health import ClusterTarget
        from stratamem._cluster.shard_client import Shards

        assert isinstance(engine, ClusterEngine)
        server = engine.search_server(_SERVER_SECONDS) if words else None
        shards = stack.enter_context(closing(Shards(engine.settings.cluster, _SERVER_SECONDS))) if vectors else None
        yield ClusterTarget(engine.stage_context(with_model=vectors), stalled_after, engine.database, server, shards)


def _is_open_elsewhere(folder: Path) -> bool:
    from stratamem._store import filesystem

    with filesystem.claimed(folder, alone=True) as alone:
        return not alone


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


COMMANDS: dict[str, Callable[..., None]] = {
    "health-check": health_check,
    "rebuild-vector-index": rebuild_vector_index,
    "reindex": reindex,
}
