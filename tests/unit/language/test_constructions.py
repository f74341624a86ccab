"""Ways of putting things that a reader of single words gets wrong."""

from datetime import UTC, datetime

import pytest

from stratamem._language.extract import extract
from stratamem._schemas.reader import Utterance


def claims(text):
    return extract(Utterance(text, datetime(2025, 3, 12, tzinfo=UTC), None))


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("I work in IT.", "User works in IT."),
        ("I'm an RN.", "User is an RN."),
        ("I live in Portland, OR.", "User lives in Portland, OR."),
        ("I live in Bangor, ME.", "User lives in Bangor, ME."),
        ("I have Type I diabetes.", "User has Type I diabetes."),
        ("I love The Last of Us.", "User loves The Last of Us."),
        ("I love My Chemical Romance.", "User loves My Chemical Romance."),
        ("I watch Despicable Me with my kids.", "User watches Despicable Me with their kids."),
        ("I Love My Dog Rex.", "User loves their Dog Rex."),
        ("Peanuts give ME hives.", "Peanuts give User hives."),
        ("I have a Ph.D. in chemistry.", "User has a Ph.D. in chemistry."),
        ("I take statins at 9 p.m. every night.", "User takes statins at 9 p.m. every night."),
    ],
)
def test_an_acronym_a_numeral_or_a_title_stays_as_written(said, fact):
    assert [claim.text for claim in claims(said)] == [fact]


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("I moved to Leeds in May and work at a bank.", "User moved to Leeds in May and works at a bank."),
        ("We sold the house and are renting now.", "User sold the house and is renting now."),
        ("I can cook but hate washing up.", "User can cook but hates washing up."),
        ("I'm a nurse and work nights.", "User is a nurse and works nights."),
        ("My mom has diabetes and so do I.", "User's mom has diabetes and so does User."),
        ("Born and raised in Texas.", "User was born and raised in Texas."),
        ("I want to move to Leeds and work at a bank.", "User wants to move to Leeds and work at a bank."),
        ("I bought shoes that were cheap and are comfy.", "User bought shoes that were cheap and are comfy."),
    ],
)
def test_a_second_verb_agrees_with_its_own_subject(said, fact):
    assert [claim.text for claim in claims(said)] == [fact]


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("I just found out I'm allergic to penicillin.", "User is allergic to penicillin."),
        ("I found out last week that I have coeliac disease.", "User has coeliac disease."),
        ("I just found out my son is allergic to eggs.", "User's son is allergic to eggs."),
        ("I've been told I have high blood pressure.", "User has high blood pressure."),
        ("My GP confirmed that I'm pregnant.", "User is pregnant."),
        ("I realised I can't eat gluten.", "User cannot eat gluten."),
        ("I developed a shellfish allergy.", "User developed a shellfish allergy."),
        ("I'm lactose-intolerant.", "User is lactose intolerant."),
        ("Dairy doesn't agree with me.", "User cannot tolerate dairy."),
        ("I'm not supposed to eat salt.", "User is not supposed to eat salt."),
        ("I have a heart condition.", "User has a heart condition."),
        ("I live with chronic pain.", "User lives with chronic pain."),
        ("I have Crohn's.", "User has Crohn's."),
        ("Neither my wife nor I eat pork.", "User and their wife do not eat pork."),
        ("Allergies: peanuts, shellfish.", "User is allergic to peanuts, shellfish."),
    ],
)
def test_a_limit_reaches_the_persona_however_it_is_told(said, fact):
    assert [(claim.text, claim.section) for claim in claims(said)] == [(fact, "constraints")]


@pytest.mark.parametrize(
    "said",
    [
        "I was told I have asthma but it was a mistake.",
        "I told my mum I'm vegan.",
        "My doctor never said I have diabetes.",
        "Tom doesn't agree with me.",
        "Allergies: none.",
        "I have a big heart.",
        "I have normal blood pressure.",
    ],
)
def test_what_only_looks_like_a_limit_is_none(said):
    assert [claim.text for claim in claims(said) if claim.kind == "constraint"] == []


@pytest.mark.parametrize(
    ("said", "slot"),
    [
        ("I'm a real estate agent.", "job"),
        ("I'm a party animal.", "do:be"),
        ("I'm Brazilian.", "do:be"),
        ("I'm from the marketing team.", "do:be"),
        ("My name is on the lease.", "my:name"),
    ],
)
def test_a_slot_is_filled_only_by_a_value_of_its_kind(said, slot):
    assert [claim.frame.slot for claim in claims(said)] == [slot]
