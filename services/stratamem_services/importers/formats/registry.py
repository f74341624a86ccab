"""The formats that can be imported. To add one, write its module and give it a line here. The first match wins.

JSON that matches none is read as chat messages, and other text as a transcript.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from stratamem_services.importers.entries import Entries
from stratamem_services.importers.formats import chatgpt, claude, csv, mem0, tencent
from stratamem_services.importers.io.text import TextFile


class JsonFormat(NamedTuple):
    """Takes one object at a time, with its keys in lower case. An error calls that object `noun`."""

    name: str
    noun: str
    matches: Callable[[Mapping[str, Any]], bool]
    read: Callable[[Mapping[str, Any], str], Entries | Iterator[tencent.RawRecord]]


class TextFormat(NamedTuple):
    name: str
    matches: Callable[[TextFile], bool]
    read: Callable[[TextFile], Entries]


JSON_FORMATS = (
    JsonFormat("ChatGPT export", "conversation", chatgpt.is_one, chatgpt.read),
    JsonFormat("Claude export", "conversation", claude.is_one, claude.read),
    JsonFormat(tencent.NAME, "record", tencent.is_record, tencent.read_record),
    JsonFormat("Mem0 export", "memory", mem0.is_one, mem0.read),
)
TEXT_FORMATS = (TextFormat("CSV", csv.is_one, csv.read),)
