"""Which statements are definite enough to keep. None of these sentences is among the training examples."""

import tomllib
from datetime import UTC, datetime

import pytest

from benchmarks import fit_worth
from stratamem._language.extract import extract
from stratamem._language.lexicon import load
from stratamem._schemas.reader import Utterance

AT = datetime(2025, 3, 12, tzinfo=UTC)


def facts(text, speaker="Ana", previous=None):
    return [claim.text for claim in extract(Utterance(text, AT, speaker, previous))]


@pytest.mark.parametrize(
    "said",
    [
        "I'm going to keep growing and chasing my goals.",
        "Small steps give us the strength to face any challenge.",
        "I've been focusing on my growth and finding balance.",
        "I chatted with my family about it.",
    ],
)
def test_vague_talk_between_people_gives_no_fact(said):
    assert facts(said) == []


@pytest.mark.parametrize(("speaker", "name"), [("Ana", "Ana"), (None, "User")])
def test_a_vague_statement_gives_way_to_a_definite_one(speaker, name):
    said = "I've been focusing on my growth and finding balance. I bought a loom."
    assert facts(said, speaker) == [f"{name} bought a loom."]


def test_a_vague_statement_to_an_assistant_is_kept_if_it_is_all_there_is():
    assert facts("I've been focusing on my growth.", None) == ["User has been focusing on their growth."]


@pytest.mark.parametrize(
    "said", ["I whittle.", "i dont drink", "The storm flattened our shed.", "I'm single at the moment."]
)
def test_a_terse_statement_is_kept_whoever_hears_it(said):
    assert len(facts(said)) == len(facts(said, None)) == 1


@pytest.mark.parametrize("said", ["I quit.", "I'm vegan.", "We broke up.", "I'm 41."])
def test_a_change_a_limit_or_an_identity_never_gives_way(said):
    assert len(facts(f"I bought a loom. {said}")) == 2


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("I think the council should fund more cycle lanes.", "Ana thinks the council should fund more cycle lanes."),
        ("These are my new skis! [image: a pair of skis]", "Ana shared a photo of their new skis."),
        ("These mugs I bought yesterday remind me of home.", "Ana bought some mugs on 2025-03-11."),
        ("You should definitely read Middlemarch!", "Ana recommends reading Middlemarch."),
        ("I watched that film with my aunt.", "Ana watched a film with their aunt."),
        ("It has always been a dream of mine to sail to Norway.", "Ana's dream is to sail to Norway."),
        ("The hard part is that we had to sell the boat.", "Ana had to sell the boat."),
        ("I row on the canal, it clears my sinuses.", "Ana rows on the canal; it clears their sinuses."),
        ("I'm ready to be a mum and share my love.", "Ana is ready to be a mum and share their love."),
        ("I saw Dr. J. Smith yesterday.", "Ana saw Dr. J. Smith on 2025-03-11."),
        ("Dr. Lin said I have asthma.", "Dr. Lin said Ana has asthma."),
        ("New deadlift record 140!", "Ana's new deadlift record is 140."),
    ],
)
def test_definite_news_is_reworded_to_stand_alone(said, expected):
    assert facts(said) == [expected]


def test_nothing_is_shown_without_a_picture():
    assert facts("These are my new skis!") == []


def test_advice_to_an_assistant_is_no_recommendation():
    assert facts("You should try Python.", None) == []


def test_a_relative_clause_in_the_subject_gives_a_fact_of_its_own():
    said = "My friend Robert, who goes by Bob, lives in Leeds."
    assert facts(said) == ["Ana's friend Robert goes by Bob.", "Ana's friend Robert lives in Leeds."]


def test_the_shipped_weights_are_those_that_the_examples_give(capsys):
    fit_worth.main([])
    fitted = tomllib.loads(capsys.readouterr().out)["weights"]
    assert fitted == pytest.approx(load("worth_weights")["weights"], abs=0.011)


@pytest.mark.parametrize("content", [None, "[keep]\nI keep goats\n"])
def test_the_trainer_refuses_a_missing_or_one_sided_file(tmp_path, capsys, content):
    file = tmp_path / "statements.txt"
    if content:
        file.write_text(content)
    with pytest.raises(SystemExit, match="1"):
        fit_worth.main([str(file)])
    assert capsys.readouterr().err.startswith("error: ")
