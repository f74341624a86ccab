"""Finds the facts that answer a question, however it is worded.

A note such as "User moved to Porto." is far from "Where do I live?", and has no turn to be found through. So the
question is also asked in the third person. What matters most about the user comes along from the persona, matched or
not.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from stratamem import Hit, Recall
from stratamem._schemas.fields import MAX_QUERY_CHARS, Layer
from stratamem._schemas.results import PersonaLine
from stratamem_services.mcp.connection import Connection

_TOKENS_A_HIT, _MIN_TOKENS = 150, 600
_ALWAYS_SHOWN = ("constraints", "identity")
_THIRD_PERSON = (
    (re.compile(r"\b(?:my|mine|our|ours)\b", re.I | re.A), "user's"),
    (re.compile(r"\b(?:i|we)(?:['’](?:m|re|ve|d|ll))?\b(?![./-]\w)|\b(?:me|myself)\b", re.I | re.A), "user"),
    (re.compile("我们|我們|我"), "用户"),
)


@dataclass(frozen=True, slots=True)
class Facts:
    hits: list[Hit]
    standing: list[PersonaLine]
    """The user's constraints and identity, less what is among the hits."""
    degraded: bool
    turns_match: bool
    """Whether a turn matches though no fact does."""


def search(connection: Connection, query: str, layers: Sequence[Layer], limit: int, **period: str | None) -> Recall:
    return connection.memory.recall(
        query[:MAX_QUERY_CHARS],
        user_id=connection.user_id,
        also=connection.spaces.also,
        layers=layers,
        limit=limit,
        budget=max(_MIN_TOKENS, limit * _TOKENS_A_HIT),
        since=period.get("since"),
        until=period.get("until"),
    )


def facts_for(connection: Connection, query: str, limit: int) -> Facts:
    wordings = dict.fromkeys([query, in_third_person(query)])
    direct = [search(connection, wording, ["fact", "scene"], limit) for wording in wordings]
    hits = [hit for found in direct for hit in found.hits]
    best: dict[tuple[str, str], Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        best.setdefault((hit.user_id, hit.id), hit)
    shown = list(best.values())[:limit]
    own = {hit.id for hit in shown if hit.user_id == connection.user_id}
    persona = connection.memory.persona(user_id=connection.user_id)
    standing = [line for line in persona.lines if line.section in _ALWAYS_SHOWN and not own.issuperset(line.fact_ids)]
    turns_match = not shown and bool(search(connection, query, ["turn"], 1).hits)
    return Facts(shown, standing, any(found.degraded for found in direct), turns_match)


def in_third_person(query: str) -> str:
    for pronouns, noun in _THIRD_PERSON:
        query = pronouns.sub(noun, query)
    return query
