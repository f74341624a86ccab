"""Turns the LLM's reply about a window into claims, keeping only what the window supports. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2s
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field

from stratamem._llm import grounding, stance
from stratamem._llm.chat import valid_items
from stratamem._llm.evidence import Evidence, EvidenceFinder
from stratamem._llm.prompts import Ask, question
from stratamem._llm.windows import Turn, Window, shown_text
from stratamem._schemas.claims import Claim, Section
from stratamem._schemas.fields import storable
from stratamem._schemas.reader import Reader
from stratamem._schemas.results import Entity, Triple
from stratamem._text.terms import entity_key

_MAX_FACT_CHARS = 400
_MAX_SUMMARY_CHARS = 1200
_MAX_NAMED = 8
_MAX_ITEMS = 400
_SUMMARY_TOLERANCE = 0.5
_Kind = Literal["statement", "preference", "constraint", "decision", "event", "task"]
_NOT_A_LABEL = re.compile(r"\W+")


def _one_line(value: object) -> object:
    return " ".join(storable(value).replace("\ufffd", "").split()) if isinstance(value, str) else value


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [] if value is None else [value]


def _kind(value: object) -> object:
    return kind if (kind := str(value).lower()) in get_args(_Kind) else None


def _named_parts(value: object) -> object:
    return dict(zip(Triple.model_fields, value, strict=False)) if isinstance(value, list) else value


Sentence = Annotated[str, Field(min_length=1, max_length=_MAX_FACT_CHARS), BeforeValidator(_one_line)]
_Short = Annotated[str, Field(min_length=1, max_length=60, pattern=r"^[^\x00-\x1f\x7f]+$"), BeforeValidator(_one_line)]
_Items = Annotated[list[Any], BeforeValidator(_listed)]


class _Fact(BaseModel):
    text: Sentence
    turns: Annotated[list[int], BeforeValidator(_listed)]
    kind: Annotated[_Kind | None, BeforeValidator(_kind)] = None
    section: Any = ""
    entities: _Items = []
    triples: _Items = []


class _Entity(BaseModel):
    name: _Short
    type: _Short = "thing"
    aliases: Annotated[list[_Short], BeforeValidator(_listed)] = []


class _Triple(BaseModel):
    subject: _Short
    predicate: _Short
    object: _Short


@dataclass(slots=True)
class Extracted:
    claims: list[tuple[int, Claim]] = field(default_factory=list)
    """Each with its turn's key."""
    dropped: int = 0
    doubted: set[int] = field(default_factory=set)
    """The keys of the turns that a dropped fact may have been meant for."""
    summary: str | None = None


def extract_window(ask: Ask, reader: Reader, window: Window, instructions: str | None) -> Extracted | None:
    reply = ask(question("extract", window.shown(), instructions))
    if reply is None:
        return None
    facts = valid_items(_Fact, reply["facts"][:_MAX_ITEMS])
    found = Extracted(dropped=len(reply["facts"]) - len(facts), summary=_summary(reply.get("summary"), window))
    everyone = {turn.key for turn in window.turns}
    found.doubted |= everyone if found.dropped else set()
    witness, seen = EvidenceFinder(window, reader), set()
    for fact in facts:
        evidence = witness.evidence(
            fact.text, fact.turns, strict=fact.kind == "constraint" or fact.section == "constraints"
        )
        if evidence is None:
            found.dropped += 1
            found.doubted |= {window.turns[n - 1].key for n in fact.turns if 1 <= n <= len(window.turns)} or everyone
        elif (evidence.turn.key, fact.text) not in seen:
            seen.add((evidence.turn.key, fact.text))
            found.claims.append((evidence.turn.key, _claim(reader, fact, evidence)))
    found.doubted |= {turn.key for turn in window.turns if shown_text(turn, window.tokens) != turn.text}
    return found


def _summary(text: object, window: Window) -> str | None:
    if not isinstance(text, str) or not 0 < len(text := str(_one_line(text))) <= _MAX_SUMMARY_CHARS:
        return None
    turns = [*window.earlier, *window.turns]
    source = "\n".join([window.summary, *(f"{t.name}: {shown_text(t, window.tokens)}" for t in turns)])
    dated = "\n".join([source, *grounding.dates_in(text)])
    return text if grounding.is_grounded(text, dated, _SUMMARY_TOLERANCE) else None


def _claim(reader: Reader, fact: _Fact, evidence: Evidence) -> Claim:
    """The reader gives it its payload and cues, so that it can be reconciled when the LLM is away."""
    turn = evidence.turn
    read = reader.parse_statement(fact.text, kind=fact.kind, speaker=turn.speaker, at=turn.at)
    quote = turn.text[evidence.start : evidence.end]
    said = f"{fact.text}\n{quote}\n{turn.name}"
    entities = {entity_key(entity.name): entity for entity in (*read.entities, *_entities(fact.entities, said, turn))}
    triples = list(_triples(fact.triples, said))
    linked = {(entity_key(triple.subject), entity_key(triple.object)) for triple in triples}
    triples += [own for own in read.relations if (entity_key(own.subject), entity_key(own.object)) not in linked]
    return read.model_copy(
        update={
            "quote": quote,
            "supports": evidence.supports,
            "section": _section(fact.section, read),
            "entities": tuple(entities.values())[:_MAX_NAMED],
            "relations": tuple(dict.fromkeys(triples))[:_MAX_NAMED],
            "cues": tuple(dict.fromkeys([*read.cues, *map(_cue, triples[:_MAX_NAMED])])),
        }
    )


def _section(given: object, read: Claim) -> Section | None:
    if read.section == "constraints" or given == "":
        return read.section
    return next((section for section in get_args(Section) if section == given), None)


def _entities(items: Sequence[Any], said: str, turn: Turn) -> Iterator[Entity]:
    for entity in valid_items(_Entity, [{"name": item} if isinstance(item, str) else item for item in items]):
        if _is_named(entity.name, said) and entity.name != turn.name:
            aliases = [
                alias for alias in entity.aliases[:_MAX_NAMED] if alias != entity.name and _is_named(alias, said)
            ]
            yield Entity(name=entity.name, type=_label(entity.type) or "thing", aliases=aliases)


def _triples(items: Sequence[Any], said: str) -> Iterator[Triple]:
    for triple in valid_items(_Triple, list(map(_named_parts, items))):
        label = _label(triple.predicate)
        reverses = stance.is_negative(label.replace("_", " ")) and not stance.is_negative(said)
        if label and not reverses and _is_named(triple.subject, said) and _is_named(triple.object, said):
            yield Triple(subject=triple.subject, predicate=label, object=triple.object)


def _is_named(name: str, said: str) -> bool:
    wanted = grounding.units(name)
    return name in said or (bool(wanted) and wanted <= grounding.units(said))


def _label(text: str) -> str:
    return _NOT_A_LABEL.sub("_", text.lower()).strip("_")


def _cue(triple: Triple) -> str:
    """Two triples of one subject and predicate may conflict, so their facts are shown together."""
    return blake2s(f"{entity_key(triple.subject)}>{triple.predicate}".encode(), digest_size=8).hexdigest()
