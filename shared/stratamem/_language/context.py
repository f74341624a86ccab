"""Lets one claim of a turn carry what the whole turn says has changed: "Ankle's healed, I hiked nine miles"."""

from stratamem._language.claims import RuleClaim, Term
from stratamem._language.cues import term_cues
from stratamem._language.marking import terms
from stratamem._language.voice import own_sentences
from stratamem._schemas.reader import Utterance

# In a longer turn, one sentence's news says little about another's words.
_MAX_BYTES = 150


def in_context(claims: list[RuleClaim], utterance: Utterance) -> list[RuleClaim]:
    if not claims or len(utterance.text.encode(errors="replace")) > _MAX_BYTES:
        return claims
    sentences = [utterance.text[start:end] for start, end in own_sentences(utterance.text)]
    context = tuple(term for sentence in sentences for term in terms(sentence))
    carrier = min(claims, key=_rank)
    return [_carrying(claim, context) if claim is carrier else claim for claim in claims]


def _rank(claim: RuleClaim) -> tuple[bool, bool, bool]:
    """The fact that will be named as the successor should be the one that says what is so now."""
    frame = claim.frame
    mode = frame.mode if frame else "event"
    is_news = bool(frame and frame.gist and (frame.gist.news or frame.gist.ended))
    return mode in ("plan", "unsure", "temporary"), not is_news, mode == "event"


def _carrying(claim: RuleClaim, context: tuple[Term, ...]) -> RuleClaim:
    cues = tuple(dict.fromkeys((*claim.cues, *term_cues(context, claim.speaker))))
    return claim.model_copy(update={"context": context, "cues": cues})
