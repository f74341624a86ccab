"""Reads a fact in a user's own words, and keeps the rest of it true to them. Pure."""

import re
from typing import cast

from stratamem._llm.grounding import units
from stratamem._pipeline.facts import derive
from stratamem._pipeline.word_overlap import WORD, denials, is_amount, resembles
from stratamem._schemas.claims import Claim, Section
from stratamem._schemas.fields import FactKind
from stratamem._schemas.reader import Reader
from stratamem._store import clock
from stratamem._store.records import Record
from stratamem._text.sentences import sentence_spans

_STATEMENT_CHARS = 300
_READ_CHARS = 2000
_MAX_LEAD_WORDS = 12
_MAX_TITLE_WORDS = 3
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_USER = re.compile(r"(?:the )?user\b|用户", re.IGNORECASE)
_PRONOUN = re.compile(r"^(?:(?:s?he|they) |[他她它]们?)", re.IGNORECASE)
_SECTION_OF_KIND: dict[str, Section] = {"constraint": "constraints", "decision": "work", "preference": "preferences"}


def read(reader: Reader, fact: Record, sentence: str | None = None) -> Claim:
    """What a user's own wording states. A longer note is a document: it names entities, but states no one thing.

    `sentence` is the text with the subject that it leaves out. It is kept as the claim's quote.
    """
    kind = cast(FactKind, fact.kind) if "kind" in fact.edited and fact.kind != "note" else None
    claim = _parse(reader, fact, sentence or fact.text, kind)
    if is_document(fact):
        claim = claim.model_copy(update={"cues": (), "relations": (), "section": claim.section if kind else None})
    if fact.held:
        claim = claim.model_copy(update={"cues": (), "relations": (), "entities": (), "section": None})
    corrected_at = None if fact.written else clock.to_datetime(clock.now())
    own = {"text": fact.text, "quote": sentence or "", "confidence": 1.0, "corrected_at": corrected_at}
    return claim.model_copy(update=own)


def is_document(fact: Record) -> bool:
    return len(fact.text) > _STATEMENT_CHARS or (fact.written and len(sentence_spans(fact.text)) > 1)


def correct(reader: Reader, fact: Record, text: str, before: Claim, *, new_section: bool = False) -> None:
    """Give the fact this text. It keeps its kind and section, and the subject of `before` if the text names none."""
    kind, section = fact.kind, None if new_section else fact.section
    if not fact.written:
        extracted = Claim.model_validate(fact.corrected_from or fact.claim)
        fact.corrected = text != extracted.text
        if not fact.corrected and "kind" not in fact.edited:
            fact.corrected_from, fact.edited = {}, [name for name in fact.edited if name != "text"]
            derive.adopt(fact, extracted)
            return
        # A new kind is read together with the wording, so extraction must leave both alone.
        fact.corrected_from, fact.edited = extracted.body(), sorted({*fact.edited, "text"})
    fact.text, sentence = _with_subject(reader, fact, text, before)
    claim = read(reader, fact, sentence)
    if not (fact.held or (fact.written and kind == "note" and len(text) > _STATEMENT_CHARS)):
        chosen = _SECTION_OF_KIND.get(kind) if "kind" in fact.edited else None
        claim = claim.model_copy(update={"section": section or claim.section or chosen})
    derive.adopt(fact, claim if kind == "note" else claim.model_copy(update={"kind": kind}))
    fact.kind = kind


def _parse(reader: Reader, fact: Record, text: str, kind: FactKind | None = None) -> Claim:
    at = clock.to_datetime(fact.at, fact.at_offset)
    claim = reader.parse_statement(text[:_READ_CHARS], kind=kind, speaker=fact.speaker, at=at)
    # Whose fact it is came from its turn, and a new wording does not tell.
    voice = {name: True for name in ("shared", "by_assistant") if not fact.written and fact.claim.get(name)}
    return claim.model_copy(update=voice)


def comparable(reader: Reader, fact: Record) -> Claim:
    """The fact as its own sentence reads, without what its turn or an LLM added. Two wordings then differ only so."""
    return reader.open(fact.claim) if fact.written or fact.corrected_from else _parse(reader, fact, fact.text)


def is_unread(reader: Reader, claim: Claim) -> bool:
    return not ((attribute := reader.attribute(claim)) and attribute.name)


def _with_subject(reader: Reader, fact: Record, text: str, before: Claim) -> tuple[str, str | None]:
    """The text to show and the sentence to read. "Lives in Braga" goes on from the start of the earlier sentence."""
    was = reader.attribute(before)
    if not (was and was.name) or not before.cues or len(text) > _STATEMENT_CHARS:
        return text, None
    earlier = ((fact.written or before.corrected_at) and before.quote) or before.text
    leads = [earlier[: word.end()] for word in WORD.finditer(earlier)][:_MAX_LEAD_WORDS] or [earlier]
    names = {before.speaker, *(each.name for each in before.entities), *(each.subject for each in before.relations)}
    subject = next((lead for lead in reversed(leads) if lead in names), leads[0])
    leads = leads[leads.index(subject) :]
    rest = _PRONOUN.sub("", text.removeprefix(f"{subject}: "))
    if " " in subject:
        # "Son is allergic" still speaks of the user's son.
        rest = re.sub(f"(?i)^{re.escape(subject.split()[-1])} ", "", rest)
    alone = _parse(reader, fact, rest)
    if _USER.match(rest) or not is_unread(reader, alone):
        return text, None
    if " " in rest and rest[1:2].islower() and not any(rest.startswith(entity.name) for entity in alone.entities):
        rest = rest[0].lower() + rest[1:]
    parsed = (_parse(reader, fact, f"{lead}{' ' * lead[-1].isascii()}{rest}") for lead in leads)
    readings = [
        (claim, now.name)
        for claim in parsed
        if (now := reader.attribute(claim)) and now.name and now.subject == was.subject
    ]
    if not readings:
        return text, None
    claim = readings[0][0]
    if not claim.relations:
        claim = next((each for each, name in readings if name == was.name), claim)
    # With no name, a line in a prompt is taken to be about the user.
    is_clear = was.subject in ("user", "用户") or units(subject) - units("user 用户") <= units(text)
    return text if is_clear else f"{subject}: {text}", claim.text


def drop_outdated(fact: Record, before: str, *, summary: bool, relations: bool) -> None:
    """Drop the summary, and the triples that the user gave, where they tell what the text no longer does."""
    now = units(fact.text)
    removed, turned = units(before) - now, denials(before) != denials(fact.text)
    if summary and fact.summary and (removed or turned):
        unsaid = units(fact.summary) - now
        may_state_it = bool(unsaid) and not _is_title(fact.summary, before, removed)
        if turned or may_state_it or any(is_amount(word) or resembles(word, removed) for word in unsaid):
            fact.summary, fact.edited = "", [name for name in fact.edited if name != "summary"]
    if relations and (fact.written or "relations" in fact.edited):
        fact.relations = [each for each in fact.relations if removed.isdisjoint(units(names_in(each)))]


def _is_title(summary: str, before: str, removed: set[str]) -> bool:
    """Whether it states nothing, as "Kiln". Other words may give a removed value in other terms, as "NYC" does."""
    words = len(units(summary)) - (not summary.isascii())
    if all(map(is_amount, removed)):
        return words <= _MAX_TITLE_WORDS
    return words <= 1 and removed.isdisjoint(units(" ".join(_NAME.findall(before))))


def names_in(relation: str | dict[str, str]) -> str:
    """A relation that is a string is another memory's id."""
    return "" if isinstance(relation, str) else f"{relation['subject']} {relation['object']}"
