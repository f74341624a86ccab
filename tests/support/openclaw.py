"""A real OpenClaw with a home of its own, a scripted model, a Telegram on loopback, and nothing that calls out."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2

from scripts import node_tools
from scripts.local_cluster.process import free_port
from tests.support.helpers import PATIENCE_SECONDS, eventually
from tests.support.scripted_model import REPLY, text_of

CLIENTS = Path(__file__).parents[1] / "clients"
_TOKEN = "the-operators-test-token"
_START_SECONDS = 300
_RELOADED = "config hot reload applied (plugins.entries.stratamem.config"


class OpenClaw:
    def __init__(self, home, model, telegram):
        self.home, self._model, self._telegram, self._port = home, model, telegram, free_port()
        self._process = None
        self._file, self._log, self._outside = home / "openclaw.json", home / "gateway.log", home / "outside.log"
        self._url = f"http://127.0.0.1:{self._port}"
        self._command = [node_tools.node(), node_tools.packages("openclaw") / "openclaw" / "openclaw.mjs"]
        self._log.touch()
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
        anyone = {"dmPolicy": "open", "allowFrom": ["*"], "groupPolicy": "open"}
        bot = {"botToken": "1:test", "apiRoot": telegram.url, "streaming": {"mode": "off"}}
        config = {
            "channels": {"telegram": {**bot, **anyone, "groups": {"*": {"requireMention": False}}}},
            # Without the dozen other bundled plugins, it starts and reloads sooner.
            "plugins": {"allow": ["telegram", "memory-core"]},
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

    def configure(self, **settings):
        """Give the plugin these settings alone, and wait until a running gateway has taken them."""
        reloads = self.log().count(_RELOADED)
        with self.config() as config:
            entry = config["plugins"]["entries"]["stratamem"]
            changed, entry["config"] = entry.get("config") != settings, settings
        if not self.running():
            self._start()
        elif changed:
            eventually(lambda: self.log().count(_RELOADED) > reloads)

    def running(self):
        return self._process is not None and self._process.poll() is None

    def log(self):
        return self._log.read_text()

    def outside_calls(self):
        return self._outside.read_text().split()

    def _start(self):
        with self._log.open("wb") as log:
            command = [*self._command, "gateway", "run"]
            self._process = subprocess.Popen(command, env=self._environment, cwd=self.home, stdout=log, stderr=log)
        # On a busy machine, a start has taken longer than `eventually` waits.
        deadline = time.monotonic() + _START_SECONDS
        while not self._ready():
            assert time.monotonic() < deadline, self.log()
            time.sleep(0.2)

    def _ready(self):
        assert self._process.poll() is None, self.log()
        try:
            return httpx2.get(f"{self._url}/readyz", timeout=PATIENCE_SECONDS).status_code == 200
        except httpx2.TransportError:
            return False

    def stop(self):
        if not self.running():
            return
        self._process.terminate()
        try:
            self._process.wait(PATIENCE_SECONDS)
        finally:
            self._process.kill()

    def say(self, text, user=None):
        """One turn over the gateway's chat API. Without `user`, it is the operator's, in a new conversation."""
        body = {"model": "openclaw", "messages": [{"role": "user", "content": text}]} | ({"user": user} if user else {})
        url, headers = f"{self._url}/v1/chat/completions", {"Authorization": f"Bearer {_TOKEN}"}
        response = httpx2.post(url, json=body, headers=headers, timeout=PATIENCE_SECONDS)
        assert response.status_code == 200, response.text + self.log()
        return self._turn(text, response.json()["choices"][0]["message"]["content"])

    def message(self, sender, text, group=None):
        """One turn over Telegram."""
        replies = self._telegram.replies
        before = len(replies)
        self._telegram.send(sender, text, group)
        return self._turn(text, eventually(lambda: replies[before:])[0])

    def _turn(self, text, answer):
        """What the model was last sent. `recalled` is the context in front of this turn's message."""
        assert answer == REPLY, answer + self.log()
        messages = self._model.requests[-1]["messages"]
        said = [text_of(message) for message in messages if message["role"] == "user"]
        asked = [words for words in said if text in words and not words.startswith("<<<BEGIN_OPENCLAW")][-1]
        results = [text_of(message) for message in messages if message["role"] == "tool"]
        return SimpleNamespace(
            prompt="\n".join(map(text_of, messages)),
            recalled="".join(re.findall(r"<memory>.*</memory>", asked, re.DOTALL)),
            result=results[-1] if results else None,
        )
