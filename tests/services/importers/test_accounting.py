"""Each record that an import reads is stored, already there, or left out with a reason."""

import json

import pytest

from stratamem import Memory
from stratamem_services.cli.imports import import_file
from stratamem_services.cli.options import MemoryOptions
from tests.support.import_samples import (
    chatgpt,
    chatgpt_chat,
    claude,
    claude_message,
    imported,
    lines,
    mem0,
    node,
    record,
    tencent_message,
    texts,
    zipped,
)

SECRET, HIDDEN = "asked not to be remembered", "hidden, empty or from tools"
WORDS = ["I keep bees.", "Off the record, I have epilepsy.", "Classified: the plan.", "", "I sail."]
FATES = {SECRET: 1, "excluded by settings": 1, HIDDEN: 1}
STAMP = "[14/03/25, 9:30:00\u202fAM] "


def locomo(name, words):
    turns = [{"speaker": "Ivo", "dia_id": f"D1:{n}", "text": word} for n, word in enumerate(words)]
    return {"sample_id": name, "conversation": {"session_1": turns, "session_1_date_time": "1:00 pm on 9 May, 2023"}}


# Each has the five WORDS, and then what only its format leaves out.
FILES = {
    "transcript": ("A chat\n" + "".join(f"Ana: {word}\n" for word in WORDS), {"title lines": 1}),
    "ios": (
        f"{STAMP}Trip: \u200eMessages and calls are end-to-end encrypted.\n"
        + "".join(f"{STAMP}\u202a+44 7700 900123\u202c: {word}\n" for word in WORDS),
        {"system notices": 1},
    ),
    "android": (
        "".join(f"14/03/2025, 09:30 - {line}\n" for line in ("Bo left", *(f"Ana: {word}" for word in WORDS))),
        {"system notices": 1},
    ),
    "table": (
        "Chats\nid,text\n" + "".join(f'{n},"{word}"\n' for n, word in enumerate(WORDS)) + "4,I sail.\n",
        {"title lines": 1, "repeated in the file": 1},
    ),
    "json": ([*WORDS, {"type": "reasoning"}], {HIDDEN: 2}),
    "chatgpt": (
        [
            chatgpt_chat(*WORDS),
            {**chatgpt_chat("I owe money.", "A lot.", name="c2"), "is_do_not_remember": True},
            chatgpt(node("a", "root", "user", "Old"), node("b", "root", "tool", "New"), name="c3"),
        ],
        {SECRET: 3, "on other branches": 1, HIDDEN: 2},
    ),
    "claude": ([claude(*(claude_message(str(n), "human", word, n) for n, word in enumerate(WORDS)))], {}),
    "tencent": (
        zipped({"conversations/1.jsonl": lines(*(tencent_message(str(n), w, n) for n, w in enumerate(WORDS)))}),
        {},
    ),
    "locomo": ([locomo("one", WORDS), locomo("two", "ab")], {"of other samples": 2}),
}


@pytest.fixture(scope="module")
def strict():
    settings = {"capture": {"exclude_patterns": ["^Classified"]}, "embedding": {"enabled": False}}
    with Memory(settings={**settings, "pipeline": {"close_seconds": 0}}) as opened:
        yield opened


def fates(summary):
    stored = summary["stored"] + summary["notes_stored"]
    assert summary["read"] == stored + summary["already_there"] + sum(summary["left_out"].values())
    return stored, summary["already_there"], summary["left_out"]


@pytest.mark.parametrize("name", FILES)
def test_every_message_is_accounted_for(strict, someone, name):
    (file, own), choices = FILES[name], {"sample": "one"} if name == "locomo" else {}
    assert fates(imported(strict, someone, file, **choices)) == (2, 0, FATES | own)
    assert texts(strict, someone, "turn") == ["I keep bees.", "I sail."]
    strict.delete(next(iter(strict.memories(user_id=someone, layer="turn"))).id, user_id=someone)
    assert fates(imported(strict, someone, file, **choices)) == (0, 1, FATES | own | {"forgotten earlier": 1})


def test_every_memory_is_accounted_for(memory, someone):
    export = {
        "results": [
            mem0("1", "Sails"),
            mem0("1", "Sails"),
            mem0("2", " "),
            mem0("3", "Ran", expiration_date="2020-01-01"),
        ],
        "memories": [mem0("4", "Knits"), record("5", "Keeps bees", 1), mem0("6", "Swam", state="deleted")],
    }
    own = {"repeated in the file": 1, HIDDEN: 1, "expired": 1, "replaced or deleted at the source": 1}
    assert fates(imported(memory, someone, export)) == (3, 0, own)
    memory.delete(
        next(f.id for f in memory.memories(user_id=someone, layer="fact") if f.text == "Sails"), user_id=someone
    )
    imported(memory, someone, [mem0("4", "Knits socks", updated_at="2026-01-01")])
    own |= {"forgotten earlier": 1, "replaced or deleted at the source": 2}
    assert fates(imported(memory, someone, export)) == (0, 1, own)


def test_a_reply_that_repeats_a_secret_stays_out_when_it_opens_the_next_batch(memory, someone):
    file = [*["ok"] * 499, WORDS[1], {"role": "assistant", "content": "Epilepsy is common."}]
    assert fates(imported(memory, someone, file)) == (499, 0, {SECRET: 2})


def test_the_report_adds_up_even_if_nothing_is_stored(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("STRATAMEM_EMBEDDING__ENABLED", "false")
    (file := tmp_path / "file").write_text(json.dumps([{**chatgpt_chat("a", "b"), "is_do_not_remember": True}]))
    import_file(MemoryOptions(str(tmp_path / "store")), file, "ana")
    assert f"Read 2 records: stored 0, left out 2.\nLeft out: 2 {SECRET}." in capsys.readouterr().out
