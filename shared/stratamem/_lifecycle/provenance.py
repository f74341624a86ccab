"""Takes out of the remaining facts what they had from claims that are gone, where deriving them again would not."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from stratamem._lifecycle.corrections import correct, names_in
from stratamem._llm.grounding import substance
from stratamem._pipeline.facts import derive
from stratamem._pipeline.word_overlap import WORD, denials, resembles
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Reader
from stratamem._store import claims, clock, history, memories, superseded, vectors
from stratamem._store.claims import StoredClaim
from stratamem._store.records import GAP, Record
from stratamem._store.spaces import SpaceWriter

_Word = frozenset[str]
"""Empty for a word that any sentence may have."""


def withdraw(
    space: SpaceWriter, weakened: Sequence[Record], lost: Sequence[StoredClaim], gone: Mapping[int, Record]
) -> set[str]:
    """From edits, whose own words stay. Saving is left to `rebuild_facts`. Returns the sessions of the edited facts."""
    edits = history.edits(space, [fact.key for fact in weakened if not fact.written])
    edited = [fact for fact in weakened if not fact.written and (fact.edited or fact.key in edits)]
    kept = claims.of_facts(space, [fact.key for fact in edited])
    turns = memories.by_keys(space, (claim.turn_key for claim in kept))
    kept_by_fact, lost_by_fact = _by_fact(kept), _by_fact(lost)
    for fact in edited:
        if (left := kept_by_fact[fact.key]) and (taken := lost_by_fact[fact.key]):
            loss = _Loss(_bodies(taken), _bodies(left))
            for key, text in edits[fact.key].items():
                if (rest := loss.cut(text)) != text:
                    history.reword(space, key, rest)
            before = fact.searchable_text
            _withdraw_words(space.reader, fact, loss, derive.wording(fact, _bodies(left)))
            _withdraw_labels(
                fact, [gone[c.turn_key] for c in taken if c.turn_key in gone], [turns[c.turn_key] for c in left]
            )
            if fact.searchable_text != before:
                vectors.discard(space, [fact.key])
    return {turn.session_id for turn in turns.values() if turn.session_id}


def withdraw_dates(space: SpaceWriter, weakened: Collection[int], lost: Sequence[StoredClaim]) -> list[Record]:
    """What these claims had ended stays ended, but not on a day that only they named. Returns the changed facts."""
    said_at = {
        clock.to_micros(named): clock.to_micros(claim.said_at)
        for claim in _bodies(lost)
        for named in (claim.valid_from, claim.held_at)
        if named and named < claim.said_at
    }
    if not said_at:
        return []
    successors = {fact.id: fact for fact in memories.by_keys(space, weakened).values()}
    changed = []
    for fact in (*superseded.ended_by(space, successors), *superseded.ended_at(space, said_at)):
        if fact.valid_to in said_at and not fact.timed_out:
            successor = successors.get(fact.superseded_by or "")
            began = successor.valid_from if successor else None
            fact.valid_to = began if began and began >= fact.valid_to else said_at[fact.valid_to]
            changed.append(fact)
    history.record(space, derive.end_if_over(changed))
    memories.save(space, changed)
    return changed


class _Loss:
    """The words that only the lost claims had."""

    def __init__(self, lost: Sequence[Claim], kept: Sequence[Claim]) -> None:
        self._kept = _substance(kept)
        self.words = _substance(lost) - self._kept
        self._wordings = [_words(text) for text in {claim.text for claim in lost}]

    def cut(self, text: str) -> str:
        """Without those words, however their spelling was mended, and without what was put in place of the others."""
        places, words = [found.span() for found in WORD.finditer(text)], _words(text)
        traced = {word for word in set(words) if any(resembles(unit, self.words) for unit in word - self._kept)}
        going = {index for index, word in enumerate(words) if word in traced}
        for wording in self._wordings if going else ():
            for change, first, last, start, end in SequenceMatcher(None, wording, words, False).get_opcodes():
                replaced = frozenset[str]().union(*wording[first:last])
                if change == "replace" and replaced and replaced <= self.words:
                    going |= {index for index in range(start, end) if words[index] - self._kept}
        pieces: list[str] = []
        position, joins = 0, False
        for index, (start, end) in enumerate(places):
            if index in going:
                pieces += [] if joins else [text[position:start], GAP]
                position = end
            joins = index in going or (joins and not words[index])
        return "".join([*pieces, text[position:]])


def _withdraw_words(reader: Reader, fact: Record, loss: _Loss, extracted: Claim) -> None:
    if loss.cut(fact.summary) != fact.summary:
        fact.summary, fact.edited = "", [name for name in fact.edited if name != "summary"]
    if "relations" in fact.edited:
        fact.relations = [each for each in fact.relations if loss.cut(names := names_in(each)) == names]
    if "text" not in fact.edited:
        return
    text = loss.cut(fact.text)
    same = (substance(text), denials(text)) == (substance(extracted.text), denials(extracted.text))
    if not fact.corrected or (text != fact.text and (same or not substance(text))):
        text = extracted.text
    before = Claim.model_validate(fact.claim)
    # A shared fact passes to the colleague who repeated it.
    if text != fact.text or loss.cut(before.quote) != before.quote or before.speaker != extracted.speaker:
        fact.corrected_from, fact.speaker = extracted.body(), extracted.speaker
        correct(reader, fact, text, extracted)
        # The gap is no name, and the moment of the correction tells a repeat of the mistake from news.
        fact.claim["entities"] = [entity for entity in fact.claim["entities"] if GAP[1] not in entity["name"]]
        if fact.corrected_from:
            fact.claim["corrected_at"] = before.body()["corrected_at"]


def _withdraw_labels(fact: Record, gone: Sequence[Record], left: Sequence[Record]) -> None:
    """An edit of tags or metadata usually sends back those that the fact had from its turns."""
    tags = {tag for turn in gone for tag in turn.tags} - {tag for turn in left for tag in turn.tags}
    fact.tags = [tag for tag in fact.tags if tag not in tags]
    fact.meta = {
        name: value
        for name, value in fact.meta.items()
        if any((name, value) in turn.meta.items() for turn in left)
        or not any((name, value) in turn.meta.items() for turn in gone)
    }


def _words(text: str) -> list[_Word]:
    return [frozenset(substance(word)) for word in WORD.findall(text)]


def _substance(said: Iterable[Claim]) -> set[str]:
    return {
        unit for text in {f"{claim.text} {claim.quote}" for claim in said} for word in _words(text) for unit in word
    }


def _bodies(stored: Iterable[StoredClaim]) -> list[Claim]:
    return [Claim.model_validate(claim.body) for claim in stored]


def _by_fact(stored: Iterable[StoredClaim]) -> defaultdict[int | None, list[StoredClaim]]:
    found = defaultdict(list)
    for claim in stored:
        found[claim.fact_key].append(claim)
    return found
