"""Marks the hits that may have changed, and gives each the later facts that must be shown with it."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence

from stratamem._index.documents import Scope
from stratamem._pipeline.scenes.stage import scene_text
from stratamem._recall.candidates import Candidate
from stratamem._store import links, memories
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader


def attach_later_facts(
    space: SpaceReader, candidates: Sequence[Candidate], scope: Scope, admits: Callable[[Record, float], bool]
) -> None:
    """A later fact that the filters leave out stays out, and the older one is only marked."""
    turns = {each.record.key: each for each in candidates if each.record.layer == "turn"}
    quoted = links.quoted_in(space, [*turns, *(line["key"] for each in candidates for line in each.record.lines)])
    linked = [each.record for each in candidates if each.record.maybe_changed_by]
    linked += memories.by_keys(space, (fact_key for _, fact_key, _ in quoted)).values()
    if not (later := links.later_facts(space, linked, scope.as_of)):
        return
    stated: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for key, fact_key, quote in quoted:
        if fact_key in later:
            stated[key][fact_key] = quote
    wanted = {fact.key: fact for facts in later.values() for fact in facts}
    shown_as = wanted if "fact" in scope.layers else _source_turns(space, wanted)

    def beside(older: Candidate, fact: Record) -> Candidate | None:
        record = shown_as.get(fact.key)
        if record is None or not admits(record, older.score):
            return None
        if record.key in turns:
            return turns[record.key]
        newer = Candidate(older.user_id, record, older.score, {"graph": older.score}, foreign=older.foreign)
        # The rest of a turn may be outdated too, and nothing here would mark it.
        newer.body = fact.claim["quote"] if record.layer == "turn" else fact.text
        _mark(newer, {fact.key: record.text}, later)
        return newer

    for candidate in candidates:
        record = candidate.record
        if record.layer == "scene":
            _mark_lines(candidate, later, leave_out="fact" in scope.layers)
        else:
            words = stated[record.key] if record.layer == "turn" else {record.key: record.text}
            candidate.newer = [each for fact in _mark(candidate, words, later) if (each := beside(candidate, fact))]


def _mark(candidate: Candidate, words: Mapping[int, str], later: Mapping[int, Sequence[Record]]) -> list[Record]:
    """`words` are those in which it states each fact. Returns the later facts."""
    facts = {fact.id: fact for key in words for fact in later.get(key, ())}
    candidate.doubted = tuple(words.values()) if facts else ()
    candidate.maybe_changed_by = list(facts)
    return list(facts.values())


def _mark_lines(scene: Candidate, doubted: Container[int], *, leave_out: bool) -> None:
    """A line that is left out can still be recalled as a fact, which brings the later ones."""
    record = scene.record
    if marked := [line for line in record.lines if line["key"] in doubted]:
        for line in marked:
            line["text"] += f" ({links.MARK})"
        record.lines = [line for line in record.lines if not (leave_out and line["key"] in doubted)]
        scene.body = scene_text(record.summary, record.lines)


def _source_turns(space: SpaceReader, facts: Mapping[int, Record]) -> dict[int, Record]:
    """By each fact's key, a turn that says it."""
    told = [fact for fact in facts.values() if not (fact.written or fact.corrected)]
    turns = {turn.id: turn for turn in memories.by_ids(space, [source[0] for fact in told for source in fact.sources])}
    return {
        fact.key: turns[turn_id]
        for fact in told
        for turn_id, *_ in fact.sources
        if turn_id in turns and fact.claim["quote"] in turns[turn_id].text
    }
