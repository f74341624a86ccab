"""Notes that are written directly, and changes to stored memories."""

from collections.abc import Sequence
from dataclasses import replace

from stratamem._lifecycle import corrections
from stratamem._lifecycle.rederive import rebuild_facts, refresh_above
from stratamem._pipeline.facts import derive
from stratamem._pipeline.facts.working_set import FactWorkingSet
from stratamem._pipeline.scenes.stage import describe_again
from stratamem._schemas.errors import ConflictError, InvalidInputError
from stratamem._schemas.requests import UpdateRequest, WriteRequest
from stratamem._schemas.settings import PersonaSettings
from stratamem._store import claims, clock, history, lanes, memories, sessions, superseded, vectors
from stratamem._store.filter_labels import facets_of
from stratamem._store.history import Step
from stratamem._store.records import PERSONA_ID, Record, new_id
from stratamem._store.spaces import SpaceReader, SpaceWriter


def write_note(
    space: SpaceWriter,
    request: WriteRequest,
    idempotency_key: str | None,
    held: str | None,
    persona: PersonaSettings,
    other_forms: Sequence[WriteRequest] = (),
) -> Record:
    """A note that this call stored has the transaction's revision. An older one is what a retry gets again."""
    if request.id == PERSONA_ID:
        raise InvalidInputError(f"id: {PERSONA_ID!r} is the persona's own id")
    keyed_id = idempotency_key and f"note_{space.digest('note', idempotency_key)[:20]}"
    note_id = request.id or keyed_id or new_id("note")
    # A form names no user, so that it outlasts a merge.
    sent = [request, *other_forms]
    forms = [each.model_copy(update={"user_id": ""}).identity() for each in sent]
    fingerprints = [space.digest(form, idempotency_key) for form in forms]
    at = clock.to_micros(request.at) if request.at else clock.now()
    note = Record(
        key=0,
        id=note_id,
        layer="fact",
        kind="note",
        text=request.text,
        summary=request.summary or "",
        at=at,
        at_offset=clock.offset_of(request.at) if request.at else 0,
        session_id=request.session_id,
        agent_id=request.agent_id,
        fingerprint=fingerprints[0],
        written=True,
        valid_from=at,
        last_said=at,
        tags=request.tags,
        meta=request.metadata,
        facets=facets_of(request.session_id, request.agent_id, request.tags, request.metadata),
        relations=request.model_dump()["relations"],
        expires_at=clock.to_micros(request.expires_at) if request.expires_at else None,
        held=held,
    )
    if stored := memories.by_id(space, note_id):
        if (idempotency_key and stored.fingerprint in fingerprints) or _content(stored) in _contents(note, sent):
            return stored
        if request.id:
            raise ConflictError("id: another memory has this id; update that one, or choose another id")
        raise ConflictError("Idempotency-Key: was already used for a different request")
    if idempotency_key and _was_forgotten(space, forms, idempotency_key, note_id):
        raise ConflictError("Idempotency-Key: the note that this request wrote has since been forgotten")

    note.key = space.next_key()
    history.record(space, [Step(note.key, "added", "written directly", note.text)])
    take_in(space, note, persona)
    return note


def _was_forgotten(space: SpaceReader, forms: Sequence[str], idempotency_key: str, note_id: str) -> bool:
    """A note keeps the fingerprint of the space where it was written, and may be forgotten in any that it moved to."""
    for ledger in (space, *sessions.merged_in(space)):
        origins = (ledger, *sessions.merged_in(ledger))
        fingerprints = (origin.digest(form, idempotency_key) for origin in origins for form in forms)
        if sessions.forgotten(ledger, [sessions.identity(ledger, each, note_id, None) for each in fingerprints]):
            return True
    return False


def take_in(space: SpaceWriter, note: Record, persona: PersonaSettings) -> None:
    """Read a new or released note, store it, and let it retire what it contradicts."""
    derive.adopt(note, corrections.read(space.reader, note))
    memories.save(space, [note])
    claims.file_under_cues(space, [note])
    changed = uphold(space, note, retire=bool(note.section))
    if changed or note.section:
        refresh_above(space, changed, persona)


def read_late(space: SpaceWriter, fact: Record, persona: PersonaSettings) -> None:
    """Finish a note or a correction that was stored while the reader had no model. Its text stays."""
    reader, unread = space.reader, space.reader.open(fact.claim)
    corrections.correct(reader, fact, fact.text, unread)
    if fact.corrected_from:
        fact.claim["corrected_at"] = unread.body()["corrected_at"]
    rebuild_facts(space, [fact])
    describe_again(space, [fact])
    before = replace(fact, corrected=False, corrected_from={})
    if fact.corrected_from:
        before.text, before.claim = fact.corrected_from["text"], fact.corrected_from
    elif (first := history.first_wording(space, fact.key) or fact.text) != fact.text:
        before.text = first
        before.claim = corrections.read(reader, before).body()
    changed = _reopen(space, fact, before) if fact.text != before.text else []
    if fact.valid_to is None:
        changed += uphold(space, fact, retire=bool(fact.section or fact.edited))
    refresh_above(space, changed, persona)


def _contents(note: Record, forms: Sequence[WriteRequest]) -> list[tuple[object, ...]]:
    return [
        _content(replace(note, text=each.text, summary=each.summary or "", relations=each.model_dump()["relations"]))
        for each in forms
    ]


