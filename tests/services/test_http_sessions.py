import asyncio

from stratamem import AsyncMemory
from tests.support.helpers import eventually


def test_a_commit_answers_200_only_when_waited_for(live, someone):
    named = {"user_id": someone, "session_id": "a/b c"}
    assert live.http.post("/v1/session/commit", json=named).status_code == 404
    live.http.post("/v1/turns", json={**named, "messages": ["I keep bees."]})
    assert live.http.get("/v1/session", params=named).json()["summary"] is None

    queued = live.http.post("/v1/session/commit", json=named)
    assert queued.status_code == 202
    job = f"/v1/jobs/{queued.json()['id']}"
    eventually(lambda: live.http.get(job, params={"user_id": someone}).json()["status"] == "done")
    assert "User keeps bees." in live.http.get("/v1/session", params=named).json()["summary"]

    waited = live.http.post("/v1/session/commit", json={**named, "wait": True})
    assert (waited.status_code, waited.json()["status"]) == (200, "done")


def test_past_the_wait_limit_a_commit_answers_202(start_server):
    served = start_server(capture={"wait_seconds": 0}, pipeline={"workers": 0})
    served.http.post("/v1/turns", json={"user_id": "ana", "messages": ["I keep bees."]})
    answer = served.http.post("/v1/session/commit", json={"user_id": "ana", "wait": True})
    assert (answer.status_code, answer.json()["status"]) == (202, "queued")


def test_the_async_twin_commits_and_reads_versions(live, someone):
    async def converse():
        async with AsyncMemory.connect(live.url, live.key) as memory:
            await memory.add("I'm allergic to sesame.", user_id=someone)
            committed = await memory.commit(user_id=someone)
            assert "sesame" in committed.summary
            assert await memory.session(user_id=someone) == committed
            assert await memory.persona_versions(user_id=someone) == [await memory.persona(user_id=someone)]

    asyncio.run(converse())
