import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from stratamem import Memory
from tests.support.helpers import ended, eventually, listed
from tests.support.servers import ServerProcess

USERS = ["ana", "rui", "mei"]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("kills", [6, pytest.param(20, marks=pytest.mark.long)])
def test_kills_during_ingest_lose_and_duplicate_nothing(open_memory, tmp_path, kills):
    key = open_memory().engine.create_key("default")
    environment = {"STRATAMEM_PIPELINE__LEASE_SECONDS": "1", "STRATAMEM_PIPELINE__IDLE_SECONDS": "0"}
    server = ServerProcess(tmp_path, **environment)
    stop = threading.Event()
    receipts = {user: [] for user in USERS}
    cut_off = Counter()

    def send(user):
        """Each request is repeated until it is acknowledged: with message ids, a key, or as a transcript."""
        with httpx2.Client(base_url=server.url, headers={"Authorization": f"Bearer {key}"}, timeout=60) as http:
            while not stop.is_set():
                number = len(receipts[user])
                messages = [{"role": "user", "content": text} for text in ("I drive a Volvo", f"Note {number}")]
                body = {"user_id": user, "session_id": f"s{number}", "messages": messages}
                headers = {"Idempotency-Key": str(number)} if user == "ana" else {}
                if user == "rui":
                    body["messages"] = [{**message, "id": str(index)} for index, message in enumerate(messages)]
                if user == "mei":
                    body["mode"] = "transcript"
                response = None
                while response is None and not abandoned.is_set():
                    try:
                        response = http.post("/v1/turns", json=body, headers=headers)
                    except httpx2.TransportError as error:
                        cut_off[type(error)] += 1
                        stop.wait(0.05)
                assert response.status_code == 202
                receipts[user].append(response.json())

    def acknowledged():
        return sum(map(len, receipts.values()))

    rng, abandoned = random.Random(1), threading.Event()
    with server, ThreadPoolExecutor(len(USERS)) as pool:
        senders = [pool.submit(send, user) for user in USERS]
        try:
            for _ in range(kills):
                target = acknowledged() + rng.randrange(3, 30)
                eventually(lambda target=target: acknowledged() >= target)
                server.kill()
                server.start()
            stop.set()
            for sender in senders:
                sender.result()
        finally:
            stop.set()
            abandoned.set()

        assert cut_off.total() - cut_off[httpx2.ConnectError] >= kills // 2, "the kills must land on live requests"
        with Memory.connect(server.url, key) as memory:
            for user, own in receipts.items():
                assert {ended(memory, receipt["job_id"], user).status for receipt in own} == {"done"}
                stored = [turn.id for turn in listed(memory, "turn", user)]
                assert stored == [turn_id for receipt in own for turn_id in receipt["turn_ids"]]
                assert [fact.source_count for fact in listed(memory, "fact", user)] == [len(own)]
