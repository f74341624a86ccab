"""Relatives, pets and acquaintances: the word for each, and what the graph makes of one."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from stratamem._language.graph.kinds import by_word, singulars
from stratamem._language.lexicon import GROUP_WORDS
from stratamem._schemas.results import Entity

_ROLE = by_word("roles")
_SAME_IN_CHINESE = by_word("short_roles")
_GROUP = {word: group for group in ("acquaintances", "family", "pets") for word in GROUP_WORDS[group]}
_NOT_ONE_BEING = ("family", "家人", "ex", "guest", "patient", "customer", "client")
_ONLY_ONE = frozenset(GROUP_WORDS["only_one"])
_COMPOUND = re.compile(r"(ex-|step-?|half-|great-|god)?(.*?)(-in-law)?")
CHINESE_WORDS = [word for word in {*_ROLE, *_GROUP} if word[0] > "\u2e80" and word not in _NOT_ONE_BEING]

Link = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Role:
    word: str
    """As it stands in a name such as "User's mother"."""
    predicate: str
    group: str
    plural: bool
    identifies: bool
    """ "My sister" is likely the same one each time. "My friend" is not."""

    @property
    def type(self) -> str:
        return "animal" if self.group == "pets" else "person"


@dataclass(slots=True)
class Found:
    """What a language's finder sees in one fact."""

    entities: list[Entity] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    """The name or the relatives that the sentence opens with."""
    family: list[str] = field(default_factory=list)


@lru_cache(maxsize=20_000)
def role_of(word: str) -> Role | None:
    compound = _COMPOUND.fullmatch(word)
    prefix, core, suffix = compound.groups("") if compound else ("", word, "")
    for form in singulars(core):
        base = _ROLE.get(form, form)
        if (group := _GROUP.get(base)) and base not in _NOT_ONE_BEING:
            english = f"{prefix}{base}{suffix}"
            predicate = "has_pet" if group == "pets" else f"has_{english.replace('-', '_')}"
            shown = _SAME_IN_CHINESE.get(form, form) if form in CHINESE_WORDS else english
            identifies = group != "acquaintances" or base in _ONLY_ONE
            if not predicate.isascii():
                predicate = "has_family" if group == "family" else "knows"
            return Role(shown, predicate, group, form != core, identifies)
    return None


def in_plain_words(name: str) -> str:
    """ "user's mom" as the graph has it: "user's mother"."""
    word = re.split("[ 的]", name)[-1]
    role = role_of(word)
    return name.removesuffix(word) + role.word if role and not role.plural else name
