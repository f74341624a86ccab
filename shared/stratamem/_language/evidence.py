"""Measures how far a turn's words bear on a known fact, for the weights in `words/change_weights.toml`."""

from collections.abc import Sequence
from itertools import pairwise

from stratamem._language.claims import RuleClaim, Term
from stratamem._language.knowledge import CLASSES
from stratamem._language.marking import digest
from stratamem._language.marks import Mark
from stratamem._language.outline import WORDS
from stratamem._language.roles import of_frames, of_roles
from stratamem._language.sides import ASIDE, Side, fact_terms, marks_of, side
from stratamem._language.vetoes import SIGNS, is_ruled_out

_CLASSES = {digest(each.name): each for each in CLASSES}
_WRAPPERS = frozenset(map(digest, WORDS["wrappers"] | WORDS["light"] | WORDS["units"] | WORDS["titles"]))
_TIMES = frozenset(f"#{digest(kind)}" for kind in ("time", "time of day", "frequency", "day"))
_DISLIKES = frozenset(map(digest, WORDS["dislikes"]))
_USES = frozenset(map(digest, WORDS["purposes"]))
_STAGES = frozenset(map(digest, WORDS["stages"]))
_OCCASIONS = frozenset(map(digest, WORDS["occasions"]))
_GROUPS = frozenset(map(digest, WORDS["commitments"]))
_DAY = f"#{digest('day')}"
_NEWS = Mark.ENDING | Mark.SWITCH | Mark.NOW
_SIGNALS = {
    "ending": Mark.ENDING,
    "switch": Mark.SWITCH,
    "now": Mark.NOW,
    "began": Mark.BEGAN,
    "brief": Mark.BRIEF,
    "beside": Mark.BESIDE,
    "past": Mark.PAST,
}


def features(later: RuleClaim, earlier: RuleClaim) -> dict[str, float]:
    """Empty if nothing links the two."""
    new, old = side(later.context), side(fact_terms(earlier.text, earlier.speaker))
    pairs = [(theirs, ours) for theirs in old.content for ours in new.terms if _same_word(theirs, ours)]
    stated = [(theirs, ours) for theirs, ours in pairs if not ours.marks & ASIDE]
    strong = [(theirs, ours) for theirs, ours in stated if _tells(theirs, ours)]
    related = [term for term in new.terms if not term.marks & ASIDE and _is_related(term, old)]
    found = _of_classes(new, old)
    if not (strong or related or found):
        return {}
    linked = [ours for _, ours in strong] or related or [t for each in new.members.values() for t in each.values()]
    near = marks_of(linked)
    covered = len({theirs.key for theirs, _ in stated}) / max(len({term.key for term in old.content}), 1)
    found |= {
        "shares a word": bool(strong),
        "shares a word or topic, with no news": not new.marks & (_NEWS | Mark.BEGAN) and not new.amounts,
        "shares two words": len({theirs.key for theirs, _ in strong}) > 1,
        "share of the fact's words": covered,
        "share of the fact's words, with news": covered * bool(new.marks & _NEWS),
        "shares only a verb": bool(strong) and all(theirs.marks & Mark.VERB for theirs, _ in strong),
        "shares a topic": bool(related),
        "a life event ends it": _is_outgrown(new, old),
        "shares a topic in other words": any(term.key not in old.keys for term in related),
        "length of the fact": min(len(old.content), 12) / 6,
    }
    found |= {f"{name} nearby": bool(near & mark) for name, mark in _SIGNALS.items()}
    found |= {f"{name} anywhere": bool(new.marks & _SIGNALS[name]) for name in ("ending", "switch", "now", "brief")}
    found |= _of_endings(new, old, strong, related, earlier)
    found |= _of_values(new, old, strong, near)
    found |= _of_differences(new, old, strong, linked)
    found |= _of_replacement(new, old, strong, near)
    found |= of_roles(new, old, linked, near) | of_frames(later.frame, earlier.frame)
    slot = earlier.frame.slot if earlier.frame else ""
    found |= {
        "the fact is an instruction": slot in ("instruction", "reply_language", "address_as"),
        "one does it to several things": bool(
            earlier.frame and earlier.frame.gist and earlier.frame.gist.verb in WORDS["carrying"]
        ),
        "the fact is an attribute": slot.startswith("my:"),
        "the fact is a taste": slot == "likes" and not old.marks & Mark.DENIED,
        "the fact is a home or a job": slot in ("home", "employer", "job"),
    }
    said_anew = any(theirs.marks & ours.marks & (Mark.SUBJECT | Mark.VERB) for theirs, ours in stated)
    differs = any(found.get(name) for name in SIGNS)
    found["a sign of change"] = bool(new.marks & (_NEWS | Mark.BEGAN)) or said_anew or differs
    if is_ruled_out(found) or (later.frame and later.frame.mode == "temporary"):
        return {}
    if slot.startswith("my:") or slot == "name":
        found["the fact is about someone else"] = False
    return {name: float(value) for name, value in found.items() if value}


