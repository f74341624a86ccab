"""Mem0's real client, in a child process, because it needs an older protobuf than the project's environment has."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock

from scripts.local_cluster.programs import MissingProgramError, tools_folder

# Only what `import mem0` needs and the project's environment lacks, or has in another version.
PINS = (
    "mem0ai==2.2.1",
    "grpcio==1.86.1",
    "portalocker==4.5.0",
    "posthog==8.20.1",
    "protobuf==6.33.6",
    "qdrant-client==1.21.0",
)
_INSTALL_SECONDS = 240


class RaisedError(Exception):
    """What the client raised: `kind` is the name of its class."""

    def __init__(self, kind, message, debug_info):
        super().__init__(f"{kind}: {message}")
        self.kind, self.message, self.debug_info = kind, message, debug_info


def packages():
    """A cached folder with the pinned packages, to put before the project's own."""
    digest = hashlib.sha256(repr((PINS, sys.implementation.cache_tag)).encode()).hexdigest()[:12]
    folder = tools_folder() / f"mem0-{digest}"
    run = partial(subprocess.run, check=True, capture_output=True, text=True, timeout=_INSTALL_SECONDS)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            # The stamp comes last, so that an interrupted install is never taken for a whole one.
            if not (folder / "installed").exists():
                shutil.rmtree(folder, ignore_errors=True)
                with tempfile.TemporaryDirectory() as with_pip:
                    run([sys.executable, "-m", "venv", with_pip])
                    run([f"{with_pip}/bin/pip", "install", "--quiet", "--no-deps", "--target", folder, *PINS])
                (folder / "installed").touch()
    except subprocess.CalledProcessError as error:
        cause = " ".join((error.stderr or error.stdout).split())[-300:]
        raise MissingProgramError(f"pip could not install {PINS[0]}: {cause}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise MissingProgramError(f"{PINS[0]} could not be installed: {error}") from None
    return folder


class _Client:
    """Has the methods of the client in the child. Typed options are given as `options=(class name, fields)`."""

    def __init__(self, child, url, key, kind="MemoryClient"):
        self._child, self._made_with = child, [kind, f"{url}/mem0", key]

    def __getattr__(self, method):
        def call(*args, **kwargs):
            line = json.dumps({"client": self._made_with, "method": method, "args": args, "kwargs": kwargs})
            self._child.stdin.write(line + "\n")
            self._child.stdin.flush()
            answer = json.loads(self._child.stdout.readline() or "null")
            assert answer, "Mem0's client crashed: see the captured stderr"
            if "raised" in answer:
                raise RaisedError(*answer["raised"])
            return answer["result"]

        return call


def environment_for(config_folder):
    return {**os.environ, "PYTHONPATH": str(packages()), "MEM0_TELEMETRY": "False", "MEM0_DIR": str(config_folder)}


@contextmanager
def clients(config_folder):
    """Gives a function from a server's URL and a key to a client."""
    environment = environment_for(config_folder)
    command = [sys.executable, "-P", str(Path(__file__).with_name("mem0_child.py"))]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield partial(_Client, child)
        finally:
            child.kill()


def said(answer):
    return [memory["memory"] for memory in answer["results"]]


def listed(client, user_id="ana", **filters):
    return sorted(said(client.get_all(filters={"user_id": user_id, **filters})))


def found(client, query, filters=None, **options):
    return said(client.search(query, filters={"user_id": "ana", **(filters or {})}, **options))


def add_one(client, text, user_id="ana", **options):
    """The id of the one memory that the text makes."""
    [result] = client.add(text, user_id=user_id, **options)["results"]
    return result["id"]
