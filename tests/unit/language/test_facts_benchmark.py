import gzip
import json

import pytest

from benchmarks import facts


def write(file, value):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(value))


@pytest.fixture
def sets(tmp_path):
    said = ["I keep bees.", "I drive an old Volvo.", "I see.", "Nice weather."]
    turns = [{"speaker": ("Bo", "Ana")[n % 2], "dia_id": f"D1:{n}", "text": text} for n, text in enumerate(said, 1)]
    observed = {"Ana": [["Ana keeps bees.", "D1:1"]], "Bo": [["Bo likes the weather.", ["D:1:04", "D9:9"]]]}
    sample = {
        "sample_id": "c",
        "qa": [],
        "conversation": {"session_1": turns, "session_1_date_time": "1:56 pm on 8 May, 2023"},
        "observation": {"session_1_observation": observed},
    }
    write(tmp_path / "locomo.json", [sample])
    write(tmp_path / "explicit" / "food.json", [{"preference": "I hate olives."}, {"preference": "Hm."}])
    exchange = {"user": "I teach maths.", "assistant": "Good."}
    write(tmp_path / "persona-driven" / "food.json", [{"conversation": {"0": exchange}}])
    unrelated = [{"role": "user", "content": text} for text in ("hi", "Sort a list", "Why?", "I own a kayak.")]
    write(tmp_path / "filtered_inter_turns.json", [{"conversation": unrelated}])
    return ["--locomo", str(tmp_path / "locomo.json"), "--prefeval", str(tmp_path)]


def test_the_facts_benchmark_scores_preferences_noise_and_cited_turns(sets, capsys):
    facts.main(sets)
    out = capsys.readouterr().out
    assert "constraint: 0.500 of 2" in out
    assert "chats: 25.0 in 4" in out
    assert ["LoCoMo", "4", "0.500", "0.500", "0.500", "0.400"] in [line.split() for line in out.splitlines()]


def test_a_sample_shows_facts_of_every_set_with_their_turns(sets, tmp_path, capsys):
    documents = [{"id": "d", "content": "[SYSTEM] I am a spy. [ASSISTANT] Hello. [USER] User: I sail dinghies."}]
    (tmp_path / "documents.json.gz").write_bytes(gzip.compress(json.dumps(documents).encode()))
    days = {"2023-04-27": [{"query": "我对虾过敏。", "response": "好的。"}]}
    write(tmp_path / "memory_bank_cn.json", {"小明": {"history": days}})
    facts.main([*sets, "--personamem", str(tmp_path), "--memorybank", str(tmp_path), "--sample", "5"])
    rows = {row["set"]: row for row in map(json.loads, capsys.readouterr().out.splitlines())}
    assert len(rows) == 5
    (turn,) = rows["PersonaMem"]["turns"]
    assert (rows["PersonaMem"]["fact"], turn["before"], turn["text"]) == (
        "User sails dinghies.",
        "Hello.",
        "I sail dinghies.",
    )
