"""Works out, once for each frame, what the general rules of change ask of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from stratamem._language.claims import ChangeFeatures, Frame
from stratamem._language.knowledge import CLASS_WORDS, MILESTONE_WORDS, MILESTONES, Alternatives, Milestone, plain
from stratamem._language.lexicon import BEINGS, CHANGE_WORDS, GROUPS, key

WORDS = {name: frozenset(map(plain, words)) for name, words in CHANGE_WORDS.items()}
"""The lists of `words/changes.toml`, in the keys that outlines use."""
_STRENGTH = {None: 0, "nothing": 0, "began": 1, "now": 2, "switch": 3, "never": 4}
_SPEAKER = ("user", "用户")
_TIME = re.compile(r"\d{1,2}(?::\d\d)?[ap]\.?m|\d{1,2}:\d\d|noon|midnight|.{1,3}点半?")
_DATE = re.compile(r"\d{4}-\d\d.*|(?>.*? \d).*|\d[^ ]* .*|.{1,2}月.{0,4}")
_NUMBER = re.compile(r"([$€£]?)(?:\d[\d,.-]*+|[一二两三四五六七八九十百千万]+(?=[个只岁次楼年天块元]?$))(.*)")
_WORD = re.compile(r"(?<!\S)\S*\w")
_GOES_ON = re.compile(", but |—|- | who | which | not just | not only |, especially ")
_OPENING = 4
_MAX_PLAIN_WORDS = 16


@dataclass(slots=True)
class Mention:
    """What a statement holds of one class of alternatives."""

    members: set[str] = field(default_factory=set)
    member_words: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    """Those of its members too."""
    kinds: set[str] = field(default_factory=set)
    about: bool = False
    certain: bool = False


@dataclass(frozen=True, slots=True)
class Outline:
    frame: Frame
    owner: str
    """The subject, or whose thing or relative the subject is. The speaker is ""."""
    person: tuple[str, ...]
    """The relative or pet that it is about, with any name."""
    verb: str
    news: int
    """See `strength`."""
    beside: bool
    words: tuple[str, ...]
    """What it says is so, without what it says is over."""
    core: tuple[str, ...]
    """Those of `words` that tell what it is about."""
    ended: tuple[tuple[str, ...], ...]
    names: frozenset[str]
    scope: frozenset[str]
    listed: frozenset[str]
    modifiers: frozenset[str]
    """Words that only describe another: the "coffee" of "coffee table"."""
    amounts: Mapping[str, frozenset[str]]
    """Numbers, times and days, by their kind or unit."""
    classes: Mapping[Alternatives, Mention]
    reached: frozenset[Milestone]
    ended_by: frozenset[Milestone]

    @property
    def holds(self) -> bool:
        return self.frame.mode in ("state", "change")

    @property
    def is_denial(self) -> bool:
        """ "Stopped taking the bus" is one. "Sold the van and cycles now" also says what is so."""
        return (self.frame.negated and self.frame.slot != "dropped") or self.frame.slot == "avoids"


@lru_cache(maxsize=4096)
def is_plain(text: str) -> bool:
    """Whether a fact says one thing, and that no mood. Only such a fact is outdated by one piece of news."""
    words = _WORD.findall(text.lower())
    size = len(words) if text.isascii() else len(text.encode(errors="replace")) // 6
    return size <= _MAX_PLAIN_WORDS and not _GOES_ON.search(text) and WORDS["moods"].isdisjoint(map(key, words[:5]))


def may_lapse(event: Frame, text: str) -> bool:
    """What happened stays true. "Has never flown" and "hired a plumber" need not."""
    so_far = event.negated and " did not " not in text
    return so_far or event.slot == "text" or bool(event.gist and event.gist.verb in WORDS["arranging"])


def strength(news: str | None) -> int:
    """Orders what a statement says of a change, and what a class needs to be said."""
    return _STRENGTH[news]


@lru_cache(maxsize=4096)
def outline(frame: Frame, speaker: str | None) -> Outline:
    gist = frame.gist or _gist_of(frame)
    root, _, owned = frame.subject.partition("/")
    owner = "" if root in _SPEAKER or root == (speaker or "").casefold() else root
    said = [plain(word) for word in gist.words]
    ended = tuple(tuple(map(plain, phrase.split())) for phrase in gist.ended)
    words = _without(said, ended)
    person = _person(owned.split())
    if person and frame.slot == "name" and not frame.negated:  # "my dog is called Rex" says that I have one
        words, person = ["have", *person, *(word for word in words if word not in person)], ()
    names = frozenset(map(plain, gist.names))
    core = tuple(word for word in words if word not in WORDS["light"] or word in names)
    reached, ended_by = _milestones(frame, gist, said, words)
    started_instead = said[:1] == ["start"] and "instead" in said
    return Outline(
        frame=frame,
        owner=owner,
        person=person,
        verb=plain(gist.verb),
        news=max(strength("switch" if started_instead else gist.news), frame.mode == "change" and bool(said)),
        beside=gist.beside or (frame.additive and not gist.news),
        words=tuple(words),
        core=core,
        ended=ended,
        names=names,
        scope=frozenset(map(plain, gist.scope)) | (WORDS["purposes"] & {word for word in words if word != gist.verb}),
        listed=frozenset(map(plain, gist.listed)),
        modifiers=_modifiers(frame, names),
        amounts=_amounts(words),
        classes=_classes(words, said),
        reached=reached,
        ended_by=ended_by,
    )


def _gist_of(frame: Frame) -> ChangeFeatures:
    """For a frame that was stored without one."""
    family, _, named = frame.slot.partition(":")
    verb = named if family == "do" else {"likes": "like", "has": "have", "vehicle": "drive", "eats": "eat"}.get(family)
    values = " ".join(frame.values).split()
    words = (*(named.split() or ([verb] if verb else [])), *values, *frame.detail)
    if frame.slot == "text" or frame.mode == "event":
        return ChangeFeatures()
    return ChangeFeatures(
        words=words,
        verb=verb or "",
        ended=frame.values if frame.slot == "dropped" and not frame.limited else (),
        scope=frame.detail if frame.limited else (),
        listed=tuple(values) if len(frame.values) > 1 else (),
    )


def _without(words: list[str], phrases: Sequence[Sequence[str]]) -> list[str]:
    kept = list(words)
    for word in (word for phrase in phrases for word in phrase):
        if word in kept:
            kept.remove(word)
    return kept


def _person(owned: list[str]) -> tuple[str, ...]:
    return tuple(owned[index:]) if (index := next((i for i, o in enumerate(owned) if o in BEINGS), -1)) >= 0 else ()


def _modifiers(frame: Frame, names: frozenset[str]) -> frozenset[str]:
    found: set[str] = set()
    for value in frame.values:
        *before, head = map(plain, value.split() or [""])
        is_a_thing = not any(head in WORDS[name] for name in ("light", "wrappers", "commitments", "days"))
        if is_a_thing and head not in names and head.isalpha() and head.isascii():
            found.update(word for word in before if word not in names or head in GROUPS["occupations"])
    return frozenset(found)


def amount_kinds(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The position and kind of each number, time and day."""
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else ""
        if _TIME.fullmatch(word) or (word[:1].isdigit() and following in ("am", "pm", "o'clock", "点")):
            yield index, "time"
        elif _DATE.fullmatch(word) or word in WORDS["months"] or (word.isdigit() and following in ("月", "号")):
            yield index, "date"
        elif word in WORDS["days"] or word in WORDS["times_of_day"]:
            yield index, "day" if word in WORDS["days"] else "time of day"
        elif word in WORDS["frequencies"] or (word.isdigit() and following in ("time", "day", "次")):
            yield index, "frequency"
        elif word in WORDS["ordinals"] or _NUMBER.fullmatch(word):
            yield index, "number"
        elif "@" in word:
            yield index, "address"


