"""A real OpenClaw with a home of its own, a scripted model, and nothing that calls out."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2

from scripts import node_tools
from scripts.local_cluster.process import free_port
from tests.support.helpers import PATIENCE_SECONDS, eventually
from tests.support.scripted_model import text_of

CLIENTS = Path(__file__).parents[1] / "clients"
_TOKEN = "the-operators-test-token"


class OpenClaw:
    def __init__(self, home, model):
        self.home, self._model, self._port = home, model, free_port()
        self._file, self._log, self._outside = home / "openclaw.json", home / "gateway.log", home / "outside.log"
        self._url = f"http://127.0.0.1:{self._port}"
        self._command = [node_tools.node(), node_tools.packages("openclaw") / "openclaw" / "openclaw.mjs"]
        self._outside.touch()
        self._environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), node_tools.search_path()]),
            # A `stratamem serve` that the plugin starts finds the embedding model where the other tests do.
            **{name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_", "XDG_CACHE"))},
            "HOME": str(Path.home()),
            "OPENCLAW_HOME": str(home),
            "OPENCLAW_STATE_DIR": str(home / "state"),
            "OPENCLAW_CONFIG_PATH": str(self._file),
            "TMPDIR": str(home),
            "NODE_OPTIONS": f"--require {json.dumps(str(CLIENTS / 'loopback_only.cjs'))}",
            "OUTSIDE_CALLS": str(self._outside),
            "NO_COLOR": "1",
            "DO_NOT_TRACK": "1",
            **{f"OPENCLAW_{name}": "1" for name in ("NO_AUTO_UPDATE", "DISABLE_BONJOUR", "NO_RESPAWN", "OFFLINE")},
        }
        provider = {"baseUrl": f"{model.url}/v1", "apiKey": "none", "api": "openai-completions"}
        config = {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "logging": {"file": str(home / "openclaw.log")},
            "cron": {"enabled": False},
            "models": {
                "mode": "replace",
                "catalogRefresh": {"enabled": False},
                "providers": {"scripted": {**provider, "models": [{"id": "model", "name": "Scripted"}]}},
            },
            "agents": {"defaults": {"model": "scripted/model", "skipBootstrap": True, "heartbeat": {"every": "0m"}}},
            "gateway": {
                "mode": "local",
                "port": self._port,
                "bind": "loopback",
                "auth": {"mode": "token", "token": _TOKEN},
                "controlUi": {"enabled": False},
                "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
            },
        }
        self._file.write_text(json.dumps(config))

    def run(self, *arguments):
        done = subprocess.run(
            [*self._command, *arguments], env=self._environment, cwd=self.home, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    @contextmanager
    def config(self):
        config = json.loads(self._file.read_text())
        yield config
        (draft := self._file.with_suffix(".new")).write_text(json.dumps(config))
        draft.replace(self._file)

    def log(self):
        return self._log.read_text()

    def outside_calls(self):
        return self._outside.read_text().split()

    def start(self):
        with self._log.open("wb") as log:
            command = [*self._command, "gateway", "run"]
            self.process = subprocess.Popen(command, env=self._environment, cwd=self.home, stdout=log, stderr=log)
        eventually(self._ready)

    def _ready(self):
        assert self.process.poll() is None, self.log()
        try:
            return httpx2.get(f"{self._url}/readyz", timeout=PATIENCE_SECONDS).status_code == 200
        except httpx2.TransportError:
            return False

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()

    def post(self, path, body, token=_TOKEN, **headers):
        """One turn: its answer, and what the model was sent for it."""
        before = len(self._model.requests)
        headers = {"Authorization": f"Bearer {token}", **headers}
        response = httpx2.post(self._url + path, json=body, headers=headers, timeout=PATIENCE_SECONDS)
        assert response.status_code == 200, response.text + self.log()
        assert self._model.requests[before:], response.text + self.log()
        request = self._model.requests[-1]
        return SimpleNamespace(
            answer=response.text,
            prompt="\n".join(map(text_of, request["messages"])),
            results="\n".join(text_of(message) for message in request["messages"] if message["role"] == "tool"),
            tools={tool["function"]["name"] for tool in request.get("tools", ())},
        )
