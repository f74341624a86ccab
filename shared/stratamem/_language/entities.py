"""The entities that a statement names, and the triples that it states."""

import re
from collections.abc import Iterable

from stratamem._language.claims import Frame
from stratamem._language.graph import chinese, english, values
from stratamem._language.graph.kinds import UNTYPED
from stratamem._language.graph.roles import Found, role_of
from stratamem._language.lexicon import SLOTS, Slot
from stratamem._language.parse import Parse
from stratamem._schemas.results import Entity, Triple

_MAX_ENTITIES = 12
_MAX_ALIASES = 32
_MAX_NAME_CHARS = 60
_HAN = re.compile(r"[\u4e00-\u9fff]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_ONLY_OF_PEOPLE = ("job", "employer", "works_for", "study", "allergy", "diet", "language", "likes", "vehicle")
_TYPE_OF_OBJECT = {slot.predicate: slot.entity for slot in SLOTS.values()}


def graph_of(reading: Parse, text: str, speaker: str | None) -> tuple[tuple[Entity, ...], tuple[Triple, ...]]:
    frame = reading.frame
    text = text.encode(errors="replace").decode()
    in_chinese = text.startswith(("我", "用户", "用戶")) or _is_mostly_chinese(text.replace(speaker or "", ""))
    me = speaker or ("用户" if in_chinese else "User")
    having = not frame.negated and frame.mode in ("state", "change", "event")
    found = (chinese if in_chinese else english).find(text, me, having=having)
    if _ends_a_tie(frame):
        found.links.clear()
    if frame.subject == me.casefold():
        found.subjects = [me]
    family, subjects = set(found.family), set(found.subjects)
    found.links += [
        (owner, "has_family", member)
        for owner, _, member in found.links
        if member in family and (frame.slot == "name" or (frame.slot == "has" and owner in subjects))
    ]
    if frame.slot not in ("name", "address_as"):
        _add_values(found, reading, text, me)
    elif frame.subject == me.casefold():
        _add_own_name(found, reading, me)
    if speaker and speaker in text:
        found.entities.insert(0, Entity(name=speaker, type="person"))
    links = [link for link in dict.fromkeys(found.links) if all(map(_is_name, link))][:_MAX_ENTITIES]
    return _merged(found.entities), tuple(Triple(subject=s, predicate=p, object=o) for s, p, o in links)


def _is_mostly_chinese(text: str) -> bool:
    return not text.isascii() and len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text))


def _ends_a_tie(frame: Frame) -> bool:
    """ "My dog died" names the dog, and does not say that the user has one."""
    return any(part and part.slot == "dropped" and part.negated for part in (frame, frame.implies))


def _predicate(frame: Frame, slot: Slot) -> str | None:
    if frame.mode not in ("state", "change") or (frame.qualified and frame.negated):
        return None
    return slot.opposite if frame.negated else slot.predicate


def _add_own_name(found: Found, reading: Parse, me: str) -> None:
    frame = reading.frame
    if frame.negated or frame.mode not in ("state", "change"):
        return
    for name in (name.strip('"“”') for name in reading.objects[:1]):
        if frame.slot == "name":
            found.links.append((me, "named", name))
        given = name.split()[:1] if frame.slot == "name" and "." not in name else []
        found.entities.insert(0, Entity(name=me, type="person", aliases=[name, *given]))


def _add_values(found: Found, reading: Parse, text: str, me: str) -> None:
    slot = reading.frame.slot
    typed: list[Entity] = []
    stated: list[tuple[str, str]] = []
    for predicate, slot_type, value in _fillings(reading):
        being = _being_meant(value, found)
        if being and slot == "has":
            continue  # the finders have linked it, by its role
        entity = being or values.entity_of(value, slot, slot_type, text, found.entities)
        if entity and (predicate or entity.type not in (UNTYPED, "topic", "project") or slot == "allergy"):
            typed.append(entity)
            stated += [(predicate, entity.name)] if predicate else []
    known = {me, *(entity.name for entity in found.entities)}
    # A first word that no list knows is a name if it does what only people do: "Zed works at Acme".
    if stated and found.subjects == [reading.subject] and (slot in _ONLY_OF_PEOPLE or " lives " in text):
        found.entities += [Entity(name=subject, type="person") for subject in found.subjects if subject != me]
        known.update(found.subjects)
    found.entities[:0] = typed
    found.links += [(subject, *said) for subject in found.subjects if subject in known for said in stated]


def _fillings(reading: Parse) -> list[tuple[str | None, str, str]]:
    """Each value with its slot's type, and with its predicate if it is said to hold."""
    frame = reading.frame
    if frame.slot.startswith("my:") and frame.implies and frame.implies.slot == "likes":
        frame = frame.implies  # a favourite
    slot = SLOTS.get(frame.slot, Slot())
    filled = [(_predicate(frame, slot), slot.entity, value) for value in reading.objects if slot.predicate]
    # The readers' own triples for relatives are passed over: they lack the roles and aliases that the finders give.
    return filled + [(p, _TYPE_OF_OBJECT[p], value) for _, p, value in reading.relations if p in _TYPE_OF_OBJECT]


def _being_meant(value: str, found: Found) -> Entity | None:
    """The relative or pet that a value such as "dog" or "sister Ana" stands for."""
    words = value.split() or [value]
    role = role_of(words[-1].lower())
    members = {member for _, _, member in found.links}.difference(found.subjects)
    for entity in found.entities:
        by_role = role and any(role_of(re.split("[ 的]", name)[-1]) == role for name in (entity.name, *entity.aliases))
        if entity.name in members and (by_role or entity.name == words[-1]):
            return entity
    return None


def _is_name(text: str) -> bool:
    return bool(text.strip()) and len(text) <= _MAX_NAME_CHARS and text.isprintable()


def _merged(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    """One entity for each name, with the first type that says something. An alias is no entity of its own."""
    merged: dict[str, Entity] = {}
    for entity in entities:
        name = entity.name.casefold()
        known = merged.get(name, entity)
        aliases = [a for a in dict.fromkeys((*known.aliases, *entity.aliases)) if _is_name(a) and a.casefold() != name]
        kind = entity.type if known.type == UNTYPED else known.type
        merged[name] = Entity(name=known.name, type=kind, aliases=aliases[:_MAX_ALIASES])
    taken = {alias.casefold() for entity in merged.values() for alias in entity.aliases}
    kept = (
        entity for name, entity in merged.items() if _is_name(entity.name) and (entity.aliases or name not in taken)
    )
    return tuple(kept)[:_MAX_ENTITIES]
