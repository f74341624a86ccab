"""`recall`."""

from typing import Annotated

import typer
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from stratamem import Hit, Recall
from stratamem._schemas.fields import Strategy, parse
from stratamem._schemas.requests import RecallRequest
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import as_json, console, note, one_line, say, show


def recall(
    store: opt.MemoryOptions,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="What the reply is about.", callback=opt.as_typed)],
    user: opt.User,
    budget: Annotated[int | None, typer.Option(metavar="N", help="Most tokens in the context.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Most hits.")] = None,
    layers: Annotated[
        list[str] | None,
        typer.Option("--layer", metavar="LAYER", help="turn, fact, scene or persona. May be repeated."),
    ] = None,
    strategy: Annotated[Strategy, typer.Option(help="How to search.")] = "hybrid",
    session: opt.Session = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="May be repeated.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Only what was said from then on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Only what was said up to then.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help="What held at that moment.")] = None,
    also: opt.Also = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show each hit's score in parts.")] = False,
    json: opt.Json = False,
) -> None:
    """Print the context for a reply to QUERY."""
    given = {"query": query, "user_id": user, "budget": budget, "limit": limit, "layers": layers, "tags": tags}
    given |= {"strategy": strategy, "session_id": session, "since": since, "until": until, "as_of": as_of}
    # Checked first, so that a mistake is reported before a model is loaded.
    request = parse(RecallRequest, {**given, "also": [opt.as_typed(team) for team in also or ()], "explain": explain})
    with store.open() as memory:
        found = memory.recall(**request.model_dump(exclude_unset=True))
    warn_if_degraded(found)
    if json:
        say(as_json(found))
    elif not found.context:
        note("nothing was recalled")
    else:
        say(found.context)
        if explain and found.hits:
            say()
            show(console(), scores(found.hits))


def warn_if_degraded(found: Recall) -> None:
    if found.degraded:
        note(f"warning: this recall is degraded; it ran without: {', '.join(found.degraded)}")


def scores(hits: list[Hit]) -> RenderableType:
    """Each hit with its score, and under it the parts that add up to that score."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("score", justify="right", style="bold", no_wrap=True)
    table.add_column("layer", style="cyan", no_wrap=True)
    table.add_column("memory", overflow="fold")
    for hit in hits:
        parts = sorted((hit.explain or {}).items(), key=lambda part: -part[1])
        terms = " ".join(
            f"{'-' if value < 0 else '+'} {name} {abs(value):.2f}" for name, value in parts if abs(value) >= 0.005
        )
        explained = Text(f"= {terms.removeprefix('+ ') or 0}", style="dim")
        table.add_row(f"{hit.score:.2f}", hit.layer, Group(Text(one_line(hit.summary)), explained))
    return table
