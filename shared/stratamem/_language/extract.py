"""Turns what a person said into claims."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from stratamem._language.chinese import frames as chinese_frames
from stratamem._language.chinese import statements as chinese_statements
from stratamem._language.claim_builder import to_claim
from stratamem._language.claims import RuleClaim
from stratamem._language.context import in_context
from stratamem._language.english import answers as english_answers
from stratamem._language.english import frames as english_frames
from stratamem._language.english import replies as english_replies
from stratamem._language.english import statements as english_statements
from stratamem._language.english.corrections import corrected
from stratamem._language.english.questions import opening_talk
from stratamem._language.english.statements import Faint
from stratamem._language.parse import Draft, Parse
from stratamem._language.voice import own_sentences
from stratamem._priority import yielding
from stratamem._schemas.claims import Claim
from stratamem._schemas.fields import FactKind
from stratamem._schemas.reader import Utterance

MAX_CLAIMS = 32
"""The most that one turn gives. Those that belong in the persona are kept first."""
_MAX_ANSWER_CHARS = 80
_MAX_BEFORE_CHARS = 400
_MAX_READ_CHARS = 1200
_ClaimT = TypeVar("_ClaimT", bound=Claim)
_HAN = re.compile(r"[\u4e00-\u9fff]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")


def extract(utterance: Utterance) -> list[RuleClaim]:
    """The statements that the speaker makes about their own life, in the order they were said."""
    claims: dict[str, RuleClaim] = {}
    for draft in _drafts(
        utterance, own_sentences(utterance.text) if utterance.sentences is None else utterance.sentences
    ):
        if draft.text not in claims:
            reading = _read(draft.text, utterance.speaker, utterance.at)
            quote = utterance.text[draft.start : draft.end]
            claims[draft.text] = to_claim(
                reading, text=draft.text, quote=quote, speaker=utterance.speaker, at=utterance.at
            )
    return in_context(best(claims.values()), utterance)


def best(found: Iterable[_ClaimT]) -> list[_ClaimT]:
    """Those of one turn's claims that it keeps, in their order."""
    claims: dict[str, _ClaimT] = {}
    for claim in found:
        claims.setdefault(claim.text, claim)
    kept = set(sorted(claims, key=lambda text: _rank(claims[text]))[:MAX_CLAIMS])
    return [claim for text, claim in claims.items() if text in kept]


def parse_statement(text: str, *, kind: FactKind | None, speaker: str | None, at: datetime) -> RuleClaim:
    """Read a note, or a fact as a user corrected it, in the first or third person. The text is kept as it is."""
    reading = _read(text[:_MAX_READ_CHARS], speaker, at)
    return to_claim(reading, text=text, quote=text, speaker=speaker, at=at, kind=kind)


def _drafts(utterance: Utterance, sentences: Iterable[tuple[int, int]]) -> list[Draft]:
    text, previous, speaker, at = utterance.text, utterance.previous, utterance.speaker, utterance.at
    drafts: list[Draft] = []
    seen: set[str] = set()
    english: list[tuple[int, int]] = []
    talk = opening_talk(text, previous, speaker, at)
    for start, end in yielding(sentences):
        sentence = text[start:end]
        if sentence in seen:
            continue
        if _is_chinese(sentence, None):
            before = f"{(previous or '')[-_MAX_BEFORE_CHARS:]}\n{text[max(0, start - _MAX_BEFORE_CHARS) : start]}"
            found = chinese_statements.statements(sentence, speaker, at, before)
        else:
            found = english_statements.statements(sentence, speaker, at, talk)
            english.append((start, end))
        # Brackets stand for what was taken out, such as a secret or an image.
        if not found and not seen and previous and len(sentence) <= _MAX_ANSWER_CHARS and "[" not in sentence:
            answer = chinese_statements.answer if _is_chinese(previous[-80:], None) else english_answers.answer
            found = answer(sentence, previous, speaker, at) or corrected(sentence, previous, speaker, at)
        seen.add(sentence)
        drafts += [replace(draft, start=start + draft.start, end=start + draft.end) for draft in found]
    if firm := [draft for draft in drafts if not isinstance(draft, Faint) or _is_standing(draft, utterance)]:
        return firm
    # A faint statement is better than no trace of the turn. An answer with its question says more.
    faint = sorted((draft for draft in drafts if isinstance(draft, Faint)), key=lambda draft: -draft.interest)
    replied = english_replies.reply(text, english, previous, speaker, at) if previous and (speaker or not faint) else []
    return replied or [*faint[:1]]


def _is_standing(draft: Faint, utterance: Utterance) -> bool:
    """A limit never gives way to a more definite statement beside it, nor does a taste that is told to an assistant."""
    reading = _read(draft.text, utterance.speaker, utterance.at)
    section = to_claim(reading, text=draft.text, quote="", speaker=utterance.speaker, at=utterance.at).section
    return bool(reading.objects) and (section == "constraints" or (section == "preferences" and not utterance.speaker))


def _is_chinese(text: str, speaker: str | None) -> bool:
    if text.isascii():
        return False
    text = text.replace(speaker, "") if speaker else text
    characters = len(_HAN.findall(text))
    return characters > 0 and (text.startswith(("我", "用户")) or characters > len(_LATIN_WORD.findall(text)))


def _read(text: str, speaker: str | None, at: datetime) -> Parse:
    """Extracted and corrected facts are both read from their final wording, so the two always agree."""
    read = chinese_frames.read if _is_chinese(text, speaker) else english_frames.read
    return read(text, speaker, at)


def _rank(claim: Claim) -> tuple[bool, bool, bool]:
    return claim.section != "constraints", claim.section is None, claim.confidence < 1
