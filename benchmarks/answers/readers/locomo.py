"""LoCoMo's `locomo10.json`: two people talk over dated sessions, and every question comes after the last."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, model_validator

from benchmarks.answers.cases import Dataset, History, Question, Turn
from benchmarks.answers.readers.files import Words, inside, records
from stratamem import InvalidInputError, Message
from stratamem._schemas.fields import parse
from stratamem_services.importers.formats.locomo import sessions_of

_KINDS = {1: "several turns", 2: "time", 3: "inference", 4: "one turn", 5: "adversarial"}


class _Entry(BaseModel):
    question: Words
    category: Literal[1, 2, 3, 4, 5]
    answer: Words | None = None

    @model_validator(mode="after")
    def _answered(self) -> Self:
        if self.answer is None and self.category != 5:
            raise ValueError("needs an answer, as its category is not 5")
        return self


class _Sample(BaseModel):
    sample_id: Words
    conversation: dict[str, Any]
    qa: list[_Entry]


def read(file: Path) -> Dataset:
    histories = []
    for place, record in records(file):
        with inside(place):
            histories.append(_history(parse(_Sample, record)))
    return Dataset(histories)


def _history(sample: _Sample) -> History:
    turns = []
    for session, said in sessions_of({"conversation": sample.conversation}).items():
        for number, fields in enumerate(said, 1):
            with inside(f"{session}, turn {number}"):
                message = parse(Message, fields)
            turns.append(Turn(session, message.role, message.content, message.name, message.at))
    if not turns:
        raise InvalidInputError("conversation: has no session with turns")
    # `adversarial_answer` is the bait, not the answer, so it is never read.
    questions = [
        Question(
            id=f"{sample.sample_id}:{number}",
            kind=_KINDS[entry.category],
            text=entry.question,
            gold=(entry.answer,) if entry.answer else (),
            seen=len(turns),
            rule="fact" if entry.answer else "unanswerable",
            now=turns[-1].at,
        )
        for number, entry in enumerate(sample.qa, 1)
    ]
    return History(turns, questions)