def _tells(theirs: Term, ours: Term) -> bool:
    """That both speak of one person shows little, unless it is that person who is gone."""
    return theirs.key not in _WRAPPERS and (not theirs.marks & Mark.PERSON or ours.marks & Mark.OVER > 0)


def _same_word(a: Term, b: Term) -> bool:
    if a.key == b.key:
        return True
    return any(tag[0] in "=+" and (tag in b.tags or tag[1:] == b.key) for tag in a.tags) or f"+{a.key}" in b.tags


def _is_related(term: Term, old: Side) -> bool:
    return any(
        (tag[0] == "~" and tag in old.topics)
        or (tag[0] == "!" and f"<{tag[1:]}" in old.topics)
        or (tag[0] in "^=" and not old.matters.get(tag[1:9], set()).isdisjoint("^" if tag[0] == "=" else "^="))
        for tag in term.tags
    )


def _is_outgrown(new: Side, old: Side) -> bool:
    tags = {tag for term in new.terms if not term.marks & (ASIDE | Mark.DENIED) for tag in term.tags}
    return any(tag[0] == "!" and f"<{tag[1:]}" in old.topics and f"-{tag[1:]}" not in tags for tag in tags)


def _of_classes(new: Side, old: Side) -> dict[str, float]:
    found: dict[str, float] = {}
    for name in new.members.keys() & old.members.keys() & _CLASSES.keys():
        each, roles = _CLASSES[name], (new.matters[name], old.matters[name])
        sure = [own != {"?"} for own in roles]
        if not (all(sure) if each.needs_about else any(sure)):
            continue
        if not sure[0] and any("^" in own for other, own in new.matters.items() if other not in old.matters):
            continue  # a Huawei watch is no phone
        others = [term for member, term in new.members[name].items() if member not in old.members[name]]
        done_to_someone = {a for a, b in pairwise(new.terms) if a.marks & Mark.VERB and b.marks & Mark.PERSON}
        if any(not term.marks & (Mark.OVER | Mark.DENIED) and term not in done_to_someone for term in others):
            found["another of its class"] = True
            found["another of its class, one at a time"] = each.needs in ("nothing", "began")
            found["another of its class, with news"] = bool(new.marks & _NEWS)
            found["another of its class, both named as such"] = all(not own.isdisjoint("^&") for own in roles)
    return found


