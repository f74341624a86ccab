"""MemoryAgentBench's Parquet files: a row is one long text with its questions, and its source names the sub-task."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from pydantic import BaseModel, RootModel

from benchmarks.answers.cases import Dataset, History, Matched, Question, Task, Turn
from benchmarks.answers.readers.files import Said, Words, inside, records
from benchmarks.answers.readers.longmemeval import Dated, kind_and_rule, turns_of
from stratamem import InvalidInputError
from stratamem._schemas.fields import parse

# By how a source's name starts.
_SUB_TASKS: dict[str, tuple[Task, Matched]] = {
    "ruler_qa": ("document", "contains"),
    "eventqa": ("event", "contains"),
    "factconsolidation": ("newest", "contains"),
    "icl_": ("label", "equals"),
    "detective_qa": ("option", "equals"),
    "recsys": ("films", "top five"),
}
_FILMS = "entity2id.json"
_QUESTION_MARK = "Now Answer the Question:"
_TURN_CHARS = 600
# From the best place to cut to the worst. An example keeps its label, and a numbered fact its number.
_BREAKS = [re.compile(gap) for gap in (r"(?<=\n\n)(?!label:)", r"(?<=\n)(?!label:)", r"(?<=\D[.!?] )", r"(?<= )")]


class _Metadata(BaseModel):
    source: Words
    qa_pair_ids: list[Words] | None = None
    question_ids: list[Words] | None = None
    question_types: list[Words] | None = None
    question_dates: list[Dated] | None = None


class _Row(BaseModel):
    context: str
    questions: list[Words]
    answers: list[list[str]]
    metadata: _Metadata


class _Chats(BaseModel):
    context: list[tuple[Dated, list[Said]]]


class _Films(RootModel[dict[str, int]]):
    pass


def read(path: Path) -> Dataset:
    files = sorted(path.rglob("*.parquet")) if path.is_dir() else [path]
    if not files:
        raise InvalidInputError(f"{path}: holds no .parquet file")
    histories = []
    skipped: Counter[str] = Counter()
    for file in files:
        for place, record in _parquet_rows(file):
            with inside(place):
                row = parse(_Row, record)
                _check_lengths(row)
                source = row.metadata.source
                sub_task = next((found for start, found in _SUB_TASKS.items() if source.startswith(start)), None)
                if source.startswith("longmemeval"):
                    histories.append(_chat(row))
                elif sub_task is None:
                    skipped[f"{source}, whose metric is not built"] += len(row.questions)
                elif sub_task[0] != "films":
                    histories.append(_document(row, *sub_task))
                elif titles := _titles(file):
                    histories.append(_document(_with_titles(row, titles), *sub_task))
                else:
                    skipped[f"{source}, which needs {_FILMS} beside the Parquet file"] += len(row.questions)
    return Dataset(histories, [f"Left out: {count} questions of {why}." for why, count in skipped.items()])


def _parquet_rows(file: Path) -> Iterator[tuple[str, object]]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InvalidInputError(f"{file}: reading Parquet needs pyarrow: pip install pyarrow") from None
    if not file.is_file():
        raise InvalidInputError(f"{file}: cannot be read: No such file or directory")
    try:
        with pyarrow.parquet.ParquetFile(file) as parquet:
            rows = parquet.read().to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InvalidInputError(f"{file}: cannot be read as Parquet: {error}") from None
    return ((f"{file}: row {number}", row) for number, row in enumerate(rows, 1))


def _check_lengths(row: _Row) -> None:
    columns = {"answers": row.answers} | {f"metadata.{k}": v for k, v in row.metadata if isinstance(v, list) and v}
    for name, values in columns.items():
        if len(values) != len(row.questions):
            raise InvalidInputError(f"{name}: has {len(values)} items for {len(row.questions)} questions")
    for number, answers in enumerate(row.answers):
        if not any(map(str.strip, answers)):
            raise InvalidInputError(f"answers[{number}]: is empty")


def _questions(row: _Row, seen: int, task: Task, rule: Matched) -> Iterator[Question]:
    source, ids = row.metadata.source, row.metadata.qa_pair_ids
    for number, (text, answers) in enumerate(zip(row.questions, row.answers, strict=True)):
        query = text.rpartition(_QUESTION_MARK)[2].strip() or text
        # A detective question comes after a worked example that asks for another form of reply.
        asked = query if task == "option" else text
        name = ids[number] if ids else f"{source}:{number + 1}"
        yield Question(name, source, asked, tuple(filter(str.strip, answers)), seen, rule, task, query=query)


def _document(row: _Row, task: Task, rule: Matched) -> History:
    turns = [Turn("text", "user", piece.strip()) for piece in _pieces(row.context) if piece.strip()]
    return History(turns, list(_questions(row, len(turns), task, rule)))


def _pieces(text: str, level: int = 0) -> Iterator[str]:
    if len(text) <= _TURN_CHARS:
        yield text
    elif level == len(_BREAKS):
        yield from (text[start : start + _TURN_CHARS] for start in range(0, len(text), _TURN_CHARS))
    else:
        held = ""
        for part in _BREAKS[level].split(text):
            if len(held) + len(part) > _TURN_CHARS:
                yield from _pieces(held, level + 1)
                held = ""
            held += part
        yield from _pieces(held, level + 1)


def _chat(row: _Row) -> History:
    try:
        items = ast.literal_eval(row.context)
        sessions = list(zip(items[::2], items[1::2], strict=True))
    except (ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        raise InvalidInputError("context: must be a Python list of chat times, each followed by its turns") from None
    turns = turns_of(parse(_Chats, {"context": sessions}).context)
    about, questions = row.metadata, []
    for number, question in enumerate(_questions(row, len(turns), "chat", "contains")):
        _, rule = kind_and_rule(
            about.question_ids[number] if about.question_ids else "",
            about.question_types[number] if about.question_types else "",
        )
        now = about.question_dates[number] if about.question_dates else turns[-1].at if turns else None
        questions.append(replace(question, rule=rule, now=now))
    return History(turns, questions)


def _titles(parquet: Path) -> dict[str, str]:
    """Film titles by id. The published folder has the list one level above the Parquet files."""
    folder = parquet.absolute().parent
    file = next((file for file in (folder / _FILMS, folder.parent / _FILMS) if file.exists()), None)
    titles = {}
    for place, record in records(file) if file else ():
        with inside(place):
            for address, number in parse(_Films, record).root.items():
                titles[str(number)] = unquote(address.rpartition("/")[2]).replace("_", " ").strip("<> ")
    return titles


def _with_titles(row: _Row, titles: dict[str, str]) -> _Row:
    try:
        return row.model_copy(update={"answers": [[titles[film.strip()] for film in ids] for ids in row.answers]})
    except KeyError as error:
        raise InvalidInputError(f"answers: the film {error} is not in {_FILMS}") from None
