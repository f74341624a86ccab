import pytest

from stratamem._text.tokens import count_tokens
from tests.support.helpers import said

PASTIMES = ["chess", "rowing", "origami", "fencing", "pottery", "astronomy", "sudoku", "karaoke", "tennis", "opera"]
PASTIMES += ["baking", "poetry", "judo", "bingo"]
LIKES = [f"I love {pastime}." for pastime in PASTIMES]


@pytest.fixture
def persona_of(open_memory):
    def told(messages, **settings):
        memory = open_memory(persona=settings)
        memory.add(messages, user_id="ana", wait=True)
        return memory.persona(user_id="ana").text

    return told


def summary_of(memory, messages):
    memory.add(messages, user_id="ana")
    return memory.commit(user_id="ana").summary


@pytest.mark.parametrize("limit", [20, 45, 100])
def test_the_size_limit_holds_and_an_old_allergy_is_the_last_to_go(persona_of, limit):
    orders = [f"Always include {thing} in your answers." for thing in ("sources", "dates", "prices", "examples")]
    text = persona_of(["I'm allergic to sesame.", *orders, *LIKES], max_tokens=limit)
    assert count_tokens(text) <= limit
    assert "sesame" in text


def test_name_home_and_job_come_before_trivia(persona_of):
    chat = ["I work as a nurse.", "I live in Porto.", "My name is Ana.", "I speak Dutch.", "I have a hamster.", *LIKES]
    lines = persona_of(chat, max_tokens=50).splitlines()
    assert [word in line for word, line in zip(("Identity", "Ana", "Porto", "nurse"), lines, strict=False)] == [
        True
    ] * 4


def test_a_repeated_preference_outlasts_many_later_remarks(persona_of):
    assert "jazz" in persona_of(["I love jazz."] * 3 + LIKES, max_tokens=40)


def test_a_recent_preference_beats_old_ones_that_were_imported_later(persona_of):
    chat = [said("I love jazz.", "2025-06-01"), *(said(text, "2021-01-01") for text in LIKES)]
    assert "jazz" in persona_of(chat, max_tokens=40)


def test_a_quiet_speaker_gets_a_share(persona_of):
    chat = [said("I love jazz.", name="Rui"), said("I love kites.", name="Rui"), *(said(t, name="Ana") for t in LIKES)]
    assert persona_of(chat, max_tokens=50).count("Rui") == 2


def test_a_line_that_another_says_too_is_left_out_but_look_alikes_stay(persona_of):
    chat = ["I love hiking in the mountains.", "I enjoy mountain hiking.", "I like tea.", "I hate tea towels."]
    text = persona_of([*chat, "I'm allergic to nuts.", "I'm allergic to pine nuts."])
    assert (text.count("hiking"), text.count("tea")) == (1, 2)
    assert "pine nuts" in text


def test_work_that_has_long_gone_unmentioned_is_not_current(open_memory):
    memory = open_memory()
    memory.add(said("I'm building a boat.", "2022-01-01"), user_id="ana", wait=True)
    assert "boat" in memory.persona(user_id="ana").text
    memory.add(said("I'm working on a novel.", "2025-01-01"), user_id="ana", wait=True)
    assert memory.persona(user_id="ana").text == "## Current work\n- User is working on a novel."
    assert "boat" in memory.recall("work", user_id="ana", layers=["persona"], as_of="2022-02-01").context


def test_a_constraint_does_not_repeat_the_liking_that_it_ended(persona_of):
    text = persona_of([said("I love steak", "2024-01-01"), said("I no longer eat meat", "2025-01-01")])
    assert ("meat" in text, "steak" in text) == (True, False)


def test_a_chinese_change_is_told_in_chinese(persona_of):
    text = persona_of([said("我喜欢咖啡。", "2024-01-01"), said("我现在不喜欢咖啡了。", "2025-01-01")])
    assert text.endswith("（2025-01-01之前：用户喜欢咖啡。）")


def test_only_the_latest_versions_are_kept(open_memory):
    memory = open_memory(persona={"versions": 3})
    for text in LIKES[:5]:
        memory.add(text, user_id="ana", wait=True)
    assert [(each.version, len(each.lines)) for each in memory.persona_versions(user_id="ana")] == [
        (5, 5),
        (4, 4),
        (3, 3),
    ]


def test_a_summary_gives_topics_facts_and_requests_and_no_pleasantries(open_memory):
    chat = ["Hello there, dear assistant.", "I keep bees.", "When should I harvest honey from the hive?"]
    summary = summary_of(open_memory(), [*chat, "That is a good suggestion.", "List three signs of swarming."])
    topics, told, asked = summary.splitlines()
    assert (topics.startswith("Topics: bee"), told) == (True, "User keeps bees.")
    assert asked == "Asked: “When should I harvest honey from the hive?” “List three signs of swarming.”"


def test_a_chinese_summary_is_all_chinese(open_memory):
    summary = summary_of(open_memory(), ["你好呀。", "我喜欢跑步。", "跑步之前应该怎么热身？", "好的，谢谢你。"])
    assert summary == "话题：跑步。\n用户喜欢跑步。\n问到：“跑步之前应该怎么热身？”"


@pytest.mark.parametrize("message", ["🐝", "```\nx = 1\n```", "Der Zug fährt um acht.", said("Hi.", role="assistant")])
def test_any_session_has_a_summary(open_memory, message):
    assert summary_of(open_memory(), [message])


def test_forgetting_the_persona_takes_its_earlier_versions(open_memory):
    memory = open_memory()
    memory.add(said("I live in Lyon.", "2024-01-05"), user_id="ana", wait=True)
    memory.add(said("I moved to Porto.", "2025-01-05"), user_id="ana", wait=True)
    assert len(memory.persona_versions(user_id="ana")) == 2
    memory.forget(user_id="ana", memory_id="persona")
    assert memory.persona_versions(user_id="ana") == []
