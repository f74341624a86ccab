"""Lines a turn up with a fact part by part. A change tends to say the fact again with just one part exchanged."""

from collections.abc import Sequence

from stratamem._language.claims import Frame, Term
from stratamem._language.marks import Mark
from stratamem._language.sides import ASIDE, Side

_CLAUSE = ~(Mark.ENDING - 1)
_ROLES = {"subject": Mark.SUBJECT, "verb": Mark.VERB, "setting": Mark.PURPOSE, "modifier": Mark.MODIFIER}


def of_roles(new: Side, old: Side, linked: Sequence[Term], near: int) -> dict[str, float]:
    """What became of each part of the fact, in those clauses of the turn that are linked to it."""
    clauses = {term.marks & _CLAUSE for term in linked}
    ours = [term for term in new.terms if term.marks & _CLAUSE in clauses and not term.marks & (ASIDE | Mark.SIGNAL)]
    theirs = [term for term in old.terms if not term.marks & Mark.SIGNAL]
    added = {_role(term) for term in ours if term.key not in old.keys}
    dropped = {_role(term) for term in theirs if term.key not in new.keys}
    kept = {_role(term) for term in theirs} - dropped
    fates = {"exchanged": added & dropped, "added": added - dropped, "left out": dropped - added, "kept": kept - added}
    news = "an ending" if near & Mark.ENDING else "news" if near & (Mark.SWITCH | Mark.NOW) else "no news"
    found = {f"{role} {fate}, with {news}": 1.0 for fate, roles in fates.items() for role in roles}
    return found | {
        f"one part differs, with {news}": len(added | dropped) == 1 and bool(dropped),
        f"parts exchanged beyond one, with {news}": max(len(added & dropped) - 1, 0),
        f"nothing is left out, with {news}": not dropped,
        f"nothing is added, with {news}": not added,
    }


def _role(term: Term) -> str:
    if any(tag[0] == "#" for tag in term.tags):
        return "amount"
    return next((role for role, mark in _ROLES.items() if term.marks & mark), "object")


def of_frames(new: Frame | None, old: Frame | None) -> dict[str, float]:
    if not new or not old or not new.gist or not old.gist:
        return {}
    same_subject = new.subject == old.subject
    same_slot = same_subject and new.slot == old.slot
    same_verb = same_subject and new.gist.verb == old.gist.verb
    is_news = new.gist.news in ("now", "switch")
    return {
        "another subject": not same_subject,
        "its attribute, with news": same_slot and old.slot.startswith("my:") and new.gist.news is not None,
        "another attribute": not same_slot and all(each.slot.startswith("my:") for each in (new, old)),
        "its verb, with news": same_verb and is_news,
        "its verb, begun": same_verb and new.gist.news == "began",
        "its slot, denied by one": same_slot and new.negated != old.negated,
        "the turn tells of an event": new.mode == "event",
        "the turn tells of a plan": new.mode == "plan",
        "the turn tells of a change": new.mode == "change",
    }
