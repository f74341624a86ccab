"""What the ledger and the jobs keep in the store."""

import sqlite3
from contextlib import closing

import pytest

from stratamem import Memory
from stratamem._store import sessions
from tests.support.helpers import listed, said

SETTINGS = {"embedding": {"enabled": False}, "pipeline": {"workers": 0, "close_seconds": 0}}


@pytest.fixture
def stored(tmp_path):
    with Memory(tmp_path, settings=SETTINGS) as memory:
        yield memory


def rows(folder, table):
    with closing(sqlite3.connect(next(folder.glob("*.db")))) as connection:
        return [str(row) for row in connection.execute(f"SELECT * FROM {table}")]


def test_a_job_does_not_grow_with_the_transcript(stored, tmp_path):
    chat = [f"line {number}" for number in range(60)]
    for end in range(1, 61):
        assert len(stored.add(chat[:end], user_id="ana", mode="transcript", idempotency_key=str(end)).turn_ids) == end
    sizes = list(map(len, rows(tmp_path, "jobs")))
    assert max(sizes) < min(sizes) + 50


def test_an_erased_user_leaves_no_readable_ids_in_the_ledger(stored, tmp_path):
    stored.add([said("one", id="clinic-1"), said("two", id="clinic-2")], user_id="ana", session_id="clinic")
    stored.write("three", user_id="ana", id="clinic-note")
    stored.delete(listed(stored, "turn")[0].id, user_id="ana")
    stored.forget(user_id="ana", everything=True)
    assert ["clinic" in row for row in rows(tmp_path, "erasures")] == [False] * 3


def test_fingerprints_of_the_exact_text_still_count(stored, monkeypatch):
    chat = [said("Hello\n\nthere"), said("I have\ngout", id="m2"), said("Good  bye", id="m3"), said("And\nthen")]
    with monkeypatch.context() as earlier:
        earlier.setattr(sessions, "canonical", lambda text: text)
        stored.add(chat, user_id="ana")
        stored.delete(listed(stored, "turn")[1].id, user_id="ana")
    stored.delete(listed(stored, "turn")[2].id, user_id="ana")
    for respace in (str, lambda text: text.replace("\n", "\r\n") + "\n"):
        again = [{**message, "content": respace(message["content"])} for message in chat]
        assert stored.add(again, user_id="ana", mode="transcript").stored == 0
        assert stored.add(again[1:3], user_id="ana").stored == 0
    assert (
        stored.add(
            [said("Hello there"), said("Good bye", id="m3"), said("And then")], user_id="ana", mode="transcript"
        ).stored
        == 0
    )