def _content(note: Record) -> tuple[object, ...]:
    return note.written, note.text, note.summary, note.tags, note.meta, note.relations, note.session_id, note.agent_id


def uphold(space: SpaceWriter, fact: Record, *, retire: bool = True) -> list[Record]:
    """Supersede what the user's own word contradicts, link what it only may, and return the changed facts."""
    if not fact.claim["cues"]:
        return []
    working_set = FactWorkingSet(space, space.reader, fact.claim["cues"])
    working_set.uphold(fact, retire=retire)
    working_set.save(space)
    if working_set.changed:
        lanes.void(space, "distil")
    return list(working_set.changed.values())


def update(space: SpaceWriter, record: Record, request: UpdateRequest, persona: PersonaSettings) -> None:
    fields = sorted(request.model_fields_set - {"user_id"})
    free = ("tags", "metadata", "expires_at") if record.layer == "turn" else ("tags", "metadata")
    if record.layer != "fact" and (fixed := [name for name in fields if name not in free]):
        why = "is kept as it was said" if record.layer == "turn" else "is written from its facts, so change those"
        raise InvalidInputError(f"{fixed[0]}: a {record.layer} {why}; only these can be changed: {', '.join(free)}")
    _check_expiry(space, record, request)
    lanes.void(space, "distil")
    record.edited = sorted({*record.edited, *fields})
    record.tags = record.tags if request.tags is None else request.tags
    record.meta = record.meta if request.metadata is None else request.metadata
    if request.expires_at is not None:
        record.expires_at = None if request.expires_at == "never" else clock.to_micros(request.expires_at)
    if record.layer == "fact":
        changed = _update_fact(space, record, request)
    else:
        record.facets = facets_of(record.session_id, record.agent_id, record.tags, record.meta)
        memories.save(space, [record])
        derived = (claim.fact_key for claim in claims.of_turns(space, [record.key]))
        changed = list(memories.by_keys(space, filter(None, derived)).values())
        rebuild_facts(space, changed)
        if record.layer == "scene":
            changed = memories.scene_facts(space, record.key, 1)
    history.record(space, [Step(record.key, "edited", f"changed {', '.join(fields)}", request.text)])
    refresh_above(space, changed, persona)


def _check_expiry(space: SpaceReader, record: Record, request: UpdateRequest) -> None:
    """A fact cannot be promised a longer life than its turns have."""
    wanted = request.expires_at
    end = claims.turns_end(space, [record]).get(record.key) if wanted else None
    if wanted and end and (wanted == "never" or clock.to_micros(wanted) > end):
        raise InvalidInputError(
            f"expires_at: this memory goes with its messages on {clock.to_datetime(end).date()}; "
            "to keep it longer, add it again"
        )


def _update_fact(space: SpaceWriter, fact: Record, request: UpdateRequest) -> list[Record]:
    before = replace(fact)
    # A client that sends back all that it read has not written the summary for the new text.
    new_summary = request.summary is not None and (request.text is None or request.summary != before.header)
    fact.summary = (new_summary and request.summary) or fact.summary
    fact.kind = request.kind or fact.kind
    if request.relations is not None:
        fact.relations = request.model_dump()["relations"]
    restated = request.text is not None or request.kind is not None
    if restated:
        text = request.text or fact.text
        undone = fact.written and text != fact.text and text == history.first_wording(space, fact.key)
        corrections.correct(
            space.reader, fact, text, space.reader.open(fact.claim), new_section=undone or fact.kind != before.kind
        )
        corrections.drop_outdated(fact, before.text, summary=not new_summary, relations=request.relations is None)
        # The turns that repeated a note no longer say what holds.
        fact.corrected |= fact.written and bool(fact.sources) and fact.text != before.text
    if fact.text != before.text:
        fact.maybe_changed_by = []
        memories.unlink(space, {fact.id})
    if fact.searchable_text != before.searchable_text:
        vectors.discard(space, [fact.key])
    rebuild_facts(space, [fact])
    reopened = _reopen(space, fact, before) if fact.text != before.text else []
    return [fact, *reopened, *(uphold(space, fact) if restated and fact.valid_to is None else ())]


def _reopen(space: SpaceWriter, fact: Record, before: Record) -> list[Record]:
    """Undo the endings that rested on the earlier wording: of other facts by this one, and its own."""
    reader = space.reader
    was, now = corrections.comparable(reader, before), corrections.comparable(reader, fact)
    if corrections.is_unread(reader, now) and fact.corrected and not (before.corrected or fact.written):
        # "Paris, not Lyon!" is no sign that the home before Lyon is back.
        return []
    freed = [
        other
        for other in superseded.ended_by(space, [fact.id])
        if reader.supersedes(was, theirs := reader.open(other.claim)) and not reader.supersedes(now, theirs)
    ]
    if (successor := memories.by_id(space, fact.superseded_by or "")) and not corrections.is_unread(reader, now):
        theirs = corrections.comparable(reader, successor)
        freed += [fact] if reader.supersedes(theirs, was) and not reader.supersedes(theirs, now) else []
    elif before.timed_out and fact.valid_to is None:
        freed.append(fact)
    if not freed:
        return []
    working_set = FactWorkingSet(space, reader, {cue for each in freed for cue in each.claim["cues"]})
    for each in sorted(freed, key=lambda each: -each.at):
        working_set.reopen(each)
    working_set.save(space)
    if any(each.scene_key is None for each in freed):
        lanes.wake(space, "distil")
    return freed
