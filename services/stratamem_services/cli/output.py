"""Printing. Remembered text is only ever text here: no markup is read in it, and no control code gets through."""

import codecs
import io
import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from pydantic import BaseModel
from rich.console import Console, RenderableType

from stratamem._schemas.fields import Layer
from stratamem._telemetry.logs import quiet_search_clients

T = TypeVar("T", bound=BaseModel)

# Control codes but tab and newline, and the overrides that make a terminal show text in another order.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"{record.levelname.lower()}: {record.getMessage()}")


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    logging.basicConfig(level=logging.WARNING, handlers=[_Notes()])
    quiet_search_clients()


def safe(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return safe(" ".join(text.split()))


def say(text: str = "") -> None:
    sys.stdout.write(safe(text) + "\n")


def note(text: str) -> None:
    """One line on stderr, which leaves stdout to the result."""
    sys.stderr.write(f"stratamem: {one_line(text)}\n")


def as_json(value: BaseModel | dict[str, object]) -> str:
    fields = value.model_dump(mode="json") if isinstance(value, BaseModel) else value
    text = json.dumps(fields, ensure_ascii=codecs.lookup(sys.stdout.encoding).name != "utf-8")
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say_list(items: Iterable[T], line: Callable[[T], str], *, json: bool, empty: str) -> None:
    """As one JSON array, or a line each."""
    if json:
        say("[" + ",\n ".join(map(as_json, items)) + "]")
        return
    item = None
    for item in items:
        say(line(item))
    if item is None:
        note(empty)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def by_layer(counts: Mapping[Layer, int]) -> str:
    """Empty when all are 0."""
    return ", ".join(counted(number, layer) for layer, number in counts.items() if number)


def console(*, stderr: bool = False) -> Console:
    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


def show(screen: Console, content: RenderableType) -> None:
    """Print without the spaces that Rich pads lines with, which spoil output that is piped or pasted."""
    with screen.capture() as captured:
        screen.print(content)
    screen.file.writelines(line.rstrip(" ") + "\n" for line in captured.get().removesuffix("\n").split("\n"))
