"""The persona: the few facts that every reply should respect, as lines in sections."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from stratamem._pipeline.citations import cite_facts
from stratamem._pipeline.persona.ranking import by_need, last_said
from stratamem._schemas.reader import Reader
from stratamem._schemas.settings import PersonaSettings
from stratamem._store import links, memories, personas
from stratamem._store.clock import to_datetime
from stratamem._store.records import PERSONA_ID, JoinedLine, Line, PersonaWording, Record, mark
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._text.delimiters import inert
from stratamem._text.terms import mostly_non_latin
from stratamem._text.tokens import count_tokens

HEADINGS = {"constraints": "Constraints", "identity": "Identity", "preferences": "Preferences", "work": "Current work"}
_LEADING_CONSTRAINTS = 12
_LEADING_IDENTITY = 3
_SMALLEST_LINE_TOKENS = 6
_MAYBE_CHANGED = f" ({links.MARK}"


def candidate_facts(space: SpaceReader, reader: Reader, max_tokens: int, as_of: int | None = None) -> list[Record]:
    """The facts that might fit, the most needed first: constraints, who the user is, then each section in turn."""
    most = max_tokens // _SMALLEST_LINE_TOKENS
    pool = {fact.key: fact for section in HEADINGS for fact in memories.section_facts(space, section, most, as_of)}
    if as_of is None and len(pool) >= most:
        # A section may have more facts than were read, and the surest are not always the most needed.
        pool |= memories.by_keys(space, (key for key in personas.foremost(space, HEADINGS, most) if key not in pool))
    latest = max(map(last_said, pool.values()), default=0)
    latest = latest if as_of is None else min(latest, as_of)
    constraints, identity, *others = (
        by_need(reader, section, [fact for fact in pool.values() if fact.section == section], latest, most)
        for section in HEADINGS
    )
    leading = [*constraints[:_LEADING_CONSTRAINTS], *identity[:_LEADING_IDENTITY]]
    rounds = zip_longest(constraints[_LEADING_CONSTRAINTS:], *others, identity[_LEADING_IDENTITY:])
    return [*leading, *(fact for one_each in rounds for fact in one_each if fact)]


def lines_as_of(space: SpaceReader, reader: Reader, max_tokens: int, as_of: int) -> list[Line]:
    facts = candidate_facts(space, reader, max_tokens, as_of)
    lines = _with_later_facts(list(map(_line, facts)), links.later_facts(space, facts, as_of))
    return fit_lines(lines, max_tokens, count_tokens)


def lines_of(space: SpaceReader, facts: Sequence[Record]) -> list[Line]:
    """A line a fact. A preference that replaced another says which, and since when. A constraint stands bare."""
    replaced = memories.replaced_preferences(space, [fact.id for fact in facts if fact.section == "preferences"])
    lines = [_changed(fact, replaced[fact.id]) if fact.id in replaced else _line(fact) for fact in facts]
    return _with_later_facts(lines, links.later_facts(space, facts, None))


def _with_later_facts(lines: Sequence[Line], later: Mapping[int, Sequence[Record]]) -> list[Line]:
    """A line quotes what may have changed it. It cannot quote the assistant, and then only a constraint stays."""
    kept = []
    for line in lines:
        facts = later.get(line["key"], ())
        quoted = [fact for fact in reversed(facts) if fact.kind != "finding" and fact.role != "assistant"]
        if facts:
            news = "".join(f"; {to_datetime(fact.at, fact.at_offset).date()}: {fact.text}" for fact in quoted)
            line["text"] += f"{_MAYBE_CHANGED}{news})"
            line["also"] = [*line.get("also", ()), *(fact.key for fact in quoted)]
        if len(quoted) == len(facts) or line["section"] == "constraints":
            kept.append(line)
    return kept


def _line(fact: Record) -> Line:
    return Line(key=fact.key, text=fact.text, section=fact.section or "")


def _changed(fact: Record, before: Record) -> Line:
    day = to_datetime(before.valid_to or fact.at, fact.at_offset).date()
    note = f"（{day}之前：{before.text}）" if mostly_non_latin(before.text) else f" (Until {day}: {before.text})"
    return Line(key=fact.key, text=fact.text + note, section=fact.section or "", also=[before.key])


def keys_of(line: Line) -> list[int]:
    """Every fact whose words are in the line."""
    return [line["key"], *line.get("also", ())]


def fit_lines(lines: Sequence[Line], tokens: int, count: Callable[[str], int]) -> list[Line]:
    """The lines, in their order of need, that `persona_text` can show within `tokens`."""
    kept = _fitting(lines, tokens, count)
    if len(kept) == len(lines) or not any(map(_is_doubted_constraint, lines)):
        return kept
    # An allergy must not lose its place to what only may have changed it, or another.
    brief = _fitting([_mark_alone(line) if _is_doubted_constraint(line) else line for line in lines], tokens, count)
    return max(kept, brief, key=lambda each: sum(line["section"] == "constraints" for line in each))


def _is_doubted_constraint(line: Line) -> bool:
    return line["section"] == "constraints" and bool(line.get("also"))


def _mark_alone(line: Line) -> Line:
    return Line(
        key=line["key"], text=line["text"].split(_MAYBE_CHANGED)[0] + f"{_MAYBE_CHANGED})", section="constraints"
    )


def _fitting(lines: Sequence[Line], tokens: int, count: Callable[[str], int]) -> list[Line]:
    kept: list[Line] = []
    sections: set[str] = set()
    for line in lines:
        if tokens < _SMALLEST_LINE_TOKENS // 2:
            break
        heading = "" if line["section"] in sections else _heading(line["section"]) + "\n"
        cost = count(f"{heading}{_bullet(line)}\n")
        if cost <= tokens:
            kept.append(line)
            sections.add(line["section"])
            tokens -= cost
    return kept


def in_reading_order(lines: Iterable[Line]) -> list[Line]:
    """By section and then by arrival. Identity keeps its order of need, which begins with the name and the home."""
    sections = list(HEADINGS)
    return sorted(
        lines, key=lambda line: (sections.index(line["section"]), 0 if line["section"] == "identity" else line["key"])
    )


def persona_text(lines: Sequence[Line]) -> str:
    parts, section = [], None
    for line in in_reading_order(lines):
        if line["section"] != section:
            parts.append(_heading(section := line["section"]))
        parts.append(_bullet(line))
    return "\n".join(parts)


def _heading(section: str) -> str:
    return f"## {HEADINGS[section]}"


def _bullet(line: Line) -> str:
    return f"- {inert(line['text'])}"


def refresh_persona(space: SpaceWriter, settings: PersonaSettings, written: PersonaWording | None = None) -> bool:
    """Write the persona again from the facts, with no model. Returns whether that removed it.

    `written` is what the LLM has just made of it. Otherwise the earlier lines stay, for as long as their facts do.
    """
    facts = {fact.key: fact for fact in candidate_facts(space, space.reader, settings.max_tokens)}
    stored = memories.by_id(space, PERSONA_ID)
    plain = lines_of(space, list(facts.values()))
    written = _still_true(written or (stored.wording if stored else {}), {mark(line) for line in plain})
    lines = fit_lines(_joined(plain, written.get("joined", [])), settings.max_tokens, count_tokens)
    if stored and personas.same(stored.lines, lines):
        # The order decides what a small budget shows. It changes only with the lines, so prompt caches keep hitting.
        lines = stored.lines
    personas.add(space, lines, settings.versions)
    if not lines:
        memories.remove(space, [stored] if stored else [])
        return stored is not None
    blank = stored or Record(key=space.next_key(), id=PERSONA_ID, layer="persona", kind="persona", text="", at=0)
    persona = replace(blank, summary="Persona", lines=lines, text=persona_text(lines))
    persona.wording = written
    keys = [key for line in lines for key in keys_of(line)]
    facts |= memories.by_keys(space, (key for key in keys if key not in facts))
    cite_facts(space, persona, [facts[key] for key in keys])
    if persona != stored:
        memories.save(space, [persona])
    return False


def _still_true(written: PersonaWording, marks: set[str]) -> PersonaWording:
    if not written:
        return {}
    return {
        "offered": [offered for offered in written["offered"] if offered in marks],
        "joined": [line for line in written["joined"] if marks.issuperset(line["marks"])],
    }


def _joined(plain: Sequence[Line], joined: Sequence[JoinedLine]) -> list[Line]:
    """Each of the LLM's lines stands where the most needed of its facts would."""
    owner = {own: line for line in joined for own in line["marks"]}
    lines: dict[str, Line] = {}
    for line in plain:
        if (own := mark(line)) not in owner:
            lines[own] = line
        elif (first := owner[own]["marks"][0]) in lines:
            lines[first]["also"].append(line["key"])
        else:
            lines[first] = Line(key=line["key"], text=owner[own]["text"], section=line["section"], also=[], joined=True)
    return list(lines.values())
