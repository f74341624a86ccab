"""LongMemEval's `longmemeval_s.json`, `_m` and `_oracle`: each question has a dated history of its own."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from benchmarks.answers.cases import Dataset, History, Judged, Question, Turn
from benchmarks.answers.readers.files import Said, Words, inside, records
from stratamem import InvalidInputError
from stratamem._schemas.fields import parse

_DATE = re.compile(r"(?:Chat Time: )?(\d{4})/(\d\d?)/(\d\d?) \(\w+\) (\d\d?):(\d\d)")
_RULES: dict[str, Judged] = {
    "temporal-reasoning": "time",
    "knowledge-update": "update",
    "single-session-preference": "preference",
}


def _moment(value: object) -> datetime:
    if not (match := _DATE.fullmatch(str(value).strip())):
        raise ValueError("must read like '2023/05/30 (Tue) 23:40'")
    year, month, day, hour, minute = map(int, match.groups())
    return datetime(year, month, day, hour, minute, tzinfo=UTC)


Dated = Annotated[datetime, BeforeValidator(_moment)]


class _Instance(BaseModel):
    question_id: Words
    question_type: Words
    question: Words
    answer: Words
    question_date: Dated
    haystack_dates: list[Dated]
    haystack_sessions: list[list[Said]]


def read(file: Path) -> Dataset:
    histories = []
    for place, record in records(file):
        with inside(place):
            histories.append(_history(parse(_Instance, record)))
    return Dataset(histories)


def _history(instance: _Instance) -> History:
    dates, sessions = instance.haystack_dates, instance.haystack_sessions
    if len(dates) != len(sessions):
        raise InvalidInputError(f"haystack_dates: has {len(dates)} dates for {len(sessions)} sessions")
    turns = turns_of(zip(dates, sessions, strict=True))
    kind, rule = kind_and_rule(instance.question_id, instance.question_type)
    question = Question(
        instance.question_id, kind, instance.question, (instance.answer,), len(turns), rule, now=instance.question_date
    )
    return History(turns, [question])


def turns_of(sessions: Iterable[tuple[datetime, list[Said]]]) -> list[Turn]:
    """In order of time, which the oracle file lacks. The file's session ids would show where the evidence is."""
    return [
        Turn(f"session-{number}", said.role, said.content, at=at)
        for number, (at, session) in enumerate(sorted(sessions, key=lambda pair: pair[0]), 1)
        for said in session
    ]


def kind_and_rule(question_id: str, question_type: str) -> tuple[str, Judged]:
    if question_id.endswith("_abs"):
        return "abstention", "unanswerable"
    return question_type, _RULES.get(question_type, "fact")
