from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stratamem._language.extract import MAX_CLAIMS, extract, parse_statement
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Utterance

AT = datetime.fromisoformat("2025-03-12T09:00-08:00")


def claims(text, speaker=None, previous=None, at=AT):
    return extract(Utterance(text, at, speaker, previous))


def rows(text):
    return [line.strip().replace("\\n", "\n").split(" | ") for line in text.strip().splitlines()]


WORDINGS = rows("""
    I keep bees. | User keeps bees.
    My locker code word is quillfern | User's locker code word is quillfern.
    I’m vegetarian and I don’t eat dairy. | User is vegetarian. | User does not eat dairy.
    I'm vegan and allergic to nuts | User is vegan. | User is allergic to nuts.
    I'm allergic to nuts, can you suggest a snack? | User is allergic to nuts.
    im allergic to sesame can you suggest a snack | User is allergic to sesame.
    I need a recipe because I'm diabetic | User is diabetic.
    As a vegetarian, what should I cook? | User is a vegetarian.
    moved to porto yesterday | User moved to porto on 2025-03-11.
    I ran a 10k last Saturday | User ran a 10k on 2025-03-08.
    I live in Porto and work as a nurse. | User lives in Porto. | User works as a nurse.
    My brother graduated and moved to Oslo. | User's brother graduated. | User's brother moved to Oslo.
    My wife and I bought a house in 2019. | User and their wife bought a house in 2019.
    I might move to Oslo. | User might move to Oslo.
    I think I'm lactose intolerant | User thinks they are lactose intolerant.
    Always answer in French. | User wants the assistant to always answer in French.
    Please don't use emojis | User wants the assistant not to use emojis.
    Let's go with Postgres. | User decided to go with Postgres.
    I teach maths.\\n```\\n# I am a comment\\n```\\nWhy does it fail? | User teaches maths.
    I'm a baker. Translate this: I am a surgeon. | User is a baker.
    What can I bake given that I'm allergic to soy? | User is allergic to soy.
    what wine goes with this since i'm pescatarian? | User is pescatarian.
    Any snack ideas for someone with my nut allergy? | User has a nut allergy.
    As a vegan, what should I order? | User is a vegan.
    vegan here. best protein? | User is vegan.
    im alergic to eggs and gluten free | User is allergic to eggs. | User is gluten-free.
    We moved to Lisbon last week | User moved to Lisbon in the week of 2025-03-03.
    We're vegetarian | User is vegetarian.
    We both love hiking | User and others both love hiking.
    I started rowing, and it's really been helping | User started rowing, and it has really been helping.
    I toured the castle - it was amazing | User toured the castle.
    I'm close to Wendy, 58 | User is close to Wendy, 58.
    I have a few subscriptions, like my Adobe one | User has a few subscriptions, like their Adobe one.
    I can't run for six weeks | User cannot run for six weeks (from 2025-03-12 until 2025-04-23).
    作为一个素食者，我该点什么？ | 用户是一个素食者。
    花生会让我过敏 | 用户对花生过敏。
    香菜我不吃 | 用户不吃香菜。
    我的猫叫汤圆，周末我常去西湖骑车。 | 用户的猫叫汤圆。 | 用户周末常去西湖骑车。
    我对花生过敏，能推荐点零食吗？ | 用户对花生过敏。
    我叫李明，住在深圳。 | 用户叫李明。 | 用户住在深圳。
    以后请用中文回答。 | 用户希望助手始终用中文回答。
""")


@pytest.mark.parametrize("row", WORDINGS, ids=lambda row: row[0])
def test_statements_are_put_in_the_third_person(row):
    assert [claim.text for claim in claims(row[0])] == row[1:]


@pytest.mark.parametrize("speaker", [None, "Ana"])
@pytest.mark.parametrize("row", WORDINGS, ids=lambda row: row[0])
def test_a_facts_text_reads_back_as_the_same_claim(row, speaker):
    for claim in claims(row[0], speaker):
        again = parse_statement(claim.text, kind=None, speaker=speaker, at=AT)
        of_the_turn = {"quote", "context", "cues"}
        assert again.model_dump(exclude=of_the_turn) == claim.model_dump(exclude=of_the_turn)
        assert set(again.cues) <= set(claim.cues)


