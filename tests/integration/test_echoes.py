import pytest

from tests.support.helpers import everything_readable, fact_about, files_holding, listed, said, texts

ANA = {"user_id": "ana"}


@pytest.fixture
def memory(open_memory):
    return open_memory()


def reply(text, **fields):
    return said(text, role="assistant", **fields)


@pytest.mark.parametrize("target", ["fact", "turn"])
@pytest.mark.parametrize(
    ("chat", "word", "left"),
    [
        ([said("I have HIV."), reply("Thanks for telling me that you have HIV.")], "HIV", []),
        (
            [
                said("I'm allergic to quillfern."),
                reply("Noted! I'll avoid quillfern. Allergies are a pain. Soup, then?"),
            ],
            "quillfern",
            ["Noted! […] […] Soup, then?"],
        ),
        (
            [
                reply("Welcome. Do you have epilepsy?"),
                said("Yes."),
                reply("Epileptic guests get a quiet room. Any bags?"),
            ],
            "epilepsy",
            ["Welcome. […]", "[…] Any bags?"],
        ),
        (
            [reply("Where do you live?"), said("Wrenmarsh."), reply("Wrenmarsh is lovely. I live to help.")],
            "Wrenmarsh",
            ["Where do you live?", "[…] I live to help."],
        ),
        (
            [
                said("I have lupus."),
                said("Hello?"),
                said('{"saved": "lupus"}', role="tool"),
                reply("Lupus is hard. Hi."),
            ],
            "lupus",
            ["Hello?", "[…] Hi."],
        ),
        (
            [said("I have gout."), reply("I see."), said("Any ideas?"), reply("With your gout, skip beer. Try fish.")],
            "gout",
            ["I see.", "Any ideas?", "[…] Try fish."],
        ),
        ([said("我有艾滋病。"), reply("谢谢你告诉我你有艾滋病。今天天气不错。")], "艾滋", ["[…]今天天气不错。"]),
        ([said("我对虾过敏。"), reply("好的。我不会推荐虾。要看菜单吗？")], "虾", ["好的。[…]要看菜单吗？"]),
        ([reply("你好。你有糖尿病吗？"), said("是的。"), reply("明白了。")], "糖尿", ["你好。[…]", "明白了。"]),
    ],
    ids=["echo", "forms", "yes", "answer", "tool", "later", "Chinese", "one character", "Chinese yes"],
)
def test_the_replies_lose_what_repeats_the_forgotten_and_nothing_else(tmp_path, memory, target, chat, word, left):
    memory.add(chat, **ANA, mode="transcript", wait=True)
    fact = fact_about(memory, word)
    memory.delete(fact.id if target == "fact" else fact.sources[0].turn_id, **ANA)
    assert texts(memory, "turn") == left
    assert memory.add(chat, **ANA, mode="transcript", wait=True).stored == 0
    assert word not in everything_readable(memory, word)
    assert files_holding(tmp_path, word) == []


def test_a_reply_to_what_stays_of_the_turn_stays(memory):
    answer = "Hummus needs chickpeas. I know that you are allergic to sesame. Toast the sesame first."
    memory.add([said("I'm allergic to sesame. How is sesame used in hummus?"), reply(answer)], **ANA, wait=True)
    memory.delete(fact_about(memory, "allergic").id, **ANA)
    assert texts(memory, "turn")[1] == "Hummus needs chickpeas. […] Toast the sesame first."


def test_a_time_of_day_in_common_is_no_repeat(memory):
    answer = "Oats are a good start to the morning. They go with sertraline."
    memory.add([said("I take sertraline every morning. Suggest a breakfast."), reply(answer)], **ANA, wait=True)
    memory.delete(fact_about(memory, "sertraline").id, **ANA)
    assert texts(memory, "turn")[1] == "Oats are a good start to the morning. […]"


@pytest.mark.parametrize(
    ("text", "unrelated", "echo"),
    [
        ("I take 20 mg of sertraline.", "Bake it for 20 minutes. Bus 20 goes there. It keeps 20 days. ", "20 is low."),
        ("I am 34.", "Platform 34 is closed. ", "34 years, then."),
        ("我今年34岁。", "走路要34分钟。", "34岁很年轻。"),
    ],
)
def test_the_same_number_of_another_thing_is_no_repeat(memory, text, unrelated, echo):
    memory.delete(memory.add([said(text), reply(unrelated + echo)], **ANA).turn_ids[0], **ANA)
    assert texts(memory, "turn") == [f"{unrelated}[…]"]


def test_the_same_word_in_another_exchange_or_of_another_speaker_stays(memory):
    others = [said("I love tea.", name="Rui"), reply("Hello."), said("What has caffeine?"), reply("Tea does.")]
    memory.add([said("I love tea.", name="Bea"), said("So you love tea!", name="Caio"), *others], **ANA, wait=True)
    memory.add(reply("You may like tea."), **ANA, session_id="another", wait=True)
    memory.delete(fact_about(memory, "Bea loves").id, **ANA)
    assert texts(memory, "turn") == [*(message["content"] for message in others), "You may like tea."]


def test_a_turn_that_gave_no_fact_takes_its_echo_too(memory):
    chat = [said("Is parcel 88213 late?"), reply("Let me look. 88213 left on Monday. Anything else?")]
    memory.delete(memory.add(chat, **ANA).turn_ids[0], **ANA)
    assert texts(memory, "turn") == ["Let me look. […] Anything else?"]


def test_forgetting_a_reply_leaves_what_the_user_said(memory):
    added = memory.add([said("I keep bees."), reply("Bees are great."), said("I sell bees.")], **ANA, wait=True)
    memory.delete(added.turn_ids[1], **ANA)
    assert [turn.text for turn in listed(memory, "turn")] == ["I keep bees.", "I sell bees."]


@pytest.mark.parametrize("text", ["I have lupus.", "I keep bees. I have lupus."])
def test_a_reply_that_arrives_after_the_forget_comes_without_its_echo(memory, tmp_path, text):
    memory.add([said(text)], **ANA, mode="transcript", wait=True)
    memory.delete(fact_about(memory, "lupus").id, **ANA)
    chat = [said(text), reply("Sorry about the lupus. Bees need water.")]
    assert [memory.add(chat, **ANA, mode="transcript").stored for _ in range(2)] == [1, 0]
    assert texts(memory, "turn")[-1] == "[…] Bees need water."
    assert files_holding(tmp_path, "lupus") == []
