"""`graph`."""

from typing import Annotated

import typer

from stratamem import Graph, GraphEntity
from stratamem_services.cli import options as opt
from stratamem_services.cli.output import as_json, counted, note, one_line, say, say_list


def graph(
    store: opt.MemoryOptions,
    user: opt.User,
    entity: Annotated[
        str | None, typer.Argument(metavar="[ENTITY]", help="A name or an alias.", callback=opt.as_typed)
    ] = None,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help="What held at that moment.")] = None,
    hops: Annotated[int, typer.Option(metavar="N", help="How far to walk, up to 3.")] = 1,
    limit: Annotated[int, typer.Option(metavar="N", help="Most facts.")] = 100,
    json: opt.Json = False,
) -> None:
    """Print an entity's relations and facts. With no entity, list them all."""
    if entity is None and (as_of, hops, limit) != (None, 1, 100):
        raise typer.BadParameter("--as-of, --hops and --limit need an ENTITY")
    with store.open(model=False) as memory:
        if entity is None:
            entities = sorted(memory.entities(user_id=user), key=lambda each: (-each.fact_count, each.name))
            say_list(entities, _described, json=json, empty="no entities")
            return
        found = memory.graph(entity, user_id=user, as_of=as_of, hops=hops, limit=limit)
    if json:
        say(as_json(found))
    else:
        _print_graph(found)


def _described(entity: GraphEntity) -> str:
    aliases = f", also {', '.join(entity.aliases)}" if entity.aliases else ""
    return one_line(f"{entity.name} ({entity.type}{aliases}): {counted(entity.fact_count, 'fact')}")


def _print_graph(found: Graph) -> None:
    say(_described(found.entity))
    if found.relations:
        say()
    for relation in found.relations:
        began = relation.valid_from.date()
        held = f"{began} to {relation.valid_to.date()}, superseded" if relation.valid_to else f"since {began}"
        say(one_line(f"{relation.subject} -{relation.predicate}-> {relation.object} ({held})"))
    if found.facts:
        say()
    for fact in found.facts:
        mark = "(superseded) " if fact.status == "superseded" else ""
        say(f"{fact.id}  {fact.at.date()}  {mark}{one_line(fact.summary)}")
    if found.truncated:
        note("there is more than this; raise --limit to see it")
