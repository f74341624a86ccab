"""Takes away the claims that a reread has replaced, with the facts and the endings that rested only on them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from stratamem._lifecycle.forget import forget_in_versions
from stratamem._lifecycle.rederive import rebuild_facts, refresh_above
from stratamem._pipeline.facts.working_set import FactWorkingSet
from stratamem._pipeline.sessions import summarise_again
from stratamem._schemas.settings import PersonaSettings
from stratamem._store import claims, history, memories, superseded, tables
from stratamem._store.claims import StoredClaim
from stratamem._store.history import Step
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter

_REASON = "its turns were read again"


def is_pinned(fact: Record | None) -> bool:
    """Whether its turns no longer tell all of it: a user wrote or edited it, or forgot what had ended it."""
    if fact is None:
        return False
    lost_its_successor = fact.valid_to is not None and fact.superseded_by is None and not fact.timed_out
    return fact.written or bool(fact.edited) or lost_its_successor


def overlaps(text: str, quotes: Iterable[str], others: Iterable[str]) -> bool:
    """Whether any of `quotes` shares a part of `text` with any of `others`."""
    ours, theirs = (
        [found.span() for quote in each for found in re.finditer(re.escape(quote), text)] for each in (quotes, others)
    )
    return any(start < last and first < end for start, end in ours for first, last in theirs)


def drop_old_claims(
    space: SpaceWriter, after: int, last: int, end: int, persona: PersonaSettings, *, trusts_endings: bool
) -> None:
    """Of the facts whose last old claim is in the turns from `after` to `last`. Claims with keys below `end` are old.

    `trusts_endings` says that an LLM decided what superseded what, which the reader must not overrule.
    """
    key = tables.memories.c.key
    stated = claims.of_turns(space, space.column(key, tables.memories.c.layer == "turn", key > after, key <= last))
    touched = memories.by_keys(space, (claim.fact_key for claim in stated if claim.fact_key and claim.key < end))
    old, new = defaultdict[int, list[StoredClaim]](list), defaultdict[int, list[StoredClaim]](list)
    for claim in claims.of_facts(space, list(touched)):
        (old if claim.key < end else new)[claim.fact_key or 0].append(claim)
    facts = [f for f in touched.values() if not is_pinned(f) and all(claim.turn_key <= last for claim in old[f.key])]
    turns = memories.by_keys(space, (c.turn_key for fact in facts for c in (*old[fact.key], *new[fact.key])))
    ended = {fact.key: fact.superseded_by for fact in superseded.ended_by(space, [fact.id for fact in facts])}

    claims.discard(space, [claim.key for fact in facts for claim in old[fact.key]])
    changed = _derive_again(space, facts, new, turns)
    # Forgetting a fact that has taken over an old wording's other half would not find that wording here.
    reworded = [fact for fact in facts if _texts(old[fact.key]) - _texts(new[fact.key])]
    for fact in reworded:
        history.drop_texts(space, fact.key, _texts(old[fact.key]) - _texts(new[fact.key]))
    history.drop_repeats(space, [fact.key for fact in facts], end)
    forget_in_versions(space, reworded)

    by_id = {fact.id: old[fact.key] for fact in facts}
    outdated = [(fact, by_id[str(ended[fact.key])]) for fact in memories.by_keys(space, ended).values()]
    # Unless a claim that was admitted just now has ended it sooner.
    outdated = [(fact, by) for fact, by in outdated if fact.superseded_by in (None, ended[fact.key])]
    changed += _end_again(space, outdated, turns, end, trusts_endings)
    refresh_above(space, changed, persona)
    if turns:
        summarise_again(space, list(turns.values()))


def _texts(stored: Iterable[StoredClaim]) -> set[str]:
    return {claim.body["text"] for claim in stored}


def _derive_again(
    space: SpaceWriter, facts: Sequence[Record], left: Mapping[int, Sequence[StoredClaim]], turns: Mapping[int, Record]
) -> list[Record]:
    """Returns all that changed or went. Claims that a wording covered may each say another thing once it is gone."""
    before = {fact.key: fact.text for fact in facts}
    empty = rebuild_facts(space, facts)
    reworded = [fact for fact in facts if fact.text != before[fact.key]]
    loose = [claim for fact in reworded for claim in left[fact.key] if claim.body["text"] != fact.text]
    claims.attach(space, dict.fromkeys(claim.key for claim in loose))
    rebuild_facts(space, reworded)
    for fact in reworded:
        source = next(claim.turn_key for claim in left[fact.key] if claim.body["text"] == fact.text)
        history.record(space, [Step(fact.key, "updated", _REASON, fact.text, source)])
    memories.remove(space, empty)
    working_set = FactWorkingSet(space, space.reader, {cue for claim in loose for cue in claim.body["cues"]})
    for claim in loose:
        working_set.admit(claim, turns[claim.turn_key], {})
    working_set.save(space)
    return [*facts, *working_set.changed.values()]


def _end_again(
    space: SpaceWriter,
    outdated: Sequence[tuple[Record, Sequence[StoredClaim]]],
    turns: Mapping[int, Record],
    end: int,
    trusted: bool,
) -> list[Record]:
    """Each comes with the old claims that had ended it. It holds again, unless those words still may end it."""
    reader, still, freed = space.reader, [], []
    for fact, by in outdated:
        keys = (
            claim.fact_key
            for old in by
            for claim in claims.of_turns(space, [old.turn_key])
            if claim.key > end and claim.fact_key not in (None, fact.key)
            if overlaps(turns[old.turn_key].text, [old.body["quote"]], [claim.body["quote"]])
        )
        own, heirs = reader.open(fact.claim), memories.by_keys(space, filter(None, keys)).values()
        for heir in sorted(heirs, key=lambda heir: heir.id != fact.superseded_by):
            later = reader.open(heir.claim)
            if trusted or reader.supersedes(later, own) or reader.may_supersede(later, own):
                still += [fact] if fact.superseded_by != heir.id else []
                fact.superseded_by = heir.id
                break
        else:
            freed.append(fact)
    memories.save(space, still)
    working_set = FactWorkingSet(space, reader, {cue for fact in freed for cue in fact.claim["cues"]})
    for fact in sorted(freed, key=lambda fact: -fact.at):
        working_set.reopen(fact, f"current again, since {_REASON}")
    working_set.save(space)
    return [*still, *working_set.changed.values()]
