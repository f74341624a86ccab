"""Tells one file's format from its content, and hands it to that format's reader."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from stratamem._schemas.errors import InvalidInputError
from stratamem._text.encoding import MARKED, UNICODE, detect
from stratamem_services.importers.entries import (
    Choices,
    Entries,
    fields_of,
    within,
)
from stratamem_services.importers.formats import chat, locomo, tencent, transcripts
from stratamem_services.importers.formats.registry import JSON_FORMATS, TEXT_FORMATS
from stratamem_services.importers.io.json_stream import Item, json_items
from stratamem_services.importers.io.sources import ZIP_MARKS, Advance, Source
from stratamem_services.importers.io.text import BLANK, TextFile, encoding_of, name_of, text_of

_HEAD = 2**20
# A comment or a code fence above JSON is refused as JSON, which says more than that no format fits.
_JSON = re.compile(r'(?:(?://|```).*\n\s*)?(?:\{|\[\s*(?:[\[\]{"]|$|(?:-?\d+|null|true|false)\s*,))')
_JSON_STRINGS = re.compile(r'"(?:[^"\\]|\\.)*+"\s*+(?:["{\[\ufeff\x1a]|$)')
# A bare string, and then a line that no table has.
_JSON_LINES = re.compile(r'(?:"(?:[^"\\\n]|\\.)*+"\s*+)++\{\s*+"')
_OTHER_FILES = {b"%PDF-": "a PDF", b"\xd0\xcf\x11\xe0": "an Office file", b"SQLite format": "a database"}
_WRAPPERS = ("conversations", "results", "memories")
_ONE_DAY = "one of TencentDB Agent Memory's files is read as plain messages; import its folder to keep the sessions"


def is_archive(source: Source) -> bool:
    """Whether it is a whole space, as `stratamem export` writes it."""
    with source.open() as stream:
        head = stream.read(_HEAD)
    text = head.decode(detect(head, UNICODE), "replace").lstrip(BLANK)
    try:
        value, _ = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and value.get("stratamem") == "space"


@dataclass
class Reader:
    choices: Choices
    advance: Advance | None = None
    formats: dict[str, None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    records: list[tencent.RawRecord] = field(default_factory=list)

    def read(self, source: Source, name: str = "", *, from_tencent: bool = False) -> Entries:
        """`name` starts each entry's place, and each error."""
        try:
            yield from self._read(source, name, from_tencent)
        except InvalidInputError as error:
            if not name or str(error).startswith(name):
                raise
            raise InvalidInputError(f"{name}: {error}") from None

    def _read(self, source: Source, name: str, from_tencent: bool) -> Entries:
        _check_is_text(source)
        encoding = encoding_of(source, self.choices.encoding)
        if encoding not in ("utf-8", *MARKED) and self.choices.encoding is None:
            self.warnings.append(
                f"the text is not UTF-8, and was read as {name_of(encoding)}; --encoding names another"
            )
        with text_of(source, encoding) as text:
            head = text.read(_HEAD).replace("\ufeff", "")
        file = TextFile(source, encoding, head, name, self.choices, self.warnings, self.advance)
        start = file.start
        is_json = from_tencent or not start or _JSON.match(start) or _JSON_LINES.match(start)
        if not is_json and (known := next((each for each in TEXT_FORMATS if each.matches(file)), None)):
            self.formats[known.name] = None
            yield from known.read(file)
        elif is_json or _JSON_STRINGS.match(start):
            with text_of(source, encoding, self.advance) as text:
                for item in json_items(text):
                    yield from self._item(item, name, "\n" in start, from_tencent)
        else:
            self.formats["transcript"] = None
            yield from transcripts.read(file)

    def _item(self, item: Item, name: str, has_lines: bool, from_tencent: bool) -> Entries:
        line = within(name, f"line {item.line}")
        if self.samples or locomo.is_sample(item.value):
            yield from self._sample(item.value)
        elif from_tencent and not tencent.is_record(fields := fields_of(item.value)):
            self.formats[tencent.NAME] = None
            yield from tencent.read_messages(fields, line)
        elif item.number:
            place = line if has_lines else name
            yield from self._value(item.value, place, item.number, within(name, f"line {item.list_line}"))
        else:
            # The line on which a long object starts would mislead as the place of something inside it.
            alone = not has_lines or (item.line == 1 and item.last_line > 1)
            yield from self._value(item.value, name if alone else line, 0, line)

    def _value(self, value: object, place: str, number: int, origin: str) -> Entries:
        """`number` is its place in a list, if it is in one. `origin` is the line of that list, or its own."""
        fields = fields_of(value)

        def at(noun: str) -> str:
            return within(place, f"{noun} {number}") if number else place or origin

        if chat.is_conversation(value):
            self.formats["chat messages"] = None
            inner = at("conversation") if number else place
            yield from chat.read_conversation(value, inner, f"{origin}, {number}" if number else origin)
        elif known := next((each for each in JSON_FORMATS if each.matches(fields)), None):
            self.formats[known.name] = None
            for entry in known.read(fields, at(known.noun)):
                if isinstance(entry, tencent.RawRecord):
                    self.records.append(entry)
                else:
                    yield entry
        elif "role" not in fields and (keys := [key for key in _WRAPPERS if isinstance(fields.get(key), list)]):
            inner = at("item") if number else place
            for position, each in enumerate((each for key in keys for each in fields[key]), 1):
                yield from self._value(each, inner, position, within(origin, inner))
        else:
            self.formats["chat messages"] = None
            if "sessionkey" in fields and "recordedat" in fields and _ONE_DAY not in self.warnings:
                self.warnings.append(_ONE_DAY)
            yield from chat.read_message(value, at("message"), origin if number else "", {})

    def _sample(self, value: Any) -> Entries:
        self.formats["LoCoMo"] = None
        number = len(self.samples) + 1
        if not locomo.is_sample(value):
            raise InvalidInputError(f"sample {number}: must have a conversation with sessions")
        if (name := str(value.get("sample_id", number))) in self.samples:
            raise InvalidInputError(f"sample {number}: sample_id: is used by an earlier sample")
        self.samples.append(name)
        yield from locomo.read(value, name) if self.choices.sample in (None, name) else locomo.skip(value)


def _check_is_text(source: Source) -> None:
    with source.open() as stream:
        head = stream.read(16)
    if head.startswith(ZIP_MARKS):
        raise InvalidInputError("is a zip inside another packing; unpack the outer one first")
    if kind := next((kind for mark, kind in _OTHER_FILES.items() if head.startswith(mark)), None):
        raise InvalidInputError(f"is {kind}; save it as CSV or plain text")
