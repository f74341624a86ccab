"""Wrongly retiring a true fact is the worst thing that reconciling can do."""

import pytest


def pairs(table):
    return [(old, new.strip()) for old, text in table.items() for new in text.replace("\n", "|").split("|")]


QUALIFIED = {
    "I'm allergic to peanuts": """I'm not severely allergic to peanuts. | I'm not only allergic to peanuts.
        I'm not just allergic to peanuts | I'm not that allergic to peanuts | I'm not really allergic to peanuts
        I don't have a severe peanut allergy | I have no serious allergy to peanuts | I'm not allergic to nuts
        I'm not allergic to peanuts alone | I'm not allergic to peanuts in small amounts
        I'm not allergic to peanuts, I think | I'm not allergic to peanuts, right? | I'm not allergic to peanuts today
        I'm not allergic to peanuts. Just kidding! | I'm not allergic to peanuts... I wish
        I'm not allergic to peanuts if I take my pills | I'm not allergic to anything but peanuts""",
    "I'm vegetarian": """I'm not a strict vegetarian. | I'm not 100% vegetarian | I'm not always vegetarian
        I'm not vegetarian by choice | I'm not a good vegetarian | I'm mostly vegan | I'm vegan at home
        I hardly eat meat | I eat fake meat""",
    "I love steak": "I don't eat much meat | I don't eat steak often | I don't just love steak",
    "I have asthma": "I don't have severe asthma | I don't have asthma in summer",
    "I have a dog": "I don't have my dog with me",
    "我对花生过敏": """我对花生不是很过敏 | 我不只对花生过敏 | 我对花生不太过敏 | 我对花生没那么过敏
        我对坚果不过敏 | 我并不是对花生不过敏 | 我对花生不过敏吧""",
    "我是素食者": "我不是严格的素食者 | 我不完全是素食者",
}
LOOKALIKES = {
    "I work at Google": """I work for Priya | I work for Priya now | I work for Dr Shah | I work at Priya's place
        I'm working at the library | I left Google at 6pm | I joined Strava""",
    "I live in Porto": """I live in Oslo in the summer | In the game, I live in Whiterun | I moved to Chapter 3
        In an ideal world I live in Bali | I moved from Google to Stripe""",
    "I'm a nurse": "I'm an amateur chef | I'm a nervous driver | I'm worried about my friend Bo, a teacher",
    "我在腾讯工作": "我在给老王工作 | 我加入了健身房 | 我在考虑换工作 | 我在想换工作的事",
    "我住在北京": "我住在朋友家 | 我住在朝阳区 | 我搬到客厅了",
}
OUTRIGHT = {
    "I'm allergic to peanuts": """I'm no longer allergic to peanuts | Actually I'm not allergic to peanuts at all
        Turns out I'm not allergic to peanuts after all | I don't have a peanut allergy""",
    "I'm vegetarian": "I'm no longer a vegetarian | I started eating meat again",
    "I work at Google": "I work for Stripe | I no longer work for Google | I moved from Google to Stripe",
    "I work for Initech": "I work at Globex now | I quit my job | I left Initech | I work for Globex now",
    "I live in Lyon": "Porto is my home now | I moved to Porto this week",
    "我对花生过敏": "我对花生已经不过敏了",
}


@pytest.mark.parametrize(("old", "new"), pairs(QUALIFIED))
def test_a_qualified_denial_retires_nothing(ledger, old, new):
    assert ledger.say(old, "2024-06-01").say(new).retired == []


@pytest.mark.parametrize(("old", "new"), pairs(LOOKALIKES))
def test_what_only_sounds_like_a_new_home_or_job_retires_nothing(ledger, old, new):
    assert ledger.say(old, "2024-06-01").say(new).retired == []


@pytest.mark.parametrize(("old", "new"), pairs(OUTRIGHT))
def test_an_outright_change_still_retires(ledger, old, new):
    assert ledger.say(old, "2024-06-01").say(new).facts[0].valid_to is not None


@pytest.mark.parametrize(
    ("old", "new", "employer"),
    [
        ("I work at Google.", "I quit Google and joined Stripe.", "Stripe"),
        ("I work at Google.", "I left Google for Stripe", "Stripe"),
        ("我在腾讯工作", "我从腾讯离职了，加入了字节跳动", "字节跳动"),
    ],
)
def test_leaving_one_employer_for_another_names_the_new_one(ledger, old, new, employer):
    first, *_, last = ledger.say(old, "2024-06-01").say(new).facts
    assert first.valid_to is not None
    assert (last.valid_to, last.claim.section) == (None, "identity")
    assert ("works_at", employer) in [(triple.predicate, triple.object) for triple in last.claim.relations]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Porto", "I moved to Sales"),
        ("I live in Porto", "I moved to Legal last month"),
        ("I work at Acme", "I joined Netflix last night"),
        ("I work at Acme", "I joined Priya"),
        ("I work at Google", "I cancelled Google One"),
        ("I work at Amazon", "I cancelled Amazon"),
    ],
)
def test_a_department_a_service_or_a_person_is_no_new_home_or_job(ledger, old, new):
    assert ledger.say(old, "2024-06-01").say(new).retired == []