def _of_endings(
    new: Side, old: Side, strong: Sequence[tuple[Term, Term]], related: Sequence[Term], earlier: RuleClaim
) -> dict[str, float]:
    over = [theirs for theirs, ours in strong if ours.marks & Mark.OVER]
    denial = (
        bool(old.marks & Mark.DENIED)
        or not _DISLIKES.isdisjoint(old.keys)
        or bool(earlier.frame and earlier.frame.negated)
    )
    gone = [term for term in new.content if term.marks & Mark.OVER and term.key not in _WRAPPERS]
    others = [term for term in gone if term.key not in old.keys and term not in related]
    denied = [ours.marks & (Mark.DENIED | Mark.OVER) for _, ours in strong]
    denied += [True for term in new.terms if term.key in _DISLIKES]
    return {
        "its word is over": bool(over) and not denial,
        "its word is over only at times": bool(over) and any(_narrows(term, old) for term in new.terms),
        "its main word is over": any(not term.marks & (Mark.PURPOSE | Mark.MODIFIER) for term in over) and not others,
        "its word is over, and more": bool(over) and bool(others),
        "a stage of it is over": any(term.key in _STAGES and term.key not in old.keys for term in gone),
        "something in its setting is over": bool(over)
        and all(ours.marks & Mark.PURPOSE for _, ours in strong)
        and any(term.marks & Mark.OVER and term.key in _OCCASIONS - old.keys for term in new.content),
        "someone else ended it": bool(over)
        and old.people.isdisjoint(new.people)
        and not any(ours.marks & Mark.SUBJECT for _, ours in strong)
        and any(_is_a_stranger_who_ends(term, old) for term in new.content),
        "its word is what changed": any(o.marks & Mark.CHANGED and not o.marks & Mark.MODIFIER for _, o in strong),
        "its name is over": any(term.marks & Mark.NAME for term in over),
        "its topic is over": any(term.marks & Mark.OVER for term in related) and not denial,
        "all that is over is its own": bool(gone) and not others and not denial,
        "something else is over": bool(others) and len(others) == len(gone),
        "its word is denied": not denial and bool(strong) and any(denied) and not over,
        "what it denies is said": denial and bool(denied) and not any(denied) and not gone,
        "what it denies has a topic said": denial
        and any(not term.marks & (Mark.DENIED | Mark.OVER) for term in related),
        "both deny": denial and any(denied),
    }


def _is_a_stranger_who_ends(term: Term, old: Side) -> bool:
    """The "conductor" of "our conductor quit the orchestra"."""
    ends = term.marks & Mark.SUBJECT and term.marks & Mark.ENDING and not term.marks & (Mark.OVER | Mark.MINE)
    return bool(ends) and not term.marks & Mark.MODIFIER and term.key not in old.keys | _WRAPPERS | _GROUPS


def _narrows(term: Term, old: Side) -> bool:
    is_a_time = any(tag in _TIMES for tag in term.tags)
    return is_a_time and term.marks & Mark.PURPOSE > 0 and term.marks & Mark.ENDING > 0 and term.key not in old.keys


def _of_replacement(new: Side, old: Side, strong: Sequence[tuple[Term, Term]], near: int) -> dict[str, float]:
    """Whether part of the fact is said again, with something else in the place of the rest."""
    kept = {theirs for theirs, _ in strong}
    dropped = [term for term in old.content if term.key not in new.keys and term.key not in _WRAPPERS]
    dropped_value = any(not term.marks & (Mark.SUBJECT | Mark.PURPOSE) for term in dropped)
    subject = [term for term in old.content if term.marks & Mark.SUBJECT and not term.marks & (Mark.PERSON | Mark.NAME)]
    same_subject = bool(subject) and subject[-1] in kept and bool(dropped)
    goes_on = bool(strong) and not any(ours.marks & (Mark.OVER | Mark.DENIED) for _, ours in strong)
    unchanged = all(values <= new.keys for values in old.amounts.values()) and not old.marks & Mark.DENIED
    return {
        "its subject, with another value": same_subject,
        "its subject, with another value and news": same_subject and bool(new.marks & _NEWS),
        "its words, with another value and now": goes_on and dropped_value and bool(near & Mark.NOW),
        "its words, with another value and a switch": goes_on and dropped_value and bool(near & Mark.SWITCH),
        "all of it is said again": goes_on and not dropped and unchanged,
        "its last word goes on": goes_on and old.content[-1] in kept and unchanged,
        "only its setting is shared": bool(kept) and all(term.marks & Mark.PURPOSE for term in kept) and bool(dropped),
        "only a name of its subject is shared": bool(kept)
        and all(term.marks & Mark.SUBJECT and term.marks & Mark.NAME for term in kept),
    }


