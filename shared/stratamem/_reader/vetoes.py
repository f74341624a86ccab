"""What no verdict of the judge may do. Pure."""

import re

from stratamem._reader.claims import DOUBTFUL, TrainedClaim
from stratamem._text.terms import content_terms, entity_key

_PERSONAL = ("who", "pref", "rule", "limit")
_SHARED_WORDS = 0.7
_NUMBER = re.compile(r"(?<![\w.])[-+]?\d[\d.,:]*(?<=\d)|\d+|(?<=\w)[-+](?!\w)")


def may_change(later: TrainedClaim, earlier: TrainedClaim) -> bool:
    """The assistant changes only what it acts on. A wish, a doubt or a passing state changes nothing firm."""
    if later.by_assistant and (earlier.label in _PERSONAL or (later.kind == "task" and not earlier.by_assistant)):
        return False
    return not (later.confidence <= DOUBTFUL < earlier.confidence or (later.until and not earlier.until))


def keeps_allergy(later: TrainedClaim, earlier: TrainedClaim) -> bool:
    """An allergy ends only when each of its causes is named, and not as an allergy."""
    causes, said = _allergens(earlier), set(content_terms(later.words))
    return bool(causes and _allergens(later)) or not all(said & set(cause.split()) for cause in causes)


def needs_plain_word(earlier: TrainedClaim) -> bool:
    return earlier.kind == "constraint" or earlier.section == "constraints"


def may_merge(kept: TrainedClaim, lost: TrainedClaim) -> bool:
    """Whether `kept` can stand for both."""
    if _standing(kept) != _standing(lost) or (lost.date and lost.date != kept.date):
        return False
    if needs_plain_word(lost) and not needs_plain_word(kept):
        return False
    said = set(content_terms(f"{kept.words} {kept.text}"))
    names = (term for entity in lost.entities for term in content_terms(entity.name))
    return said.issuperset(names) and set(_NUMBER.findall(lost.words)) <= set(_NUMBER.findall(kept.words))


def has_words_of(fuller: TrainedClaim, other: TrainedClaim) -> bool:
    """A remark on the same subject is easily taken for more detail, so the words must bear that out."""
    theirs = set(content_terms(other.words)) - {"user", "用户"}
    return len(theirs.intersection(content_terms(fuller.words))) >= _SHARED_WORDS * len(theirs)


def _standing(claim: TrainedClaim) -> tuple[object, ...]:
    return claim.by_assistant, claim.kind == "task", claim.confidence <= DOUBTFUL, claim.until


def _allergens(claim: TrainedClaim) -> list[str]:
    return [entity_key(triple.object) for triple in claim.relations if triple.predicate == "allergic_to"]
