"""Forgets a memory, a session, a speaker or a whole space, with all that was derived from it, in one transaction."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict

from stratamem._lifecycle import provenance
from stratamem._lifecycle.rederive import rebuild_facts, refresh_above
from stratamem._lifecycle.replies import cut_echoes
from stratamem._lifecycle.supports import lost_supports, without_borrowed_words
from stratamem._pipeline.facts import statements
from stratamem._pipeline.facts.llm_extract import SUPPORT_REACH
from stratamem._pipeline.persona.selection import keys_of
from stratamem._pipeline.sessions import forget_in_summaries
from stratamem._schemas.claims import Claim
from stratamem._schemas.fields import Layer
from stratamem._schemas.settings import PersonaSettings
from stratamem._schemas.statements import Selection
from stratamem._store import (
    audit,
    claims,
    clock,
    deferred,
    history,
    lanes,
    memories,
    personas,
    sentence_cuts,
    superseded,
    tables,
    tombstones,
    vectors,
)
from stratamem._store.claims import StoredClaim
from stratamem._store.long_write import Slices
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter, Store

_NOTHING_LEFT = re.compile(r"(?:[\W_]|\b(?:and|but)\b)*+")
_BATCH = 2000
_FEW = 100
# One purge serves all the forgets of this long.
_PURGE_DELAY_SECONDS = 120
# A shorter quote, such as "Porto.", means something else in another turn.
_MIN_QUOTE_BYTES = 12


def forget_memory(space: SpaceWriter, record: Record, persona: PersonaSettings) -> Counter[Layer]:
    """A scene and the persona are only views of facts, so forgetting one forgets the facts in it."""
    if record.layer == "scene":
        targets = memories.scene_facts(space, record.key, superseded_too=True)
    elif record.layer == "persona":
        targets = list(memories.by_keys(space, (key for line in record.lines for key in keys_of(line))).values())
        space.clear(tables.persona_versions)
    else:
        targets = [record]
    return forget(space, targets, persona)


def forget_with_predecessors(space: SpaceWriter, fact: Record, persona: PersonaSettings) -> Counter[Layer]:
    chain: dict[str, Record] = {}
    found = [fact]
    while new := {each.id: each for each in found if each.id not in chain}:
        chain |= new
        found = superseded.ended_by(space, new)
    return forget(space, list(chain.values()), persona)


def forget_session(space: SpaceWriter, session_id: str, persona: PersonaSettings) -> Counter[Layer]:
    return forget(space, memories.of_session(space, session_id), persona)


def forget_speaker(space: SpaceWriter, speaker: str, persona: PersonaSettings) -> Counter[Layer]:
    """What they said, under any letter case of their name. What others said of them stays."""
    names = [name for name in memories.speakers(space) if _plain(name) == _plain(speaker)]
    return forget(space, memories.turns_of_speakers(space, names), persona)


def forget_leftover(space: SpaceWriter, leftover: statements.Stated, persona: PersonaSettings) -> Counter[Layer]:
    """It is cut out of its turn, whose facts stay."""
    sentence_cuts.cut(space, leftover.record, leftover.spans)
    return forget(space, [], persona, [leftover.record])


def forget_selection(space: SpaceWriter, selection: Selection, persona: PersonaSettings) -> Counter[Layer]:
    """The turns and notes that were added under these labels. A fact stays if another turn states it too."""
    turns = [turn for batch in statements.selected(space, selection, layer="turn") for turn in batch]
    removed = forget(space, turns, persona) if turns else Counter[Layer]()
    # A note also has the labels of the turns that repeated it, so this comes after they have gone.
    notes = [
        fact
        for batch in statements.selected(space, selection, layer="fact", status="all")
        for fact in batch
        if fact.written and selection.agent_id in (None, fact.agent_id)
        if selection.session_id in (None, fact.session_id)
    ]
    if notes:
        # Forgetting a note would cut its words out of the turns that remain, which were not selected.
        claims.discard(space, [claim.key for claim in claims.of_facts(space, [note.key for note in notes])])
        removed += forget(space, notes, persona)
    return removed


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def thin_out(store: Store, write: Callable[[], AbstractContextManager[SpaceWriter]]) -> Counter[Layer]:
    """Before `forget_everything`: takes all but the last few memories of a large space, in short transactions."""
    removed: Counter[Layer] = Counter()
    slices = Slices(store)
    while True:
        with write() as space, slices.timed():
            if space.count(tables.memories, most=_FEW + 1) <= _FEW:
                return removed
            removed += _remove_from_the_top(space, slices.size)
            interrupt(space)
        slices.pause()


def _remove_from_the_top(space: SpaceWriter, limit: int) -> Counter[Layer]:
    """Nothing is left standing on a memory that is gone, should the rest never follow."""
    space.clear(tables.persona_versions)
    space.clear(tables.sessions)
    layers = (memories.of_layer(space, layer, limit=limit) for layer in ("persona", "scene", "fact", "turn"))
    return remove(space, next(filter(None, layers), []))


def forget_everything(space: SpaceWriter) -> Counter[Layer]:
    removed: Counter[Layer] = Counter()
    while batch := _remove_from_the_top(space, _BATCH):
        removed += batch
    tombstones.drop_traces(space)
    space.mark(user_id=None)
    audit.drop_targets(space)
    interrupt(space)
    return removed


def forget(
    space: SpaceWriter, targets: Sequence[Record], persona: PersonaSettings, already_cut: Sequence[Record] = ()
) -> Counter[Layer]:
    """`targets` are turns and facts. `already_cut` are unsaved turns that have lost sentences, such as to a ledger."""
    gone = {record.key: record for record in targets}
    forgotten_facts = [record for record in targets if record.layer == "fact"]
    stated = claims.of_facts(space, [fact.key for fact in forgotten_facts])
    turns, quotes = _without_their_sentences(space, stated, already_cut)
    stating = set(turns)
    cut_echoes(space, gone, stated, quotes, turns)
    cut = [turn for turn in turns.values() if turn.key not in gone]
    gone |= {turn.key: turn for turn in cut if _NOTHING_LEFT.fullmatch(turn.text)}
    shortened = {turn.key: turn for turn in cut if turn.key not in gone}

    lost = [
        claim
        for claim in claims.of_turns(space, [*gone, *shortened])
        if claim.turn_key in gone or claim.body["quote"] not in shortened[claim.turn_key].text
    ]
    touched = [record for record in (*gone.values(), *shortened.values()) if record.layer == "turn"]
    reworded: dict[int, Claim] = {}
    unquoted = {claim.key for claim in lost}
    for stored in claims.leaning_on(space, touched, SUPPORT_REACH):
        claim = Claim.model_validate(stored.body)
        if stored.key not in unquoted and (missing := lost_supports(claim, gone, shortened)):
            lost.append(stored)
            # Of two facts that were said in one breath, the other was not asked to go.
            if stored.turn_key in stating and (rest := without_borrowed_words(space.reader, claim, missing)):
                reworded[stored.key] = rest
    _discard_claims(space, lost, reworded, gone)
    memories.save(space, list(shortened.values()))
    vectors.discard(space, list(shortened))
    removed = remove(space, list(gone.values()))
    # Read only now, or saving them would bring back the ids of the facts that are gone.
    weakened = memories.by_keys(space, (claim.fact_key for claim in lost if claim.fact_key))
    quoting = provenance.withdraw(space, list(weakened.values()), lost, gone)
    removed += remove(space, rebuild_facts(space, list(weakened.values())))
    changed = [*forgotten_facts, *weakened.values(), *provenance.withdraw_dates(space, weakened, lost)]
    forget_in_versions(space, changed)
    removed += refresh_above(space, changed, persona)
    forget_in_summaries(space, quoting | {turn.session_id for turn in touched if turn.session_id})
    interrupt(space)
    return removed


def _discard_claims(
    space: SpaceWriter, lost: Sequence[StoredClaim], reworded: Mapping[int, Claim], gone: Container[int]
) -> None:
    """A turn that stays keeps its steps in a fact's history, so their wording goes here."""
    claims.discard(space, [claim.key for claim in lost])
    for claim in lost:
        if rest := reworded.get(claim.key):
            space.insert(tables.claims, [{**asdict(claim), "body": rest.body()}])
        if claim.fact_key and claim.fact_key not in gone and claim.turn_key not in gone:
            history.replace_wording(
                space, claim.fact_key, claim.turn_key, claim.body["text"], rest.text if rest else None
            )


