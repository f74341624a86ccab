from dataclasses import replace
from datetime import UTC, datetime

import pytest

from stratamem._language.extract import extract
from stratamem._language.reader import RuleReader
from stratamem._pipeline.facts.decide import KnownFact, decide
from stratamem._schemas.reader import Utterance

RULES = RuleReader()


class Ledger:
    """Applies decisions as the pipeline does, with facts in a list."""

    def __init__(self):
        self.facts = []
        self.decisions = []

    def say(self, text, when="2025-03-12", speaker=None):
        at = datetime.fromisoformat(when).replace(tzinfo=UTC)
        for claim in extract(Utterance(text, at, speaker)):
            self.apply(claim)
        return self

    def apply(self, claim):
        def shares_a_cue(fact):
            return set(claim.cues) & {*fact.claim.cues, *(fact.corrected_from.cues if fact.corrected_from else ())}

        decision = decide(claim, [fact for fact in self.facts if shares_a_cue(fact)], RULES, RULES)
        self.decisions.append(decision)
        if decision.action == "add":
            valid_to = decision.superseded_by.at if decision.superseded_by else None
            self.facts.append(KnownFact(len(self.facts), claim, claim.valid_from, valid_to, claim.said_at))
        else:
            fact = self.facts[decision.target]
            self.facts[fact.key] = replace(
                fact,
                claim=claim if decision.action == "update" else fact.claim,
                valid_from=min(fact.valid_from, claim.valid_from),
                last_said=max(fact.last_said, claim.said_at),
            )
        for ending in decision.supersedes:
            self.facts[ending.key] = replace(self.facts[ending.key], valid_to=ending.at)

    @property
    def active(self):
        return [fact.claim.text for fact in self.facts if fact.valid_to is None]

    @property
    def retired(self):
        return [fact.claim.text for fact in self.facts if fact.valid_to is not None]

    def as_of(self, when):
        at = datetime.fromisoformat(when).replace(tzinfo=UTC)
        return [f.claim.text for f in self.facts if f.valid_from <= at and (f.valid_to is None or at < f.valid_to)]


@pytest.fixture
def ledger():
    return Ledger()
