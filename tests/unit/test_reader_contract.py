"""What the engine relies on in every `Extractor`, `Judge` and `Reader`."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from stratamem._llm.judge import LlmJudge
from stratamem._pipeline.reader import load_reader
from stratamem._schemas.claims import FIRST_READER, Claim
from stratamem._schemas.reader import Utterance
from tests.support.scripted_reader import ScriptedReader

EARLY, LATE = datetime(2024, 1, 5, tzinfo=UTC), datetime(2025, 1, 5, tzinfo=UTC)
TALK = "Good morning! I live in Lyon. I am allergic to sesame. What should I cook?"
READERS = {"built-in": load_reader(), "scripted": ScriptedReader()}


@pytest.fixture(params=READERS)
def reader(request):
    return READERS[request.param]


def claim_of(reader, text, at=EARLY):
    [(_, claim)] = reader.extract({1: Utterance(text, at)})
    return claim


def test_claims_come_in_order_and_quote_their_turns(reader):
    turns = {3: Utterance(TALK, EARLY, "Ana"), 5: Utterance("Thanks!", EARLY), 8: Utterance("I keep bees.", LATE)}
    found = reader.extract(turns)
    assert [(key, claim.section) for key, claim in found[:2]] == [(3, "identity"), (3, "constraints")]
    assert [(key, claim.text.split()[0]) for key, claim in found] == [(3, "Ana"), (3, "Ana"), (8, "User")]
    for key, claim in found:
        assert claim.quote and claim.quote in turns[key].text
        assert (claim.speaker, claim.said_at) == (turns[key].speaker, turns[key].at)


def test_a_turn_read_in_parts_gives_the_same_claims(reader):
    turn = Utterance(f"{TALK} " * 3, EARLY)
    parts = [reader.extract({1: replace(turn, sentences=[span])}) for span in reader.own_sentences(turn.text)]
    assert max(map(len, parts)) == 1
    merged = reader.merge_parts(reader.open(claim.body()) for part in parts for _, claim in part)
    assert [claim.text for claim in merged] == list(dict.fromkeys(c.text for _, c in reader.extract({1: turn})))


@pytest.mark.parametrize("text", ["User lives in Lyon.", "zxq", "Stand-up is at nine. Bring cake!"])
def test_a_note_keeps_its_text_and_its_chosen_kind(reader, text):
    claim = reader.parse_statement(text, kind="decision", speaker=None, at=EARLY)
    assert (claim.text, claim.kind) == (text, "decision")


def test_a_stored_claim_keeps_its_payload_through_code_that_knows_only_the_core(reader):
    claim = claim_of(reader, "I live in Lyon.")
    stored = json.loads(json.dumps(Claim.model_validate(claim.body()).body()))
    assert reader.open(stored) == claim
    for each in (reader.open(stored), Claim.model_validate(stored)):
        attribute = reader.attribute(each)
        assert (attribute.subject, attribute.name, attribute.single_valued) == ("user", "home", True)


def test_another_readers_payload_is_kept_and_never_opened(reader):
    own = claim_of(reader, "I live in Lyon.")
    body = {**own.body(), "reader": "another-1", "frame": ["of another shape"]}
    foreign = reader.open(body)
    assert (foreign.body(), reader.attribute(foreign)) == (body, None)
    assert reader.overlap(own, foreign) == "same"
    assert reader.supersedes(claim_of(reader, "I keep bees.", LATE), foreign) is None


def test_a_claim_that_names_no_reader_is_the_first_readers():
    body = claim_of(READERS["built-in"], "I live in Lyon.").body()
    del body["reader"]
    assert Claim.model_validate(body).reader == FIRST_READER
    assert READERS["built-in"].attribute(READERS["built-in"].open(body)).name == "home"


@pytest.mark.parametrize("by", ["reader", "llm", "llm with no verdict"])
@pytest.mark.parametrize(
    ("text", "verdict"), [("I live in Lyon.", "same"), ("I live in Porto.", "conflict"), ("I keep bees.", "apart")]
)
def test_a_judge_tells_a_repeat_from_a_change_and_from_another_matter(reader, by, text, verdict):
    old, new = claim_of(reader, "I live in Lyon."), claim_of(reader, text, LATE)
    judge = {"reader": reader, "llm": LlmJudge([(old, verdict)], None)}.get(by, LlmJudge([], reader))
    reason = judge.supersedes(new, old)
    assert (judge.overlap(new, old), bool(reason)) == ("same" if verdict == "same" else None, verdict == "conflict")
    assert verdict == "apart" or set(new.cues) & set(old.cues)
    assert not any(place in (reason or "") for place in ("Lyon", "Porto"))


def test_a_scene_is_named_from_its_facts_alone_and_unlike_any_other(reader):
    claim = claim_of(reader, "I keep bees.")
    text = claim.text
    line = {"text": text, "speaker": None, "gist": reader.describe(claim)}
    assert line["gist"]["themes"] and {*line["gist"]["themes"], *reader.themes(text)} <= reader.areas.keys()
    first = reader.scene_title([line], "Quillfern", [], False)
    assert len({"Quillfern", first, reader.scene_title([line], first, [first], False)}) == 3
    assert "2024-01-05" in reader.scene_summary([line], "2024-01-05", "2024-01-05")


def test_a_session_summary_has_what_was_told(reader):
    claims = [claim for _, claim in reader.extract({1: Utterance(TALK, EARLY)})]
    assert "sesame" in reader.session_summary(claims, [(None, TALK)])
