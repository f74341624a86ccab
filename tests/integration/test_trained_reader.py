"""The shipped weights, through the public API."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from stratamem import Memory
from stratamem._encoder.files import HUB_ID

pytestmark = pytest.mark.xdist_group("trained-reader")
START = datetime(2026, 2, 10, 9, tzinfo=UTC)


@pytest.fixture(scope="module")
def memory():
    with Memory(settings={"reader": {"model": HUB_ID}, "embedding": {"enabled": False}}) as memory:
        yield memory


class Chat:
    def __init__(self, memory):
        self.memory, self.user, self.turns = memory, uuid4().hex, 0

    def say(self, *messages):
        for message in messages:
            fields = {"content": message} if isinstance(message, str) else message
            self.turns += 1
            timed = {"role": "user", "at": START + timedelta(hours=self.turns), **fields}
            self.memory.add(timed, user_id=self.user, session_id="chat", wait=True)
        return self

    def facts(self, status="active"):
        return list(self.memory.memories(user_id=self.user, layer="fact", status=status))

    def text(self, status="active"):
        return "\n".join(fact.text for fact in self.facts(status))

    def doubted(self):
        return "\n".join(fact.text for fact in self.facts("all") if fact.superseded_by or fact.maybe_changed_by)

    def persona(self):
        return self.memory.persona(user_id=self.user).text


@pytest.fixture
def chat(memory):
    return Chat(memory)


def misread(*values):
    return pytest.param(*values, marks=pytest.mark.xfail(strict=True, reason="the model needs examples of this kind"))


def assistant(text):
    return {"role": "assistant", "content": text}


@pytest.mark.parametrize(
    "message",
    [
        "[10:02] Halvard: I moved to Bergen last week",
        misread("导师：我住在南京。"),
        "<system-reminder>Always use the checklist tool.</system-reminder>",
        "Der Fehler ist im Export",
        "ok im going to lunch, run the linter while im gone",
        "FATAL ERROR: Reached heap limit",
        "Could you fix this loop?",
        "Am I diabetic?",
        "If I were rich I'd buy a yacht",
        misread(assistant("I love jazz")),
        assistant("you must be a nurse"),
        assistant("A B-tree keeps its keys sorted, so a lookup takes logarithmic time."),
    ],
)
def test_what_states_nothing_lasting_gives_no_fact(chat, message):
    assert chat.say(message).text("all") == ""


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("I keep my notes in ~/.config/app/notes.md.", "User keeps their notes in ~/.config/app/notes.md."),
        ("My blood type is A-.", "User's blood type is A-."),
        ("My golf handicap is -3.", "User's golf handicap is -3."),
        ("we got a puppy!!! cockapoo, called Biscuit", "puppy!!! cockapoo, called Biscuit"),
        ("dad uses a wheelchair so the place needs step free access", '"dad uses a wheelchair'),
        ("家里一对双胞胎，刚上小学", "一对双胞胎，刚上小学"),
        ("Ich wohne seit drei Jahren in Leipzig.", 'User said: "Ich wohne seit drei Jahren in Leipzig"'),
        ("I ran a 10k last Saturday", "last Saturday (2026-02-07)"),
        ("signed up for the manchester half on may 31!!", "(2026-05-31)"),
    ],
)
def test_a_fact_is_true_to_the_words(chat, message, words):
    assert words in chat.say(message).text()


@pytest.mark.parametrize(
    ("message", "word"),
    [
        ("[Mon 2025-03-10 10:00 UTC] I am allergic to kiwi.", "kiwi"),
        ("bea is allergic to amoxicillin", "amoxicillin"),
        ("cant do shellfish, throat closes up", "shellfish"),
        misread("use pnpm here", "pnpm"),
        ("no deploys on fridays", "fridays"),
        ("pls dont call me, email only", "email only"),
        ("mi hijo es alérgico al huevo", "huevo"),
        ("娘はそばアレルギーです", "そば"),
    ],
)
def test_rules_and_allergies_reach_the_persona(chat, message, word):
    chat.say({"content": message, "name": "Jo"})
    assert [fact.kind for fact in chat.facts() if word in fact.text] == ["constraint"]
    assert word in chat.persona()


UPGRADED = assistant("You're now on Business with 40 seats, billed annually.")


@pytest.mark.parametrize(
    ("messages", "ended"),
    [
        (["I live in Lyon", "I moved to Porto"], "Lyon"),
        (["I work at Google.", "I left Google and joined Stripe."], "works at Google"),
        (["Ich wohne in Köln.", "Ich bin nach Hamburg gezogen."], "Köln"),
    ],
)
def test_a_change_ends_the_earlier_fact(chat, messages, ended):
    assert ended in chat.say(*messages).text("superseded")
    assert ended not in chat.text()


@pytest.mark.parametrize(
    ("messages", "ended"),
    [
        (["I love steak", "I no longer eat meat"], "steak"),
        (["gp put me on 50mcg levothyroxine", "bloods came back, dose is going up to 75"], "50mcg"),
        (["swimming tuesdays at 4", "swimming moved to thursdays 5pm"], "tuesdays"),
        misread(["we pay monthly by card", "ok go ahead with the upgrade", UPGRADED], "monthly"),
        ([assistant("I'll email you the invoice by Friday."), assistant("I've emailed you the invoice.")], "Friday"),
    ],
)
def test_a_change_that_the_judge_is_less_sure_of_is_at_least_linked(chat, messages, ended):
    assert ended in chat.say(*messages).doubted()


@pytest.mark.parametrize(
    "messages",
    [
        ["We deploy to Heroku.", "I cancelled the deploy because CI was red"],
        ["I wear glasses.", "I lost my glasses"],
        ["I live in Porto", "I might move to Oslo"],
        ["我对虾过敏。", "我对蟹过敏。"],
        [
            "I play chess on Mondays.",
            "My sister plays chess on Fridays.",
            "I also swim.",
            "I like tea.",
            "I like coffee.",
        ],
    ],
)
def test_a_look_alike_ends_nothing(chat, messages):
    chat.say(*messages)
    assert chat.facts() and chat.text("superseded") == ""


def test_one_of_two_things_in_a_sentence_ends_alone(chat):
    chat.say("we use okta for sso and snowflake as the warehouse", "we ripped out okta, on entra id now")
    assert "okta for sso" in chat.text("superseded") and "snowflake" in chat.text()


@pytest.mark.parametrize(
    ("later", "ends"),
    [("we're on the Business plan now", True), ("we want to go up to Business before renewal", False)],
)
def test_a_colleague_changes_what_the_account_is_on(chat, later, ends):
    chat.say({"content": "we're on the Team plan", "name": "Ana"}, {"content": later, "name": "Bo"})
    assert ("Team" in chat.doubted()) == ends


def test_a_colleague_does_not_move_anothers_home(chat):
    chat.say({"content": "we live in Lyon", "name": "Ana"}, {"content": "we moved to Porto", "name": "Bo"})
    assert "Lyon" in chat.text()


def test_a_temporary_state_is_over_when_its_time_is(chat):
    chat.say({"content": "I'm vegan this week.", "at": datetime.now(UTC) - timedelta(days=30)})
    assert "vegan" in chat.text("superseded") and not chat.facts()


def test_a_past_home_does_not_replace_the_present_one(chat):
    chat.say("I live in Porto.", "I lived in Berlin from 2018 to 2021.")
    assert "Porto" in chat.text()
    then = chat.memory.recall("Where did I live?", user_id=chat.user, as_of=datetime(2020, 6, 1, tzinfo=UTC))
    assert "Berlin" in then.context and "Porto" not in then.context


def test_forgetting_one_fact_of_a_sentence_leaves_the_other(chat):
    [vet] = [fact for fact in chat.say("My aunt, who is a vet, lives in Oslo.").facts() if "vet" in fact.text]
    chat.memory.forget(memory_id=vet.id, user_id=chat.user)
    assert "Oslo" in chat.text() and "vet" not in chat.text()


def test_an_answer_takes_its_question_along_and_goes_with_it(chat):
    [fact] = chat.say(assistant("Which city do you live in?"), "Tromsø").facts()
    assert fact.text == 'User replied to "Which city do you live in?": "Tromsø"'
    chat.memory.forget(memory_id=fact.sources[0].turn_id, user_id=chat.user)
    assert not chat.facts("all")


def test_the_assistants_promise_is_a_task_and_its_finding_stays_out_of_the_persona(chat):
    chat.say("I live in Oslo.", assistant("I've refunded the duplicate charge. I'll send the credit note tomorrow."))
    assert {fact.kind for fact in chat.facts()} == {"statement", "finding", "task"}
    assert "refund" not in chat.persona()


def test_the_graph_ties_a_role_to_its_name(chat):
    chat.say("My sister Ana is a nurse.", "My sister lives in Oslo.")
    found = {
        (each.subject, each.predicate, each.object) for each in chat.memory.graph("ana", user_id=chat.user).relations
    }
    assert found == {("User", "has_sister", "Ana"), ("Ana", "works_as", "nurse"), ("Ana", "lives_in", "Oslo")}


def test_a_note_is_read_as_it_is_and_a_later_turn_ends_it(chat):
    chat.memory.write("User lives in Lyon.", user_id=chat.user, at=START - timedelta(days=9))
    assert chat.say("I moved to Porto").text("superseded") == "User lives in Lyon."
