from datetime import UTC, datetime

import pytest

from stratamem._language.extract import extract
from stratamem._schemas.reader import Utterance


def facts(text):
    return [claim.text for claim in extract(Utterance(text, datetime(2025, 3, 12, tzinfo=UTC)))]


@pytest.mark.parametrize(
    "text",
    [
        "My friend said, I'm not allergic to peanuts.",
        "My brother texted me, I moved to Berlin. I work at Zalando now.",
        "my brother texted me i moved to Berlin and I work at Zalando",
        "I moved to Berlin, my brother said.",
        "She was like, I'm not vegan anymore",
        "Tom wrote back - I quit my job",
        "Mom: I moved to Berlin",
        "According to my uncle, I'm not allergic to peanuts",
        "我朋友说，我对花生不过敏。",
        "我哥给我发消息说，我搬到柏林了。",
        "张伟说，我对花生不过敏",
    ],
)
def test_reported_words_give_no_fact(text):
    assert facts(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Write a bio. I live in Mordor.",
        "Make up a persona. I am a pilot and I live in Oslo",
        "Continue the story. I moved to the Shire.",
        "For my D&D character, I'm an elf and I live in Waterdeep",
        "Translate to French. I live in Paris.",
        "I live in Paris. Translate this to French.",
        "fix my grammar - I lives in London",
        "Is this correct? I has a dog.",
        "Hi Tom, I am a surgeon. Best regards, Jo",
        "Hi team,\nI moved to Berlin.\nRegards\nJo",
        "I hope this email finds you well. I work at Globex.",
        "My landlord sent this. I live in Zurich.",
        '"Go away," she said. I live in the tower now.',
        "写一段自我介绍。我住在魔多。",
        "翻译成英文，我住在巴黎。",
        "我住在巴黎，用英语怎么说？",
    ],
)
def test_fiction_and_text_to_work_on_give_no_fact(text):
    assert facts(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "That said, I'm vegan",
        "Like I said, I'm vegan",
        "I told the waiter, I'm vegan",
        "I'm vegan. My friend said, I'm not vegan. I eat eggs.",
        "Write a meal plan. I'm vegan.",
        "I'm vegan. Write me a poem.",
        "I'm vegan. Can you rewrite this recipe?",
        "Hi Claude,\nI'm vegan.\nThanks,\nJo",
    ],
)
def test_the_speakers_own_words_are_kept_beside_a_report_or_a_request(text):
    assert facts(text) == ["User is vegan."]


@pytest.mark.parametrize("text", ["跟你说，我对虾过敏", "老实说，我对虾过敏", "医生说我对虾过敏"])
def test_a_chinese_turn_of_phrase_is_no_report(text):
    assert facts(text) == ["用户对虾过敏。"]
