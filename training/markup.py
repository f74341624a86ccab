"""Parses the marked messages and the groups of pairs that `data/README.md` describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from stratamem._reader.labels import CLASSES, FLAGS, PREDICATES, ROLES, TOPICS, TYPES, VERDICTS

_MARK = re.compile(r"\{\{(?P<fact>[a-z ]+)\||\}\}(?!\})|<<|>>|\[\[|\|(?P<entity>[a-z_ ]+)\]\]")
_LINE = re.compile(r"([UVA]): (.+)")
Span = tuple[int, int]


@dataclass(frozen=True)
class Fact:
    span: Span
    label: str
    topic: str
    flags: frozenset[str]


@dataclass(frozen=True)
class Mention:
    span: Span
    type: str
    predicate: str | None


@dataclass
class Message:
    text: str
    speaker: str = "U"
    facts: list[Fact] = field(default_factory=list)
    anchors: list[Span] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    previous: "Message | None" = None
    language: str = ""
    file: str = ""

    def words(self, fact: Fact) -> str:
        """The fact as the judge reads it: after what it leans on."""
        own = self.text[slice(*fact.span)]
        if fact.flags & {"join", "refers"}:
            anchor = max(span for span in self.anchors if span[1] <= fact.span[0])
            return f"{self.text[slice(*anchor)]}{' ' if 'join' in fact.flags else ': '}{own}"
        return own


@dataclass
class Group:
    earlier: Message
    later: list[tuple[str, Message]] = field(default_factory=list)


def parse(marked: str, speaker: str = "U") -> Message:
    """Raises `ValueError` for a mark that is unknown, unbalanced or out of place."""
    marked = marked.replace("\\n", "\n")
    message, position = Message("", speaker), 0
    opened: list[tuple[str, int, str]] = []
    for mark in _MARK.finditer(marked):
        message.text += marked[position : mark.start()]
        position, here = mark.end(), len(message.text)
        sign = "]]" if mark["entity"] else mark[0][:2]
        if sign in ("{{", "<<", "[["):
            if any(sign == other for other, _, _ in opened) or (sign == "{{" and opened):
                raise ValueError(f"{sign} inside another mark")
            opened.append((sign, here, mark["fact"] or ""))
            continue
        if not opened or opened[-1][0] != {"}}": "{{", ">>": "<<", "]]": "[["}[sign]:
            raise ValueError(f"{sign} closes nothing")
        _, start, codes = opened.pop()
        if not message.text[start:].strip():
            raise ValueError("an empty mark")
        if sign == "}}":
            message.facts.append(_fact(message, (start, here), codes.split()))
        elif sign == ">>":
            message.anchors.append((start, here))
        elif opened:
            message.mentions.append(_mention((start, here), mark["entity"].split()))
    message.text += marked[position:]
    if opened or "{{" in message.text:
        raise ValueError("a mark is malformed or not closed")
    return message


def _fact(message: Message, span: Span, codes: list[str]) -> Fact:
    if len(codes) < 2 or codes[0] not in CLASSES or codes[1] not in TOPICS or set(codes[2:]) - {*FLAGS, "again"}:
        raise ValueError(f"not a class, a topic and flags: {' '.join(codes)}")
    if {"join", "refers"} & set(codes) and not any(end <= span[0] for _, end in message.anchors):
        raise ValueError("join or refers with no anchor before the fact")
    if codes[0] != "task" and (codes[0] == "finding") != (message.speaker == "A"):
        raise ValueError("the assistant has only tasks and findings, and a person has no findings")
    return Fact(span, codes[0], codes[1], frozenset(codes[2:]))


def _mention(span: Span, codes: list[str]) -> Mention:
    kind, predicate, *rest = [*codes, ""]
    if kind not in TYPES or any(rest) or predicate not in (*PREDICATES, "") or (kind == "role") != (predicate in ROLES):
        raise ValueError(f"not a type and a predicate for it: {' '.join(codes)}")
    return Mention(span, kind, predicate or None)


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if line.strip():
            yield f"{path}:{number}", line.strip()


def conversations(path: Path) -> list[list[Message]]:
    found: list[list[Message]] = []
    language, errors = "", []
    for place, line in _lines(path):
        if line.startswith("# "):
            language = line.split()[1]
            found.append([])
            continue
        try:
            if not found or not (said := _LINE.fullmatch(line)):
                raise ValueError("neither `# language` nor a message after one")
            message = parse(said[2], said[1])
        except ValueError as error:
            errors.append(f"{place}: {error}")
            continue
        message.language, message.file = language, path.stem
        if found[-1] and found[-1][-1].speaker != message.speaker:
            message.previous = found[-1][-1]
        elif any("answer" in fact.flags for fact in message.facts):
            errors.append(f"{place}: answer with no message of another speaker before it")
        found[-1].append(message)
    if errors:
        raise ValueError("\n".join(errors))
    return found


def groups(path: Path) -> list[Group]:
    found: list[Group] = []
    errors = []
    for place, line in _lines(path):
        verdict, _, rest = line.partition(" ")
        try:
            message = parse(rest.removeprefix("A: "), "A" if rest.startswith("A: ") else "U")
        except ValueError as error:
            errors.append(f"{place}: {error}")
            continue
        message.file = path.stem
        if verdict == "=" and rest:
            found.append(Group(message))
        elif verdict in (*VERDICTS, "keeps") and rest and found:
            found[-1].later.append((verdict, message))
        else:
            errors.append(f"{place}: neither `= fact` nor a verdict and a fact after one")
    if errors:
        raise ValueError("\n".join(errors))
    return found
