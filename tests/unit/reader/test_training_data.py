import random
from pathlib import Path

import pytest

from benchmarks.reader import sets
from training import corpus
from training.markup import conversations, parse


def test_marks_come_off_and_leave_their_places():
    message = parse("so {{work data we|<<we use>> [[okta|technology uses]]}} and {{work data we join|snowflake}}.")
    assert message.text == "so we use okta and snowflake."
    assert [message.words(fact) for fact in message.facts] == ["we use okta", "we use snowflake"]
    [mention] = message.mentions
    assert (message.text[slice(*mention.span)], mention.type, mention.predicate) == ("okta", "technology", "uses")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("U: {{who home|I live in Oslo", "not closed"),
        ("U: {{who planet|I live in Oslo}}", "not a class, a topic and flags"),
        ("U: {{fact pets join|two cats}}", "no anchor"),
        ("U: {{fact family|my [[aunt|role]] sings}}", "not a type and a predicate"),
        ("A: {{pref music|I love jazz}}", "only tasks and findings"),
        ("U: {{who home answer|Oslo}}", "no message of another speaker"),
    ],
)
def test_a_wrong_mark_is_named_with_its_line(tmp_path: Path, line, cause):
    (tmp_path / "chats.txt").write_text(f"# en\n{line}\n")
    with pytest.raises(ValueError, match=f"chats.txt:2: .*{cause}"):
        conversations(tmp_path / "chats.txt")


def test_the_data_parses_and_holds_no_long_test_message():
    taught = {message.text for message in corpus.messages(None)}
    taught |= {text for pair in corpus.pairs(random.Random(0)) for text, _ in pair[:2]}
    tested = {item.message for item in sets.typed("test")} | {text for row in sets.updates("test") for text in row[2:]}
    assert len(taught) > 30_000
    # Two writers may hit on one short message, such as "thanks!".
    assert not {text for text in taught & tested if len(text) > 60}
