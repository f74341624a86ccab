"""The list of commands, and how a failure of any of them ends."""

import atexit
import gc
import os
import sys
from typing import Annotated, NoReturn

import typer

from stratamem import StratamemError, __version__
from stratamem_services.cli import (
    archives,
    backups,
    checks,
    cluster,
    demo,
    files,
    graph,
    imports,
    jobs,
    keys,
    mcp,
    memories,
    models,
    output,
    recall,
    server,
    tenants,
    users,
)
from stratamem_services.cli.options import Commands, with_option_groups

_OBJECTS_A_COLLECTION = 10_000

_COMMANDS: Commands = {
    "demo": demo.demo,
    "import": imports.import_file,
    "export": archives.export,
    "recall": recall.recall,
    "write": memories.write,
    "list": memories.list_memories,
    "persona": memories.persona,
    "commit": memories.commit,
    "graph": graph.graph,
    "forget": memories.forget,
    "release": memories.release,
    "serve": server.serve,
    "model": models.model,
    "reread": models.reread,
    "audit": tenants.audit,
    "clean-up": tenants.clean_up,
    "mcp": mcp.mcp,
    "sync-files": files.sync_files,
    "health-check": checks.health_check,
    "rebuild-vector-index": checks.rebuild_vector_index,
    "reindex": checks.reindex,
    "backup": backups.backup,
    "restore": backups.restore,
    "save-ledger": backups.save_ledger,
    "apply-ledger": backups.apply_ledger,
}


def _group(commands: Commands) -> typer.Typer:
    group = typer.Typer(
        add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["--help", "-h"]}
    )
    for name, command in commands.items():
        group.command(name)(with_option_groups(command))
    return group


app = _group(_COMMANDS)
app.add_typer(_group(keys.COMMANDS), name="keys", help="Create, list, rotate and revoke API keys.")
app.add_typer(_group(tenants.COMMANDS), name="tenants", help="List, inspect, limit and delete tenants.")
app.add_typer(
    _group(users.COMMANDS), name="users", help="List a tenant's users and their sessions, and merge two users."
)
app.add_typer(_group(jobs.COMMANDS), name="jobs", help="See and retry failed jobs.")
app.add_typer(cluster.cluster, name="cluster")


def _print_version(asked: bool) -> None:
    if asked:
        output.say(f"stratamem {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Long-term memory for AI agents. Start with `stratamem demo`."""


def main() -> NoReturn:
    # By default the collector walks the engine's modules over and over while they load, and again at exit.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    output.prepare()
    try:
        status = typer.main.get_command(app).main(sys.argv[1:] or ["--help"], "stratamem", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        _fail(error.format_message().replace("Value error, ", ""), error.exit_code)
    except StratamemError as error:
        _fail(str(error))
    except OSError as error:
        # What is still buffered would fail again at exit, with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    sys.exit(status or 0)


def _fail(message: str, status: int = 1) -> NoReturn:
    output.note(f"error: {message}")
    sys.exit(status)
