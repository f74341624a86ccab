"""Fits the persona, then headers, then bodies, then the second hop into a token budget. Pure."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from stratamem._pipeline.persona import fit_lines, persona_text
from stratamem._recall.candidates import Candidate
from stratamem._store.records import Line
from stratamem._text.excerpts import excerpt
from stratamem._text.frame import CLOSING, OPENING

_PERSONA_SHARE = 3
_HOP_SHARE = 10
# Each hit is promised a body of this share of the budget, or of this many tokens, before the next gets a header.
_BODY_SHARE = 10
_LEAST_BODY = 80
_MOST_MISFITS = 5
# No token is longer than this in practice, so a text far over the budget is known to be without counting it.
_MOST_CHARS_A_TOKEN = 12


@dataclass(slots=True)
class Entry:
    """A hit as the context shows it. One that stands in the persona needs no line of its own."""

    candidate: Candidate
    text: str | None = None
    line: str | None = None
    cost: int = 0
    hop: bool = False


class Packer:
    def __init__(self, budget: int, count: Callable[[str], int], words: Collection[str]) -> None:
        self._budget = budget
        self._count = count
        self._words = words
        self._left = budget - count(f"{OPENING}\n{CLOSING}")
        self._days: set[str] = set()
        self.persona = ""
        self.in_persona: set[tuple[str, int]] = set()
        self.entries: list[Entry] = []

    def add_persona(self, user_id: str, lines: Sequence[Line]) -> None:
        """What is shown depends on the persona and the budget alone, never on the query."""
        kept = fit_lines(lines, min(self._budget // _PERSONA_SHARE, self._left), self._count)
        self.persona = persona_text(kept)
        while kept and self._count(self._render()) > self._budget:
            kept.pop()
            self.persona = persona_text(kept)
        self.in_persona = {(user_id, line["key"]) for line in kept if not line.get("joined")}
        self._left -= self._count(self.persona + "\n") if kept else 0

    def add_hits(self, order: Sequence[Candidate], hops: Sequence[Candidate], limit: int | None) -> None:
        """With a `limit` the caller wants that many headers. Without, no header is bought at the cost of a body."""
        share = max(_LEAST_BODY, self._budget // _BODY_SHARE)
        hops = hops[: None if limit is None else max(0, limit - len(order))]
        reserve = min(max(0, self._left) // _HOP_SHARE, sum(self._whole_cost(hop, share) for hop in hops))
        self._left -= reserve
        self._add_headers(order, limit, share)
        for entry in self.entries:
            self._add_body(entry, share)
        self._left += reserve
        for candidate in hops:
            if entry_added := self._add_header(candidate):
                entry_added.hop = True
                self._add_body(entry_added, share)
        for entry in self.entries:
            self._add_body(entry, self._budget)

    def _add_headers(self, order: Sequence[Candidate], limit: int | None, share: int) -> None:
        promised = misfits = 0
        for candidate in order:
            if len(self.entries) == limit or misfits == _MOST_MISFITS:
                break
            if candidate.identity in self.in_persona:
                self.entries.append(Entry(candidate, candidate.record.text))
                continue
            # The best hit is always promised its body, since headers alone answer nothing.
            first = not self._days
            wanted = self._whole_cost(candidate, share) if first or limit is None else 0
            entry = self._add_header(candidate, spare=promised, wanted=0 if first else wanted)
            if entry is None:
                misfits += 1
            else:
                promised += max(0, wanted - entry.cost)

    def _add_header(self, candidate: Candidate, spare: int = 0, wanted: int = 0) -> Entry | None:
        """A memory that is no longer than its header would be comes whole at once."""
        text = candidate.body if candidate.record.header == candidate.body else None
        line = candidate.line(text)
        cost = self._count(line + "\n")
        heading = 0 if candidate.day in self._days else self._count(f"## {candidate.day}\n")
        if heading + max(cost, wanted) + spare > self._left:
            return None
        self._left -= heading + cost
        self._days.add(candidate.day)
        self.entries.append(Entry(candidate, text, line, cost))
        return self.entries[-1]

    def _whole_cost(self, candidate: Candidate, most: int) -> int:
        if len(candidate.body) > most * _MOST_CHARS_A_TOKEN:
            return most
        return min(most, self._count(candidate.line(candidate.body) + "\n"))

    def _add_body(self, entry: Entry, most: int) -> None:
        candidate = entry.candidate
        room = min(most, entry.cost + self._left)
        if entry.line is None or entry.text == candidate.body or (entry.text and room - entry.cost < _LEAST_BODY // 8):
            return
        if len(candidate.body) <= room * _MOST_CHARS_A_TOKEN and self._show(entry, candidate.body, room):
            return
        tokens = room - self._count(candidate.line("") + "\n")
        near = candidate.best_span()
        # The line adds dates and indents to the excerpt, so a second, shorter try may be needed.
        for allowed in (tokens, tokens * 3 // 4):
            text = excerpt(candidate.body, allowed, self._count, self._words, near)
            if not text or len(text) <= len(entry.text or "") or self._show(entry, text, room):
                return

    def _show(self, entry: Entry, text: str, room: int) -> bool:
        line = entry.candidate.line(text)
        cost = self._count(line + "\n")
        if cost > room:
            return False
        self._left -= cost - entry.cost
        entry.text, entry.line, entry.cost = text, line, cost
        return True

    def finish(self) -> tuple[str, int]:
        """The context and its count. A counter need not add up line by line, so the whole is checked."""
        while True:
            context = self._render()
            tokens = self._count(context) if context else 0
            if tokens <= self._budget:
                return context, tokens
            self.entries.pop()

    def _render(self) -> str:
        lines = [self.persona] if self.persona else []
        dated = sorted((entry for entry in self.entries if entry.line), key=_moment)
        for day, entries in groupby(dated, key=lambda entry: entry.candidate.day):
            lines += [f"## {day}", *(entry.line or "" for entry in entries)]
        return "\n".join([OPENING, *lines, CLOSING]) if lines else ""


def _moment(entry: Entry) -> tuple[str, int, str, int, int]:
    record = entry.candidate.record
    return entry.candidate.day, record.at, record.session_id or "", record.position or 0, record.key
