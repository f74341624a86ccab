"""The part of a conversation that one request shows. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from stratamem._text.excerpts import ELLIPSIS
from stratamem._text.terms import mostly_non_latin
from stratamem._text.tokens import count_tokens

_RECENT_TURNS = 3
# The assistant's words are only context, and its question is usually at the end.
_CONTEXT_CHARS = 400
_TOKENS_A_TURN = 6


@dataclass(frozen=True, slots=True)
class Turn:
    key: int
    id: str
    message_id: str | None
    text: str
    at: datetime
    speaker: str | None
    by_person: bool

    @property
    def name(self) -> str:
        """What the LLM is to call its speaker."""
        if not self.by_person:
            return "Assistant"
        return self.speaker or ("用户" if mostly_non_latin(self.text[:200]) and _has_han(self.text) else "User")


@dataclass(frozen=True, slots=True)
class Window:
    """Turns of one session, in order. A person's turn is cited by its place in `turns`, from 1."""

    summary: str
    earlier: Sequence[Turn]
    turns: Sequence[Turn]
    tokens: int

    def shown(self) -> dict[str, Any]:
        days: dict[str, list[object]] = {}
        for number, turn in enumerate(self.turns, 1):
            line = [number if turn.by_person else None, turn.name, shown_text(turn, self.tokens)]
            days.setdefault(f"{turn.at:%A %Y-%m-%d}", []).append(line)
        earlier = [[turn.name, _ends(turn.text, _CONTEXT_CHARS)] for turn in self.earlier[-_RECENT_TURNS:]]
        return {"summary": self.summary, "earlier": earlier, "days": days}


def how_many_fit(turns: Sequence[Turn], tokens: int) -> int:
    """At least one: a turn that is too long alone is shown by its two ends."""
    left = tokens
    for count, turn in enumerate(turns):
        left -= count_tokens(shown_text(turn, tokens)) + _TOKENS_A_TURN
        if left < 0:
            return max(count, 1)
    return len(turns)


def shown_text(turn: Turn, tokens: int) -> str:
    if not turn.by_person:
        return _ends(turn.text, _CONTEXT_CHARS)
    text = _ends(turn.text, 8 * tokens)
    return _ends(text, len(text) * tokens // max(count_tokens(text), tokens))


def _ends(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[: chars // 2]} {ELLIPSIS} {text[-chars // 2 :]}"


def _has_han(text: str) -> bool:
    return any("\u4e00" <= character <= "\u9fff" for character in text[:200]) and not any(
        "\u3040" <= character <= "\u30ff" for character in text[:200]
    )
