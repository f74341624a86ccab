"""The files that are only written: the index, the persona, scenes and turns.

Each is sealed with a hash of itself, so an older copy is told from an edited one without the state file.
"""

import re
from collections.abc import Iterable, Sequence

from stratamem._mirror import front_matter, hashes
from stratamem._mirror.documents import fields_of, moment
from stratamem._schemas.results import MemoryItem

FORMAT = 1
"""Of the layout, the files and the state. Raise it when an older release would misread any of them."""

_SEAL = re.compile(r'^sealed: "(\w{12})"\n', re.MULTILINE)
_TURN_SEAL = re.compile(r', "sealed": "(\w{12})"\}$', re.MULTILINE)
_TURN_FIELDS = ("speaker", "held", "text", "session_id", "agent_id", "tags", "metadata")
_FILE = ", file: "
_ENTRIES = "memories:"


def page(user_id: str, item: MemoryItem) -> bytes:
    """A scene, or the persona."""
    fields = fields_of(item)
    shown = {name: fields[name] for name in ("tags", "metadata", "at", "sources") if fields.get(name)}
    header = front_matter.write({"id": item.id, "layer": item.layer, **shown})
    text = fields["text"]
    if item.layer == "scene":
        title, _, rest = text.partition("\n")
        about, *lines = rest.split("\n")
        text = "\n".join([f"# {title}", "", about, "", *(f"- {line}" for line in lines)]).rstrip()
    return _sealed(user_id, f"---\n# Written from the facts: edit those.\n{header}", f"---\n\n{text}\n")


def turn_line(item: MemoryItem) -> str:
    fields = {"id": item.id, "at": moment(item.at), "role": item.role}
    fields |= {name: value for name in _TURN_FIELDS if (value := getattr(item, name))}
    extra = {
        "message_id": item.sources[0].message_id if item.sources else None,
        "expires_at": moment(item.expires_at),
        "kind": None if item.kind == "message" else item.kind,
    }
    return front_matter.as_json(fields | {name: value for name, value in extra.items() if value})


def turns(user_id: str, lines: Sequence[str]) -> bytes:
    """A line's seal covers the line before it too, so that a missing line shows and a new one changes no other."""
    tag, pairs = _tag(user_id), zip(["", *lines], lines, strict=False)
    return "".join(f'{line[:-1]}, "sealed": "{tag}{_hash(before + line)}"}}\n' for before, line in pairs).encode()


def index_start(item: MemoryItem) -> str:
    """An entry without its file, which only the folder knows."""
    fields = {"at": item.at.date().isoformat(), "id": item.id, "kind": item.kind, "summary": item.summary}
    extra = {"tags": item.tags, "status": None if item.status == "active" else item.status, "held": item.held}
    return "- " + front_matter.inline(fields | {name: value for name, value in extra.items() if value})[:-1]


def index_line(start: str, path: str) -> str:
    return f"{start}{_FILE}{front_matter.inline(path)}}}"


def index(user_id: str, lines: Iterable[str]) -> bytes:
    entries = "".join(f"\n{line}" for line in sorted(lines)) or " []"
    return _sealed(user_id, front_matter.write({"format": FORMAT, "user_id": user_id}), f"{_ENTRIES}{entries}\n")


def index_lines(text: str) -> dict[str, str]:
    """By each file's path, as `front_matter.inline` spells it."""
    return {line.rpartition(_FILE)[2][:-1]: line for line in text.split("\n") if line.startswith("- ")}


def format_of(index_text: str) -> int:
    found = re.match(r"format: (\d{1,9})\n", index_text)
    return int(found[1]) if found else FORMAT


def is_own(user_id: str, text: str) -> bool | None:
    """Whether the text was sealed for this user. None if it has no seal."""
    found = _SEAL.search(text) or _TURN_SEAL.search(text)
    return found[1].startswith(_tag(user_id)) if found else None


def is_untouched(user_id: str, text: str) -> bool:
    text = text.strip() + "\n"
    if found := _SEAL.search(text):
        return _sealed(user_id, text[: found.start()], text[found.end() :]) == text.encode()
    return turns(user_id, unsealed(text)) == text.encode()


def unsealed(text: str) -> list[str]:
    return _TURN_SEAL.sub("}", _SEAL.sub("", text, 1)).strip().split("\n")


def is_page(text: str) -> bool:
    """Whether a Markdown file is a scene or the persona, wherever it has been put."""
    return bool(_SEAL.search(text.partition("\n---")[0] + "\n"))


def _sealed(user_id: str, before: str, after: str) -> bytes:
    return f'{before}sealed: "{_tag(user_id)}{_hash(before + after)}"\n{after}'.encode()


def _tag(user_id: str) -> str:
    return hashes.short(user_id)


def _hash(text: str) -> str:
    return hashes.digest(text.encode())[:7]
