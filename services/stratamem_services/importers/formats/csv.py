"""Reads CSV: a message, a question with its answer, or a memory a row."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers import limits
from stratamem_services.importers.entries import Choices, Entries, ImportedMessage, LeftOut, within
from stratamem_services.importers.formats import mem0, whatsapp
from stratamem_services.importers.formats.speakers import plain, role_of, speaker
from stratamem_services.importers.io.text import TextFile

# Of two columns for the same thing, the one that is named first here is read.
_COLUMNS = {
    "content": "content text message messagetext messagecontent body utterance msg 内容 消息 消息内容",
    "memory": "memory",
    "role": "role senderrole authorrole 角色",
    "name": "name speaker speakername sender sendername author from who 说话人 发送者 发言人 姓名",
    "session": "sessionid session conversationid conversation chatid threadid thread ticketid runid 会话id 会话",
    "id": "messageid id 消息id",
    "at": "at timestamp createdat createtime created sentat datetime timestamputc 时间戳",
    "date": "date day 日期",
    "time": "time 时间",
    "owner": "userid customerid accountid 用户id",
    "user": "user username 用户",
    "question": "prompt question usermessage human input 问题",
    "answer": "response answer assistant assistantmessage reply completion output 回答",
    "updated": "updatedat",
    "categories": "categories",
}
_SEPARATORS = ",;\t|"
_TITLE_LINES = 30
_TIME_OF_DAY = re.compile(r"\D{0,3}\d\d?:\d\d")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    columns: dict[str, int]


def header_in(head: str) -> Header | None:
    """The first line that names a column of text and one more that is known."""
    for number, line in enumerate(head.split("\n", _TITLE_LINES)[:_TITLE_LINES], 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            names = list(map(plain, cells))
            columns = {
                column: names.index(found)
                for column, spellings in _COLUMNS.items()
                if (found := next((name for name in spellings.split() if name in names), None))
            }
            paired = "answer" in columns and not columns.keys().isdisjoint(("question", "user"))
            if paired or (len(columns) > 1 and not columns.keys().isdisjoint(("content", "memory"))):
                return Header(number, separator, names, columns)
    return None


def is_one(file: TextFile) -> bool:
    return not whatsapp.opens(file.start) and header_in(file.head) is not None


def read(file: TextFile) -> Entries:
    lines, header = file.lines(), header_in(file.head)
    assert header
    above = list(islice(lines, header.line))[:-1]
    yield from (LeftOut.TITLE for line in above if plain(line) and not line.startswith(("sep=", "```")))
    for line, row in _rows(lines, header):
        inner = within(file.name, f"line {line}")
        at = _time(row)
        if "memory" in row and "content" not in row:
            fields = {"memory": row["memory"], "id": row.get("id"), "created_at": at, "updated_at": row.get("updated")}
            categories = re.findall(r"[^\s,;'\"\[\]][^,;'\"\[\]]*", row.get("categories", ""))
            scope = {"user_id": row.get("owner") or row.get("user"), "run_id": row.get("session")}
            yield from mem0.read({**fields, **scope, "categories": categories}, inner)
            continue
        messages, owner = _message(row, line, file.choices) if "content" in row else _exchange(row)
        for message in messages:
            if message["content"]:
                yield ImportedMessage(
                    inner, message, row.get("session") or None, at=at, owner=row.get("owner") or owner
                )
            else:
                yield LeftOut.HIDDEN


def _message(row: dict[str, str], line: int, choices: Choices) -> tuple[list[dict[str, str | None]], str | None]:
    """`user` is whose conversation it is if another column says who speaks, and otherwise the speaker."""
    has_speaker = "role" in row or "name" in row
    name = " ".join(row.get("name" if has_speaker else "user", "").split())
    if role := row.get("role"):
        who = {"role": role_of(role, choices) or "", "name": name}
        if not who["role"]:
            raise InvalidInputError(
                f"line {line}: role: {role[:40]!r} is not user, assistant, system or tool; "
                "head a column of people's names `speaker`, or give --assistant NAME"
            )
    elif name:
        who = speaker(name, choices)
    elif has_speaker and row["content"]:
        raise InvalidInputError(f"line {line}: has no role and no speaker")
    else:
        who = {"role": "user"}
    return [{**who, "content": row["content"], "id": row.get("id") or None}], row.get("user") if has_speaker else None


def _exchange(row: dict[str, str]) -> tuple[list[dict[str, str | None]], str | None]:
    question, owner = (row["question"], row.get("user")) if "question" in row else (row["user"], None)
    return [{"role": "user", "content": question}, {"role": "assistant", "content": row["answer"]}], owner


def _time(row: dict[str, str]) -> str | None:
    date, time = row.get("date"), row.get("at") or row.get("time")
    return f"{date} {time}" if date and time and _TIME_OF_DAY.match(time) else time or date or None


def _rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARS))
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    width = max(index for index, name in enumerate(header.names, 1) if name)
    while True:
        line = header.line + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            cause = "is not closed" if "expected after" not in str(error) else 'has a " inside that is not doubled'
            raise InvalidInputError(f"line {line}: a cell in quotes {cause}") from None
        if not any(cells) or cells == ["```"] or _repeats(header, cells):
            continue
        if any(cells[width:]):
            raise InvalidInputError(
                f"line {line}: has {len(cells)} cells, and the header {width}; "
                f"put a text that holds {header.separator!r} in quotes"
            )
        if len(cells) <= (text := header.columns.get("content", 0)):
            raise InvalidInputError(f"line {line}: ends before cell {text + 1}, which holds the text")
        yield line, {column: cells[index] if index < len(cells) else "" for column, index in header.columns.items()}


def _repeats(header: Header, cells: list[str]) -> bool:
    """Files that were joined have their header several times."""
    return plain(cells[0][:100]) == header.names[0] and list(map(plain, cells)) == header.names
