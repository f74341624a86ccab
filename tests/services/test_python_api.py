import asyncio
import inspect
import subprocess
import sys
import threading
from datetime import date

import pytest

from stratamem import AsyncMemory, AuthenticationError, InvalidInputError, Memory, NotFoundError, StratamemError, Triple
from stratamem._engine.embedded import EmbeddedEngine
from stratamem._schemas import requests

QUICK = {"embedding": {"enabled": False}, "pipeline": {"close_seconds": 0}}


@pytest.fixture(params=["local", "remote"])
def opener(request, live):
    return lambda kind: kind(settings=QUICK) if request.param == "local" else kind.connect(live.url, live.key)


@pytest.fixture
def opened(opener):
    with opener(Memory) as memory:
        yield memory


def test_every_method_works_over_both_transports(opened, someone):
    user = f"{someone} é&=+%/?#"
    message = {"role": "user", "content": "I'm allergic to sesame.", "at": "2025-06-02T00:30+08:00"}
    added = opened.add([message], user_id=user, session_id="s1", wait=True)
    assert opened.job(added.job_id, user_id=user).status == added.status == "done"
    assert opened.get(added.turn_ids[0], user_id=user).at.isoformat() == "2025-06-02T00:30:00+08:00"
    assert "sesame" in opened.persona(user_id=user).text
    found = opened.recall("sesame", user_id=user, until=date(2025, 6, 1))
    assert found.hits
    assert (
        list(opened.recall_stream("sesame", user_id=user, until=date(2025, 6, 1)))[-1].result.context == found.context
    )

    triple = Triple(subject="team", predicate="ships_on", object="Friday")
    note = opened.write("We ship on Fridays.", user_id=user, id="a.b:c@d", metadata={"a": None}, relations=[triple])
    assert (note.metadata, note.relations) == ({"a": None}, [triple])
    assert opened.update(note.id, user_id=user, tags=["x"]).metadata == {"a": None}
    assert opened.update(note.id, user_id=user, tags=[]).tags == []
    assert opened.delete(note.id, user_id=user).removed["fact"] == 1
    assert opened.forget(user_id=user, session_id="s1").removed["turn"] == 1
    assert opened.health().status == "ok"
    assert "stratamem_" in opened.metrics()


def test_memories_goes_over_every_page(opened, someone):
    added = opened.add((f"line {number}" for number in range(230)), user_id=someone)
    assert [turn.id for turn in opened.memories(user_id=someone, layer="turn")] == added.turn_ids


@pytest.mark.parametrize("memory_id", ["nothing", "..", ".", "a/b", "a?b", "%2e", "é"])
def test_an_unknown_id_is_not_found_whatever_is_in_it(opened, memory_id):
    for call in (opened.get, opened.delete, opened.job):
        with pytest.raises(NotFoundError):
            call(memory_id, user_id="a")


def test_bad_arguments_are_refused_at_the_call_by_name(opened):
    blank_triple = {"subject": "", "predicate": "is", "object": "b"}
    for field, call in {
        "layer": lambda: opened.memories(user_id="a", layer="facts"),
        "budget": lambda: opened.recall_stream("q", user_id="a", budget=-1),
        "user_id": lambda: opened.persona(user_id=None),
        r"messages\[0\].role": lambda: opened.add([{"role": "robot", "content": "hi"}], user_id="a"),
        "idempotency_key": lambda: opened.write("hi", user_id="a", idempotency_key="é\n"),
        r"relations\[0\]": lambda: opened.write("hi", user_id="a", relations=["not an id"]),
        r"relations\[1\]: subject": lambda: opened.write("hi", user_id="a", relations=["a", blank_triple]),
        "id": lambda: opened.delete(None, user_id="a"),
    }.items():
        with pytest.raises(InvalidInputError, match=f"^{field}: "):
            call()


def test_endless_nesting_is_invalid_input(opened):
    nested = []
    for _ in range(100_000):
        nested = [nested]
    with pytest.raises(InvalidInputError):
        opened.add([{"type": nested, "content": "hi"}], user_id="a")


def test_use_after_close_says_so(opened):
    begun = opened.memories(user_id="a")
    opened.close()
    for call in (opened.health, lambda: opened.memories(user_id="a"), lambda: next(begun), opened.__enter__):
        with pytest.raises(StratamemError, match="closed"):
            call()


