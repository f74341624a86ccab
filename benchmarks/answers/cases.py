"""The one shape that every set is read into."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Task = Literal["chat", "choice", "document", "event", "label", "newest", "option", "films"]
"""How the model is told to answer: a key of `[answer]` in `prompts.toml`."""

Matched = Literal["letter", "contains", "equals", "top five"]
Judged = Literal["fact", "time", "update", "preference", "unanswerable", "hallucination"]
"""How the judge is told to decide: a key of `[judge]` in `prompts.toml`."""


@dataclass(frozen=True, slots=True)
class Turn:
    session: str
    role: str
    text: str
    speaker: str | None = None
    at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    kind: str
    text: str
    gold: tuple[str, ...]
    seen: int
    """How many turns of its history were said before it. No later turn may reach the model."""
    rule: Matched | Judged
    task: Task = "chat"
    """It never depends on whether there is an answer, which would give that away."""
    now: datetime | None = None
    query: str | None = None
    """What recall is asked, when `text` holds more than the question."""
    options: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    """For the judge alone."""


@dataclass(frozen=True, slots=True)
class History:
    turns: list[Turn]
    questions: list[Question]


@dataclass(frozen=True, slots=True)
class Asked:
    key: str
    history: int
    question: Question


@dataclass(frozen=True, slots=True)
class Dataset:
    histories: list[History]
    notes: list[str] = field(default_factory=list)
    """What the reader left out or had to decide. Every report repeats them."""

    def in_order(self) -> list[Asked]:
        """History by history, and the earliest question first, since a memory cannot take a turn back."""
        return [
            Asked(f"{number}.{place}", number, question)
            for number, history in enumerate(self.histories)
            for place, question in sorted(enumerate(history.questions), key=lambda pair: pair[1].seen)
        ]

    def digest(self) -> str:
        """Of what was read, so a file that was moved or saved with other line ends is the same data."""
        digest = hashlib.sha256()
        for history in self.histories:
            digest.update(repr(history).encode(errors="backslashreplace"))
        return digest.hexdigest()[:16]
