"""Memories as the model reads them: inside the frame that marks them as data, each under its id."""

import re
from collections.abc import Iterable, Sequence

from stratamem import Hit, MemoryItem
from stratamem._schemas.results import PersonaLine
from stratamem._text.delimiters import CLOSING, OPENING, inert
from stratamem._text.excerpts import ELLIPSIS
from stratamem_services.mcp.connection import Connection

PAGE_CHARS = 8000
_MAX_SOURCES = 5


def framed(lines: Iterable[str]) -> str:
    """Capture knows this frame, so a result that comes back in a transcript is not stored again."""
    return "\n".join([OPENING, *lines, CLOSING])


def hit_line(connection: Connection, hit: Hit, remarks: str = "") -> str:
    text = hit.summary if hit.text is None else hit.text
    title = " ".join(hit.summary.rstrip(ELLIPSIS).split())
    if hit.kind == "note" and not " ".join(text.split()).startswith(title):
        text = f"{hit.summary}: {text}"
    later = " ".join(f"[{connection.reference(hit.user_id, each)}]" for each in hit.maybe_changed_by)
    states = ["shortened" if hit.truncated else "", later and f"may have been changed by {later}"]
    return _line(connection.reference(hit.user_id, hit.id), hit, text + remarks, *states)


def standing_lines(lines: Sequence[PersonaLine]) -> list[str]:
    bullets = ["- " + inert(" ".join([*(f"[{fact_id}]" for fact_id in line.fact_ids), line.text])) for line in lines]
    return ["## About the user, whatever the question", *bullets] if bullets else []


def remarks_on(turn: Hit, context: str, user_id: str) -> str:
    """What recall wrote after a turn: the dates that it speaks of, and "(since changed)". A hit has neither."""
    team = "" if turn.user_id == user_id else f"[{turn.user_id}] "
    line = inert(f"{team}{turn.speaker or turn.role}: {turn.summary if turn.text is None else turn.text}")
    day = context.partition(f"\n## {turn.at.date()}")[2].partition("\n## ")[0]
    found = re.search(rf"^- {re.escape(line)}\s*?( \(.*\))?$", day, re.MULTILINE)
    return (found and found[1]) or ""


def page(connection: Connection, owner: str, item: MemoryItem, offset: int) -> str:
    text, end = item.text or "", offset + PAGE_CHARS
    state = f"outdated since {item.valid_to.date()}" if item.valid_to else ""
    parts = [framed([_line(connection.reference(owner, item.id), item, text[offset:end], state)])]
    if end < len(text):
        parts.append(f"This is characters {offset} to {end} of {len(text)}. For more, call again with offset={end}.")
    if item.layer != "turn" and item.sources:
        turns = (connection.reference(owner, source.turn_id) for source in item.sources[-_MAX_SOURCES:])
        parts.append(inert(f"It comes from these messages, which memory_open can show: {', '.join(turns)}"))
    return "\n".join(parts)


def _line(reference: str, item: MemoryItem, text: str, *states: str) -> str:
    what = (item.speaker or item.role or "") if item.layer == "turn" else item.kind if item.layer == "fact" else ""
    about = ", ".join(filter(None, [what or item.layer, str(item.at.date()), *states]))
    return "- " + inert(f"[{reference}] ({about}) {text}")
