"""The YAML of headers. It is written here, not by a library, so that its bytes never change with a library's version.

Reading guesses no type outside `metadata`: the tags `no` and `2024` are text. Inside it, JSON's spellings hold.
"""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

import yaml

from stratamem._mirror.report import BrokenFileError
from stratamem._schemas.fields import MAX_METADATA_DEPTH

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_BARE = re.compile(r"(?!(?i:null|true|false|yes|no|on|off|y|n)$)[^\W\d][\w./+-]*(?: [\w./+'-]+)*")
# What YAML refuses, or takes for a line break, and JSON leaves as it is.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_JSON_WORD = re.compile(r"true|false|-?(?:0|[1-9][0-9]{0,3999})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_BREAK = re.compile("[\n\x85\u2028\u2029]")
_NOTHING = ("", "~", "null")
_ENCODE = json.JSONEncoder(ensure_ascii=False).encode


def as_json(value: object) -> str:
    """On one line, whatever a reader takes for a line break."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODE(value))


def inline(value: object) -> str:
    if isinstance(value, str) and _BARE.fullmatch(value):
        return value
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_key(key)}: {inline(item)}' for key, item in value.items())}}}"
    return as_json(value)


def _key(key: str) -> str:
    # YAML looks only so far ahead for a key's colon.
    return f"? {text}" if len(text := inline(key)) > 200 else text


def write(fields: Mapping[str, object]) -> str:
    lines = []
    for name, value in fields.items():
        if isinstance(value, list) and value and name != "tags":
            lines += [f"{name}:\n", *(f"  - {inline(item)}\n" for item in value)]
        else:
            lines.append(f"{name}: {inline(value)}\n")
    return "".join(lines)


def read(text: str, first_line: int) -> tuple[dict[str, Any], dict[str, int]]:
    """The fields, by their names in lower case, and the line of the file that each is on."""
    # YAML counts more characters as line breaks than an editor does.
    lines = list(accumulate((found == "\n" for found in _BREAK.findall(text.rstrip())), initial=first_line))
    try:
        return _Reader(yaml.parse(text, _LOADER), lines).header()
    except yaml.MarkedYAMLError as error:
        # An open quote or bracket is noticed only later, on a line that is not at fault.
        opened = error.context_mark if "block" not in (error.context or "") else None
        mark = opened or error.problem_mark
        line = lines[min(mark.line if mark else 0, len(lines) - 1)]
        raise BrokenFileError(line, f"the header is not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.count("\n", 0, max(0, text.find(chr(max(0, error.character)))))
        raise BrokenFileError(line, "the header holds a control character") from None


class _Reader:
    """Builds values from events, which lets it refuse aliases and deep nesting before they cost anything."""

    def __init__(self, events: Iterator[Any], lines: list[int]) -> None:
        self._events = events
        self._lines = lines

    def header(self) -> tuple[dict[str, Any], dict[str, int]]:
        fields: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for event in self._events:
            if isinstance(event, yaml.MappingStartEvent):
                for key in self._until(yaml.MappingEndEvent):
                    name = self._name(key, fields, fold=True)
                    lines[name] = self._line(key)
                    fields[name] = self._value(next(self._events), 0, typed=name == "metadata")
            elif isinstance(event, yaml.NodeEvent):
                raise BrokenFileError(self._line(event), "the header must be lines of `name: value`")
        return fields, lines

    def _line(self, event: Any) -> int:
        return self._lines[min(int(event.start_mark.line), len(self._lines) - 1)]

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _name(self, event: Any, seen: Mapping[str, Any], *, fold: bool = False) -> str:
        if not isinstance(event, yaml.ScalarEvent):
            raise BrokenFileError(self._line(event), "a field's name must be text")
        name = str(event.value).lower() if fold else str(event.value)
        if name in seen:
            raise BrokenFileError(self._line(event), "this field is given twice")
        return name

    def _value(self, event: Any, depth: int, *, typed: bool) -> Any:
        if depth > MAX_METADATA_DEPTH + 1:
            raise BrokenFileError(self._line(event), "the header is nested too deeply")
        if isinstance(event, yaml.AliasEvent) or event.anchor or event.tag:
            raise BrokenFileError(self._line(event), "a value that starts with *, & or ! must be in quotes")
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._value(item, depth + 1, typed=typed) for item in self._until(yaml.SequenceEndEvent)]
        if isinstance(event, yaml.MappingStartEvent):
            mapping: dict[str, Any] = {}
            for key in self._until(yaml.MappingEndEvent):
                name = self._name(key, mapping)
                mapping[name] = self._value(next(self._events), depth + 1, typed=typed)
            return mapping
        if event.style:
            return event.value
        if event.value in _NOTHING:
            return None
        return json.loads(event.value) if typed and _JSON_WORD.fullmatch(event.value) else event.value
