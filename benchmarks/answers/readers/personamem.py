"""PersonaMem: the official `questions_*.csv` and `shared_contexts_*.jsonl`, or agent-memory-benchmark's packaging.

A system message starts each session and states the persona outright. It is left out, so both arms must learn the
user from the talk.
"""

import ast
import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, RootModel

from benchmarks.answers.cases import Dataset, History, Question, Turn
from benchmarks.answers.readers.files import Said, Words, content_of, inside, records
from stratamem import InvalidInputError
from stratamem._schemas.fields import parse

_LEFT_OUT = "The system text, which states the persona, is left out of both arms."
_SPEAKER = re.compile(r"\A(?:User|Assistant): *")
_ROLE_MARK = re.compile(r"(?:\A|\n\n)\[(SYSTEM|USER|ASSISTANT)\] ")
_NAME_LINE = re.compile(r"\AUser: [^\n]{1,80}\n\n")
_OPTION_START = re.compile(r"\n(?=\([a-z]\) )")


def _listed(cell: str) -> object:
    """The official file has both JSON lists and Python's."""
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        try:
            return ast.literal_eval(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise ValueError("must be a list of strings") from None


class _Row(BaseModel):
    question_id: Words
    question_type: Words
    user_question_or_message: Words
    correct_answer: Words
    all_options: Annotated[list[Words], BeforeValidator(_listed)]
    shared_context_id: Words
    end_index_in_shared_context: int


class _Contexts(RootModel[dict[str, list[Said]]]):
    pass


class _Document(BaseModel):
    id: Words
    user_id: Words
    content: str


class _Meta(BaseModel):
    question_type: Words
    retrieval_query: Words


class _Query(BaseModel):
    id: Words
    user_id: Words
    query: Words
    gold_answers: list[Words] = Field(min_length=1)
    gold_ids: list[Words] = Field(min_length=1)
    meta: _Meta


def read(path: Path) -> Dataset:
    if path.is_dir():
        found = sorted([*path.glob("questions*.csv"), *path.glob("queries.json*")])
        if len(found) != 1:
            raise InvalidInputError(
                f"{path}: holds {len(found)} files like questions_32k.csv or queries.json.gz; name one"
            )
        path = found[0]
    if path.name.startswith("queries.json"):
        return _packaged(path, path.with_name(path.name.replace("queries", "documents")))
    if not path.name.startswith("questions"):
        raise InvalidInputError(f"{path}: must be named like questions_32k.csv or queries.json.gz, or be their folder")
    return _official(path, path.with_name(path.stem.replace("questions", "shared_contexts", 1) + ".jsonl"))


def _official(questions: Path, contexts: Path) -> Dataset:
    rows = list(_rows(questions))
    histories: dict[str, History] = {}
    kept_before: dict[str, list[int]] = {}
    for place, record in records(contexts):
        with inside(place):
            for name, messages in parse(_Contexts, record).root.items():
                if name in histories:
                    raise InvalidInputError(f"{name}: is the id of an earlier context too")
                histories[name] = History(_turns(messages), [])
                kept_before[name] = [0, *accumulate(int(said.role != "system") for said in messages)]
    for place, row in rows:
        with inside(place):
            if row.shared_context_id not in histories:
                raise InvalidInputError(f"shared_context_id: is not in {contexts.name}")
            kept = kept_before[row.shared_context_id]
            # The index counts system messages, and is used as the end of a slice.
            seen = kept[len(range(len(kept) - 1)[: row.end_index_in_shared_context])]
            text = _unmarked(row.user_question_or_message)
            question = _question(row.question_id, row.question_type, text, row.all_options, row.correct_answer, seen)
            histories[row.shared_context_id].questions.append(question)
    return Dataset(list(histories.values()), [_LEFT_OUT])


def _rows(file: Path) -> Iterator[tuple[str, _Row]]:
    with inside(file):
        try:
            text = content_of(file).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InvalidInputError(f"byte {error.start}: is not valid UTF-8; save the file as UTF-8") from None
    # A spreadsheet may have saved it with another separator.
    separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=separator, strict=True)
    header: list[str] = []
    try:
        for cells in rows:
            place = f"{file}: line {rows.line_num}"
            if not any(cell.strip() for cell in cells):
                continue
            with inside(place):
                if not header:
                    header = [cell.strip().lower() for cell in cells]
                    if missing := [name for name in _Row.model_fields if name not in header]:
                        raise InvalidInputError(f"must be the header, but lacks {', '.join(missing)}")
                    continue
                if len(cells) < len(header) or any(cells[len(header) :]):
                    raise InvalidInputError(f"has {len(cells)} cells, and the header has {len(header)}")
                row = parse(_Row, dict(zip(header, map(str.strip, cells), strict=False)))
            yield place, row
    except csv.Error as error:
        raise InvalidInputError(f"{file}: line {rows.line_num}: is not valid CSV: {error}") from None
    if not header:
        raise InvalidInputError(f"{file}: is empty")


