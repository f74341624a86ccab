from datetime import UTC, datetime, timedelta

import pytest

from stratamem._reader import judge
from stratamem._reader.claims import TrainedClaim
from stratamem._reader.labels import VERDICTS

AT = datetime(2025, 3, 12, tzinfo=UTC)


class Sure:
    """A model that gives one verdict on every pair, so that only a veto can stop it."""

    def __init__(self, verdict):
        self.encoder, self.ids = self, tuple
        self.verdicts = lambda *_: {name: float(name == verdict) for name in VERDICTS}


def claim(words, label="fact", allergens=(), names=(), **fields):
    relations = [{"subject": "User", "predicate": "allergic_to", "object": name} for name in allergens]
    entities = [{"name": name, "type": "thing"} for name in (*allergens, *names)]
    kind = {"limit": "constraint", "rule": "constraint", "task": "task", "finding": "finding"}.get(label, "statement")
    core = {"text": words, "quote": words, "kind": kind, "said_at": AT, "valid_from": AT}
    return TrainedClaim(**core, words=words, label=label, relations=relations, entities=entities, **fields)


NUTS = claim("I'm allergic to nuts and sesame", "limit", ["nuts", "sesame"])
HOME, PLAN = claim("I live in Lyon", "who"), claim("we pay monthly", "work")


@pytest.mark.parametrize(
    ("earlier", "later", "ends"),
    [
        (HOME, claim("I moved to Porto", "who"), True),
        (HOME, claim("I might move to Oslo", confidence=0.5), False),
        (HOME, claim("I'm in Rome this week", until=AT + timedelta(days=5)), False),
        (HOME, claim("Your home is now Porto", "finding", by_assistant=True), False),
        (PLAN, claim("You're now billed annually", "finding", by_assistant=True), True),
        (PLAN, claim("I'll switch you to annual", "task", by_assistant=True), False),
        (NUTS, claim("I'm not allergic to nuts", "limit"), False),
        (NUTS, claim("I eat anything now", "limit"), False),
        (NUTS, claim("I'm allergic to sesame, nuts and kiwi", "limit", ["kiwi"]), False),
        (NUTS, claim("I outgrew the nut and sesame allergies", "limit"), True),
        (claim("User lives in Lyon", "who"), claim("I moved to Porto", "who", speaker="Ana"), False),
        (claim("Ana lives in Lyon", "who"), claim("I moved to Porto", "who", speaker="Ana"), True),
    ],
)
def test_what_a_sure_verdict_may_end(earlier, later, ends):
    assert bool(judge.supersedes(Sure("ends"), later, earlier)) == ends


@pytest.mark.parametrize(
    ("old", "new", "merges"),
    [
        (claim("I live in Porto", names=["Porto"]), claim("I'm based in Porto", names=["Porto"]), True),
        (claim("the freezer is at -18"), claim("the freezer is at 18"), False),
        (claim("my blood type is A-"), claim("my blood type is A+"), False),
        (claim("我对虾过敏", "limit", ["虾"]), claim("我对蟹过敏", "limit", ["蟹"]), False),
        (claim("I ran a race", date="2025-03-01"), claim("I ran a race", date="2025-03-08"), False),
        (claim("I'm the admin", speaker="Ana", shared=True), claim("I'm the admin", speaker="Bo", shared=True), False),
        (claim("I'm moving", confidence=0.5), claim("I am moving house"), False),
    ],
)
def test_what_a_sure_verdict_may_merge(old, new, merges):
    assert bool(judge.overlap(Sure("same"), new, old)) == merges


def test_more_detail_must_keep_the_words_that_it_replaces():
    assert judge.overlap(Sure("more"), claim("I have a dog named Rex"), claim("I have a dog")) == "more"
    assert judge.overlap(Sure("more"), claim("I play Pokemon"), claim("I like video games")) is None
