"""What was forgotten stays out of a file that has grown or was saved again, in this store and in the next."""

import json
import re

import pytest

from tests.support.archives import exported, restore
from tests.support.import_samples import T0, chatgpt_chat, imported, mem0, texts

WORDS = ["Hello there", "the word is quillfern", "yes", "I row", "yes", "Goodbye"]
FILES = {
    "json": lambda words: words,
    "dated json": lambda words: [{"role": "user", "content": word, "at": T0 + n} for n, word in enumerate(words)],
    "json with ids": lambda words: [{"role": "user", "content": word, "id": n} for n, word in enumerate(words)],
    "json with a session": lambda words: {"session_id": "s", "messages": words},
    "chatgpt": lambda words: [chatgpt_chat(*words)],
    "table": lambda words: "role,content\n" + "".join(f"user,{word}\n" for word in words),
    "newest first": lambda words: "date,text\n" + "".join(f"2025-03-14,{word}\n" for word in reversed(words)),
    "transcript": lambda words: "".join(f"Ana: {word}\n" for word in words),
}


def forget(memory, user_id, word):
    (turn,) = [turn for turn in memory.memories(user_id=user_id, layer="turn") if word in turn.text]
    memory.delete(turn.id, user_id=user_id)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("everything", [False, True])
def test_a_longer_shorter_or_respaced_file_brings_nothing_back(memory, someone, name, everything):
    imported(memory, someone, FILES[name](WORDS[:3]))
    if everything:
        memory.forget(user_id=someone, everything=True)
    else:
        forget(memory, someone, "quillfern")
    respaced = [word.replace(" ", " \xa0") for word in WORDS]
    # A table is found by the row that was on top when it first came.
    versions = (WORDS[:4], WORDS[: 3 if name == "newest first" else 2], respaced[:4], WORDS, WORDS)
    assert [imported(memory, someone, FILES[name](words))["stored"] for words in versions] == [1, 0, 0, 2, 0]
    assert "quillfern" not in str(texts(memory, someone, "turn"))


def test_an_older_table_without_the_top_rows_brings_nothing_back(memory, someone):
    table = FILES["newest first"]
    imported(memory, someone, table(WORDS))
    forget(memory, someone, "quillfern")
    files = (WORDS[:4], WORDS[:2], ["I row", "I knit"], ["yes"])
    assert [imported(memory, someone, table(words))["stored"] for words in files] == [0, 0, 2, 1]
    assert "quillfern" not in str(texts(memory, someone, "turn"))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("word", ["Hello", "quillfern", "row"])
def test_an_import_run_again_after_a_move_brings_nothing_back(memory, someone, name, word):
    imported(memory, someone, FILES[name](WORDS[:4]))
    forget(memory, someone, word)
    archive, moved = exported(memory, someone), f"{someone}-moved"
    restore(memory, archive, moved)
    assert exported(memory, moved).splitlines()[1:] == archive.splitlines()[1:]
    assert [imported(memory, moved, FILES[name](WORDS[:count]))["stored"] for count in (4, 6, 6)] == [0, 2, 0]
    assert word not in str(texts(memory, moved, "turn"))


@pytest.mark.parametrize("name", ["dated json", "chatgpt"])
@pytest.mark.parametrize("everything", [False, True])
def test_a_file_that_was_forgotten_whole_stays_out_after_a_move(memory, someone, name, everything):
    imported(memory, someone, FILES[name](WORDS[:4]))
    (session,) = memory.sessions(user_id=someone)
    memory.forget(user_id=someone, **({"everything": True} if everything else {"session_id": session.session_id}))
    restore(memory, archive := exported(memory, someone), moved := f"{someone}-moved")
    assert b"import-" not in archive
    assert [imported(memory, moved, FILES[name](WORDS[:count]))["stored"] for count in (4, 6, 6)] == [0, 2, 0]
    assert texts(memory, moved, "turn") == WORDS[4:]
    later = [{"role": "user", "content": word, "at": T0 + 100 + n} for n, word in enumerate(WORDS)]
    assert imported(memory, moved, later)["stored"] == 6


@pytest.mark.parametrize("name", ["json", "dated json", "table"])
def test_an_archive_is_the_same_whatever_the_forgotten_words_were(memory, someone, name):
    def archive(user_id, secret):
        imported(memory, user_id, FILES[name]([secret, "I keep bees."]))
        forget(memory, user_id, secret)
        lines = exported(memory, user_id).decode().split("\n", 1)[1]
        return re.sub(r'(turn|fact|scene)_[0-9a-f]{20}|"\d{4}-[^"]*"', "", lines)

    assert archive(someone, "hmm quillfern") == archive(f"{someone}-2", "hmm marlspike")


@pytest.mark.parametrize("everything", [False, True])
def test_a_forgotten_note_stays_out_after_a_move_and_its_id_stays_behind(memory, someone, everything):
    export, moved = [mem0("1", "Has gout"), mem0("2", "Sails")], f"{someone}-moved"
    imported(memory, someone, export)
    (note,) = [each for each in memory.memories(user_id=someone, layer="fact") if "gout" in each.text]
    memory.forget(user_id=someone, **({"everything": True} if everything else {"memory_id": note.id}))
    restore(memory, archive := exported(memory, someone), moved)
    assert note.id.encode() not in archive
    assert imported(memory, moved, [*export, mem0("3", "Knits")])["notes_stored"] == 1


def test_conversations_that_open_alike_stay_apart(memory, someone):
    talks = [["Hi", "bees"], ["Hi"], ["Hi", "bees", "kilns"], ["Hi", "goats"]]
    file = "\n".join(json.dumps({"messages": talk}) for talk in talks)
    assert [imported(memory, someone, file)["stored"] for _ in range(2)] == [8, 0]
    assert len(list(memory.sessions(user_id=someone))) == 4


@pytest.mark.parametrize("name", ["json", "table"])
def test_another_files_yes_in_the_same_session_is_another_yes(memory, someone, name):
    files = [FILES[name]([opening, "yes", closing]) for opening, closing in (("Tea?", "Good"), ("Cake?", "Fine"))]
    assert [imported(memory, someone, file, session="log")["stored"] for file in files * 2] == [3, 3, 0, 0]
