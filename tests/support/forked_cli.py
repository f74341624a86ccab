"""Runs the command in a process that is forked from one with its modules loaded, which saves seconds each time."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["stratamem_services.cli", "stratamem._engine.embedded", "alembic.command"])


def run(arguments, environment, folder):
    """Gives the exit status, stdout and stderr."""
    with tempfile.TemporaryDirectory() as kept:
        files = Path(kept, "out"), Path(kept, "err")
        child = _CONTEXT.Process(target=_main, args=([*map(os.fspath, arguments)], environment, folder, files))
        child.start()
        try:
            child.join()
        finally:
            child.kill()
        return child.exitcode, *(file.read_text("utf-8") for file in files)


def _main(arguments, environment, folder, files):
    from stratamem_services.cli import main

    for number, file in enumerate(files, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["stratamem", *arguments]
    main()
