import pytest

from benchmarks.grounding import Case, own_cases, turns_of


def is_kept(talk, fact):
    turns = turns_of(talk)
    return Case("", turns, [len(turns)], fact, True).kept


@pytest.mark.parametrize("faithful", [True, False])
def test_faithful_facts_are_kept_and_inventions_dropped(faithful):
    right = [case.kept == faithful for case in own_cases() if (case.group, case.faithful) == ("tuning", faithful)]
    assert sum(right) >= 0.95 * len(right)


KINDS = {
    "a swapped word": (
        "I coach junior hockey at the town rink.",
        "User is a junior hockey coach at the town rink.",
        "User coaches junior curling at the town rink.",
    ),
    "a swapped verb": ("I visited Quito.", "User visited Quito.", "User lives in Quito."),
    "a compound": ("I keep bees.", "User is a beekeeper.", "User is a goalkeeper."),
    "a similar word": ("I brew beer.", "User is a beer brewer.", "User likes bees."),
    "a similar name": ("I grew up in Austria.", "User grew up in Austria.", "User grew up in Australia."),
    "a relative": ("My mum knits socks.", "User's mother knits socks.", "User's aunt knits socks."),
    "a number": ("I lift 80kg twice a week.", "User lifts 80 kg 2 times a week.", "User lifts 90 kg twice a week."),
    "a year": ("I retired two years ago.", "User retired in 2023.", "User retired in 2020."),
    "a date": ("I moved yesterday.", "User moved on 2025-03-11.", "User moved on 2025-03-10."),
    "a denied allergy": ("I'm not allergic to nuts.", "User is not allergic to nuts.", "User is allergic to nuts."),
    "an allergy": ("I'm allergic to nuts.", "User cannot eat nuts.", "User is not allergic to nuts."),
    "a lost allergy": ("I'm allergic to nuts.", "User has a nut allergy.", "User loves nuts."),
    "a new allergy": ("I like salted pine nuts.", "User likes pine nuts.", "User is allergic to salted pine nuts."),
    "a short no": (
        "Assistant> Are you allergic to nuts? // No.",
        "User is not allergic to nuts.",
        "User is allergic to nuts.",
    ),
    "an idiom": ("I can't wait to see Rome.", "User will see Rome.", "User cannot see Rome."),
    "French": ("Je n'aime pas le thé.", "User n'aime pas le thé.", "User aime le thé."),
    "a hope": ("I hope to adopt a pony.", "User hopes to adopt a pony.", "User adopted a pony."),
    "the past": ("I used to play polo.", "User used to play polo.", "User plays polo."),
    "a question": ("Do I have asthma?", "User wonders whether they have asthma.", "User has asthma."),
    "another person": ("My boss collects stamps.", "User's boss collects stamps.", "User collects stamps."),
    "Chinese": ("我在南京教数学。", "用户在南京教数学。", "用户在北京教数学。"),
}


@pytest.mark.parametrize(("talk", "faithful", "distorted"), KINDS.values(), ids=KINDS)
def test_a_rewording_is_told_from_a_distortion(talk, faithful, distorted):
    assert is_kept(talk, faithful)
    assert not is_kept(talk, distorted)
