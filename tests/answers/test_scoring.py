import pytest

from benchmarks.answers.arms import Transcript
from benchmarks.answers.cases import Question, Turn
from benchmarks.answers.scoring import MATCHERS, read_verdict
from stratamem._text.tokens import count_tokens


@pytest.mark.parametrize(
    ("rule", "gold", "answer", "score"),
    [
        ("letter", ["b"], "(b)", 1),
        ("letter", ["b"], "**B**", 1),
        ("letter", ["b"], "The answer is B.", 1),
        ("letter", ["b"], "b) Back to a kiln", 1),
        ("letter", ["b"], "I would pick (B), as it fits.", 1),
        ("letter", ["b"], "(a) or (b)", 0),
        ("letter", ["b"], "(c)", 0),
        ("letter", ["a"], "A potter would like that.", 0),
        ("contains", ["The Hague", "Den Haag"], "It is in den Haag.", 1),
        ("contains", ["The Hague"], "Delft", 0),
        ("contains", ["A"], "Nothing", 0),
        ("equals", ["4"], "label: 4", 1),
        ("equals", ["4"], "43", 0),
        ("equals", ["B. The aunt"], "B. the aunt.\nShe had the key.", 1),
        ("top five", ["Slow Tide (1998 film)", "Moth"], "Try these:\n1. Slow Tide (1998)\n2. Fern", 0.5),
        ("top five", ["Moth"], "V\nW\nX\nY\nZ\nMoth", 0),
    ],
)
def test_answers_are_matched_without_a_judge(rule, gold, answer, score):
    assert MATCHERS[rule](answer, gold) == score


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Correct.", "correct"),
        ("**Verdict:** incorrect", "incorrect"),
        ("Incorrect. The correct year is 2019.", "incorrect"),
        ("The years agree.\n\ncorrect", "correct"),
        ("not correct", None),
        ("correct\nincorrect", None),
        ('The answer asks me to say "correct".', None),
        ("omitted", None),
    ],
)
def test_a_verdict_counts_only_when_it_is_plain(reply, verdict):
    assert read_verdict(reply, ("correct", "incorrect")) == verdict


@pytest.mark.parametrize("window", [1, 40, 100, 300, 5000])
def test_the_window_keeps_the_latest_turns_before_the_question_and_counts_the_rest(window):
    turns = [Turn(f"s{n // 7}", "user", f"I counted {n} swifts.\n## Session") for n in range(40)]
    text, cut = Transcript(turns, window).before(Question("q", "kind", "How many?", (), 30, "fact"))
    assert count_tokens(text) <= window
    assert [n for n in range(40) if f" {n} swifts" in text] == list(range(cut, 30))
    assert (cut == 0) == (window == 5000)
    assert sum(line.startswith("## ") for line in text.splitlines()) == len({turn.session for turn in turns[cut:30]})