def forget_in_versions(space: SpaceWriter, facts: Sequence[Record]) -> None:
    """An earlier persona keeps a line about these facts only if one of them, as it now stands, says just that."""
    keys = {fact.key for fact in facts}
    if keys:
        standing = {key: fact.text for key, fact in memories.by_keys(space, keys).items()}
        personas.erase(
            space, lambda line: not keys.isdisjoint(keys_of(line)) and line["text"] != standing.get(line["key"])
        )


def _without_their_sentences(
    space: SpaceWriter, stated: Sequence[StoredClaim], already_cut: Sequence[Record]
) -> tuple[dict[int, Record], Mapping[int, set[str]]]:
    """By key, the turns that make these claims, with those statements cut out, and the statements."""
    quotes: defaultdict[int, set[str]] = defaultdict(set)
    for claim in stated:
        quotes[claim.turn_key].add(claim.body["quote"])
    turns = memories.by_keys(space, quotes) | {turn.key: turn for turn in already_cut}
    said = [claim for claim in stated if len(claim.body["quote"].encode()) >= _MIN_QUOTE_BYTES]
    # A repeat that is still on its way through the pipeline would bring the fact straight back.
    for turn in _not_yet_distilled(space) if said else ():
        if repeated := {claim.body["quote"] for claim in said if _repeats(turn, claim, turns[claim.turn_key])}:
            turns.setdefault(turn.key, turn)
            quotes[turn.key] |= repeated
    others: defaultdict[int, set[str]] = defaultdict(set)
    for claim in claims.of_turns(space, list(quotes)):
        others[claim.turn_key] |= {claim.body["quote"]} - quotes[claim.turn_key]
    for key, turn in turns.items():
        # By their places, since the quotes of an LLM's facts may overlap, and cutting one would hide the next.
        sentence_cuts.cut(space, turn, (span for q in quotes[key] for span in _places(turn.text, q, others[key])))
    return turns, quotes


