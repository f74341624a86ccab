"""Compares two claims. Keeping a true fact comes before retiring a stale one."""

from collections.abc import Sequence

from stratamem._reader import vetoes
from stratamem._reader.claims import TrainedClaim
from stratamem._reader.inputs import Side
from stratamem._reader.model import Model
from stratamem._reader.wording import as_user
from stratamem._schemas.reader import Overlap
from stratamem._text.terms import content_terms, fold

SUPERSEDE_FROM, PLAIN_WORD_FROM, LINK_FROM = 0.9, 0.95, 0.2
_MERGE_FROM = 0.8
_COMPARED, _LEAST_CLOSENESS = 3, 0.25
_SHARED_WORDS, _SHARED_PREDICATE = 0.3, 0.15


def shortlist(claim: TrainedClaim, others: Sequence[TrainedClaim]) -> list[int]:
    """The places of the closest few. Each pair that is judged costs time, and is one more chance of a mistake."""
    direction, terms = claim.direction(), set(content_terms(claim.words))
    predicates = {triple.predicate for triple in claim.relations}

    def closeness(other: TrainedClaim) -> float:
        shared = len(terms.intersection(other.cues)) / (len(terms) or 1)
        is_related = any(triple.predicate in predicates for triple in other.relations)
        return float(direction @ other.direction()) + _SHARED_WORDS * shared + _SHARED_PREDICATE * is_related

    ranked = sorted(((closeness(other), place) for place, other in enumerate(others)), reverse=True)
    return [place for score, place in ranked[:_COMPARED] if score >= _LEAST_CLOSENESS]


def overlap(model: Model, new: TrainedClaim, old: TrainedClaim) -> Overlap | None:
    # Each speaker keeps a fact of their own, since "I am the admin" is another statement in another mouth.
    if not (pair := _in_one_voice(new, old)) or pair[0].speaker != pair[1].speaker:
        return None
    new, old = pair
    if is_verbatim(new, old):
        return "same" if (new.date, new.until, new.by_assistant) == (old.date, old.until, old.by_assistant) else None
    keeps_old, keeps_new = vetoes.may_merge(old, new), vetoes.may_merge(new, old)
    if not (keeps_old or keeps_new):
        return None
    chances = _verdicts(model, old, new)
    if keeps_old and keeps_new and chances["same"] >= _MERGE_FROM:
        return "same"
    if keeps_old and chances["same"] + chances["less"] >= _MERGE_FROM and vetoes.has_words_of(old, new):
        return "less"
    if keeps_new and chances["same"] + chances["more"] >= _MERGE_FROM and vetoes.has_words_of(new, old):
        return "more"
    return None


def chance_of_ending(model: Model, later: TrainedClaim, earlier: TrainedClaim) -> float:
    if not (pair := _in_one_voice(later, earlier)) or is_verbatim(*pair) or not vetoes.may_change(*pair):
        return 0
    return _verdicts(model, pair[1], pair[0])["ends"]


def supersedes(model: Model, later: TrainedClaim, earlier: TrainedClaim) -> str | None:
    needed = PLAIN_WORD_FROM if vetoes.needs_plain_word(earlier) else SUPERSEDE_FROM
    if vetoes.keeps_allergy(later, earlier) or chance_of_ending(model, later, earlier) < needed:
        return None
    return "done or dropped" if earlier.kind == "task" else "changed by a later statement"


def _in_one_voice(first: TrainedClaim, second: TrainedClaim) -> tuple[TrainedClaim, TrainedClaim] | None:
    """A note has no speaker. It bears on a named person's own facts only if it opens with that name."""
    if first.speaker and not second.speaker:
        return pair[::-1] if (pair := _in_one_voice(second, first)) else None
    if first.speaker or not second.speaker or first.by_assistant or second.by_assistant:
        return first, second
    if (words := as_user(first.words, second.speaker)) != first.words:
        return first.model_copy(update={"words": words, "speaker": second.speaker}), second
    return (first, second) if second.shared else None


def is_verbatim(new: TrainedClaim, old: TrainedClaim) -> bool:
    return fold(new.text) == fold(old.text) or fold(new.words) == fold(old.words)


def _verdicts(model: Model, earlier: TrainedClaim, later: TrainedClaim) -> dict[str, float]:
    return model.verdicts(*(Side(model.encoder.ids(claim.words), claim.by_assistant) for claim in (earlier, later)))
