"""The users' writes and forgets, and the recalls that check the promises while faults go on."""

import math
import random
import threading
from collections import deque
from collections.abc import Sequence

from benchmarks.chaos.checks import Account, Finding, check_text
from benchmarks.chaos.client import Client
from benchmarks.chaos.workload import Add, Forget, marker, markers_in
from stratamem._schemas.results import Added, Recall


class Traffic:
    """Any number of threads may `write`. Each user's steps still happen one at a time, in order."""

    def __init__(self, client: Client, accounts: Sequence[Account]) -> None:
        self.allowed: float = math.inf
        """Writers hold back once this many turns are sent, so that some are left for every fault."""
        self.done = threading.Event()
        self._client = client
        self._accounts = accounts
        self._waiting = deque((account, deque(account.user.steps)) for account in accounts if account.user.steps)

    def write(self) -> None:
        while True:
            while self._client.counts["turns acknowledged"] >= self.allowed:
                self._client.pause(0.05)
            try:
                account, steps = self._waiting.popleft()
            except IndexError:
                return
            step = steps.popleft()
            if isinstance(step, Add):
                self._add(account, step)
            else:
                self._forget(account, step)
            if steps:
                self._waiting.append((account, steps))

    def pry(self, seed: int) -> None:
        """Keep asking for what must not be found: other users' markers, and forgotten ones."""
        chance = random.Random(seed)
        while not self.done.is_set():
            forgetful = [account for account in self._accounts if account.gone]
            account = chance.choice(forgetful if forgetful and chance.random() < 0.5 else self._accounts)
            # The same user id in another tenant is the likeliest source of a leak.
            namesakes = [other for other in self._accounts if other.user.id == account.user.id]
            others = [chance.choice(namesakes), chance.choice(self._accounts)]
            words = [marker(other.user.number, chance.randrange(len(other.kept) + 1)) for other in others]
            words += chance.sample(sorted(account.gone), min(3, len(account.gone)))
            self._recall(account, " ".join(words), chance.choice(("keyword", "embedding", "hybrid")))
            self._client.pause(0.2)

    def _add(self, account: Account, step: Add) -> None:
        added = self._send(account, step, step.key)
        account.acknowledge(step.turns, added.job_id)
        self._client.count("turns acknowledged", len(step.turns))
        if step.recall:
            self._read_own_write(account, step)
        if step.repeat:
            # Once by the key, and once by the message ids alone.
            for again in (self._send(account, step, step.key), self._send(account, step, None)):
                if again.turn_ids != added.turn_ids:
                    what = f"{account.user} got other turn ids when it repeated {step.key}"
                    self._client.note(Finding("duplicated", "live", what))

    def _read_own_write(self, account: Account, step: Add) -> None:
        turn = step.turns[-1]
        found = self._recall(account, turn.marker, "hybrid")
        if turn.marker in markers_in(found.context):
            self._client.count("writes recalled at once")
        elif found.degraded:
            self._client.count("writes missed by a recall that said it was degraded")
        else:
            self._client.note(Finding("lost", "live", f"{account.user} could not recall {turn.id} after its receipt"))

    def _forget(self, account: Account, step: Forget) -> None:
        target = {"session_id": step.session} if step.session else {"everything": True}
        self._client.post(account.user, "/v1/forget", target)
        account.forget(step.session)
        self._client.count("sessions forgotten" if step.session else "users forgotten")
        self._recall(account, " ".join(sorted(account.gone)[:20]) or "anything", "hybrid")
        # Retries that arrive late must not bring it back.
        sent = [add for add in account.user.steps if isinstance(add, Add) and add.turns[0].id in account.forgotten]
        for add in sent[-2:]:
            self._send(account, add, add.key)
            self._send(account, add, None)

    def _send(self, account: Account, step: Add, key: str | None) -> Added:
        messages = [{"id": turn.id, "role": turn.role, "content": turn.text} for turn in step.turns]
        body = {"session_id": step.turns[0].session, "messages": messages, "wait": step.wait}
        return Added.model_validate_json(self._client.post(account.user, "/v1/turns", body, key).content)

    def _recall(self, account: Account, query: str, strategy: str) -> Recall:
        # Read first: a forget that returns during this recall promises nothing about it.
        gone = account.gone
        found = self._client.recall(account.user, query, strategy)
        self._client.note(*check_text(account.user, gone, found.model_dump_json(), "live"))
        self._client.count("recalls")
        self._client.count("recalls that were degraded", bool(found.degraded))
        return found
