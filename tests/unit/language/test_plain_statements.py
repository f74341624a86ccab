"""Everyday wordings, and their lookalikes that state nothing."""

import pytest


@pytest.mark.parametrize("days", ["Tuesday through Saturday", "from Monday to Thursday", "Monday-Friday"])
def test_a_run_of_weekdays_is_no_date(ledger, days):
    (fact,) = ledger.say(f"I teach {days}").facts
    assert (fact.claim.text, fact.claim.date) == (f"User teaches {days}.", None)


def test_a_move_from_one_weekday_to_another_is_dated(ledger):
    assert "2025-03-" in ledger.say("I moved my exam from Monday to Friday").active[0]


@pytest.mark.parametrize(
    "text",
    [
        "Tell me how to sleep better and avoid headaches in the future",
        "Any ways to save money and always keep a buffer?",
        "Give me advice on how to relax and avoid cramp when I write",
    ],
)
def test_advice_that_is_asked_for_is_no_instruction(ledger, text):
    assert ledger.say(text).active == []


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Use MLA for all my references", "User wants the assistant to use MLA for all their references."),
        ("Start every answer with the gist", "User wants the assistant to start every answer with the gist."),
        ("Give me temperatures in Celsius", "User wants the assistant to give them temperatures in Celsius."),
        ("Answer in Dutch so I can learn", "User wants the assistant to answer in Dutch so they can learn."),
        ("I'd like brief replies going forward", "User prefers brief replies going forward."),
        ("Spanish only from now on", "User wants the assistant to use Spanish only from now on."),
        ("Deliver parcels to 12 Mill Lane", "User's delivery address is 12 Mill Lane."),
        ("I rent a studio above a pub", "User rents a studio above a pub."),
        ("Favourite band is Low", "User's favourite band is Low."),
        ("I don't know how to drive", "User does not know how to drive."),
        ("No kids here.", "User has no kids."),
        ("我养了一条叫豆豆的狗", "用户养了一条狗叫豆豆。"),
        ("我的例会在周五下午", "用户的例会在周五下午。"),
    ],
)
def test_a_plain_statement_gives_its_fact(ledger, text, fact):
    assert ledger.say(text).active == [fact]


@pytest.mark.parametrize(
    "text",
    [
        "Give me hotels in Vienna",
        "Use a loop for all the rows",
        "I'd like three answers",
        "Send this to 12 Mill Lane",
        "I don't know how to proceed",
        "No pets here?",
        "I ran the code above",
    ],
)
def test_a_request_of_the_moment_gives_none(ledger, text):
    assert ledger.say(text).active == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I love gory films", "I can't stomach gory films anymore"),
        ("My cell number is 555 0101", "My new mobile number is 555 0199"),
        ("My exam date is May 3", "New exam date is June 9"),
        ("I take metformin", "The doctor took me off metformin"),
        ("I live in Graz", "Since moving to Oslo I ski a lot"),
        ("I live in Graz", "We are settled in Bergen now"),
        ("I love my job", "I've grown to hate this job"),
        ("我住在南京", "上个月全家搬到厦门了"),
        ("我对虾过敏", "弄错了，医生查出来我对虾不过敏"),
    ],
)
def test_a_plainly_told_change_retires_the_old_fact(ledger, old, new):
    assert ledger.say(old, "2025-01-05").say(new).facts[0].valid_to is not None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Graz", "We are settled in Room 4 now"),
        ("I live in Graz", "We are settled in Rome for the week"),
        ("I live in Graz", "Since moving to Fastmail I get less spam"),
        ("I live in Graz", "Since moving to Oslo my sister skis a lot"),
        ("我住在南京", "我朋友辞职了，全家搬到厦门了"),
        ("我住在南京", "他辞职了，全家搬到厦门了"),
        ("我住在南京", "老王全家搬到厦门了"),
        ("我对虾过敏", "我儿子去体检，医生查出来对虾不过敏"),
    ],
)
def test_a_stay_or_the_news_of_another_retires_nothing(ledger, old, new):
    assert ledger.say(old, "2025-01-05").say(new).retired == []


def test_what_began_with_a_move_outlasts_the_next_one(ledger):
    ledger.say("Since moving to Oslo, I have a dog", "2024-06-01").say("I moved to Lyon")
    assert ledger.active == ["User has a dog.", "User moved to Lyon."]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("im diabetic, is honey ok", ["User is diabetic."]),
        ("im allergic to latex are these gloves safe", ["User is allergic to latex."]),
        ("i drive a leaf, which cable fits", ["User drives a leaf."]),
        ("i have a kiln, which is in the shed", ["User has a kiln, which is in the shed."]),
        ("i work night shifts, when should i sleep", ["User works night shifts."]),
        ("im asthmatic and take warfarin", ["User is asthmatic.", "User takes warfarin."]),
        ("were using postgres for billing", ["User is using postgres for billing."]),
        ("gluten intolerant, need a cake", ["User is gluten intolerant."]),
        ("daughters allergic to cats", ["User's daughter is allergic to cats."]),
        ("vegan, please", []),
        ("I eat gf bread", ["User eats gf bread."]),
        ("my gf is vegan", ["User's girlfriend is vegan."]),
        ("Doctor, I have asthma", ["User has asthma."]),
        ("our sprints start on tuesday", ["User's sprints start on tuesday."]),
        ("I meal-prep on Sundays", ["User meal-preps on Sundays."]),
        ("Neither of us eats pork.", ["User does not eat pork."]),
        ("My uncle has asthma and I drive him around.", ["User's uncle has asthma and User drives him around."]),
        ("I write as J. K. Ember.", ["User writes as J. K. Ember."]),
        ("we use mocha for unit tests", ["User uses mocha for unit tests."]),
        ("i bill on the first monday of each month", ["User bills on the first monday of each month."]),
    ],
)
def test_quick_typing_reads_like_careful_typing(ledger, text, facts):
    assert ledger.say(text).active == facts
