"""Makes a claim of a statement, with what this reader keeps in its payload."""

from base64 import b64decode, b64encode
from datetime import datetime
from itertools import islice
from typing import Any

import numpy as np

from stratamem._encoder.layers import Array
from stratamem._reader.clocks import clocks_of
from stratamem._reader.graph import graph_of
from stratamem._reader.model import Model
from stratamem._reader.spans import KEEP_FROM, Statement
from stratamem._reader.wording import fact_text, judged_words, name_of
from stratamem._schemas.claims import Claim, Section
from stratamem._schemas.fields import FactKind
from stratamem._text.terms import content_terms

VERSION = "trained-1"
"""Raise it when new weights or labels make stored payloads mean something else."""
DOUBTFUL = 0.5
_KINDS: dict[str, FactKind] = {
    "pref": "preference",
    "rule": "constraint",
    "limit": "constraint",
    "decision": "decision",
    "event": "event",
    "task": "task",
    "finding": "finding",
}
_SECTIONS: dict[str, Section] = {
    "who": "identity",
    "work": "work",
    "decision": "work",
    "pref": "preferences",
    "rule": "constraints",
    "limit": "constraints",
}
_MAX_TOPICS, _LEAST_TOPIC = 3, 0.12
_MAX_TERM_CUES = 8


class TrainedClaim(Claim, extra="ignore"):
    label: str | None = None
    """One of `labels.CLASSES`. None for a note in which the model finds no statement."""
    words: str = ""
    """What the judge reads."""
    topics: dict[str, float] = {}  # noqa: RUF012 - pydantic copies it
    key: str = ""
    """`Model.key`, in 8 bits and Base64."""

    def direction(self) -> Array:
        values = np.frombuffer(b64decode(self.key), np.int8).astype(np.float32)
        return values / np.float32(np.linalg.norm(values))


def to_claim(
    model: Model,
    statement: Statement,
    speaker: str | None,
    at: datetime,
    question: str = "",
    *,
    assistant: bool = False,
) -> TrainedClaim:
    """`question` is the sentence of the turn before that the statement leans on."""
    label: str | None = statement.label if statement.chance >= KEEP_FROM / 2 else None
    if label != "task" and assistant != (label == "finding"):
        label = "finding" if assistant else "fact"
    name, clocks = name_of(speaker, statement.passage, assistant=assistant), clocks_of(statement, at)
    doubtful = statement.has("maybe")
    entities, relations = graph_of(statement, name, related=not (doubtful or assistant or clocks.until))
    section = _SECTIONS.get(label or "")
    is_aside = (doubtful and label != "limit") or (statement.has("other") and label == "pref")
    # A subject that two statements share is each one's own. What a pronoun stands for is another statement's.
    borrowed = statement.words(statement.lead) if statement.lead and not statement.joins else ""
    claim = Claim(
        text=fact_text(statement, name, question, clocks.periods, assistant=assistant),
        quote=statement.words(),
        kind=_KINDS.get(label or "", "statement"),
        speaker=speaker,
        said_at=at,
        valid_from=clocks.valid_from,
        held_at=clocks.held_at,
        until=clocks.until,
        date=clocks.periods[0].label if clocks.periods else None,
        confidence=DOUBTFUL if doubtful else round(0.6 + 0.4 * statement.chance, 1),
        section=None if is_aside or clocks.until or clocks.held_at else section,
        entities=entities,
        relations=relations,
        shared=statement.has("we") and label not in ("who", "limit"),
        by_assistant=assistant,
        leans_on=tuple(filter(None, (question, borrowed))),
    )
    return with_payload(model, claim, label, judged_words(statement, question))


def with_payload(model: Model, claim: Claim, label: str | None, words: str) -> TrainedClaim:
    likeliest = islice(model.topics(words).items(), _MAX_TOPICS)
    topics = {
        name: round(chance, 2) for place, (name, chance) in enumerate(likeliest) if chance >= _LEAST_TOPIC or not place
    }
    key = model.key(words)
    named = [term for entity in claim.entities for term in content_terms(entity.name)]
    terms = dict.fromkeys(term for term in (*named, *content_terms(words)) if term not in ("user", "用户"))
    cues = [
        *islice(terms, _MAX_TERM_CUES),
        *(f"topic:{name}" for name in topics),
        *dict.fromkeys(f"relation:{triple.predicate}" for triple in claim.relations),
        *([f"class:{label}"] if label in ("who", "limit", "rule", "task") else ()),
    ]
    payload: dict[str, Any] = {"label": label, "words": words, "topics": topics, "cues": cues, "reader": VERSION}
    payload["key"] = b64encode(np.rint(key * 127 / np.abs(key).max()).astype(np.int8).tobytes()).decode()
    return TrainedClaim.model_validate({**vars(claim), **payload})
