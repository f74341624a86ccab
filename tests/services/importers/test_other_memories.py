"""Mem0's and TencentDB Agent Memory's memories, which become notes."""

import sqlite3
from contextlib import closing

import pytest

from stratamem import InvalidInputError
from tests.support.import_samples import (
    T0,
    day,
    folder_of,
    imported,
    lines,
    mem0,
    read,
    record,
    tencent_message,
    texts,
    zipped,
)

LYON, PORTO = record("m1", "Rents a flat in Lyon", 1), record("m2", "Rents a flat in Porto", 2, 1, 2)
BEES = record("m3", "Keeps bees", 1, createdAt="2026-03-01T08:00:00.250Z")


def current(content, **choices):
    return [note.text for note in read(content, **choices).notes.current]


def with_database(folder, **records):
    with closing(sqlite3.connect(folder / "vectors.db")) as database, database:
        database.execute("CREATE TABLE l1_records (record_id TEXT PRIMARY KEY, content TEXT NOT NULL)")
        database.executemany("INSERT INTO l1_records VALUES (?, ?)", records.items())
    return folder


def test_a_mem0_memory_becomes_a_note_with_its_time_and_labels(memory, someone):
    more = {"categories": ["health"], "metadata": {"app": "diary"}, "run_id": "r1", "agent_id": "coach"}
    export = {"results": [mem0("1", "User is allergic to sesame", expiration_date="2999-01-01", **more)]}
    assert [imported(memory, someone, export)["notes_stored"] for _ in range(2)] == [1, 0]
    (note,) = memory.memories(user_id=someone, layer="fact")
    assert (note.kind, note.at.isoformat()) == ("note", "2025-03-14T02:30:00.123456-07:00")
    assert (note.tags, note.metadata["app"], note.session_id, note.agent_id) == (["health"], "diary", "r1", "coach")
    assert note.expires_at.isoformat() == "2999-01-02T00:00:00+00:00"
    assert texts(memory, someone, "turn") == []
    assert "sesame" in memory.persona(user_id=someone).text


def test_mem0s_shapes_all_give_the_memories_that_stand():
    one = mem0("1", "Keeps bees")
    states = [
        {"id": state, "content": text, "state": state} for state, text in (("active", "Keeps bees"), ("deleted", "x"))
    ]
    for export in (
        [one, mem0("2", "Is away", expiration_date="2020-01-01")],
        lines(one, one, mem0("2", "")),
        [{"count": 1, "results": [one]}, {"count": 1, "results": []}],
        [{"id": "1", "memory": "Keeps bees", "createdAt": one["created_at"], "userId": "ana", "role": "user"}],
        zipped({"memories.json": {"user": {}, "memories": states}, "memories.jsonl.gz": b""}),
        "ID;Memory;Created At\n1;Keeps bees;14/03/2025\n",
    ):
        assert current(export) == ["Keeps bees"]


def test_a_memory_that_mem0_has_changed_takes_the_place_of_its_earlier_text(memory, someone):
    before, after = [mem0("1", "Drives a van")], [mem0("1", "Drives a bus", updated_at="2025-06-01T00:00:00Z")]
    for export in (before, after, before, after):
        imported(memory, someone, export)
    assert texts(memory, someone, "fact") == ["Drives a bus"]
    memory.forget(user_id=someone, everything=True)
    assert [imported(memory, someone, export)["notes_stored"] for export in (before, after)] == [0, 0]


@pytest.mark.parametrize("forgotten_after", [0, 1, 2])
def test_a_forgotten_note_stays_out_through_merges(memory, someone, forgotten_after):
    users, export = [f"{someone}-{number}" for number in range(3)], [mem0("1", "Keeps bees"), mem0("2", "Sails")]
    imported(memory, users[0], export)
    for number, user in enumerate(users):
        if number:
            memory.merge(user_id=users[number - 1], into=user, wait=True)
        if number == forgotten_after:
            bees = next(note for note in memory.memories(user_id=user, layer="fact") if "bees" in note.text)
            memory.delete(bees.id, user_id=user)
    assert imported(memory, users[2], export)["notes_stored"] == 0
    assert texts(memory, users[2], "fact") == ["Sails"]


