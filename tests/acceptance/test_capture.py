from concurrent.futures import ThreadPoolExecutor

import pytest

from stratamem import ConflictError, InvalidInputError
from tests.support.helpers import ended, eventually, fact_about, listed, said, texts


@pytest.mark.parametrize("strategy", ["keyword", "embedding", "hybrid"])
def test_the_very_next_request_recalls_an_acknowledged_turn(memory, strategy):
    added = memory.add("The boiler is serviced every October.", user_id="ana")
    found = memory.recall("When is the boiler serviced?", user_id="ana", strategy=strategy, layers=["turn"])
    assert [hit.id for hit in found.hits] == added.turn_ids
    assert found.degraded == []


def test_one_message_and_then_silence_reaches_every_layer(memory):
    added = memory.add("I'm allergic to sesame.", user_id="ana")
    assert ended(memory, added.job_id).status == "done"
    assert [item.layer for item in listed(memory)] == ["turn", "fact", "scene", "persona"]
    assert all(item.sources[0].turn_id == added.turn_ids[0] for item in listed(memory))


def test_a_turn_keeps_its_speaker_id_and_offset(memory):
    memory.add(said("Bom dia", "2025-06-02T00:30+08:00", name="Ana", id="m1"), user_id="ana", session_id="s")
    [turn] = listed(memory, "turn")
    assert (turn.speaker, turn.at.isoformat()) == ("Ana", "2025-06-02T00:30:00+08:00")
    assert turn.sources[0].model_dump() == {"turn_id": turn.id, "session_id": "s", "message_id": "m1"}


def test_a_message_id_sent_again_is_skipped(memory):
    first = memory.add([said("one", id="1")], user_id="ana")
    second = memory.add([said("one", id="1"), said("two", id="2"), said("two", id="2")], user_id="ana", wait=True)
    assert texts(memory, "turn") == ["one", "two"]
    assert (second.stored, second.turn_ids[0]) == (1, first.turn_ids[0])


def test_a_message_id_with_other_text_is_a_conflict_and_stores_nothing(memory):
    memory.add([said("one", id="1")], user_id="ana")
    with pytest.raises(ConflictError, match=r"messages\[1\]\.id"):
        memory.add([said("new", id="2"), said("changed", id="1")], user_id="ana")
    assert texts(memory, "turn") == ["one"]


def test_an_idempotency_key_stores_a_request_once(memory):
    with ThreadPoolExecutor(4) as pool:
        receipts = list(pool.map(lambda _: memory.add("one", user_id="ana", idempotency_key="k"), range(4)))
    assert len({(receipt.job_id, *receipt.turn_ids) for receipt in receipts}) == 1
    with pytest.raises(ConflictError, match="Idempotency-Key"):
        memory.add("two", user_id="ana", idempotency_key="k")
    assert texts(memory, "turn") == ["one"]


def test_one_bad_message_refuses_the_whole_request(memory):
    with pytest.raises(InvalidInputError, match=r"messages\[1\]\.at"):
        memory.add([said("fine"), said("not fine", "last spring")], user_id="ana")
    assert listed(memory) == []


def test_the_same_answer_to_a_regenerated_question_is_a_new_turn(memory):
    def send(question):
        chat = [said("hi"), said(question, role="assistant"), said("Yes.")]
        return memory.add(chat, user_id="ana", mode="transcript", wait=True).stored

    assert [send("Are you vegan?"), send("Are you allergic to nuts?"), send("Are you allergic to nuts?")] == [3, 2, 0]
    assert texts(memory, "fact") == ["User is vegan.", "User is allergic to nuts."]


@pytest.mark.parametrize("later", [[], [said("Noted.", role="assistant"), said("I row.")]])
def test_a_reworded_question_brings_back_nothing_forgotten(memory, later):
    def send(question):
        chat = [said("hi"), said(question, role="assistant"), said("I have gout. I live in Porto."), *later]
        return memory.add(chat, user_id="ana", mode="transcript", wait=True).stored

    send("Anything else?")
    memory.delete(fact_about(memory, "gout").id, user_id="ana")
    assert [send("What else?"), send("What else?")] == [1, 0]


