"""A patient HTTP client, which repeats a request until it is answered or the run is over."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import httpx2

from benchmarks.chaos.checks import Finding
from benchmarks.chaos.workload import User
from stratamem._schemas.results import MemoryItem, Page, Recall


class RunOverError(Exception):
    """The run's time is up, or it cannot go on."""


class Client:
    """Also collects the run's findings and counts, from every thread."""

    def __init__(self, url: str, keys: Mapping[str, str]) -> None:
        self.findings: set[Finding] = set()
        self.counts: Counter[str] = Counter()
        self.over = threading.Event()
        self._keys = keys
        self._lock = threading.Lock()
        self._http = httpx2.Client(base_url=url, timeout=120, trust_env=False)

    def close(self) -> None:
        self._http.close()

    def count(self, name: str, amount: int = 1) -> None:
        with self._lock:
            self.counts[name] += amount

    def note(self, *findings: Finding) -> None:
        with self._lock:
            self.findings.update(findings)

    def pause(self, seconds: float) -> None:
        if self.over.wait(seconds):
            raise RunOverError

    def post(self, user: User, path: str, body: Mapping[str, Any], key: str | None = None) -> httpx2.Response:
        headers = {"Prefer": "wait=2", **({"Idempotency-Key": key} if key else {})}
        return self._send(user, "POST", path, headers, json={"user_id": user.id, **body})

    def get(self, user: User, path: str, **query: str | int) -> httpx2.Response:
        return self._send(user, "GET", path, {}, params={"user_id": user.id, **query})

    def recall(self, user: User, query: str, strategy: str = "hybrid") -> Recall:
        answer = self.post(user, "/v1/recall", {"query": query, "strategy": strategy, "budget": 2000})
        return Recall.model_validate_json(answer.content)

    def memories(self, user: User) -> Iterator[MemoryItem]:
        query: dict[str, str | int] = {"status": "all", "limit": 1000}
        while True:
            page = Page.model_validate_json(self.get(user, "/v1/memories", **query).content)
            yield from page.items
            if page.next_cursor is None:
                return
            query["cursor"] = page.next_cursor

    def _send(self, user: User, method: str, path: str, headers: Mapping[str, str], **parts: Any) -> httpx2.Response:
        headers = {**headers, "Authorization": f"Bearer {self._keys[user.tenant]}"}
        pause = 0.0
        while True:
            self.pause(pause)
            pause = min(pause * 2 + 0.1, 1)
            try:
                answer = self._http.request(method, path, headers=headers, **parts)
            except httpx2.TransportError:
                self.count("requests retried")
                continue
            if answer.is_success or (answer.status_code == 404 and path.startswith("/v1/jobs/")):
                return answer
            if answer.status_code not in (429, 502, 503, 504):
                # An outage must look like one, or a real client would not try again.
                self.note(Finding("errors", "live", f"{method} {path} for {user}: {answer.status_code} {answer.text}"))
                if answer.status_code < 500:
                    self.over.set()
            self.count("requests retried")