def test_a_forgotten_note_stays_out_and_an_edited_one_stays_edited(memory, someone):
    imported(memory, someone, [mem0("1", "Keeps bees"), mem0("2", "Sails")])
    bees, sails = memory.memories(user_id=someone, layer="fact")
    memory.delete(bees.id, user_id=someone)
    memory.update(sails.id, user_id=someone, text="Rows")
    relabelled = mem0("1", "Keeps bees", categories=["hobbies"], updated_at="2025-06-01T00:00:00Z")
    assert imported(memory, someone, [relabelled, mem0("2", "Sails"), mem0("3", "Knits")])["notes_stored"] == 1
    assert texts(memory, someone, "fact") == ["Rows", "Knits"]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([LYON, PORTO], ["m2"]),
        ([LYON, record("m2", "Moved away", 2, 1)], ["m2"]),
        ([LYON, PORTO, record("m4", "Owns a house", 3, 1, 3)], ["m4"]),
        ([LYON, record("m4", "Sails", 2), record("m5", "Sails from Lyon", 3, 1, 2, 3)], ["m5"]),
        ([LYON, BEES], ["m1", "m3"]),
        ([LYON, BEES, PORTO], ["m3", "m2"]),
        ([LYON, BEES, record("m4", "Keeps bees and rents a flat in Lyon", 2, 1, 2)], ["m4"]),
        ([record("m1", "Keeps bees", 2, 1), record("m2", "Keeps hens", 3, 1)], ["m1", "m2"]),
        ([record("m1", "Keeps bees", 2, 1), record("m2", "Keeps hens", 4, 1, 3)], ["m2"]),
        ([{**LYON, "userId": "a"}, {**PORTO, "userId": "b"}], ["m1", "m2"]),
    ],
    ids=lambda _: "",
)
def test_a_record_that_a_later_one_carries_on_is_not_current(records, expected):
    by_id = {each["id"]: each["content"] for each in records}
    assert current(lines(*records), all_users=True) == [by_id[key] for key in expected]


def test_the_last_line_under_an_id_is_the_current_one():
    assert current(lines(LYON, {**LYON, "content": "Owns a house", "updatedAt": day(5)})) == ["Owns a house"]


def test_tencents_own_database_decides_which_records_stand(tmp_path):
    untraceable = record("m2", "Moved to Porto", 2)
    folder = folder_of(tmp_path, {"records/2026-03-01.jsonl": lines(LYON, BEES, untraceable)})
    assert "vectors.db" in read(folder).warnings[0]
    with_database(folder, m2="Moved to Porto", m3="Keeps two hives")
    packed = zipped({f"tdai/{file.relative_to(folder)}": file.read_bytes() for file in folder.rglob("*.*")})
    for source in (folder, folder / "records", packed):
        assert current(source) == ["Keeps two hives", "Moved to Porto"]
    (folder / "vectors.db").write_text("not a database")
    with pytest.raises(InvalidInputError, match=r"^vectors\.db: cannot be read"):
        read(folder)


def test_a_tencent_folder_imported_as_it_grows_keeps_only_current_records(memory, someone, tmp_path):
    first = {
        "conversations/2026-03-01.jsonl": lines(tencent_message("a", "Hi")),
        "records/2026-03-01.jsonl": lines(LYON),
    }
    later = lines(tencent_message("b", "Ok", 1), tencent_message("c", "Anew", 2, sessionId="s2"))
    grown = {
        **first,
        "conversations/2026-03-02.jsonl": later,
        "records/2026-03-02.jsonl": lines(PORTO),
        "persona.md": "",
    }
    old, new = folder_of(tmp_path / "old", first), folder_of(tmp_path / "new", grown)
    summaries = [imported(memory, someone, folder) for folder in (old, new, new, old)]
    counts = [(each["stored"], each["notes_stored"], each["notes_removed"]) for each in summaries]
    assert counts == [(1, 1, 0), (2, 1, 1), (0, 0, 0), (0, 0, 0)]
    assert texts(memory, someone, "fact") == ["Rents a flat in Porto"]
    turns = memory.memories(user_id=someone, layer="turn")
    assert [(turn.session_id, turn.at.timestamp() - T0) for turn in turns] == [
        ("agent:main:s1", 0),
        ("agent:main:s1", 1),
        ("agent:main:s2", 2),
    ]
    assert [imported(memory, f"{someone}-2", folder)["notes_stored"] for folder in (new, old)] == [1, 0]


def test_a_broken_line_is_named_with_its_file(tmp_path):
    folder = folder_of(tmp_path, {"records/2026-03-01.jsonl": lines(LYON) + '{"id": "m2", "cont'})
    with pytest.raises(InvalidInputError, match=r"^records/2026-03-01\.jsonl: line 2"):
        read(folder)
