import json
import logging
import time
from email.utils import formatdate

import pytest

from benchmarks.scripted_llm import Response, completion
from tests.support.helpers import ended, eventually, listed, said, texts
from tests.support.llm_scripts import extracts, fact, held, in_turn, refusal

SESAME = "I'm allergic to sesame."
OWN, THEIRS = "User is allergic to sesame.", "User has a sesame allergy."
REPLY = json.dumps({"facts": [fact(THEIRS, "constraint", turns=[1])], "summary": ""})
DRAFT = json.dumps({"facts": [fact("User owns a vineyard.", turns=[1])]})
GOOD = extracts({"sesame": fact(THEIRS, "constraint")})


def gives(content, finish_reason="stop"):
    return lambda _: completion(content, finish_reason)


def drips(_):
    return Response(time.sleep(0.05) or b" " for _ in range(2000))


FAULTS = {
    "500": (refusal(500), "answered 500"),
    "429": (refusal(429, Retry_After="0"), "answered 429"),
    "cut off": (gives(REPLY[:-30], "length"), "cut off"),
    "cut off while thinking": (gives(f"<think>Perhaps {DRAFT}, or", "length"), "cut off"),
    "cut off without a word": (gives('{"facts": [{"turns": [1], "text": "User is allergic }]}'), "not the JSON"),
    "prose": (gives("The user seems to have an allergy."), "not the JSON"),
    "other JSON": (gives('{"memories": []}'), "not the JSON"),
    "deep JSON": (gives('{"facts":' * 20_000), "not the JSON"),
    "empty": (gives(""), "is empty"),
    "null": (gives(None), "is empty"),
    "no body": (lambda _: Response(), "protocol"),
    "no choices": (lambda _: Response([b'{"choices": []}']), "protocol"),
    "HTML": (lambda _: Response([b"<html>Sign in</html>"], headers={"Content-Type": "text/html"}), "protocol"),
    "broken off": (lambda _: Response([b'{"cho'], headers={"Content-Length": "900"}), "cannot be reached"),
    "huge": (lambda _: Response([b" " * 3_000_000]), "too large"),
}


def add_sesame(memory, user_id="ana"):
    job = memory.add(SESAME, user_id=user_id)
    assert SESAME in memory.recall("sesame", user_id=user_id).context
    memory.commit(user_id=user_id)
    job = memory.job(job.job_id, user_id=user_id)
    assert job.status == "done"
    return "\n".join(job.warnings)


@pytest.mark.parametrize(("script", "cause"), FAULTS.values(), ids=FAULTS)
def test_after_a_fault_the_built_in_reader_stores_the_fact_and_the_job_shows_why(memory, llm, script, cause, caplog):
    llm.scripts["extract"] = script
    with caplog.at_level(logging.DEBUG):
        warnings = add_sesame(memory)
    assert texts(memory, "fact") == [OWN]
    assert cause in warnings
    assert "sesame" not in warnings + caplog.text
    assert 'stratamem_llm_fallbacks_total{stage="extract"} 1.0' in memory.metrics()


@pytest.mark.parametrize("fault", ["500", "429", "cut off", "empty", "HTML"])
def test_a_passing_fault_is_retried(open_memory, llm, fault):
    llm.scripts["extract"] = in_turn(FAULTS[fault][0], GOOD)
    memory = open_memory(llm=llm.settings())
    assert FAULTS[fault][1] in add_sesame(memory)
    assert texts(memory, "fact") == [THEIRS]
    assert len(llm.requests) == 2


@pytest.mark.parametrize(
    "content",
    [
        f"Sure! Here is {{the JSON}} you asked for: {REPLY} Anything else?",
        f"```json\n{REPLY}\n```",
        f"<think>First try: {DRAFT}. No, wrong.</think>\n{REPLY}",
        f"Drafting {DRAFT}</think>{REPLY}",
        f"<think>{REPLY}</think>",
        REPLY.replace("}]", "},]"),
        [{"type": "text", "text": REPLY}],
    ],
)
def test_json_is_found_inside_whatever_wraps_it(memory, llm, content):
    llm.scripts["extract"] = gives(content)
    assert add_sesame(memory) == ""
    assert texts(memory, "fact") == [THEIRS]


@pytest.mark.parametrize("way", ["hangs", "drips"])
def test_a_slow_server_is_given_up_on(open_memory, llm, way):
    llm.scripts["extract"] = held(llm.stopping, GOOD) if way == "hangs" else drips
    memory = open_memory(llm=llm.settings(timeout_seconds=0.3, retries=1))
    assert "did not answer within 0.3 s" in add_sesame(memory)
    assert texts(memory, "fact") == [OWN]


