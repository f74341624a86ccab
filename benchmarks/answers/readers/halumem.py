"""HaluMem's `HaluMem-Medium.jsonl` and `-Long`: a user a line, whose questions are asked as their session ends."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from benchmarks.answers.cases import Dataset, History, Question, Turn
from benchmarks.answers.readers.files import Said, Words, inside, records
from stratamem._schemas.fields import Text, parse

_NAME = re.compile(r"Name:\s*([^;\s][^;\n]{0,100});")


def _moment(value: object) -> datetime:
    try:
        return datetime.strptime(str(value).strip(), "%b %d, %Y, %H:%M:%S").replace(tzinfo=UTC)
    except ValueError:
        raise ValueError("must read like 'Dec 15, 2025, 06:11:23'") from None


_Dated = Annotated[datetime, BeforeValidator(_moment)]


class _Said(Said):
    timestamp: _Dated | None = None


class _Evidence(BaseModel):
    memory_content: Text


class _Entry(BaseModel):
    question: Words
    answer: Words
    question_type: Words
    evidence: list[_Evidence] = []


class _Session(BaseModel):
    start_time: _Dated
    end_time: _Dated | None = None
    dialogue: list[_Said]
    questions: list[_Entry] | None = None
    is_generated_qa_session: bool = False
    """Filler of the long version, which is stored and not asked about."""


class _User(BaseModel):
    uuid: Words
    persona_info: Text = ""
    sessions: list[_Session]


def read(file: Path) -> Dataset:
    histories = []
    for place, record in records(file):
        with inside(place):
            histories.append(_history(parse(_User, record)))
    nameless = sum(not any(turn.speaker for turn in history.turns) for history in histories)
    note = f"{nameless} users have no name in persona_info, so their turns are stored without one."
    return Dataset(histories, [note] if nameless else [])


def _history(user: _User) -> History:
    # The questions call the user by name. Nothing else of the profile is given away.
    name = match[1].strip() if (match := _NAME.search(user.persona_info)) else None
    history = History([], [])
    for number, session in enumerate(user.sessions, 1):
        at = session.start_time
        for said in session.dialogue:
            at = said.timestamp or at
            speaker = name if said.role == "user" else None
            history.turns.append(Turn(f"session-{number}", said.role, said.content, speaker, at))
        history.questions.extend(
            Question(
                id=f"{user.uuid}:{number}:{place}",
                kind=entry.question_type,
                text=entry.question,
                gold=(entry.answer,),
                seen=len(history.turns),
                rule="hallucination",
                now=session.end_time or at,
                evidence=tuple(evidence.memory_content for evidence in entry.evidence),
            )
            for place, entry in enumerate(session.questions or [], 1)
            if not session.is_generated_qa_session
        )
    return history
