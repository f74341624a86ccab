"""The plugin inside the real OpenClaw. One gateway serves every test, since it takes half a minute to start."""

import json
import socket

import pytest

from scripts.node_tools import INTEGRATIONS
from stratamem import Memory
from tests.support.helpers import eventually, listed, texts
from tests.support.openclaw import OpenClaw
from tests.support.scripted_model import REPLY, scripted_model
from tests.support.telegram import telegram

# The first test may also install Node and OpenClaw.
pytestmark = pytest.mark.timeout(900)
# The longest that the plugin allows, so that a busy machine is not taken for a slow memory.
PATIENT = {"timeout": 60}
SESAME = "User is allergic to sesame."


@pytest.fixture(scope="module")
def claw(tmp_path_factory):
    with scripted_model() as model, telegram() as chats:
        claw = OpenClaw(tmp_path_factory.mktemp("openclaw"), model, chats)
        # The two flags answer the questions that a terminal would ask.
        claw.run("plugins", "install", "--link", INTEGRATIONS / "openclaw", "--force", "--accept-capabilities")
        with claw.config() as config:
            config["plugins"]["entries"]["stratamem"]["hooks"] = {"allowConversationAccess": True}
            config["session"] = {"dmScope": "per-channel-peer"}
        try:
            yield claw
        finally:
            claw.stop()
        assert claw.outside_calls() == []


@pytest.fixture
def own(claw):
    """The folder of the plugin's own server."""
    claw.configure(**PATIENT)
    folder = claw.home / "state" / "stratamem"
    eventually((folder / "openclaw.key").exists)
    with Memory(folder, settings={"pipeline": {"workers": 0}}) as memory:
        yield memory


@pytest.fixture
def remote(server, key):
    with Memory.connect(server.url, key) as memory:
        yield memory


def call(tool, **arguments):
    return f"CALL {tool} {json.dumps(arguments)}"


def learnt(memory, word, user_id):
    eventually(lambda: any(word in fact for fact in texts(memory, "fact", user_id)))


def test_a_fact_said_in_one_conversation_comes_back_in_the_next_and_is_not_captured_again(claw, own):
    assert claw.say("I am allergic to sesame.").recalled == ""
    learnt(own, "sesame", "owner")
    assert SESAME in claw.say("What should I cook tonight?").recalled
    eventually(lambda: len(texts(own, "turn", "owner")) >= 4)
    assert sorted(texts(own, "turn", "owner")) == [
        "I am allergic to sesame.",
        REPLY,
        REPLY,
        "What should I cook tonight?",
    ]
    assert len({turn.session_id for turn in listed(own, "turn", "owner")}) == 2


def test_the_model_can_call_both_search_tools_and_their_results_are_not_captured(claw, own):
    claw.say("I live in Porto.", "ana")
    learnt(own, "Porto", "api:ana")
    calls = [call("memory_search", query="Where do I live?"), call("conversation_search", query="live")]
    assert "User lives in Porto." in claw.say(calls[0], "ana").result
    assert "I live in Porto." in claw.say(calls[1], "ana").result
    eventually(lambda: calls[1] in texts(own, "turn", "api:ana"))
    assert set(texts(own, "turn", "api:ana")) == {"I live in Porto.", REPLY, *calls}


def test_the_model_cannot_choose_a_user(claw, own):
    claw.say("I live in Tromsø.", "bea")
    learnt(own, "Tromsø", "api:bea")
    turn = claw.say(call("memory_search", query="Where do I live?", user_id="api:bea"), "cy")
    assert "must not have additional properties" in turn.result
    assert "Tromsø" not in turn.prompt


def test_a_channels_senders_are_kept_apart_and_so_are_their_groups(claw, own):
    search = call("conversation_search", query="allergic")
    claw.message(11, "I am allergic to peanuts.")
    learnt(own, "peanuts", "telegram:11")
    mine = claw.message(11, search)
    assert "User is allergic to peanuts." in mine.recalled
    assert "I am allergic to peanuts." in mine.result
    for other in (claw.message(22, search), claw.message(11, search, group=-5)):
        assert other.result == "No earlier message matches."
        assert "peanuts" not in other.prompt
    claw.message(22, "I keep bees.", group=-5)
    assert set(eventually(lambda: texts(own, "turn", "telegram#-5:22"))) == {"I keep bees.", REPLY}
    assert set(texts(own, "turn", "telegram#-5:11")) == {search, REPLY}


def test_it_works_against_a_url_and_under_another_name(claw, server, key, remote):
    claw.configure(url=server.url, apiKey=key, users={"owner": "ana"}, **PATIENT)
    claw.say("I am allergic to sesame.")
    learnt(remote, "sesame", "ana")
    turn = claw.say(call("memory_search", query="allergies"))
    assert SESAME in turn.recalled
    assert SESAME in turn.result
    assert key not in claw.log()


def test_recall_and_capture_can_each_be_turned_off(claw, server, key, remote):
    remote.add("I am allergic to sesame.", user_id="owner", wait=True)
    claw.configure(url=server.url, apiKey=key, capture=False, **PATIENT)
    assert SESAME in claw.say("This is only a trial.").recalled
    claw.configure(url=server.url, apiKey=key, recall=False, **PATIENT)
    assert "sesame" not in claw.say("What should I cook tonight?").prompt
    eventually(lambda: "What should I cook tonight?" in texts(remote, "turn", "owner"))
    assert "This is only a trial." not in texts(remote, "turn", "owner")


def test_the_agent_goes_on_and_logs_why_when_memory_is_slow(claw):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        claw.configure(url=f"http://127.0.0.1:{silent.getsockname()[1]}", apiKey="any", timeout=0.2)
        assert "Go on without it." in claw.say(call("memory_search", query="allergies")).result
        for given_up in ("going on without recall", "going on without memory_search", "capture will be tried again"):
            line = f"stratamem: {given_up}: no answer in 0.2 s"
            eventually(lambda line=line: line in claw.log())


def test_a_turn_said_while_memory_is_down_is_flushed_when_the_gateway_stops(claw, server, key, remote):
    claw.configure(url=server.url, apiKey=key, **PATIENT)
    server.kill()
    try:
        assert claw.say("I keep bees.").recalled == ""
        for given_up in ("going on without recall", "capture will be tried again"):
            line = f"stratamem: {given_up}: cannot reach {server.url}: connect ECONNREFUSED"
            eventually(lambda line=line: line in claw.log())
    finally:
        server.start()
    claw.stop()
    assert sorted(texts(remote, "turn", "owner")) == ["I keep bees.", REPLY]