def _amounts(words: list[str]) -> dict[str, frozenset[str]]:
    found = defaultdict(set)
    for index, kind in amount_kinds(words):
        found[kind].add(words[index])
    return {kind: frozenset(values) for kind, values in found.items()}


def _classes(words: list[str], said: list[str]) -> dict[Alternatives, Mention]:
    found: dict[Alternatives, Mention] = defaultdict(Mention)
    for (each, role, member), span in CLASS_WORDS.find(words):
        mention = found[each]
        mention.words.update(words[index] for index in span)
        if role in ("members", "maybe"):
            mention.members.add(member)
            mention.member_words.update(words[index] for index in span)
            mention.certain |= role == "members"
        elif role == "kinds":
            mention.kinds.update(words[index] for index in span)
    for (each, role, _), _ in CLASS_WORDS.find(said):
        if role in ("kinds", "about") and each in found:
            found[each].about = True
    return dict(found)


def _milestones(
    frame: Frame, gist: ChangeFeatures, said: list[str], words: list[str]
) -> tuple[frozenset[Milestone], frozenset[Milestone]]:
    """The life events that it tells of, and those that would end it."""
    holds = frame.mode in ("state", "change")
    # "Started working on my thesis" is no "started work".
    affirms = (not frame.negated or bool(gist.ended) or frame.slot == "dropped") and frame.slot != "project"
    reached = set()
    ended_by = {each for each in MILESTONES if frame.slot in each.slots}
    excused = set()
    for (each, role), span in MILESTONE_WORDS.find(said):
        if role == "unless":
            excused.add(each)
        elif (role == "happened" and span.start <= _OPENING and affirms and frame.mode in ("event", "change")) or (
            role == "so"
            and holds
            and not frame.negated
            and span.start < _OPENING
            and set(said[span.start : span.stop]) <= set(words)
        ):
            reached.add(each)
    for (each, role), span in MILESTONE_WORDS.find(words):
        if (role == "ends" and span.start < _OPENING and not frame.negated) or (
            role == "undoes" and frame.negated and all(word in WORDS["light"] for word in words[span.stop :])
        ):
            ended_by.add(each)
    if holds and not frame.negated:  # "unemployed" fills the job slot, and is no job
        reached.update(each for each in MILESTONES if frame.slot in each.by_slots and each not in ended_by)
    return frozenset(reached - excused), frozenset(ended_by - excused - reached)
