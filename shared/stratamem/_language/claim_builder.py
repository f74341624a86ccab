"""Makes a claim of a parsed sentence."""

from datetime import datetime, time

from stratamem._language.claims import Frame, RuleClaim
from stratamem._language.cues import cues
from stratamem._language.entities import graph_of
from stratamem._language.lexicon import FOOD_GROUP, GROUPS, NATIONALITIES, SLOTS, Slot, key
from stratamem._language.parse import STILL_NEWS, Parse
from stratamem._schemas.claims import Section
from stratamem._schemas.fields import FactKind
from stratamem._text.dates import Period

_DOUBTFUL_CONFIDENCE = 0.5
_UNRECOGNISED_CONFIDENCE = 0.8


def to_claim(
    reading: Parse, *, text: str, quote: str, speaker: str | None, at: datetime, kind: FactKind | None = None
) -> RuleClaim:
    frame, period = reading.frame, reading.period
    slot = SLOTS.get(frame.slot, Slot())
    inferred = _kind(reading, slot)
    valid_from, held_at = _clocks(frame, period, at)
    entities, relations = graph_of(reading, text, speaker)
    known = frame.slot in SLOTS or frame.exclusive
    return RuleClaim(
        text=text,
        quote=quote,
        kind=kind or inferred,
        speaker=speaker,
        said_at=at,
        valid_from=valid_from,
        held_at=held_at,
        date=period.label if period else None,
        confidence=_DOUBTFUL_CONFIDENCE if frame.mode == "unsure" else 1.0 if known else _UNRECOGNISED_CONFIDENCE,
        section=_section(reading, slot, inferred) if kind in (None, "note") else _chosen_section(reading, slot, kind),
        entities=entities,
        relations=relations,
        cues=cues(frame, period.label if period else None, speaker, text),
        frame=frame,
    )


def _kind(reading: Parse, slot: Slot) -> FactKind:
    frame = reading.frame
    if frame.slot == "decision" and _holds(frame):
        return "decision"
    if frame.mode == "unsure":
        return "constraint" if frame.slot == "allergy" else "statement"
    if frame.mode in ("event", "plan"):
        return reading.kind or ("event" if frame.mode == "event" or reading.period else "statement")
    if frame.negated and (frame.slot == "eats" or _is_food(frame)):
        return "constraint"
    if slot.kind != "statement" and reading.kind != "constraint":
        return slot.kind
    return reading.kind or ("event" if frame.mode == "change" and reading.period else "statement")


def _is_food(frame: Frame) -> bool:
    return frame.slot == "dropped" and any(cue in FOOD_GROUP for value in frame.values for cue in value.split())


def _chosen_section(reading: Parse, slot: Slot, kind: FactKind | None) -> Section | None:
    """A user who makes a fact a constraint or a decision wants it in the persona, whatever its wording."""
    if kind in ("constraint", "decision"):
        return "constraints" if kind == "constraint" else "work"
    return _section(reading, slot, kind)


def _section(reading: Parse, slot: Slot, kind: FactKind | None) -> Section | None:
    frame = reading.frame
    if frame.mode == "temporary" or reading.passing:
        return None
    if kind == "constraint":
        return "constraints"
    if kind == "decision":
        return "work"
    if frame.mode not in ("state", "change"):
        return None
    if "/" in frame.subject:
        close = not (GROUPS["family"] | GROUPS["pets"]).isdisjoint(frame.subject.rpartition("/")[2].split())
        if close and slot.section == "identity":
            return "identity"
        return "preferences" if kind == "preference" and frame.implies else None
    if kind == "preference":
        return "preferences"
    words = {word for value in frame.values for word in value.split()[-1:]}
    if frame.slot in ("has", "do:be") and any(words & GROUPS[group] for group in ("family", "pets", "roles")):
        return "identity"
    if frame.slot == "do:be" and frame.values and NATIONALITIES.issuperset(frame.values):
        return "identity"
    if frame.slot.startswith("my:") and frame.exclusive:
        owned = frame.slot[3:].split()
        if not GROUPS["work"].isdisjoint(owned):
            return "work"
        return "identity" if owned[-1:] in ([key("birthday")], [key("pronouns")], ["timezon"], ["生日"]) else None
    if frame.implies and frame.implies.slot == "employer":
        return "identity"
    if frame.negated and frame.mode != "change" and slot.section == "identity":
        return None  # "I'm not a doctor" does not say who someone is
    return slot.section or ("preferences" if reading.routine else None)


def _clocks(frame: Frame, period: Period | None, at: datetime) -> tuple[datetime, datetime | None]:
    """When the statement began to hold, and the last moment it is known to have held if that is not `at`."""
    if not period or period.first >= at.date() or frame.mode in ("plan", "unsure") or frame.slot.startswith("my:"):
        return at, None
    if period.first.year < 1000:  # the store's range
        return at, None
    began = datetime.combine(period.first, time.min, at.tzinfo)
    if frame.mode == "change" and at.date() - period.last > STILL_NEWS:
        return began, datetime.combine(period.last, time.min, at.tzinfo)
    return began, None


def _holds(frame: Frame) -> bool:
    return frame.mode in ("state", "change")
