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
    output,
    recall,
    server,
    tenants,
    users,
)

_OBJECTS_A_COLLECTION = 10_000

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["--help", "-h"]})
app.command("demo")(demo.demo)
app.command("import")(imports.import_file)
app.command("export")(archives.export)
app.command("recall")(recall.recall)
app.command("write")(memories.write)
app.command("list")(memories.list_memories)
app.command("persona")(memories.persona)
app.command("commit")(memories.commit)
app.command("graph")(graph.graph)
app.command("forget")(memories.forget)
app.command("release")(memories.release)
app.command("serve")(server.serve)
app.command("audit")(tenants.audit)
app.command("clean-up")(tenants.clean_up)
for _name, _command in (mcp.COMMANDS | files.COMMANDS | checks.COMMANDS | backups.COMMANDS).items():
    app.command(_name)(_command)
app.add_typer(keys.keys, name="keys")
app.add_typer(tenants.tenants, name="tenants")
app.add_typer(users.users, name="users")
app.add_typer(jobs.jobs, name="jobs")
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
