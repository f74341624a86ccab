"""What was stored while redaction spared nothing is still known when it is sent again."""

from contextlib import contextmanager

import pytest

from stratamem import ConflictError
from stratamem._guard.secrets import redact_broadly
from stratamem._pipeline.capture import filters
from tests.support.helpers import said, texts

TEXT = "My IBAN is DE57 5559 9844 5019 1969 03 and my password is Wr3nmarsh!9"
BROAD = "My IBAN is DE57 [redacted card] 03 and my password is [redacted password]"


@contextmanager
def sparing_nothing():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(filters, "redact", redact_broadly)
        patch.setattr(filters, "redact_answer", lambda text, _: redact_broadly(text))
        yield


@pytest.mark.parametrize(
    "sent",
    [
        {"messages": [said(TEXT, id="m1")]},
        {"messages": [said(TEXT)], "idempotency_key": "k"},
        {"messages": [said(TEXT)], "mode": "transcript"},
    ],
    ids=["id", "key", "transcript"],
)
def test_a_message_is_neither_repeated_nor_refused_nor_brought_back(open_memory, sent):
    memory = open_memory()
    with sparing_nothing():
        [turn_id] = memory.add(**sent, user_id="ana").turn_ids
    assert memory.add(**sent, user_id="ana").turn_ids == [turn_id]
    assert texts(memory, "turn") == [BROAD]
    memory.delete(turn_id, user_id="ana")
    memory.add(**sent, user_id="ana")
    assert texts(memory, "turn") == []


@pytest.mark.parametrize("named", [{"idempotency_key": "k"}, {"id": "bank"}], ids=["key", "id"])
def test_a_note_is_neither_repeated_nor_refused(open_memory, named):
    memory = open_memory()
    with sparing_nothing():
        note = memory.write(TEXT, user_id="ana", **named)
    assert memory.write(TEXT, user_id="ana", **named).id == note.id
    assert texts(memory, "fact") == [BROAD]


def test_a_forgotten_note_stays_out(open_memory):
    memory = open_memory()
    with sparing_nothing():
        memory.delete(memory.write(TEXT, user_id="ana", idempotency_key="k").id, user_id="ana")
    with pytest.raises(ConflictError, match="forgotten"):
        memory.write(TEXT, user_id="ana", idempotency_key="k")


def test_a_key_that_is_used_again_for_another_iban_is_a_conflict(open_memory):
    memory = open_memory()
    memory.add(TEXT, user_id="ana", idempotency_key="k")
    with pytest.raises(ConflictError):
        memory.add(TEXT.replace("5559 9844 5019 1969", "4111 1111 1111 1111"), user_id="ana", idempotency_key="k")
