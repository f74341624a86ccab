"""What an agent is told to do from now on, and the orders that end with the next reply."""

import pytest


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("Never push to main", "to never push to main"),
        ("always squash before merging", "to always squash before merging"),
        ("Don't delete files without asking", "not to delete files without asking"),
        ("Don't refactor anything unless I say so", "not to refactor anything unless they say so"),
        ("Run the linter after each change", "to run the linter after each change"),
        ("No markdown, please.", "not to use markdown"),
        ("Use kilometres, not miles", "to use kilometres, not miles"),
        ("Please contact me by email only.", "to contact them by email only"),
        ("dont share my number with couriers", "not to share their number with couriers"),
        ("don't ever swap brands in my basket", "not to ever swap brands in their basket"),
        ("ask before you overwrite anything", "to ask before it overwrites anything"),
        ("keep my reports under a page", "to keep their reports under a page"),
        ("SMS only", "to contact them by sms only"),
        ("Don't phone me during office hours", "not to phone them during office hours"),
        ("Text me instead of calling", "to text them instead of calling"),
    ],
)
def test_a_rule_for_the_agent_is_a_constraint(ledger, text, wish):
    (fact,) = ledger.say(text).facts
    assert (fact.claim.text, fact.claim.section) == (f"User wants the assistant {wish}.", "constraints")


@pytest.mark.parametrize(
    "text",
    [
        "Never mind",
        "Delete the old branch",
        "Don't delete this unless I say so",
        "Don't mention the price",
        "Write a tagline. Don't mention rivals.",
        "The essay must not be long.",
        "lets go with the red one",
        "no rush please",
        "No luck, please try again",
        "No replies",
        "Disable the button by default",
        "Upload fails every time",
        "Create a trigger that fires whenever a row is inserted",
        "Be honest with me, is it any good?",
        "Show all future appointments",
        "Confirm availability before Friday",
        "Don't run the migration unless I confirm",
        "I'd rather you didn't change the intro",
        "All inputs must be positive",
        "别叫我加班",
        "缩进用tab还是空格",
        "No problem",
        "Add a comma after each word",
        "Use a list, not a dict",
        "Email me the report",
        "Call me tomorrow",
        "Don't call me tomorrow",
        "Always change my tyres myself",
    ],
)
def test_an_order_for_now_is_no_fact(ledger, text):
    assert ledger.say(text).active == []


def test_advice_to_a_friend_is_no_rule(ledger):
    assert ledger.say("Never touch a hot pan", speaker="Bo").active == []


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("I'm dyslexic so pls keep it brief", ["User is dyslexic.", "User wants the assistant to keep replies brief."]),
        ("I'm vegan so don't suggest cheese", ["User is vegan.", "User wants the assistant not to suggest cheese."]),
        ("I'm diabetic so please suggest a dessert", ["User is diabetic."]),
        ("I'm allergic to figs so please avoid them", ["User is allergic to figs."]),
        ("I need a hotel please, I use a wheelchair", ["User uses a wheelchair."]),
        ("Call me paranoid, but I keep bees", ["User keeps bees."]),
        ("I hate forms, just send a link", ["User hates forms."]),
        ("Don't ring me, I work nights", ["User wants the assistant not to ring them.", "User works nights."]),
    ],
)
def test_an_order_and_its_reason_are_kept_apart(ledger, text, facts):
    assert ledger.say(text).active == facts


@pytest.mark.parametrize(
    "text", ["不要给我发短信", "代码注释统一用中文", "永远不要删生产库", "未经我允许不要发邮件", "合并之前先跟我确认"]
)
def test_a_chinese_rule_is_a_constraint(ledger, text):
    (fact,) = ledger.say(text).facts
    assert (fact.claim.text[:6], fact.claim.section) == ("用户希望助手", "constraints")


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("no sales calls please", "User does not want sales calls."),
        ("Call me Bea, nobody says Beatriz", "User wants to be called Bea."),
        ("We keep a kosher home.", "User keeps a kosher home."),
        ("Patient records must never leave Canada.", "Patient records must never leave Canada."),
        ("All invoices should go to ap@example.com", "All invoices should go to ap@example.com."),
        ("my gp told me to avoid grapefruit", "User's gp told them to avoid grapefruit."),
    ],
)
def test_a_refusal_a_name_a_policy_and_a_doctors_order_are_in_the_persona(ledger, text, fact):
    (known,) = ledger.say(text).facts
    assert (known.claim.text, bool(known.claim.section)) == (fact, True)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("糖尿病患者要少吃糖", []),
        ("我真是个人才", []),
        ("虾我一吃就起疹子", ["用户吃虾会起疹子。"]),
        ("坐高铁我喜欢靠窗", ["用户坐高铁喜欢靠窗。"]),
    ],
)
def test_chinese_limits_and_tastes_are_told_from_remarks(ledger, text, facts):
    assert ledger.say(text).active == facts
