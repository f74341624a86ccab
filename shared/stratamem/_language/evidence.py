"""Measures how far a turn's words bear on a known fact, for the weights in `words/change_weights.toml`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from stratamem._language.claims import Claim, Term
from stratamem._language.knowledge import CLASSES
from stratamem._language.marking import digest, terms
from stratamem._language.marks import Mark
from stratamem._language.outline import WORDS

MAX_FACT_TERMS = 9
"""A longer fact says too much for one piece of news to outdate."""
_CLASSES = {digest(each.name): each for each in CLASSES}
_WRAPPERS = frozenset(map(digest, WORDS["wrappers"] | WORDS["units"] | WORDS["titles"]))
_ASIDE = Mark.UNREAL | Mark.LONG_AGO | Mark.QUESTION
_NEWS = Mark.ENDING | Mark.SWITCH | Mark.NOW


@dataclass(frozen=True, slots=True)
class Side:
    """The terms of a fact or of a turn, sorted for comparing."""

    terms: tuple[Term, ...]
    content: tuple[Term, ...]
    """Those that are neither signals nor amounts."""
    keys: frozenset[str]
    marks: int
    amounts: dict[str, set[str]]
    members: dict[str, dict[str, Term]]
    """By class and member."""
    matters: dict[str, set[str]]
    """For each class, the roles that its words play."""
    topics: frozenset[str]
    people: frozenset[str]


@lru_cache(maxsize=1024)
def side(said: tuple[Term, ...]) -> Side:
    amounts: dict[str, set[str]] = defaultdict(set)
    members: dict[str, dict[str, Term]] = defaultdict(dict)
    matters: dict[str, set[str]] = defaultdict(set)
    topics, content = set(), []
    for term in said:
        for tag in () if term.marks & _ASIDE else term.tags:
            if tag[0] == "#":
                amounts[tag].add(term.key)
            elif tag[0] == "~":
                topics.add(tag)
            elif tag[0] != "+":
                matters[tag[1:9]].add(tag[0])
                if tag[0] in "=?":
                    members[tag[1:9]][tag[9:]] = term
        if not term.marks & Mark.SIGNAL and not any(tag[0] == "#" for tag in term.tags):
            content.append(term)
    people = frozenset(term.key for term in said if term.marks & Mark.PERSON)
    keys = frozenset(term.key for term in said)
    return Side(said, tuple(content), keys, _marks(said), amounts, members, matters, frozenset(topics), people)


@lru_cache(maxsize=4096)
def fact_terms(text: str, speaker: str | None) -> tuple[Term, ...]:
    """A fact is read from its text, so one that was stored long ago or worded by an LLM reads like any other."""
    if text.isascii() or not text.startswith((speaker or "用户", "用户")) or " " in text[:12]:
        name = speaker or "User"
        text = text.replace(" wants the assistant", " want").replace(f"{name}'s", "my").replace(name, "I")
        text = text.replace("I and others", "we")
    return tuple(terms(text.replace("希望助手", "").replace(speaker or "用户", "我")))


def features(later: Claim, earlier: Claim) -> dict[str, float]:
    """Empty if nothing links the two."""
    new, old = side(later.context), side(fact_terms(earlier.text, earlier.speaker))
    pairs = [(theirs, ours) for theirs in old.content for ours in new.terms if _same_word(theirs, ours)]
    stated = [(theirs, ours) for theirs, ours in pairs if not ours.marks & _ASIDE]
    strong = [
        (theirs, ours) for theirs, ours in stated if theirs.key not in _WRAPPERS and not theirs.marks & Mark.PERSON
    ]
    related = [term for term in new.terms if not term.marks & _ASIDE and _is_related(term, old)]
    found = _of_classes(new, old)
    if not (strong or related or found):
        return {}
    linked = [ours for _, ours in strong] or related or [t for each in new.members.values() for t in each.values()]
    near = _marks(linked)
    covered = len({theirs.key for theirs, _ in stated}) / max(len({term.key for term in old.content}), 1)
    found |= {
        "shares a word": bool(strong),
        "shares two words": len({theirs.key for theirs, _ in strong}) > 1,
        "share of the fact's words": covered,
        "share of the fact's words, with news": covered * bool(new.marks & _NEWS),
        "shares only a verb": bool(strong) and all(theirs.marks & Mark.VERB for theirs, _ in strong),
        "shares a topic": bool(related),
        "shares a topic in other words": any(term.key not in old.keys for term in related),
        "length of the fact": min(len(old.content), 12) / 6,
    }
    for mark in (Mark.ENDING, Mark.SWITCH, Mark.NOW, Mark.BEGAN, Mark.BRIEF, Mark.BESIDE, Mark.PAST):
        found[f"{mark.name} nearby".lower()] = bool(near & mark)
    for mark in (Mark.ENDING, Mark.SWITCH, Mark.NOW, Mark.BRIEF, Mark.BESIDE, Mark.UNREAL, Mark.LONG_AGO):
        found[f"{mark.name} anywhere".lower()] = bool(new.marks & mark)
    found |= _of_endings(new, old, strong, related, earlier)
    found |= _of_values(new, old, strong, near)
    found |= _of_differences(new, old, strong, linked)
    slot = earlier.frame.slot if earlier.frame else ""
    found |= {
        "the fact is an instruction": slot in ("instruction", "reply_language", "address_as"),
        "the fact is an attribute": slot.startswith("my:"),
        "the fact is a taste": slot == "likes" and not old.marks & Mark.DENIED,
        "the fact is a home or a job": slot in ("home", "employer", "job"),
    }
    return {name: float(value) for name, value in found.items() if value}


def _marks(said: Iterable[Term]) -> int:
    marks = 0
    for term in said:
        marks |= term.marks
    return marks


def _same_word(a: Term, b: Term) -> bool:
    if a.key == b.key:
        return True
    return any(tag[0] in "=+" and (tag in b.tags or tag[1:] == b.key) for tag in a.tags) or f"+{a.key}" in b.tags


def _is_related(term: Term, old: Side) -> bool:
    return any(
        tag in old.topics
        or (tag[0] in "^=" and not old.matters.get(tag[1:9], set()).isdisjoint("^" if tag[0] == "=" else "^="))
        for tag in term.tags
    )


def _of_classes(new: Side, old: Side) -> dict[str, float]:
    found: dict[str, float] = {}
    for name in new.members.keys() & old.members.keys() & _CLASSES.keys():
        each, roles = _CLASSES[name], (new.matters[name], old.matters[name])
        sure = [own != {"?"} for own in roles]
        if not (all(sure) if each.needs_about else any(sure)):
            continue
        others = [term for member, term in new.members[name].items() if member not in old.members[name]]
        if any(not term.marks & (Mark.OVER | Mark.DENIED) for term in others):
            found["another of its class"] = True
            found["another of its class, one at a time"] = each.needs in ("nothing", "began")
            found["another of its class, with news"] = bool(new.marks & _NEWS)
            found["another of its class, both named as such"] = all(not own.isdisjoint("^&") for own in roles)
        elif others:
            found["another of its class is over"] = True
    return found


def _of_endings(
    new: Side, old: Side, strong: Sequence[tuple[Term, Term]], related: Sequence[Term], earlier: Claim
) -> dict[str, float]:
    over = [theirs for theirs, ours in strong if ours.marks & Mark.OVER]
    denial = bool(old.marks & Mark.DENIED) or bool(earlier.frame and earlier.frame.negated)
    gone = [term for term in new.content if term.marks & Mark.OVER and term.key not in _WRAPPERS]
    others = [term for term in gone if term.key not in old.keys and term not in related]
    denied = [ours.marks & (Mark.DENIED | Mark.OVER) for _, ours in strong]
    return {
        "its word is over": bool(over) and not denial,
        "its name is over": any(term.marks & Mark.NAME for term in over),
        "its topic is over": any(term.marks & Mark.OVER for term in related) and not denial,
        "all that is over is its own": bool(gone) and not others and not denial,
        "something else is over": bool(others) and len(others) == len(gone),
        "its word is denied": not denial and any(ours.marks & Mark.DENIED for _, ours in strong),
        "what it denies is said": denial and bool(denied) and not any(denied),
        "what it denies has a topic said": denial
        and any(not term.marks & (Mark.DENIED | Mark.OVER) for term in related),
        "both deny": denial and any(denied),
    }


def _of_values(new: Side, old: Side, strong: Sequence[tuple[Term, Term]], near: int) -> dict[str, float]:
    differs = any(kind in new.amounts and not values <= new.amounts[kind] for kind, values in old.amounts.items())
    names = [term for term in old.content if term.marks & Mark.NAME and not term.marks & Mark.SUBJECT]
    repeated = [ours for theirs, ours in strong if theirs in names]
    other = any(
        t.marks & Mark.NAME and not t.marks & (_ASIDE | Mark.SUBJECT) and t.key not in old.keys for t in new.content
    )
    renamed = bool(names) and other and not repeated
    return {
        "another amount": differs,
        "another amount, same word": differs and bool(strong),
        "another amount, with news": differs and bool(near & _NEWS),
        "an amount of another kind": bool(old.amounts and new.amounts) and not differs,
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
        return term.key not in old.keys and term.key not in _WRAPPERS and not term.marks & Mark.SIGNAL

    described = [ours.marks & Mark.MODIFIER and is_foreign(beside(ours, 1, new)) for _, ours in strong]
    narrowed = [ours.marks & Mark.MODIFIED and is_foreign(beside(ours, -1, new)) for _, ours in strong]
    both = [theirs.marks & Mark.MODIFIED and beside(theirs, -1, old).key not in new.keys for theirs, _ in strong]
    subjects = {term.key for term in new.terms if term.marks & Mark.PERSON and term.marks & Mark.SUBJECT}
    theirs = {term.key for term in old.terms if term.marks & Mark.SUBJECT and term.marks & (Mark.PERSON | Mark.NAME)}
    return {
        "its word only describes another": bool(strong) and all(described),
        "its word is of another sort": bool(strong) and all(narrowed),
        "its word is of another sort in each": any(a and b for a, b in zip(narrowed, both, strict=True)),
        "its word is only a setting": all(term.marks & Mark.PURPOSE for term in linked),
        "for another purpose": any(term.marks & Mark.PURPOSE and is_foreign(term) for term in new.content),
        "about someone else": all(term.marks & Mark.OTHERS for term in linked) and subjects.isdisjoint(old.keys),
        "the fact is about someone else": bool(old.marks & Mark.OTHERS) and theirs.isdisjoint(new.keys),
        "about the same person": not theirs.isdisjoint(new.keys) or not old.people.isdisjoint(new.people),
        "names someone else": bool(new.people - old.keys),
    }