@pytest.mark.parametrize("new", ["I work for Initech now", "I joined Netflix as an editor"])
def test_a_company_that_no_list_knows_or_a_named_role_is_a_new_job(ledger, new):
    assert ledger.say("I work at Acme", "2024-06-01").say(new).retired == ["User works at Acme."]


BOTH_HOLD = {
    "I live in Boston": "I live in Beacon Hill | I live in Allston, two blocks from the tram",
    "I live in Notting Hill": "I live in London",
    "I work at Siemens": "Half my department got laid off | Most of my team was laid off",
    "Our broadband is with Vodafone": "I switched my mobile plan to O2",
    "I have a Galaxy": "I upgraded to the newest Android",
    "I prefer evening classes": "I prefer smaller classes now",
    "我们的网站部署在腾讯云上": "考虑过迁到阿里云，最后决定不迁",
    "I'm a baker": "In this role play, I'm a pilot | Let's do a role play. I'm a pilot.",
}
ONE_GIVES_WAY = {
    "I live in Boston": "I live in Porto | I live in Leeds | I moved to Beacon Hill | I live in Hyde Park, Chicago",
    "Our broadband is with Vodafone": "We switched our broadband to Starlink",
    "I have an iPhone": "I switched to Android",
    "I prefer evening classes": "I prefer morning classes now",
    "I work at Siemens": "I got laid off",
}


@pytest.mark.parametrize(("old", "new"), pairs(BOTH_HOLD))
def test_a_part_a_wider_name_or_another_respect_retires_nothing(ledger, old, new):
    assert ledger.say(old, "2024-06-01").say(new).retired == []


@pytest.mark.parametrize(("old", "new"), pairs(ONE_GIVES_WAY))
def test_a_rival_in_the_same_respect_still_retires(ledger, old, new):
    assert ledger.say(old, "2024-06-01").say(new).facts[0].valid_to is not None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I have a parrot and a cat", "My parrot died"),
        ("We use Django 4 and Kafka", "We upgraded to Django 5"),
        ("我们项目用的是MySQL和React", "数据库从MySQL换成PostgreSQL了"),
        ("I live in Boston", "We moved to Quillbase for invoicing"),
        ("I live in Boston", "We moved to Cloudflare"),
        ("I live in Boston", "I moved to Enterprise"),
        ("i live in austin", "we moved to monthly billing"),
        ("We use Ruby for the backend", "We moved the frontend to TypeScript"),
        ("I'm on a meal plan", "We upgraded to the Pro plan"),
        ("My billing address is 4 Elm Road", "My shipping address changed to 9 Oak Lane"),
        ("Our production cluster runs Redis 6", "Our staging cluster runs Redis 7 now"),
        ("My eldest son is learning chess", "My youngest son stopped learning chess"),
        ("Our budget is $9,000", "Our travel budget is now $800"),
        ("my desktop runs windows", "our servers run debian now"),
        ("收货地址是杭州市文三路10号", "发票地址改成杭州市天目山路25号"),
        ("我在医院上班", "我周末在书店兼职"),
        ("我装修的预算是十万", "我买车的预算是八万"),
        ("I shop at Aldi", "I shop on Sundays now"),
        ("I'm on the Pro plan for Notion", "I switched to the free plan on Spotify"),
        ("My email is a@example.com", "I changed my password to avoid trouble"),
        ("I love prawns", "I no longer eat fish"),
    ],
)
def test_a_change_of_one_thing_leaves_the_others(ledger, old, new):
    assert [fact.valid_to for fact in ledger.say(old, "2025-01-05").say(new).facts] == [None, None]


@pytest.mark.parametrize("reason", ["work", "my wife's job", "a year", "a promotion"])
def test_a_move_for_a_reason_of_life_is_to_a_place(ledger, reason):
    assert ledger.say(f"I moved to Ghent for {reason}").facts[0].claim.frame.slot == "home"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("we're on the starter plan", "We upgraded to Business"),
        ("Our warehouse is in Lyon", "Our warehouse moved to Porto"),
        ("I pay by cheque", "I pay by direct debit now"),
        ("i report to ines", "i report to omar now"),
        ("My surname is Berg", "I changed my surname to Okafor"),
        ("call me jo", "call me joanna from now on"),
        ("我们用的是标准版", "我们升级到企业版了"),
        ("我怀孕了", "我上周生了个儿子"),
        ("I love trout", "I no longer eat fish"),
        ("I love brisket", "I don't eat red meat anymore"),
    ],
)
def test_a_plain_change_retires_the_earlier_fact(ledger, old, new):
    assert [fact.valid_to is None for fact in ledger.say(old, "2025-01-05").say(new).facts] == [False, True]
