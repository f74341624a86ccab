"""The lookup keys under which two claims that may bear on each other meet."""

from collections.abc import Sequence
from hashlib import blake2s

from stratamem._language.claims import Frame, Term
from stratamem._language.knowledge import CLASS_WORDS
from stratamem._language.lexicon import FOOD_GROUP, JOB_SLOTS, RULES_OUT, key
from stratamem._language.marking import digest
from stratamem._language.marks import Mark
from stratamem._language.outline import WORDS, Outline, is_plain, may_lapse, outline
from stratamem._language.sides import fact_terms

_MAX_SLOT_CUES = 7
_MAX_WORDS = 10
_OPENING = 4
JOB = key("job")


def cues(frame: Frame, date: str | None, speaker: str | None, text: str) -> tuple[str, ...]:
    """Hashed, so that they are short and an index of them repeats nothing that was said."""
    found = [f"{frame.subject}={frame.slot}|{frame.values}|{frame.detail}|{frame.negated}|{date}"]
    words = [value.split() for value in frame.values]
    if frame.implies:
        found += _topics(frame.implies)
    if frame.mode in ("state", "change"):
        found += _topics(frame)
    else:
        about = [value[-1] for value in words[:2]] or frame.detail[:1]
        found += [f"{frame.subject}|{frame.slot} {word}" for word in about]
    found = list(dict.fromkeys(found))[:_MAX_SLOT_CUES]
    if frame.mode == "unsure":
        return tuple(map(_hash, found))
    may_end = is_plain(text) and (frame.mode != "event" or may_lapse(frame, text))
    found += [f"{(speaker or '').casefold()}|{digest(cue)}" for cue in _matters(outline(frame, speaker), may_end)]
    return tuple(dict.fromkeys((*map(_hash, found), *term_cues(fact_terms(text, speaker) if may_end else (), speaker))))


def _matters(one: Outline, may_end: bool) -> list[str]:
    """What the general rules of change could find it by, or find for it."""
    found = [word for phrase in one.ended for word in phrase[:_OPENING] if word not in WORDS["light"]]
    found += [each.name for phrase in one.ended for (each, _, _), _ in CLASS_WORDS.find(phrase)]
    found += sorted(f"!{each.name}" for each in one.reached | (one.ended_by if may_end else frozenset()))
    if may_end or (len(one.core) <= _MAX_WORDS and (one.news or one.amounts)):
        found += [*(one.core[:_OPENING] or one.words[:1]), *one.person[:2], *one.owner.split()[:1]]
        found += [each.name for each, mention in one.classes.items() if mention.members or mention.kinds]
    return [*found, *(FOOD_GROUP[word] for word in found if word in FOOD_GROUP)]


def _topics(frame: Frame) -> list[str]:
    words = [value.split() for value in frame.values]
    heads = [value[-1] for value in words]
    found = []
    if frame.exclusive or not words or frame.slot.startswith("do:") or frame.slot in JOB_SLOTS:
        found.append(JOB if frame.slot in JOB_SLOTS else frame.slot.removeprefix("do:"))
    if frame.detail[:1] == ("over",):
        heads.append(frame.detail[-1])
    groups = [group for head in heads for group in RULES_OUT.get(head, ())]
    found += [FOOD_GROUP.get(word, word) for word in (*groups, *heads, *(value[0] for value in words))]
    return [f"{frame.subject}|{cue}" for cue in found]


def _hash(text: str) -> str:
    return blake2s(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def term_cues(terms: Sequence[Term], speaker: str | None) -> list[str]:
    """Those of the words that tell what a sentence is about, and of their classes and topics."""
    telling = [term for term in terms if not term.marks & (Mark.SIGNAL | Mark.QUESTION)][:_MAX_WORDS]
    found = [term.key for term in telling if not any(tag[0] == "#" for tag in term.tags)]
    found += [tag[1:9] for term in telling for tag in term.tags if tag[0] in "=?^~+!<"]
    return [_hash(f"{(speaker or '').casefold()}|{cue}") for cue in dict.fromkeys(found)]
