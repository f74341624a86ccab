"""Fits the persona, then the hits, then the second hop into a token budget. Pure."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from stratamem._pipeline.persona.selection import fit_lines, persona_text
from stratamem._recall.candidates import Candidate
from stratamem._store.records import Line
from stratamem._text.delimiters import CLOSING, OPENING
from stratamem._text.excerpts import excerpt

_PERSONA_SHARE = 3
# Of a persona that is too large for that, the lines that are not constraints get this share.
_CUT_PERSONA_SHARE = 7
_HOP_SHARE = 10
# A hit gets this share of the budget, or this many tokens, before the next gets any.
_BODY_SHARE = 10
_MIN_BODY = 80
# An excerpt with less room than this is a scrap, and one that would grow by less is not cut again.
_MIN_EXCERPT = 40
_MIN_GROWTH = 30
_MAX_MISFITS = 4
# Prose has about four characters a token, so a text with more than this is cut without being counted first.
_MAX_CHARS_A_TOKEN = 6


@dataclass(slots=True)
class PackedHit:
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
        self.words = words
        self._left = budget - count(f"{OPENING}\n{CLOSING}")
        self._share = max(_MIN_BODY, budget // _BODY_SHARE)
        self._headings: set[str] = set()
        self._shown: set[tuple[str, int]] = set()
        self.persona = ""
        self.in_persona: set[tuple[str, int]] = set()
        self.entries: list[PackedHit] = []

    def add_persona(self, user_id: str, lines: Sequence[Line]) -> None:
        """What is shown depends on the persona and the budget alone, never on the query."""
        kept = fit_lines(lines, min(self._budget // _PERSONA_SHARE, self._left), self._count)
        if len(kept) < len(lines):
            # It is a selection either way, and the query makes a better one.
            others = [line for line in kept if line["section"] != "constraints"]
            few = {line["key"] for line in fit_lines(others, self._budget // _CUT_PERSONA_SHARE, self._count)}
            kept = [line for line in kept if line["key"] in few or line["section"] == "constraints"]
        self.persona = persona_text(kept)
        while kept and self._count(self._render()) > self._budget:
            kept.pop()
            self.persona = persona_text(kept)
        self.in_persona = {(user_id, line["key"]) for line in kept if not line.get("joined")}
        self._left -= self._count(self.persona + "\n") if kept else 0

    def add_hits(self, order: Iterable[Candidate], hops: Sequence[Candidate], limit: int | None) -> None:
        """With a `limit` the caller wants that many headers. Without, no header is bought at the cost of a body."""
        if limit is None:
            # Room is kept for linked notes. A fact that only shares an entity is worth no more than the next hit.
            notes = sum(self._count(f"## {hop.day}\n{hop.line(None)}\n") for hop in hops if hop.record.written)
            reserve = min(max(0, self._left) // _HOP_SHARE, notes)
            self._left -= reserve
            self._add_bodies(order)
            self._left += reserve
            direct = len(self.entries)
            self._add_bodies(hops)
        else:
            self._add_headers(order, limit)
            direct = len(self.entries)
            self._add_headers(hops, limit)
            for entry in self.entries:
                self._grow(entry, self._share)
        for entry in self.entries[direct:]:
            entry.hop = True
        for entry in self.entries:
            self._grow(entry, self._budget)

    def _add_bodies(self, order: Iterable[Candidate]) -> None:
        misfits = 0
        for candidate in order:
            misfits += not self._add_with_newer(candidate, None)
            if misfits == _MAX_MISFITS:
                break

    def _add_headers(self, order: Iterable[Candidate], limit: int) -> None:
        misfits = 0
        for candidate in order:
            if len(self.entries) == limit or misfits == _MAX_MISFITS:
                break
            misfits += not self._add_with_newer(candidate, limit)

    def _add_with_newer(self, candidate: Candidate, limit: int | None) -> bool:
        """What may have changed it goes first, so that a lack of room never leaves the old word standing alone."""
        if candidate.identity in self._shown:
            return True
        # Noted already, as two turns may each have changed a part of the other.
        self._shown.add(candidate.identity)
        if all(self._add_with_newer(newer, limit) for newer in candidate.newer) and len(self.entries) != limit:
            # The best hit always gets its body, since headers alone answer nothing.
            add = self._add_header if limit and self._headings else self._add_body
            if self._add_from_persona(candidate) or add(candidate):
                return True
        self._shown.remove(candidate.identity)
        return False

    def _add_from_persona(self, candidate: Candidate) -> bool:
        if candidate.identity in self.in_persona:
            self.entries.append(PackedHit(candidate, candidate.record.text))
            return True
        return False

    def _add_body(self, candidate: Candidate) -> bool:
        """Whole or cut to its best part. Only the best hit is worth a scrap, or its header alone."""
        heading = self._heading_cost(candidate)
        room = min(self._share, self._left - heading)
        entry = self._fitted(candidate, room, cut=room >= _MIN_EXCERPT or not self._headings)
        if entry is None:
            return not self._headings and self._add_header(candidate)
        self._add(entry, heading)
        return True

    def _add_header(self, candidate: Candidate) -> bool:
        """A memory that is no longer than its header would be comes whole at once."""
        heading = self._heading_cost(candidate)
        entry = self._entry(candidate, candidate.body if candidate.record.header == candidate.body else None)
        fits = heading + entry.cost <= self._left
        if fits:
            self._add(entry, heading)
        return fits

    def _heading_cost(self, candidate: Candidate) -> int:
        heading = candidate.heading
        return 0 if heading in self._headings else self._count(f"## {heading}\n")

    def _add(self, entry: PackedHit, heading_cost: int) -> None:
        self._left -= heading_cost + entry.cost
        self._headings.add(entry.candidate.heading)
        self.entries.append(entry)

    def _grow(self, entry: PackedHit, most: int) -> None:
        room = min(most, entry.cost + self._left)
        if entry.line is None or entry.text == entry.candidate.body:
            return
        larger = self._fitted(entry.candidate, room, cut=not entry.text or room - entry.cost >= _MIN_GROWTH)
        if larger and len(larger.text or "") > len(entry.text or ""):
            self._left -= larger.cost - entry.cost
            entry.text, entry.line, entry.cost = larger.text, larger.line, larger.cost

    def _fitted(self, candidate: Candidate, room: int, *, cut: bool) -> PackedHit | None:
        """The body within `room`: whole, or else, if it may be `cut`, its best part."""
        body = candidate.body
        if len(body) <= room * _MAX_CHARS_A_TOKEN and (entry := self._entry(candidate, body)).cost <= room:
            return entry
        if not cut:
            return None
        tokens = room - self._count(candidate.line("") + "\n")
        near = candidate.best_span()
        # The line adds dates and indents to the excerpt, so a second, shorter try may be needed.
        for allowed in (tokens, tokens * 3 // 4):
            text = excerpt(body, allowed, self._count, self.words, near)
            if not text:
                break
            if (entry := self._entry(candidate, text)).cost <= room:
                return entry
        return None

    def _entry(self, candidate: Candidate, text: str | None) -> PackedHit:
        line = candidate.line(text)
        return PackedHit(candidate, text, line, self._count(line + "\n"))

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
        shown = sorted((entry for entry in self.entries if entry.line), key=_place)
        for heading, entries in groupby(shown, key=lambda entry: entry.candidate.heading):
            lines += [f"## {heading}", *(entry.line or "" for entry in entries)]
        return "\n".join([OPENING, *lines, CLOSING]) if lines else ""


def _place(entry: PackedHit) -> tuple[bool, str, int, str, int, int]:
    candidate, record = entry.candidate, entry.candidate.record
    return not candidate.standing, candidate.day, record.at, record.session_id or "", record.position or 0, record.key
