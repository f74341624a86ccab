"""The entities that a statement names, and the triples that it states."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stratamem._contract.fields import MAX_NAME_CHARS
from stratamem._contract.results import Entity, Triple
from stratamem._language.claims import Frame
from stratamem._language.lexicon import GROUPS, SLOTS, Slot, key

if TYPE_CHECKING:
    from stratamem._language.reading import Reading

_MAX_ENTITIES = 8


def graph_of(reading: "Reading", text: str, speaker: str | None) -> tuple[tuple[Entity, ...], tuple[Triple, ...]]:
    slot = SLOTS.get(reading.frame.slot, Slot())
    return _entities(reading, slot), _relations(reading, slot)


def _is_name(text: str) -> bool:
    return bool(text.strip()) and len(text) <= min(MAX_NAME_CHARS, 60) and text.isprintable() and text.count(" ") < 5


def _predicate(frame: Frame, slot: Slot) -> str | None:
    if frame.mode not in ("state", "change") or (frame.qualified and frame.negated):
        return None
    return slot.opposite if frame.negated else slot.predicate


def _type_of(name: str, slot: Slot) -> str:
    words = {key(word) for word in name.lower().split()}
    if slot.entity in ("thing", "topic"):
        for group, entity in (("pets", "animal"), ("family", "person"), ("tools", "technology")):
            if words & GROUPS[group]:
                return entity
    return slot.entity


def _relations(reading: "Reading", slot: Slot) -> tuple[Triple, ...]:
    found = list(reading.relations)
    if predicate := _predicate(reading.frame, slot):
        for name in reading.objects:
            owned = (
                {"animal": "has_pet", "person": "has_family"}.get(_type_of(name, slot)) if predicate == "has" else None
            )
            found.append((reading.subject, owned or predicate, name))
    valid = [triple for triple in dict.fromkeys(found) if all(map(_is_name, triple))]
    return tuple(Triple(subject=s, predicate=p, object=o) for s, p, o in valid[:_MAX_ENTITIES])


def _entities(reading: "Reading", slot: Slot) -> tuple[Entity, ...]:
    typed: Sequence[Entity] = ()
    if slot.predicate and reading.frame.slot != "name":
        typed = [Entity(name=name, type=_type_of(name, slot)) for name in reading.objects]
    found: dict[str, Entity] = {}
    for entity in (*typed, *reading.names):
        if _is_name(entity.name):
            found.setdefault(entity.name.casefold(), entity)
    return tuple(found.values())[:_MAX_ENTITIES]
