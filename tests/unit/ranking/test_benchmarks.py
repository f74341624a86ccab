import json

import numpy as np

from benchmarks import ablation, fit, recall
from benchmarks.datasets import read_beam, read_locomo
from stratamem._recall.ranking.weights import FITTED, FITTED_FILE, GROUPS, SIGNALS


def write_sets(folder):
    said = [("Ana", "I keep bees on my roof."), ("Bo", "I drive an old Volvo.")]
    turns = [{"speaker": name, "dia_id": f"D1:{n}", "text": text} for n, (name, text) in enumerate(said, 1)]
    asked = [
        {"question": "What does Ana keep?", "evidence": ["D:1:01; D9:9"], "category": 4},
        {"question": "What does Bo keep?", "evidence": ["D1:1"], "category": 5},
    ]
    sample = {
        "sample_id": "c",
        "qa": asked,
        "conversation": {"session_1": turns, "session_1_date_time": "1:56 pm on 8 May, 2023"},
    }
    (folder / "locomo.json").write_text(json.dumps([sample]))

    chat = folder / "beam" / "1"
    (chat / "probing_questions").mkdir(parents=True)
    exchange = [
        {"role": "user", "id": 0, "time_anchor": "March-15-2024", "content": "My sprint ends on Friday. ->-> 1,1"},
        {"role": "assistant", "id": 1, "content": "Good luck."},
    ]
    probes = {
        "abstention": [{"question": "Who is my boss?"}],
        "knowledge_update": [{"question": "When does my sprint end?", "source_chat_ids": {"first": [0]}}],
    }
    (chat / "chat.json").write_text(json.dumps([{"turns": [exchange], "time_anchor": None}]))
    (chat / "probing_questions" / "probing_questions.json").write_text(json.dumps(probes))
    return folder / "locomo.json", folder / "beam"


def test_readers_keep_only_questions_whose_evidence_is_in_the_chat(tmp_path):
    locomo, beam = write_sets(tmp_path)
    conversations = read_locomo(locomo) + read_beam(beam)
    assert [[question.evidence for question in each.questions] for each in conversations] == [[{"D1:1"}], [{"0"}]]
    assert conversations[1].messages[0].content == "My sprint ends on Friday."


def test_the_recall_benchmark_scores_both_sets_through_the_public_api(tmp_path, capsys):
    locomo, beam = write_sets(tmp_path)
    recall.main(["--locomo", str(locomo), "--beam", str(beam)])
    lines = [line.split()[:3] for line in capsys.readouterr().out.splitlines()]
    assert ["LoCoMo", "1", "1.000"] in lines
    assert ["BEAM", "1", "1.000"] in lines


def test_the_shipped_weights_are_in_the_form_that_a_fit_writes(tmp_path):
    fit.write(np.array([pair for signals in FITTED.values() for pair in signals.values()]).T, tmp_path / "weights.toml")
    assert (tmp_path / "weights.toml").read_text() == FITTED_FILE.read_text()


def test_a_signal_that_only_one_fold_rewards_does_not_help_that_fold():
    def example(fold, telling):
        signals = np.zeros((30, len(SIGNALS)), np.float32)
        signals[-1, SIGNALS.index(telling)] = 1
        return fit.Example("set", "kind", fold, 0.0, signals, np.ones(30, bool), np.eye(30)[-1])

    examples = [example(0, "bm25"), example(1, "bm25"), example(2, "whole")]
    assert [each.recall(fit.fit(examples)) for each in examples] == [1, 1, 1]
    assert fit.held_out(examples) == [1, 1, 0]
    assert fit.held_out(examples, without=["bm25"]) == [0, 0, 0]


def test_the_fit_and_the_ablation_print_held_out_figures(tmp_path, capsys):
    locomo, beam = write_sets(tmp_path)
    data = ["--locomo", str(locomo), "--beam", str(beam), "--cache", str(tmp_path / "cache")]
    fit.main([*data, "--out", str(tmp_path / "weights.toml")])
    ablation.main(data)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["LoCoMo", "1", "1.000", "1.000"] in lines
    assert [line[1] for line in lines if line[0] == "without"] == list(GROUPS)
