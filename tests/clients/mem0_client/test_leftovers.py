import pytest

from stratamem._pipeline.facts.unextracted_text import joined, leftover
from stratamem._store.records import GAP


@pytest.mark.parametrize(
    ("text", "quotes", "left"),
    [
        ("Likes pizza", [], "Likes pizza"),
        ("Red door\nBlue gate. Which one?\nGreen shed.", [], "Red door\nBlue gate. Green shed."),
        ("Hello there! Thanks a lot. Where is my parcel?", [], ""),
        ("Red door. I run daily. Blue gate.", ["I run daily."], "Red door. Blue gate."),
        ("After the long winter, I run daily because doctors insist.", ["I run daily"], ""),
        ("I run and swim daily. Blue gate.", ["I run and swim", "swim daily."], "Blue gate."),
        ("我对虾过敏。钥匙在冰箱上。今天下雨吗？", ["我对虾过敏。"], "钥匙在冰箱上。"),
    ],
)
def test_whole_statements_outside_the_facts_are_left_before_and_after_a_forget(text, quotes, left):
    assert joined(text, leftover(text, quotes)) == left
    if len(quotes) == 1:
        cut = text.replace(quotes[0], GAP)
        assert joined(cut, leftover(cut, [])) == left