def test_an_early_question_that_was_reworded_repeats_no_answer(memory):
    def send(question):
        chat = [
            said("hi"),
            said(question, role="assistant"),
            said("Yes."),
            said("Good.", role="assistant"),
            said("Bye"),
        ]
        return memory.add(chat, user_id="ana", mode="transcript").stored

    assert [send("Ready?"), send("All set?"), send("All set?")] == [5, 1, 0]


def test_a_resent_transcript_is_stored_and_extracted_once(memory):
    chat = [said("I'm vegetarian."), said("Soup?", role="assistant"), said("yes"), said("Bread?", role="assistant")]
    chat += [said("yes"), said("I'm vegetarian, remember.")]
    blocks = set()
    for end in range(1, len(chat) + 1):
        assert memory.add(chat[:end], user_id="ana", mode="transcript", wait=True).stored == 1
        blocks.add(memory.recall(f"question {end}", user_id="ana", layers=["persona"]).context)
    assert memory.add(chat, user_id="ana", mode="transcript", wait=True).stored == 0
    assert texts(memory, "turn") == [message["content"] for message in chat]
    assert [fact.source_count for fact in listed(memory, "fact")] == [2]
    [block] = blocks
    assert "vegetarian" in block


@pytest.mark.parametrize("wrapping", ["{}\n\nWhat now?", "Context: {!r} What now?", "What now?\n{}"])
def test_a_recalled_context_that_comes_back_is_not_remembered(memory, wrapping):
    memory.add("I keep bees.", user_id="ana", wait=True)
    for _ in range(20):
        context = memory.recall("bees", user_id="ana").context
        assert "bees" in context
        memory.add(wrapping.format(context), user_id="ana", wait=True)
    assert [fact.source_count for fact in listed(memory, "fact")] == [1]
    assert [text for text in texts(memory, "turn") if "bees" in text] == ["I keep bees."]
    assert sum("What now?" in text for text in texts(memory, "turn")) == 20


def test_every_message_shape_is_accepted_with_its_text(memory):
    image = {"type": "image_url", "image_url": {"url": "http://127.0.0.1:9/cat.png"}}
    call = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Porto"}'}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "What breed is this?"}, image]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "I am a forecast: 18 degrees"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "clock", "input": {"zone": "UTC"}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "I live in a server."}]},
        "a bare string",
    ]
    memory.add(messages, user_id="ana", wait=True)
    turns = listed(memory, "turn")
    assert [turn.role for turn in turns] == ["developer", "user", "assistant", "tool", "assistant", "tool", "user"]
    kept = ["Be brief.", "What breed is this?", "Porto", "18 degrees", "clock", "I live in a server.", "a bare string"]
    assert all(words in turn.text for words, turn in zip(kept, turns, strict=True))
    assert listed(memory, "fact") == []


def test_paging_gives_each_memory_once_while_more_arrive(memory):
    at = "2025-01-01T00:00Z"
    first = memory.add([said(f"line {number}", at) for number in range(250)], user_id="ana").turn_ids
    seen = []
    for item in memory.memories(user_id="ana", layer="turn"):
        seen.append(item.id)
        if len(seen) in (1, 100, 199):
            memory.add([said(f"late {len(seen)}", at)], user_id="ana")
    assert len(seen) == len(set(seen))
    assert seen[:250] == first


def test_a_request_with_nothing_to_store_still_gets_a_job_that_ends(memory):
    added = memory.add([{"role": "assistant", "content": None}], user_id="ana")
    assert added.turn_ids == []
    assert eventually(lambda: memory.job(added.job_id, user_id="ana").status == "done")
