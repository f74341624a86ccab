import pytest

from stratamem._reader.third_person import third_person


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("I live in Porto", "Ana lives in Porto"),
        ("i dont eat dairy", "Ana does not eat dairy"),
        ("I’m allergic to kiwi", "Ana is allergic to kiwi"),
        ("I no longer study law", "Ana no longer studies law"),
        ("I really miss my dog", "Ana really misses their dog"),
        ("I ran a 10k", "Ana ran a 10k"),
        ("I need a visa", "Ana needs a visa"),
        ("I'd rather fly", "Ana would rather fly"),
        ("I keep my notes in ~/.config/my/notes.md", "Ana keeps their notes in ~/.config/my/notes.md"),
        ("My blood type is A-", "Ana's blood type is A-"),
        ("My kids love it when I cook", "Ana's kids love it when Ana cooks"),
        ("I left Google and joined Stripe", "Ana left Google and joined Stripe"),
        ("我对虾过敏", "Ana对虾过敏"),
    ],
)
def test_a_plain_sentence_is_turned(said, written):
    assert third_person(said, "Ana") == written


@pytest.mark.parametrize(
    "said",
    [
        "I live in Leeds and work at Aviva",
        "My sister and I play chess",
        "I read a lot",
        "I'd left by then",
        "I want you to be brief",
        "we use okta",
        "I love Call Me Maybe",
        "I told my parents they could stay",
        "dad uses a wheelchair",
        "I miei figli vivono a Roma",
        "My mamy psa",
        "Im Export ist der Fehler",
        "im Sommer ziehe ich um",
        "我们用的是企业版",
        "家里一对双胞胎，刚上小学",
        "我想让你叫我老王",
    ],
)
def test_any_other_is_left_to_be_quoted(said):
    assert third_person(said, None) is None
