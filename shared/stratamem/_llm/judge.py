"""Has the LLM compare new statements with their most similar facts, and checks its verdicts. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from stratamem._llm import grounding, stance
from stratamem._llm.chat import valid_items
from stratamem._llm.prompts import Ask, question
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Judge, Overlap, Reader

Judgement = Literal["same", "more", "conflict", "apart"]
"""What the LLM found a new claim to be, beside a known fact."""
# A fact may take another's place only if it has this share of the other's words, and all its names and numbers.
_TOLERANCE = 0.34


class _Verdict(BaseModel):
    id: int
    op: Annotated[Literal["ADD", "UPDATE", "DELETE", "NOOP"], BeforeValidator(lambda op: str(op).upper())]
    targets: list[int] = []


@dataclass(slots=True)
class Judged:
    by_key: dict[int, dict[int, Judgement]] = field(default_factory=dict)
    """For a new statement's key: what it is beside each that it was shown with."""
    refused: int = 0


@dataclass(frozen=True, slots=True)
class LlmJudge:
    """The `Judge` for one new claim: the LLM's verdicts on the claims that it was shown with, and else `fallback`."""

    verdicts: Sequence[tuple[Claim, Judgement]]
    fallback: Judge

    def overlap(self, new: Claim, old: Claim) -> Overlap | None:
        if (verdict := self._verdict(new, old)) is None:
            return self.fallback.overlap(new, old)
        return verdict if verdict in ("same", "more") else None

    def supersedes(self, later: Claim, earlier: Claim) -> str | None:
        if (verdict := self._verdict(later, earlier)) is None:
            return self.fallback.supersedes(later, earlier)
        return "contradicted, as the LLM judged" if verdict == "conflict" else None

    def _verdict(self, one: Claim, other: Claim) -> Judgement | None:
        return next((verdict for claim, verdict in self.verdicts if claim is one or claim is other), None)


def judge(ask: Ask, reader: Reader, claims: Mapping[int, Claim], similar: Mapping[int, Sequence[int]]) -> Judged:
    """`similar` gives, by key, each new statement's facts and earlier new statements. `claims` has them all."""
    # The LLM sees small numbers of this request's own, so there is no id by which it could reach another fact.
    keys = sorted({*similar, *(key for others in similar.values() for key in others)})
    number = {key: index for index, key in enumerate(keys, 1)}

    def row(key: int) -> list[object]:
        # No dates: which of two facts gives way is settled afterwards, by when each held.
        return [number[key], claims[key].text]

    new = [[*row(key), [number[other] for other in others]] for key, others in similar.items()]
    reply = ask(question("reconcile", {"known": [row(key) for key in keys if key not in similar], "new": new}))
    if reply is None:
        return Judged()
    judged, key_of = Judged(), dict(enumerate(keys, 1))
    for verdict in valid_items(_Verdict, reply["verdicts"]):
        key = key_of.get(verdict.id, 0)
        targets = [key_of.get(target, 0) for target in verdict.targets] if verdict.op != "ADD" else []
        if key in similar and set(targets) <= set(similar[key]) and _is_sound(reader, verdict.op, key, targets, claims):
            judged.by_key.setdefault(key, _judgements(reader, verdict.op, key, targets, similar[key], claims))
    judged.refused = len(reply["verdicts"]) - len(judged.by_key)
    return judged


def _is_sound(reader: Reader, op: str, key: int, targets: Sequence[int], claims: Mapping[int, Claim]) -> bool:
    if op == "ADD":
        return True
    if op == "DELETE":
        return bool(targets) and all(_may_conflict(reader, claims[key], claims[target]) for target in targets)
    if len(targets) != 1:
        return False
    new, old = claims[key], claims[targets[0]]
    return _says_all_of(reader, old, new) if op == "NOOP" else _says_all_of(reader, new, old)


def _may_conflict(reader: Reader, new: Claim, old: Claim) -> bool:
    """An allergy that is wrongly retired can do harm, so what ends a constraint must at least speak of it."""
    earlier, later = (old, new) if old.said_at <= new.said_at else (new, old)
    if earlier.section != "constraints" or reader.supersedes(later, earlier):
        return True
    if _are_two_people(reader, earlier, later):
        return False
    if (attribute := reader.attribute(earlier)) and attribute.name == "allergy" and attribute.values:
        # Every allergy has the word "allergic", so it is the allergens that must be named.
        return not grounding.missing(grounding.units(" ".join(attribute.values)), grounding.units(later.text))
    about = grounding.substance(earlier.text, [earlier.speaker or ""])
    return grounding.missing(about, grounding.units(later.text)) != about


def _are_two_people(reader: Reader, one: Claim, other: Claim) -> bool:
    """Whether one is about a person and the other about their son, say, which has all of the same words."""
    people = [grounding.units(claim.text) & grounding.PEOPLE for claim in (one, other)]
    subjects = {attribute.subject for attribute in map(reader.attribute, (one, other)) if attribute}
    return people[0] != people[1] and len(subjects) > 1


def _says_all_of(reader: Reader, kept: Claim, lost: Claim) -> bool:
    if reader.overlap(kept, lost) in ("same", "more"):
        return True
    tolerance = 0 if "constraint" in (kept.kind, lost.kind) else _TOLERANCE
    return (
        grounding.is_grounded(lost.text, kept.text, tolerance)
        and stance.is_negative(lost.text) == stance.is_negative(kept.text)
        and not reader.supersedes(kept, lost)
        and not _are_two_people(reader, kept, lost)
    )


def _judgements(
    reader: Reader, op: str, key: int, targets: Sequence[int], shown: Sequence[int], claims: Mapping[int, Claim]
) -> dict[int, Judgement]:
    meanings: dict[str, Judgement] = {"NOOP": "same", "UPDATE": "more", "DELETE": "conflict", "ADD": "apart"}
    open_ones = (other for other in shown if not _is_beyond_doubt(reader, claims[key], claims[other]))
    return {other: meanings[op] if other in targets else "apart" for other in open_ones}


def _is_beyond_doubt(reader: Reader, new: Claim, old: Claim) -> bool:
    """The same statement twice, two homes, or a user's correction: there the built-in comparison stands."""
    if old.corrected_at:
        return True
    one_at_a_time = all(attribute and attribute.single_valued for attribute in map(reader.attribute, (new, old)))
    return reader.overlap(new, old) == "same" or (one_at_a_time and bool(reader.supersedes(new, old)))
