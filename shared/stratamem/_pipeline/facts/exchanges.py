"""Pairs each turn that can give facts with the turn that it answers."""

from typing import NamedTuple

from stratamem._llm.grounding import units
from stratamem._pipeline.facts.addressee import asks_another
from stratamem._schemas.claims import Claim, Support
from stratamem._schemas.reader import Utterance
from stratamem._store import memories, sessions
from stratamem._store.clock import to_datetime
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader


class Exchange(NamedTuple):
    turn: Record
    before: Record | None

    def utterance(self) -> Utterance:
        turn, before = self
        return Utterance(
            turn.text,
            to_datetime(turn.at, turn.at_offset),
            turn.speaker,
            before.text if before else None,
            assistant=turn.role == "assistant",
            after_assistant=before is not None and before.role == "assistant",
        )

    def with_supports(self, claim: Claim) -> Claim:
        """Forgetting the words that a claim has borrowed then takes the claim too."""
        lenders = {
            words: next((turn for turn in self if turn and words in turn.text), None) for words in claim.leans_on
        }
        supports = (
            Support(turn_key=turn.key, turn_id=turn.id, message_id=turn.message_id, words=tuple(sorted(own)))
            for words, turn in lenders.items()
            if turn and (own := units(words) & units(turn.text))
        )
        return claim.model_copy(update={"supports": (*claim.supports, *supports)})


def exchanges_of(space: SpaceReader, turns: list[Record]) -> dict[int, Exchange]:
    """What people and the assistant said. The system and tools state no facts."""
    latest: dict[str | None, Record] = {}
    spoken = {}
    for turn in turns:
        if turn.role in ("user", "assistant") and not turn.held:
            before = latest.get(turn.session_id) or _turn_before(space, turn)
            spoken[turn.key] = Exchange(turn, before if before and _converses_with(before, turn) else None)
        latest[turn.session_id] = turn
    return spoken


def _converses_with(before: Record, turn: Record) -> bool:
    if before.held or (before.speaker and turn.speaker and asks_another(before.text, turn.speaker)):
        return False
    if before.role == turn.role == "user":
        return before.speaker != turn.speaker
    return {before.role, turn.role} == {"user", "assistant"}


def _turn_before(space: SpaceReader, turn: Record) -> Record | None:
    key = sessions.key_before(space, turn.session_id, turn.position) if turn.session_id and turn.position else None
    return None if key is None else memories.by_keys(space, [key]).get(key)
