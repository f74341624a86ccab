"""What becomes of a claim when words that it has borrowed are forgotten."""

from collections.abc import Container, Mapping

from stratamem._llm.grounding import substance, units
from stratamem._schemas.claims import Claim, Support
from stratamem._schemas.reader import Reader
from stratamem._store.records import GAP, Record

_KEPT = ("quote", "valid_from", "held_at", "until", "date", "confidence", "shared", "by_assistant")


def lost_supports(claim: Claim, gone: Container[int], shortened: Mapping[int, Record]) -> list[Support]:
    return [
        support
        for support in claim.supports
        if support.turn_key in gone
        or (support.turn_key in shortened and not units(shortened[support.turn_key].text).issuperset(support.words))
    ]


def without_borrowed_words(reader: Reader, claim: Claim, lost: list[Support]) -> Claim | None:
    """With a gap in their place. None if that would leave one of them in it, or nothing of its own."""
    words = {word for support in lost for word in support.words}
    kept = tuple(each for each in claim.leans_on if words.isdisjoint(units(each)))
    text = claim.text
    for borrowed in set(claim.leans_on).difference(kept):
        text = text.replace(" ".join(borrowed.split()), GAP, 1)
    if text == claim.text or not substance(claim.quote) or words & (units(text) - units(claim.quote)):
        return None
    # It is read again, since the payload has those words too. Whom it is about is no longer known.
    read = reader.parse_statement(text, kind=claim.kind, speaker=claim.speaker, at=claim.said_at)
    return read.model_copy(
        update={name: getattr(claim, name) for name in _KEPT}
        | {
            "section": claim.section if claim.section == "constraints" else None,
            "entities": tuple(entity for entity in read.entities if GAP[1] not in entity.name),
            "relations": (),
            "leans_on": kept,
            "supports": tuple(support for support in claim.supports if support not in lost),
        }
    )
