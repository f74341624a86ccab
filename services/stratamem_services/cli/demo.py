"""`demo`: the main job, on an invented conversation, in a store that is thrown away."""

from importlib.resources import files

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from stratamem import Memory, MemoryItem
from stratamem._schemas.settings import load_settings
from stratamem_services.cli import options as opt
from stratamem_services.cli.imports import load
from stratamem_services.cli.output import console, counted, show
from stratamem_services.cli.recall import scores, warn_if_degraded
from stratamem_services.importers.plan import read_file

_USER = "ana"
_QUERY = "What should I cook for dinner when my sister visits?"
_BUDGET = 350
_WIDTH = 100


def demo(config: opt.Config = None) -> None:
    """See it work on a conversation that ships with it."""
    sessions = read_file(files(__package__).joinpath("demo_conversation.json").read_bytes()).sessions
    screen = console()
    screen.width = min(screen.width, _WIDTH)
    with Memory(settings=load_settings(file=config)) as memory:
        load(memory, _USER, sessions)
        turns = list(memory.memories(user_id=_USER, layer="turn"))
        facts = list(memory.memories(user_id=_USER, layer="fact", status="all"))
        scenes = list(memory.memories(user_id=_USER, layer="scene"))
        persona = memory.persona(user_id=_USER)
        found = memory.recall(_QUERY, user_id=_USER, budget=_BUDGET, limit=5, explain=True)

    active = sorted((fact for fact in facts if fact.status == "active"), key=lambda fact: fact.at)
    span = f"{turns[0].at:%B} to {turns[-1].at:%B %Y}"
    _section(screen, "L0  Turns", f"{len(turns)} messages in {len(sessions)} sessions, {span}", _turns(turns))
    _section(screen, "L1  Facts", f"{len(active)} drawn from those turns, with no LLM", _facts(active))
    _section(screen, "L1  Superseded", "kept as history, left out of the context", _superseded(facts))
    _section(screen, "L2  Scenes", "the facts of one topic, across sessions", _scenes(scenes))
    _section(screen, "L3  Persona", "what every reply should respect", Text(persona.text))
    _section(screen, "Recall", f'"{_QUERY}"', Text(found.context))
    _section(
        screen,
        "Explained",
        f"{counted(len(found.hits), 'hit')}, {found.tokens} of {_BUDGET} tokens",
        scores(found.hits),
    )
    screen.print("Now with your own conversations:", style="bold")
    screen.print("  stratamem import chat.json --user ana --data ./memory")
    screen.print('  stratamem recall "Where do I live?" --user ana --data ./memory --explain')
    warn_if_degraded(found)


def _section(screen: Console, title: str, subtitle: str, body: RenderableType) -> None:
    screen.rule(Text.assemble((title, "bold"), (f"  {subtitle}", "dim")), align="left", style="dim")
    show(screen, Padding(body, (0, 0, 1, 2)))


def _grid(*styles: str) -> Table:
    """Short columns in these styles, then one that wraps."""
    table = Table.grid(padding=(0, 2))
    for style in styles:
        table.add_column(style=style, no_wrap=True)
    table.add_column(overflow="fold")
    return table


def _turns(turns: list[MemoryItem]) -> Table:
    table = _grid("dim", "cyan")
    for turn in turns[:3]:
        table.add_row(str(turn.at.date()), turn.role, turn.text)
    table.add_row("...")
    return table


def _facts(facts: list[MemoryItem]) -> Table:
    table = _grid("dim", "cyan")
    for fact in facts:
        table.add_row(str(fact.at.date()), fact.kind, fact.text)
    return table


def _superseded(facts: list[MemoryItem]) -> Table:
    by_id = {fact.id: fact for fact in facts}
    table = _grid("dim", "cyan")
    for old in facts:
        if new := by_id.get(old.superseded_by or ""):
            table.add_row(str(old.at.date()), "was", Text(old.text or "", style="strike"))
            table.add_row(str(new.at.date()), "now", new.text)
    return table


def _scenes(scenes: list[MemoryItem]) -> Table:
    table = _grid("dim")
    for scene in scenes:
        sessions = counted(len({source.session_id for source in scene.sources}), "session")
        table.add_row(f"{counted(scene.source_count, 'turn')} in {sessions}", scene.summary)
    return table
