import csv
import re
import sys
from datetime import UTC, datetime

import pytest

from benchmarks.answers.readers import read
from stratamem import InvalidInputError
from tests.support import answer_sets as sets


def only(dataset):
    (history,) = dataset.histories
    return history


def seen_by(history, question):
    return [turn.text for turn in history.turns[: question.seen]]


def test_locomo_asks_after_the_last_session_and_never_takes_the_bait_for_the_answer(tmp_path):
    history = only(read("locomo", sets.save(tmp_path / "set.json", sets.locomo())))
    assert [turn.speaker for turn in history.turns] == ["Odile", "Bram", "Odile"]
    assert history.turns[-1].text == "I sold my kayak. [image: a jetty]"
    assert [(q.kind, q.gold, q.rule) for q in history.questions] == [
        ("one turn", ("Pépin",), "fact"),
        ("time", ("2019",), "fact"),
        ("adversarial", (), "unanswerable"),
    ]
    assert {(q.now, q.task) for q in history.questions} == {(datetime(2021, 6, 3, 9, 5, tzinfo=UTC), "chat")}


def test_longmemeval_orders_sessions_by_date_and_hides_which_hold_the_answer(tmp_path):
    first, second = read("longmemeval", sets.save(tmp_path / "set.json", sets.longmemeval())).histories
    assert seen_by(first, first.questions[0]) == ["Hello.", "Hi.", "I tuned the harp today."]
    assert "answer" not in repr(first.turns)
    assert first.questions[0].now == datetime(2022, 3, 14, 8, tzinfo=UTC)
    assert [(q.kind, q.rule) for q in first.questions + second.questions] == [
        ("temporal-reasoning", "time"),
        ("abstention", "unanswerable"),
    ]


def test_halumem_asks_as_each_session_ends_and_tells_only_the_name(tmp_path):
    history = only(read("halumem", sets.save_lines(tmp_path / "set.jsonl", sets.halumem())))
    assert [(q.gold, q.seen, q.now.day) for q in history.questions] == [(("Ghent",), 2, 2), (("Tartu",), 6, 20)]
    assert [turn.speaker for turn in history.turns[:2]] == ["Teo Marsh", None]
    assert "spy" not in repr(history)


def test_halumem_says_when_it_found_no_name(tmp_path):
    users = [sets.halumem()[0] | {"persona_info": info} for info in ("Name:\xa0Teo; Gender: Male", "Unknown")]
    assert read("halumem", sets.save_lines(tmp_path / "set.jsonl", users)).notes[0].startswith("1 users have no name")


@pytest.mark.parametrize("separator", ";\t")
def test_a_csv_file_saved_with_another_separator_is_the_same_data(tmp_path, separator):
    file = sets.personamem(tmp_path)
    before, rows = read("personamem", file), list(csv.reader(file.read_text().splitlines()))
    with file.open("w", newline="") as saved:
        csv.writer(saved, delimiter=separator).writerows(rows)
    assert read("personamem", file) == before


@pytest.mark.parametrize(("end", "turns"), [(0, 0), (3, 2), (4, 2), (5, 3), (-1, 5), (8, 6)])
def test_personamem_cuts_at_an_index_that_counts_the_system_text_it_leaves_out(tmp_path, end, turns):
    sets.personamem(tmp_path, end_index_in_shared_context=end)
    history = only(read("personamem", tmp_path))
    late, early = history.questions
    assert seen_by(history, late) == ["I love pottery.", "Lovely.", "I gave up the oboe.", "I see."]
    assert early.seen == turns
    assert late.options == early.options == tuple(sets.OPTIONS)
    assert "secretive" not in repr(history)


def test_packaged_personamem_is_cut_where_no_later_turn_can_leak_and_says_so(tmp_path):
    dataset = read("personamem", sets.packaged_personamem(tmp_path))
    history = only(dataset)
    said, new = history.questions
    assert (said.text, said.options, said.gold) == ("I have a free evening.", tuple(sets.OPTIONS), ("b",))
    assert seen_by(history, said)[-1] == "I see."
    assert seen_by(history, new) == ["I love pottery.", "Lovely."]
    assert "1 questions are cut at their own message, and 1 before" in dataset.notes[1]
    assert "Ilse" not in repr(history)