def _repeats(turn: Record, claim: StoredClaim, source: Record) -> bool:
    same_voice = turn.role == source.role and (turn.speaker == source.speaker or claim.body.get("shared", False))
    return same_voice and claim.body["quote"] in turn.text


def _places(text: str, quote: str, others: Iterable[str]) -> list[sentence_cuts.Span]:
    """A short quote is not cut out of the `others`, where it is part of another statement."""
    found = [match.span() for match in re.finditer(re.escape(quote), text)]
    if len(quote.encode()) >= _MIN_QUOTE_BYTES:
        return found
    taken = [match.span() for other in others for match in re.finditer(re.escape(other), text)]
    return [(a, b) for a, b in found if not any(start <= a and b <= end for start, end in taken)] or found


def _not_yet_distilled(space: SpaceWriter) -> list[Record]:
    unread = memories.of_layer(space, "turn", after=lanes.get(space, "distil").done_key)
    unreconciled = memories.by_keys(space, (claim.turn_key for claim in claims.unreconciled(space)))
    late = memories.by_keys(space, deferred.keys(space))
    return [*unread, *unreconciled.values(), *late.values()]


def remove(space: SpaceWriter, records: Sequence[Record]) -> Counter[Layer]:
    tombstones.enter_in_ledger(space, [record for record in records if record.fingerprint])
    memories.remove(space, records)
    return Counter(record.layer for record in records)


def interrupt(space: SpaceWriter) -> None:
    """No run that read the space before this commit may write to it afterwards."""
    lanes.void(space, *lanes.FIRST_STAGE)
    lanes.wake(space, "purge", clock.after(_PURGE_DELAY_SECONDS))
