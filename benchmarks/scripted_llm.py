"""An OpenAI-compatible chat server on loopback. It gives valid replies to every task, unless told otherwise."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from stratamem._text.sentences import sentence_spans

_TASKS = {"facts": "extract", "verdicts": "reconcile", "scenes": "scenes", "lines": "persona"}
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e)\b")
_THIRD_PERSON = {"i'm": "{} is", "i am": "{} is", "i've": "{} has", "my": "{}'s", "i": "{}", "we": "{}"}
_SELF = re.compile(rf"\b(?:{'|'.join(_THIRD_PERSON)})\b(?!')", re.I)
_SECTIONS = ("none", "preferences", "none", "identity", "none", "work")
_SUMMARY_WORDS = 80


@dataclass(frozen=True, slots=True)
class Request:
    body: dict[str, Any]
    headers: Mapping[str, str]
    at: float = field(default_factory=time.monotonic)

    @property
    def instructions(self) -> str:
        return str(self.body["messages"][0]["content"])

    @property
    def data(self) -> Any:
        return json.loads(self.body["messages"][1]["content"])

    @property
    def task(self) -> str:
        return next(task for key, task in _TASKS.items() if f'JSON only: {{"{key}"' in self.instructions)

    @property
    def turns(self) -> list[list[Any]]:
        """The people's turns that an extraction shows, as [number, speaker, text]."""
        return [turn for day in self.data["days"].values() for turn in day if turn[0]]


@dataclass(frozen=True, slots=True)
class Response:
    chunks: Iterable[bytes] = ()
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


def completion(content: object, finish_reason: str = "stop", **fields: object) -> Response:
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return Response([json.dumps({"choices": [choice], **fields}).encode()])


def valid_reply(request: Request) -> dict[str, Any]:
    """Of the size that a real model's would be, and in the conversation's own words, so that it is kept."""
    data = request.data
    if request.task == "extract":
        facts = _facts(request.turns)
        words = " ".join([data["summary"], *(fact["text"] for fact in facts)]).split()
        return {"facts": facts, "summary": " ".join(words[-_SUMMARY_WORDS:])}
    if request.task == "reconcile":
        return {"verdicts": [{"id": new[0], "op": "ADD", "targets": []} for new in data["new"]]}
    if request.task == "scenes":
        return {
            "scenes": [
                {"id": number, "title": " ".join(facts[0].split()[1:5]), "summary": facts[-1]}
                for number, facts in data["scenes"]
            ]
        }
    pairs = [pair for facts in data.values() for pair in zip(facts[::4], facts[1::4], strict=False)]
    return {"lines": [{"text": f"{a[1].rstrip('.')}, and {b[1]}", "facts": [a[0], b[0]]} for a, b in pairs]}


def _facts(turns: list[list[Any]]) -> list[dict[str, Any]]:
    """One for every two turns: the longest sentences that people say about themselves."""
    said = []
    for number, speaker, text in turns:
        sentences = (text[start:end] for start, end in sentence_spans(text))
        if own := [s for s in sentences if _FIRST_PERSON.search(s) and not s.endswith("?") and len(s) < 160]:
            said.append((number, speaker, max(own, key=len)))
    chosen = sorted(sorted(said, key=lambda turn: -len(turn[2]))[: (len(turns) + 1) // 2])
    return [
        {"text": _about(speaker, text), "turns": [number], "kind": "statement", "section": _SECTIONS[len(text) % 6]}
        for number, speaker, text in chosen
    ]


def _about(speaker: str, sentence: str) -> str:
    return _SELF.sub(lambda match: _THIRD_PERSON[match[0].lower()].format(speaker), sentence)


class ScriptedLlm:
    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.scripts: dict[str, Callable[[Request], dict[str, Any] | Response]] = {}
        """By task. A script may wait, and gives the reply's JSON or the whole response."""
        self.stopping = threading.Event()
        llm = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                response = llm._answer(Request(body, {name.lower(): value for name, value in self.headers.items()}))
                # The client may have given up by now.
                with suppress(ConnectionError):
                    self.send_response(response.status)
                    for name, value in {"Content-Type": "application/json", **response.headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    for chunk in response.chunks:
                        self.wfile.write(chunk)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)

    def settings(self, **more: object) -> dict[str, object]:
        return {"base_url": f"http://127.0.0.1:{self._server.server_port}/v1", "model": "scripted", **more}

    def asked(self, task: str) -> list[Request]:
        return [request for request in self.requests if request.task == task]

    def _answer(self, request: Request) -> Response:
        self.requests.append(request)
        reply = self.scripts.get(request.task, valid_reply)(request)
        return reply if isinstance(reply, Response) else completion(json.dumps(reply))

    def stop(self) -> None:
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
