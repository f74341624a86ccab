"""After a fork, a child works like a process of its own."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx2
import pytest

from tests.support.helpers import PATIENCE_SECONDS, eventually, texts

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "scene",
    [
        "parent_closes",
        "parent_closes_while_the_child_writes",
        "parent_dies",
        "parent_is_busy",
        "every_client",
        "temporary_store",
        "child_leaves_memory_alone",
        "a_read_outlasts_the_wait",
    ],
)
def test_a_child_works_like_a_process_of_its_own(scene, tmp_path):
    command = [sys.executable, "-m", "tests.support.fork_scenes", scene, tmp_path]
    ran = subprocess.run(command, cwd=ROOT, env={**os.environ, "TMPDIR": str(tmp_path)}, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "Traceback" not in ran.stderr


def test_preloaded_gunicorn_keeps_every_acknowledged_turn_while_its_workers_are_killed(tmp_path, open_memory):
    acknowledged, numbers, stop = {}, count(), threading.Event()

    def send(url):
        while not stop.is_set():
            text = f"turn-{next(numbers)}"
            with suppress(httpx2.TransportError):
                answer = httpx2.get(f"{url}?{text}", timeout=PATIENCE_SECONDS, trust_env=False, verify=False)
                acknowledged[text] = int(answer.text) if answer.is_success else answer

    def await_workers(total):
        goal = len(acknowledged) + 30
        eventually(lambda: len(set(acknowledged.copy().values())) >= total and len(acknowledged) >= goal)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = ["--preload", "--workers=4", f"--bind=fd://{listener.fileno()}", "--timeout=0", "--no-control-socket"]
        command = [sys.executable, "-m", "gunicorn", *options, "tests.support.preloaded_app:app"]
        environment = {**os.environ, "FOLDER": str(tmp_path / "store")}
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        master = subprocess.Popen(
            command, cwd=ROOT, env=environment, pass_fds=[listener.fileno()], start_new_session=True
        )
    senders = [threading.Thread(target=send, args=(url,)) for _ in range(6)]
    try:
        for sender in senders:
            sender.start()
        await_workers(4)
        for pid in list(set(acknowledged.copy().values()))[:2]:
            os.kill(pid, signal.SIGKILL)
        await_workers(6)
    finally:
        os.killpg(master.pid, signal.SIGKILL)
        master.wait()
        stop.set()
        for sender in senders:
            sender.join()
    assert {type(pid) for pid in acknowledged.values()} == {int}
    assert set(texts(open_memory(), "turn")) >= set(acknowledged)
