"""What files are called. A name made here is safe, and is nobody else's, on every file system."""

import hashlib
import re
import unicodedata
from datetime import UTC, datetime

OWN = ".stratamem"
INDEX = "index.yaml"
PERSONA = "persona.md"
FACTS, NOTES, SCENES, TURNS, CONFLICTS = "facts/", "notes/", "scenes/", "turns/", "conflicts/"

_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,63}")
_LEFTOVER = re.compile(r"(?:\.[#_]?|#|~\$)?(.+?\.(?:md|markdown|jsonl|yaml))(?:[.~#_].*)?", re.IGNORECASE | re.DOTALL)
_MARKDOWN = (".md", ".markdown")


def safe_name(name: str) -> str:
    """`name` itself if it is plain. Otherwise its letters, then `+`, which no plain name has, and its hash."""
    if _PLAIN.fullmatch(name):
        return name
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", letters))[:40] or "x"
    return f"{slug}+{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def scene_path(scene_id: str) -> str:
    return f"{SCENES}{safe_name(scene_id)}.md"


def turns_path(session_id: str | None, at: datetime) -> str:
    """A file a day, so that a session without end is not written again for each turn."""
    return f"{TURNS}{at.astimezone(UTC).date()}_{safe_name(session_id or '')}.jsonl"


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN)


def is_view(path: str) -> bool:
    """Whether this is a place for what is derived, and so cannot be edited."""
    if path.startswith(SCENES):
        return is_markdown(path)
    return path in (INDEX, PERSONA) or (path.startswith(TURNS) and path.endswith(".jsonl"))


def original_of(path: str) -> str | None:
    """The file that this is an editor's backup, swap or lock file of."""
    folder, slash, name = path.rpartition("/")
    if name.endswith(_MARKDOWN) and not name.startswith((".", "~$")):
        return None
    found = _LEFTOVER.fullmatch(name)
    return folder + slash + found[1] if found and found[1] != name else None


def is_within(path: str, places: tuple[str, ...]) -> bool:
    """Each place is a file, a folder, or `.` for all."""
    return any(place in (".", path) or path.startswith(f"{place}/") for place in places)
