import os
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

import httpx2
import pytest

from stratamem._engine.embedded import EmbeddedEngine
from stratamem._schemas.settings import load_settings
from stratamem_services.server import Server, listen
from tests.support import forked_cli

COMMAND = [sys.executable, "-m", "stratamem_services"]


@contextmanager
def _serving(**groups):
    settings = load_settings({"embedding": {"enabled": False}, "pipeline": {"close_seconds": 0}, **groups})
    with closing(EmbeddedEngine(None, settings)) as engine, listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = Server(engine)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)

        def stop():
            server.should_exit = True
            thread.join()

        key = engine.create_key("red")
        try:
            with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=60) as http:
                yield SimpleNamespace(url=url, engine=engine, key=key, http=http, stop=stop)
        finally:
            stop()


@pytest.fixture(scope="module")
def live():
    """Uvicorn on loopback over a real engine without a model, and an HTTP client that has tenant red's key."""
    with _serving(capture={"max_body_bytes": 500_000}) as served:
        yield served


@pytest.fixture
def start_server():
    with ExitStack() as stack:
        yield lambda **groups: stack.enter_context(_serving(**groups))


@pytest.fixture
def someone():
    return f"user-{uuid.uuid4().hex}"


@pytest.fixture
def stub_backend(monkeypatch):
    """Replace some of a server's backend methods, to stage what a healthy engine never does."""

    def stub(served, **methods):
        for name, method in methods.items():
            monkeypatch.setattr(type(served.engine.backend("red")), name, method)

    return stub


@pytest.fixture
def cli(tmp_path, tmp_path_factory):
    """Runs the real command in an empty folder, without a model."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("STRATAMEM_")}
    base = {**inherited, "STRATAMEM_EMBEDDING__ENABLED": "false", "COLUMNS": "80", "PYTHONIOENCODING": "utf-8"}
    # Buffered, as a user's pipe is.
    base["PYTHONUNBUFFERED"] = ""
    if sys.dont_write_bytecode:
        # Without any bytecode, each command would spend seconds compiling its libraries.
        base |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path_factory.getbasetemp() / "bytecode")}

    def start(*arguments, env=None, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        environment = {**base, **(env or {})}
        return subprocess.Popen([*COMMAND, *arguments], env=environment, cwd=tmp_path, encoding="utf-8", **streams)

    def run(*arguments, status=0, env=None, **streams):
        if streams or any(name.startswith("PYTHON") for name in env or ()):
            with start(*arguments, env=env, **streams) as process:
                out, err = process.communicate()
            ended = process.returncode
        else:
            ended, out, err = forked_cli.run(arguments, {**base, **(env or {})}, tmp_path)
        assert ended == status, err
        assert "Traceback" not in err
        return SimpleNamespace(out=out, err=err)

    run.start = start
    return run