def _packaged(queries: Path, documents: Path) -> Dataset:
    """The packaging lost each question's index. It only says in which session the cut fell: the last of `gold_ids`."""
    histories: dict[str, History] = {}
    spans: dict[tuple[str, str], range] = {}
    for place, record in records(documents):
        with inside(place):
            document = parse(_Document, record)
            turns = histories.setdefault(document.user_id, History([], [])).turns
            start = len(turns)
            turns += _turns(_messages(document.content), f"session-{len(spans) + 1}")
            spans[document.user_id, document.id] = range(start, len(turns))
    exact = early = 0
    for place, record in records(queries):
        with inside(place):
            query = parse(_Query, record)
            if (last := spans.get((query.user_id, query.gold_ids[-1]))) is None:
                raise InvalidInputError(f"gold_ids: the last is not a document of this user in {documents.name}")
            if not query.query.startswith(query.meta.retrieval_query):
                raise InvalidInputError("query: must start with meta.retrieval_query")
            options = _OPTION_START.split(query.query.removeprefix(query.meta.retrieval_query).strip())
            history = histories[query.user_id]
            text = _unmarked(_NAME_LINE.sub("", query.meta.retrieval_query))
            own = [n for n in last if history.turns[n].role == "user" and history.turns[n].text == text]
            exact, early = exact + bool(own), early + (not own)
            seen = own[0] if own else last.start
            kind = query.meta.question_type
            history.questions.append(_question(query.id, kind, text, options, query.gold_answers[-1], seen))
    cut = (
        f"This packaging lacks the cut of each history. {exact} questions are cut at their own message, and {early} "
        "before their last session, which may hold their evidence. The official files have the true cuts."
    )
    return Dataset(list(histories.values()), [_LEFT_OUT, cut])


def _messages(content: str) -> list[Said]:
    before, *parts = _ROLE_MARK.split(content)
    if before.strip():
        raise InvalidInputError("content: must start with [SYSTEM], [USER] or [ASSISTANT]")
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [parse(Said, {"role": role.lower(), "content": text}) for role, text in pairs]


def _turns(messages: Sequence[Said], session: str | None = None) -> list[Turn]:
    numbers = accumulate(int(said.role == "system") for said in messages)
    return [
        Turn(session or f"session-{number}", said.role, _unmarked(said.content))
        for number, said in zip(numbers, messages, strict=True)
        if said.role != "system"
    ]


def _unmarked(text: str) -> str:
    return _SPEAKER.sub("", text.strip())


def _question(name: str, kind: str, text: str, options: list[str], correct: str, seen: int) -> Question:
    letters = list(ascii_lowercase[: len(options)])
    if len(options) < 2 or [option[:3].lower() for option in options] != [f"({letter})" for letter in letters]:
        raise InvalidInputError("the options must be two or more, and start with (a), (b) and so on")
    if (letter := correct.strip("() ").lower()) not in letters:
        raise InvalidInputError("the correct answer must be the letter of an option")
    return Question(name, kind, text, (letter,), seen, "letter", "choice", options=tuple(options))