def test_memoryagentbench_gives_each_sub_task_its_metric_and_counts_what_it_leaves_out(tmp_path):
    dataset = read("memoryagentbench", sets.memoryagentbench(tmp_path))
    facts, examples, chat, story, films = dataset.histories
    assert [h.questions[0].rule for h in dataset.histories] == [
        "contains",
        "equals",
        "unanswerable",
        "equals",
        "top five",
    ]
    assert dataset.notes == ["Left out: 1 questions of infbench_sum_eng_shots2, whose metric is not built."]
    assert len(facts.turns) > 1 < len(examples.turns)
    lines = [line for turn in facts.turns for line in turn.text.splitlines()]
    assert [int(re.fullmatch(r"(\d+)\. The .* Warden \1\.", line)[1]) for line in lines] == list(range(60))
    assert all(re.fullmatch(r"Where.*label: \d", turn.text, re.DOTALL) for turn in examples.turns)
    assert (chat.turns[0].at.day, chat.questions[0].now.day) == (10, 14)
    assert story.questions[0].text == "Who hid the key?\nA. The cook\nB. The aunt"
    assert films.questions[0].gold == ("Slow Tide (1998 film)", "Moth")

    (tmp_path / "entity2id.json").unlink()
    assert "needs entity2id.json" in read("memoryagentbench", tmp_path).notes[0]


@pytest.mark.parametrize("text", ["word " * 900, "字" * 2000, "One thing happened. " * 200 + "\n\nThe end."], ids=len)
def test_a_long_text_becomes_short_turns_and_loses_nothing(tmp_path, text):
    file = sets.save_parquet(tmp_path / "set.parquet", [sets.bench_row("ruler_qa1", text, "What?", ["this"])])
    turns = [turn.text for turn in only(read("memoryagentbench", file)).turns]
    assert max(map(len, turns)) <= 600
    assert "".join("".join(turns).split()) == "".join(text.split())


@pytest.mark.parametrize("name", ["locomo", "longmemeval", "halumem", "personamem"])
def test_files_saved_on_windows_are_the_same_data(tmp_path, name):
    save = sets.save_lines if name == "halumem" else sets.save
    path = sets.personamem(tmp_path) if name == "personamem" else save(tmp_path / "set.json", getattr(sets, name)())
    before = read(name, path)
    for file in tmp_path.iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert read(name, path) == before


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("locomo", lambda d: d[0]["qa"][1].pop("answer"), r"item 1: qa\[1\]: needs an answer"),
        ("locomo", lambda d: d[0]["qa"][0].update(category=9), r"item 1: qa\[0\].category"),
        ("locomo", lambda d: d[0]["conversation"].pop("session_1_date_time"), "item 1: session_1_date_time: must"),
        ("locomo", lambda d: d.append(3), "item 2: must be an object"),
        ("locomo", lambda d: d.clear(), "holds no question"),
        ("longmemeval", lambda d: d[1].update(question_date="May"), "item 2: question_date: must read like"),
        ("longmemeval", lambda d: d[0]["haystack_dates"].pop(), "item 1: haystack_dates: has 1 dates for 2"),
        (
            "halumem",
            lambda d: d[0]["sessions"][2]["dialogue"][0].pop("role"),
            r"item 1: sessions\[2\].dialogue\[0\].role",
        ),
    ],
)
def test_a_bad_json_file_is_refused_with_its_place_and_cause(tmp_path, name, spoil, message):
    data = getattr(sets, name)()
    spoil(data)
    with pytest.raises(InvalidInputError, match=rf"set\.json: {message}"):
        read(name, sets.save(tmp_path / "set.json", data))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"correct_answer": "(d)"}, "the correct answer must be the letter of an option"),
        ({"all_options": "[oops"}, "all_options: must be a list"),
        ({"all_options": '["yes", "no"]'}, "the options must"),
        ({"shared_context_id": "c9"}, "shared_context_id: is not in shared_contexts_32k.jsonl"),
        ({"end_index_in_shared_context": "x"}, "end_index_in_shared_context"),
    ],
)
def test_a_bad_csv_row_is_refused_with_its_line(tmp_path, changes, message):
    with pytest.raises(InvalidInputError, match=rf"questions_32k\.csv: line 3: {message}"):
        read("personamem", sets.personamem(tmp_path, **changes))


@pytest.mark.parametrize("name", ["locomo", "longmemeval", "personamem", "halumem", "memoryagentbench"])
@pytest.mark.parametrize("content", [None, b"", b'[{"a": ', b"\x1f\x8b\x08", b"\xff\x00\xfe", b'{"a": 1}'])
def test_a_missing_cut_or_foreign_file_is_refused_by_name(tmp_path, name, content):
    file = tmp_path / "questions.bad"
    if content is not None:
        file.write_bytes(content)
    with pytest.raises(InvalidInputError, match=r"questions\.bad: "):
        read(name, file)


def test_a_bad_parquet_row_and_a_missing_library_are_named(tmp_path, monkeypatch):
    row = sets.bench_row("ruler_qa1", "Text.", "What?", ["this"]) | {"questions": ["What?", "Who?"]}
    file = sets.save_parquet(tmp_path / "set.parquet", [row])
    with pytest.raises(InvalidInputError, match="row 1: answers: has 1 items for 2 questions"):
        read("memoryagentbench", file)
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InvalidInputError, match="pip install pyarrow"):
        read("memoryagentbench", file)
