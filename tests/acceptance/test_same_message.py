"""One rule says which messages are the same, and what was forgotten stays out wherever the space goes."""

import unicodedata

import pytest

from tests.support.archives import exported, restore
from tests.support.helpers import fact_about, listed, said, texts

SECRET = "My café code word\nis quillfern."
RESPACED = {
    "trailing newline": lambda text: text + "\n",
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "doubled": lambda text: " " + text.replace(" ", "  "),
    "non-breaking": lambda text: text.replace(" ", "\xa0"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "marks": lambda text: f"\ufeff\u202a{text[:4]}\u200b{text[4:]}\u202c",
}


def chat(*words):
    return [said(text, role=("user", "assistant")[number % 2]) for number, text in enumerate(words)]


def send(memory, messages, user_id="ana", mode="transcript"):
    return memory.add(messages, user_id=user_id, session_id="s", mode=mode)


def forget_turns(memory, *numbers):
    turns = listed(memory, "turn")
    for number in numbers:
        memory.delete(turns[number].id, user_id="ana")


def move(memory, source="ana", target="ben"):
    return restore(memory, exported(memory, source), target)


def test_a_respaced_message_is_neither_stored_twice_nor_brought_back(memory):
    words = ["Hello  there,\nfriend", "Go on.", SECRET, "我住在南京。"]
    send(memory, chat(*words))
    memory.add([said(SECRET, id="m1"), said(SECRET, "2025-03-01T10:00Z"), said(words[0], id="m2")], user_id="ana")
    forget_turns(memory, 2, 4, 5)
    for respace in RESPACED.values():
        added = send(memory, chat(*map(respace, words[:3]), "我住在\n南京。"))
        assert (added.stored, len(added.turn_ids)) == (0, 3)
        again = [said(respace(SECRET), id="m1"), said(respace(SECRET), "2025-03-01T10:00Z")]
        assert memory.add([*again, said(respace(words[0]), id="m2")], user_id="ana").stored == 0
    assert send(memory, chat(*words, "Hellothere, friend")).stored == 1


@pytest.mark.parametrize("gone", [[0], [2], [4], [3, 4], [0, 1, 2, 3, 4]], ids=str)
@pytest.mark.parametrize("used", [False, True], ids=["new", "used"])
def test_forgotten_turns_stay_out_of_the_space_that_an_archive_goes_to(memory, gone, used):
    words = ["yes", "Go on.", SECRET, "Noted.", "yes"]
    send(memory, chat(*words))
    forget_turns(memory, *gone)
    earlier = ["Another talk.", "Fine."] if used else []
    if used:
        send(memory, chat(*earlier), "ben")
    move(memory)
    move(memory)
    move(memory, "ben", "cy")
    kept = [word for number, word in enumerate(words) if number not in gone]
    for user_id in ("ben", "cy"):
        added = send(memory, chat(*(word + "\n" for word in words), "Anything else?", "I row."), user_id)
        assert (added.stored, len(added.turn_ids)) == (2, len(kept) + 2)
        assert texts(memory, "turn", user_id) == [*earlier, *kept, "Anything else?", "I row."]


def test_a_cut_sentence_stays_out_after_a_move(memory):
    messages = [said("I live in Porto. I am allergic to quillfern.", id="m1"), said("I keep bees. I have gout.")]
    memory.add(messages, user_id="ana", session_id="s", wait=True)
    for word in ("quillfern", "gout"):
        memory.delete(fact_about(memory, word).id, user_id="ana")
    move(memory)
    assert exported(memory, "ben") == exported(memory).replace(b'"user_id": "ana"', b'"user_id": "ben"')
    assert send(memory, messages, "ben").stored == send(memory, messages[:1], "ben", "append").stored == 0
    assert send(memory, [messages[0], said("I keep goats.")], "ben").stored == 1


def test_an_id_or_a_time_keeps_a_message_out_after_a_move(memory):
    messages = [said(SECRET, id="m1"), said("I have gout.", "2025-03-01T10:00:07Z"), said("Old.", "2025-03-02")]
    send(memory, messages, mode="append")
    forget_turns(memory, 0, 1, 2)
    move(memory)
    assert send(memory, [*messages[:2], said("New on that day.", "2025-03-02")], "ben", "append").stored == 1


def test_a_round_time_among_precise_ones_keeps_a_message_out_after_a_move(memory):
    messages = [said("I have gout.", "2025-03-01T09:30Z"), said("I row.", "2025-03-01T09:31Z")]
    send(memory, messages, mode="append")
    forget_turns(memory, 0)
    move(memory)
    assert send(memory, messages[:1], "ben", "append").left_out == {"maybe_forgotten": 1}


@pytest.mark.parametrize(
    ("gone", "sent", "new"),
    [
        pytest.param([2], ["Hi.", "Go on.", "Noted."], 1, id="the client dropped it too"),
        pytest.param([0, 1, 2, 3], ["I row."], 1, id="a new talk in a forgotten session"),
        pytest.param([3], ["I row."], 1, id="only the latest message"),
    ],
)
def test_a_forgotten_place_takes_no_new_message(memory, gone, sent, new):
    messages = chat("Hi.", "Go on.", SECRET, "Noted.")
    send(memory, messages)
    forget_turns(memory, *gone)
    move(memory)
    resent = [message for message in messages if message["content"] in sent]
    assert send(memory, [*resent, said("I row.")], "ben").stored == new


def test_a_forgotten_place_keeps_out_only_the_first_message_that_it_meets(memory):
    send(memory, chat("Hi.", "Go on.", SECRET))
    forget_turns(memory, 2)
    move(memory)
    assert [send(memory, chat("Hi.", "Go on.", last), "ben").stored for last in (SECRET, "I row.", SECRET)] == [0, 1, 0]


def test_a_message_that_is_kept_out_by_its_place_alone_is_named_and_can_be_stored(memory):
    send(memory, [*chat("Hi.", "Go on."), said("Old.", id="m1"), said(SECRET)])
    forget_turns(memory, 2, 3)
    move(memory)
    talk = [*chat("Hi.", "Go on."), said("Old.", id="m1"), said("I row.")]
    for how in ({"idempotency_key": "k"}, {"idempotency_key": "k"}, {"wait": True}):
        added = memory.add(talk, user_id="ben", session_id="s", mode="transcript", **how)
        assert (len(added.turn_ids), added.left_out) == (2, {"forgotten": 1, "maybe_forgotten": 1})
        assert [warning.partition(":")[0] for warning in added.warnings] == ["messages[3]"]
    assert send(memory, talk[3:], "ben", "append").stored == 1


def test_an_erased_users_messages_stay_out_of_the_spaces_that_its_archive_goes_to(memory):
    messages = [said("I have gout.", id="clinic-1"), said("I row.", "2025-03-01T10:00:07Z")]
    memory.add(messages, user_id="ana", session_id="clinic")
    send(memory, chat("Hi.", "Go on.", SECRET))
    memory.forget(user_id="ana", everything=True)
    assert b"clinic" not in exported(memory)
    move(memory)
    memory.forget(user_id="ben", everything=True)
    move(memory, "ben", "cy")
    for user_id in ("ben", "cy"):
        added = memory.add([*messages, said("New.", id="clinic-2")], user_id=user_id, session_id="clinic")
        assert (added.stored, added.left_out) == (1, {"maybe_forgotten": 2})
        for more in ([], ["Noted."], ["Noted."]):
            assert send(memory, chat("Hi.", "Go on.", SECRET, *more), user_id).left_out == {"maybe_forgotten": 3}
        assert texts(memory, "turn", user_id) == ["New.", "Noted."]


def test_an_erased_user_may_begin_a_new_conversation_after_a_move(memory):
    send(memory, chat("Hi.", "Go on.", SECRET))
    memory.forget(user_id="ana", everything=True)
    move(memory)
    words = ["Hello.", "Yes?", "I row.", "Good."]
    assert [send(memory, chat(*words[:count]), "ben").stored for count in (2, 4)] == [2, 2]


def test_what_a_merged_user_forgot_moves_with_the_account(memory):
    messages = chat("Hi.", "Go on.", SECRET, "Noted.")
    send(memory, messages)
    forget_turns(memory, 2)
    memory.merge(user_id="ana", into="ben")
    move(memory, "ben", "cy")
    assert send(memory, messages, "cy").stored == 0
    assert send(memory, chat("Hi.", "Go on.", "I row.", "Noted."), "ben").stored == 1


def test_an_older_archive_brings_nothing_back_after_a_newer_one(memory):
    send(memory, chat("Hi.", "Go on.", SECRET))
    memory.write("The word is quillfern.", user_id="ana", id="word")
    older = exported(memory)
    forget_turns(memory, 2)
    memory.delete("word", user_id="ana")
    move(memory)
    assert restore(memory, older, "ben").forgotten == 2
    assert b"quillfern" not in exported(memory, "ben")


def test_a_retry_of_a_resent_transcript_gets_the_same_receipt(memory):
    def resend():
        added = memory.add(
            chat("a", "X", "c", "d"), user_id="ana", session_id="s", mode="transcript", idempotency_key="k"
        )
        return added.job_id, added.turn_ids, added.stored

    send(memory, chat("a", "b", "c"))
    first = resend()
    forget_turns(memory, 0)
    send(memory, chat("a", "b", "c", "d", "e"))
    assert (resend(), len(first[1])) == (first, 4)