@pytest.mark.parametrize(
    ("field", "call"),
    [
        ("path", lambda: Memory("")),
        ("path", lambda: Memory("http://127.0.0.1:8000")),
        ("tenant", lambda: Memory(tenant="")),
        ("settings", lambda: Memory(settings={"recall": {"budgit": 1}})),
        ("settings", lambda: Memory(settings="missing.yaml")),
        ("count_tokens", lambda: Memory(count_tokens=4)),
        ("url", lambda: Memory.connect("127.0.0.1:8000", "key")),
        ("api_key", lambda: Memory.connect("http://127.0.0.1", None)),
        ("timeout", lambda: Memory.connect("http://127.0.0.1", "key", timeout=0)),
    ],
)
def test_a_bad_way_to_open_is_refused_by_name(field, call):
    with pytest.raises(InvalidInputError, match=f"^{field}: "):
        call()


def test_a_wrong_key_is_an_authentication_error(live):
    with Memory.connect(live.url, "wrong") as memory, pytest.raises(AuthenticationError):
        list(memory.recall_stream("q", user_id="a"))


def test_settings_come_from_a_file_and_the_token_count_can_be_replaced(tmp_path):
    (tmp_path / "settings.yaml").write_text("embedding: {enabled: false}\nrecall: {budget: 400}")
    with Memory(settings=tmp_path / "settings.yaml", count_tokens=len) as memory:
        memory.add([f"The bees in hive {number} are calm." for number in range(40)], user_id="a")
        found = memory.recall("bees", user_id="a")
    assert 0 < len(found.context) == found.tokens <= 400


@pytest.mark.parametrize(
    ("method", "model"),
    [
        (Memory.add, requests.AddRequest),
        (Memory.recall, requests.RecallRequest),
        (Memory.recall_stream, requests.RecallRequest),
        (Memory.memories, requests.ListRequest),
        (Memory.write, requests.WriteRequest),
        (Memory.update, requests.UpdateRequest),
        (Memory.forget, requests.ForgetRequest),
    ],
)
def test_a_method_takes_exactly_its_routes_fields(method, model):
    parameters = inspect.signature(method).parameters.keys() - {"self", "idempotency_key"}
    elsewhere = {Memory.memories: {"cursor", "limit"}, Memory.update: {"memory_id"}}.get(method, set())
    assert parameters ^ model.model_fields.keys() == elsewhere


def test_the_async_twin_has_the_same_methods_and_parameters():
    public = {name for name in vars(Memory) if not name.startswith("_")}
    assert public == {name for name in vars(AsyncMemory) if not name.startswith("_")}
    for name in public | {"__init__"}:
        ours, theirs = getattr(AsyncMemory, name), getattr(Memory, name)
        assert inspect.signature(ours).parameters == inspect.signature(theirs).parameters
        assert ours.__doc__ == theirs.__doc__


def test_the_async_twin_works_over_both_transports(opener, someone):
    async def run():
        async with opener(AsyncMemory) as memory:
            texts = ["I keep bees.", "I live in Porto."]
            await asyncio.gather(*(memory.add(text, user_id=someone, wait=True) for text in texts))
            assert {turn.text async for turn in memory.memories(user_id=someone, layer="turn")} == set(texts)
            events = [event async for event in memory.recall_stream("bees", user_id=someone)]
            assert "bees" in events[-1].result.context
            with pytest.raises(InvalidInputError):
                memory.memories(user_id="")
        with pytest.raises(StratamemError, match="closed"):
            await memory.health()

    asyncio.run(run())


def test_the_event_loop_runs_while_the_store_opens(monkeypatch):
    loop_ran, real_open = threading.Event(), EmbeddedEngine.__init__

    def slow_open(*args, **kwargs):
        assert loop_ran.wait(30)
        return real_open(*args, **kwargs)

    async def run():
        memory = AsyncMemory(settings=QUICK)
        asyncio.get_running_loop().call_later(0.05, loop_ran.set)
        assert [item async for item in memory.memories(user_id="a")] == []
        await memory.close()

    monkeypatch.setattr(EmbeddedEngine, "__init__", slow_open)
    asyncio.run(run())


def test_a_client_loads_no_engine(live):
    program = f"""
import sys, stratamem, stratamem_services.cli
with stratamem.Memory.connect({live.url!r}, {live.key!r}) as memory:
    memory.recall("q", user_id="a")
print(*{{"stratamem._engine", "faiss", "onnxruntime", "sqlalchemy", "numpy", "fastapi"}} & sys.modules.keys(), end="")
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == ""