def _of_values(new: Side, old: Side, strong: Sequence[tuple[Term, Term]], near: int) -> dict[str, float]:
    clock = {"#" + digest(kind) for kind in ("time", "number")}
    differs = clock <= {*old.amounts, *new.amounts} and all(len(clock & one.amounts.keys()) == 1 for one in (new, old))
    kinds = [kind for kind, values in old.amounts.items() if kind in new.amounts and not values <= new.amounts[kind]]
    differs = differs or bool(kinds)
    is_attribute = any(term.marks & Mark.SUBJECT for term in old.content)
    names = [term for term in old.content if term.marks & Mark.NAME and not term.marks & Mark.SUBJECT]
    repeated = [ours for theirs, ours in strong if theirs in names]
    other = any(
        t.marks & Mark.NAME and not t.marks & (ASIDE | Mark.SUBJECT) and t.key not in old.keys for t in new.content
    )
    renamed = bool(names) and other and not repeated
    return {
        "another amount": differs,
        "another amount, same word": differs and bool(strong),
        "another amount, with news": differs and bool(near & _NEWS),
        "an amount of another kind": bool(old.amounts and new.amounts) and not differs,
        "another amount, on one occasion": differs and bool(near & Mark.PAST) and not near & Mark.SWITCH,
        "another day, with no news": kinds == [_DAY] and not new.marks & _NEWS and not is_attribute,
        "another day and amount": _DAY in kinds and len(kinds) > 1,
        "another name": renamed,
        "another name, with news": renamed and bool(new.marks & _NEWS),
        "its name and another": bool(repeated) and other,
        "its name goes on": any(not term.marks & (Mark.OVER | Mark.DENIED | Mark.ENDING) for term in repeated),
    }


def _of_differences(
    new: Side, old: Side, strong: Sequence[tuple[Term, Term]], linked: Sequence[Term]
) -> dict[str, float]:
    def beside(term: Term, step: int, of: Side) -> Term:
        return of.terms[min(max(of.terms.index(term) + step, 0), len(of.terms) - 1)]

    def is_foreign(term: Term) -> bool:
        is_a_value = any(tag[0] == "#" or tag in old.topics or tag[1:9] in old.matters for tag in term.tags)
        return term.key not in old.keys and term.key not in _WRAPPERS and not (term.marks & Mark.SIGNAL or is_a_value)

    described = [ours.marks & Mark.MODIFIER and is_foreign(beside(ours, 1, new)) for _, ours in strong]
    narrowed = [ours.marks & Mark.MODIFIED and is_foreign(beside(ours, -1, new)) for _, ours in strong]
    both = [theirs.marks & Mark.MODIFIED and beside(theirs, -1, old).key not in new.keys for theirs, _ in strong]
    named = any(theirs.marks & Mark.NAME for theirs, _ in strong)
    subjects = {term.key for term in new.terms if term.marks & Mark.PERSON and term.marks & Mark.SUBJECT}
    theirs = {term.key for term in old.terms if term.marks & Mark.SUBJECT and term.marks & (Mark.PERSON | Mark.NAME)}
    by_others = all(term.marks & Mark.OTHERS for term in linked) and subjects.isdisjoint(old.keys)
    return {
        "its word only describes another": bool(strong) and all(described),
        "a part of it is over": bool(strong)
        and all(described)
        and all(ours.marks & Mark.OVER and not theirs.marks & (Mark.NAME | Mark.MODIFIER) for theirs, ours in strong),
        "its word is of another sort": bool(strong) and all(narrowed),
        "its subject is of another sort": any(
            differs and theirs.marks & Mark.SUBJECT for differs, (theirs, _) in zip(narrowed, strong, strict=True)
        ),
        "its word is of another sort in each": any(a and b for a, b in zip(narrowed, both, strict=True)),
        "its word is only a setting": all(term.marks & Mark.PURPOSE for term in linked) and not named,
        "for another use": any(t.key in _USES and t.marks & Mark.MODIFIER and t.key not in old.keys for t in new.terms),
        "for another purpose": any(term.marks & Mark.PURPOSE and is_foreign(term) for term in new.content),
        "about someone else": by_others and not any(term.marks & Mark.MINE for term in linked),
        "done by someone else": by_others,
        "the fact is about someone else": bool(old.marks & Mark.OTHERS) and theirs.isdisjoint(new.keys),
        "each is about someone else": bool(old.marks & Mark.OTHERS and new.people)
        and not any(_same_word(a, b) for a in old.terms if a.key in theirs for b in new.terms)
        and not any(term.marks & Mark.NAME and term.marks & Mark.PERSON for term in new.terms),
        "about the same person": not theirs.isdisjoint(new.keys) or not old.people.isdisjoint(new.people),
        "names someone else": any(
            term.key in new.people - old.keys and not term.marks & (Mark.ENDING | Mark.SWITCH) for term in new.terms
        ),
    }