def test_a_server_that_keeps_hanging_does_not_cost_every_run_its_timeout(open_memory, llm):
    llm.scripts["extract"] = held(llm.stopping, GOOD)
    memory = open_memory(llm=llm.settings(timeout_seconds=0.2, retries=0))
    warnings = [add_sesame(memory, user_id) for user_id in ("a", "b", "c")]
    assert "left alone" in warnings[2]
    assert texts(memory, "fact", "c") == [OWN]


def test_a_server_that_is_down_loses_nothing(memory, llm):
    llm.stop()
    assert "cannot be reached" in add_sesame(memory)
    assert texts(memory, "fact") == [OWN]


def test_a_wrong_key_is_not_retried(open_memory, llm):
    llm.scripts["extract"] = refusal(401)
    memory = open_memory(llm=llm.settings())
    assert "answered 401" in add_sesame(memory)
    assert texts(memory, "fact") == [OWN]
    assert len(llm.requests) == 1


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_waited_out(open_memory, llm, form):
    def busy(request):
        # A date has whole seconds, so this one is at least a second away.
        return refusal(429, Retry_After="1" if form == "seconds" else formatdate(time.time() + 2, usegmt=True))(request)

    llm.scripts["extract"] = in_turn(busy, GOOD)
    memory = open_memory(llm=llm.settings())
    assert "answered 429" in add_sesame(memory)
    first, second = llm.requests
    assert second.at - first.at >= 0.99
    assert texts(memory, "fact") == [THEIRS]


def test_a_retry_after_too_long_to_wait_for_still_keeps_every_request_away(open_memory, llm):
    llm.scripts["extract"] = in_turn(refusal(429, Retry_After="900"), GOOD)
    memory = open_memory(llm=llm.settings())
    assert "answered 429" in add_sesame(memory)
    assert "asked not to be called" in add_sesame(memory, "ben")
    assert texts(memory, "fact") == texts(memory, "fact", "ben") == [OWN]
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    "refused", [["json_object"], ["'max_tokens"], ["response_format"], ["'max_tokens", "response_format"]]
)
def test_fields_that_a_server_refuses_are_left_out_from_then_on(memory, llm, refused):
    llm.scripts["extract"] = lambda r: (refusal(400) if any(field in str(r.body) for field in refused) else GOOD)(r)
    assert add_sesame(memory) == ""
    tries = len(llm.requests)
    add_sesame(memory, "ben")
    assert texts(memory, "fact") == texts(memory, "fact", "ben") == [THEIRS]
    assert len(llm.requests) == tries + 1


@pytest.mark.parametrize("accepts_schemas", [True, False])
def test_a_model_that_misses_the_shape_is_offered_the_schema(memory, llm, accepts_schemas):
    def later(request):
        return (GOOD if accepts_schemas or "json_schema" not in str(request.body) else refusal(400))(request)

    llm.scripts["extract"] = in_turn(gives('{"memories": []}'), later)
    add_sesame(memory)
    assert add_sesame(memory, "ben") == ""
    assert [request.body["response_format"]["type"] for request in llm.requests[:2]] == ["json_object", "json_schema"]


def test_every_layer_is_built_while_every_task_fails(memory, llm):
    llm.scripts = dict.fromkeys(["extract", "reconcile", "scenes", "persona"], refusal(503))
    lines = ["I live in Lyon.", "I moved to Porto.", "I like jazz.", "I like jazz piano.", "I love jazz concerts."]
    job = memory.add(
        [said(text, f"2025-01-0{day}T10:00Z") for day, text in enumerate(lines, 1)], user_id="ana", wait=True
    )
    assert {warning.partition(":")[0] for warning in job.warnings} == {"extract", "reconcile", "consolidate", "profile"}
    persona = memory.persona(user_id="ana").text
    assert "Porto" in persona
    assert "Lyon" not in persona
    assert listed(memory, "scene")


def test_a_hanging_llm_holds_up_neither_indexing_nor_closing(open_memory, llm):
    llm.scripts["extract"] = held(llm.stopping, GOOD)
    pace = {"workers": 2, "idle_seconds": 0, "close_seconds": 0, "lease_seconds": 1}
    memory = open_memory(embedding={}, llm=llm.settings(timeout_seconds=300), pipeline=pace)
    job = memory.add(SESAME, user_id="ana")
    eventually(lambda: llm.requests)
    memory.add("My violin needs new strings.", user_id="ana")
    eventually(lambda: 'stratamem_backlog_spaces{stage="index"} 0.0' in memory.metrics())
    assert "violin" in memory.recall("musical instrument", user_id="ana", strategy="embedding").context
    memory.close()

    llm.scripts["extract"] = GOOD
    memory = open_memory(llm=llm.settings(), pipeline=pace)
    assert ended(memory, job.job_id).status == "done"
    assert texts(memory, "fact") == [THEIRS]
