"""The facts that some new claims could touch, changed in memory and then stored together."""

from collections.abc import Iterable, Mapping

from stratamem._llm.judge import Judgement, LlmJudge
from stratamem._pipeline.facts import derive
from stratamem._pipeline.facts.decide import Decision, Ending, KnownFact, decide
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Reader
from stratamem._store import claims, history, memories, vectors
from stratamem._store.claims import FACTS_PER_CUE, StoredClaim
from stratamem._store.clock import to_micros
from stratamem._store.history import Step
from stratamem._store.records import NO_SCENE, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter


class FactWorkingSet:
    def __init__(self, space: SpaceReader, reader: Reader, cues: Iterable[str]) -> None:
        self._reader = reader
        self._by_cue = claims.facts_by_cue(space, cues)
        self._facts = memories.by_keys(space, (key for keys in self._by_cue.values() for key in keys))
        self._known: dict[int, KnownFact] = {}
        self._fact_of_claim: dict[int, int] = {}
        self._steps: list[Step] = []
        self.changed: dict[int, Record] = {}
        self.reworded: dict[int, Record] = {}

    def include(self, space: SpaceReader, keys: Iterable[int]) -> None:
        """Open facts that share no cue with the claims."""
        found = memories.by_keys(space, (key for key in keys if key not in self._facts))
        self._facts |= {key: fact for key, fact in found.items() if not fact.held}

    def active_claims(self) -> dict[int, Claim]:
        return {key: self._as_known(key).claim for key, fact in self._facts.items() if fact.valid_to is None}

    def admit(self, stored: StoredClaim, turn: Record, judged: Mapping[int, Judgement]) -> None:
        """Add the claim as a fact, or as an update or repeat of one, and retire what it contradicts.

        `judged` is what the LLM found it to be beside facts, and beside claims that were admitted before it.
        """
        claim = self._reader.open(stored.body)
        # Several of those may have become one fact, and then the one that the verdict named speaks for it.
        named_last = sorted(judged.items(), key=lambda pair: pair[1] != "apart")
        decision = self.decide(claim, {self._fact_of_claim.get(key, key): how for key, how in named_last})
        if decision.target is None:
            # The claim's key is free for its fact, so nothing needs the space's lock until the commit.
            fact = self._facts[stored.key] = derive.new_fact(stored.key, claim, turn)
            self._took_wording(fact, Step(fact.key, "added", decision.reason, claim.text, turn.key))
        else:
            fact = self._facts[decision.target]
            derive.cite(fact, claim, turn)
            derive.prolong(fact, claim)
            if decision.action == "update" and not fact.written and "text" not in fact.edited:
                derive.reword(fact, claim, turn)
                self._took_wording(fact, Step(fact.key, "updated", decision.reason, claim.text, turn.key))
            else:
                self._log(fact, Step(fact.key, "repeated", decision.reason, turn_key=turn.key))
        self._fact_of_claim[stored.key] = fact.key
        self._retire(decision, fact)
        if decision.superseded_by:
            self._end(fact, decision.superseded_by, self._facts[decision.superseded_by.key])
        self._link(decision, fact)

    def uphold(self, fact: Record, *, retire: bool) -> None:
        """Retire what a note or a correction contradicts, and link what it may. It merges with nothing."""
        decision = self.decide(self._reader.open(fact.claim), apart_from=fact.key)
        if retire:
            self._retire(decision, fact)
        self._link(decision, fact)

    def reopen(self, fact: Record, reason: str = "current again, after a correction") -> None:
        """What had ended it was corrected, so it holds again, unless another fact has taken its place."""
        ended_at, fact.valid_to, fact.superseded_by = fact.valid_to, None, None
        self._facts[fact.key] = fact
        decision = self.decide(self._reader.open(fact.claim), apart_from=fact.key)
        twin = self._facts[decision.target] if decision.target else None
        if decision.superseded_by:
            self._end(fact, decision.superseded_by, self._facts[decision.superseded_by.key])
        elif twin and twin.at > fact.at:
            fact.valid_to, fact.superseded_by = ended_at or twin.at, twin.id
            self._log(fact, Step(fact.key, "superseded", "said anew"))
        else:
            if fact.scene_key == NO_SCENE and not fact.written:
                fact.scene_key = None
            self._log(fact, Step(fact.key, "updated", reason))
        self._link(decision, fact)

    def save(self, space: SpaceWriter) -> None:
        self._steps += derive.end_if_over(self.changed.values())
        memories.save(space, list(self.changed.values()))
        vectors.discard(space, list(self.reworded))
        claims.file_under_cues(space, list(self.reworded.values()))
        claims.attach(space, self._fact_of_claim)
        history.record(space, self._steps)

    def cued(self, claim: Claim) -> set[int]:
        return {key for cue in claim.cues for key in self._by_cue[cue][-FACTS_PER_CUE:]}

    def decide(
        self, claim: Claim, judged: Mapping[int, Judgement] | None = None, apart_from: int | None = None
    ) -> Decision:
        keys = sorted(key for key in {*self.cued(claim), *(judged or ())} if key != apart_from)
        known = list(map(self._as_known, keys))
        verdicts = [(fact.claim, judged[fact.key]) for fact in known if fact.key in judged] if judged else []
        judge = LlmJudge(verdicts, self._reader) if verdicts else self._reader
        return decide(claim, known, self._reader, judge, judged or ())

    def _as_known(self, key: int) -> KnownFact:
        if key not in self._known:
            self._known[key] = derive.as_known(self._facts[key], self._reader)
        return self._known[key]

    def _retire(self, decision: Decision, successor: Record) -> None:
        for ending in decision.supersedes:
            self._end(self._facts[ending.key], ending, successor)

    def _link(self, decision: Decision, fact: Record) -> None:
        pairs = [(self._facts[key], fact) for key in decision.may_change]
        if "text" not in fact.edited:
            pairs += [(fact, self._facts[key]) for key in decision.maybe_changed_by]
        for older, newer in pairs:
            if newer.id not in (older.superseded_by, *older.maybe_changed_by):
                older.maybe_changed_by = [*older.maybe_changed_by, newer.id]
                self.changed[older.key] = older

    def _end(self, fact: Record, ending: Ending, successor: Record) -> None:
        if fact.until is not None and fact.until <= to_micros(ending.at):
            self.changed[fact.key] = fact
            return
        fact.valid_to, fact.superseded_by = to_micros(ending.at), successor.id
        fact.scene_key = fact.scene_key or NO_SCENE
        self._log(fact, Step(fact.key, "superseded", ending.reason))

    def _took_wording(self, fact: Record, step: Step) -> None:
        self.reworded[fact.key] = fact
        for cue in claims.cues_of(fact):
            if fact.key not in self._by_cue[cue][-FACTS_PER_CUE:]:
                self._by_cue[cue].append(fact.key)
        self._log(fact, step)

    def _log(self, fact: Record, step: Step) -> None:
        self.changed[fact.key] = fact
        self._known.pop(fact.key, None)
        self._steps.append(step)