@pytest.mark.parametrize(
    "text",
    [
        *("hi", "ok thanks", "Could you fix this loop?", "I see. I agree. I love it!", "I have a question."),
        *("Am I diabetic?", "I'm diabetic?", "I wonder if I am diabetic.", "May I march in?"),
        *("If I were rich I'd buy a yacht", "I wish I lived in Paris.", "What if I moved to Oslo?"),
        "Pretend we are pirates. I am the captain.",
        "Write a story where I am a dragon and I live in a cave.",
        "Here's an email I got:\nI am a surgeon at Mercy.",
        "Hi Tom,\n\nI am a surgeon.\n\nBest regards,\nJo",
        "I am a surgeon at Mercy.\n\nCan you proofread this?",
        "> I am a surgeon",
        'She wrote "I am a surgeon" in it.',
        "She quit and moved to Oslo.",
        "You must be a nurse.",
        "I want a poem about cats.",
        "My code doesn't work.",
        *("Is it because I'm diabetic?", "Been a long week", "I dreamt I was a pilot"),
        *("Both the old towns and the ones we build.", "Love and patience should be enough."),
        "for i in range(3): print(i)",
        *("如果我有钱，我就买游艇。", "我有糖尿病吗？", "帮我写一段代码。", "翻译一下：我是一名医生。"),
    ],
)
def test_what_is_not_the_speakers_own_statement_gives_no_fact(text):
    assert claims(text) == []


@pytest.mark.parametrize(
    ("text", "kind", "section"),
    [
        ("I can't eat gluten", "constraint", "constraints"),
        ("I love nuts but I'm allergic to them", "constraint", "constraints"),
        ("Spicy food gives me heartburn", "constraint", "constraints"),
        ("我对蟹过敏。", "constraint", "constraints"),
        ("I can't stand opera", "preference", "preferences"),
        ("I've got two kids", "statement", "identity"),
        ("I'm working on a compiler", "statement", "work"),
        ("We decided to use Redis", "decision", "work"),
        ("I visited Rome last month", "event", None),
        ("I might move to Oslo", "statement", None),
    ],
)
def test_a_fact_has_its_kind_and_its_place_in_the_persona(text, kind, section):
    (claim,) = claims(text)
    assert (claim.kind, claim.section) == (kind, section)


@pytest.mark.parametrize(
    ("question", "reply", "facts"),
    [
        ("Nice. Where do you live?", "Porto.", ["User lives in Porto."]),
        ("What's your name?", "Ana", ["User's name is Ana."]),
        ("Are you vegetarian?", "no", ["User is not vegetarian."]),
        ("Any allergies?", "peanuts", ["User is allergic to peanuts."]),
        ("你住在哪里？", "杭州。", ["用户住在杭州。"]),
        ("What's your name?", "(Ana)", ["User's name is Ana."]),
        ("What's your order number?", "[redacted card]", []),
        ("Where do you live?", "ok thanks", []),
        ("What do you enjoy?", "Thanks for the tip!", []),
        ("Do you want more examples?", "yes", []),
    ],
)
def test_a_short_answer_is_read_with_its_question(question, reply, facts):
    assert [claim.text for claim in claims(reply, previous=question)] == facts


def test_a_date_is_resolved_in_the_speakers_zone():
    (claim,) = claims("我明天去看牙", at=datetime.fromisoformat("2025-06-02T00:30+08:00"))
    assert claim.date == "2025-06-03"
    assert "2025-06-03" in claim.text


def test_a_named_speaker_owns_the_fact_and_its_triples():
    (claim,) = claims("I'm a nurse at Mercy", "Ana")
    assert {(r.subject, r.predicate, r.object) for r in claim.relations} == {
        ("Ana", "works_as", "nurse"),
        ("Ana", "works_at", "Mercy"),
    }
    assert ("Mercy", "organization") in {(entity.name, entity.type) for entity in claim.entities}


def test_a_note_keeps_its_text_and_is_read_in_either_person():
    first, third = (
        parse_statement(text, kind="note", speaker=None, at=AT) for text in ("i live in Porto", "User lives in Porto.")
    )
    assert (first.text, first.kind, first.section, first.frame) == ("i live in Porto", "note", "identity", third.frame)


def test_a_long_turn_keeps_its_constraint_within_the_cap():
    found = claims(" ".join(f"I visited town{n}." for n in range(100)) + " I'm allergic to sesame.")
    assert (len(found), found[-1].text) == (MAX_CLAIMS, "User is allergic to sesame.")


PIECES = """I i I'm my we me and but , . ? ! if not don't always live in
    moved to am is a the 's have allergic like prefer
    over sister Porto 34
    yesterday let's use call you your do where what yes no as at " ``` ( : used quit think they User
    我 的 猫 叫 对 过敏 ， 。 不 了 住在 明天 以后 用 是 你 哪里 ？ 岁 \x00 \ud800 İ 🙂 ²"""
TEXTS = st.builds(str.join, st.sampled_from([" ", " ", ""]), st.lists(st.sampled_from([*PIECES.split(), "\n"])))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS | st.text(), TEXTS, st.sampled_from([None, "Ana", "小明"]))
def test_any_text_gives_exact_disjoint_quotes_and_never_raises(text, previous, speaker):
    position = 0
    for claim in claims(text, speaker, previous):
        assert claim.quote
        position = text.index(claim.quote, position) + len(claim.quote)
    note = parse_statement(text, kind=None, speaker=speaker, at=AT)
    assert note.text == text
    if "\ud800" not in text:
        stored = Claim.model_validate_json(note.model_dump_json())
        assert type(note).model_validate_json(stored.model_dump_json()) == note
