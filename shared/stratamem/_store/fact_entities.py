"""What one fact puts into the graph: the names in it, their aliases, and its triples."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from stratamem._store.records import Record
from stratamem._text.terms import fold

USER = "user"
UNTYPED = "thing"
_THE_USER = re.compile(r"^(?:the )?user\b|^用户")
_USER_IN_TEXT = re.compile(r"\bUser\b|^[Tt]he user\b|用户")
_SEVERAL = re.compile(r"^(?>.*?(?:'s |的)).*?((?<=ss)es|s|(?<=child)ren|们)$")


class Rank(IntEnum):
    """How much a fact says about a name. A hub shows its higher ranks first."""

    NAMED = 0
    RELATED = 1
    DEFINING = 2
    """In a triple of the persona's identity or constraints."""
    USERS_OWN = 3
    """The user has it, as a relative or a pet, so it is not the user even if they share the name."""


@dataclass(slots=True)
class Mention:
    spelling: str
    type: str
    rank: Rank = Rank.NAMED
    in_text: bool = True
    """False for a name that only a triple has."""


@dataclass(slots=True)
class Naming:
    """Names are held under their `name_key`."""

    mentions: dict[str, Mention] = field(default_factory=dict)
    aliases: dict[tuple[str, str], str] = field(default_factory=dict)
    """The spelling of each (alias, name). An alias of itself stands for several, and so for no one of them."""
    triples: list[tuple[str, str, str]] = field(default_factory=list)


def name_key(name: str) -> str:
    """Stems are not taken: they would make Andrea and Andreas one person."""
    plain = _THE_USER.sub(USER, " ".join(fold(name).split()))
    return plain.removeprefix("the ")


def naming_of(fact: Record) -> Naming:
    naming = Naming()
    if speaker := _speaker_named(fact):
        naming.mentions[name_key(speaker)] = Mention(speaker, "person")
    for entity in fact.claim.get("entities", ()):
        _add_entity(naming, entity["name"], entity["type"], entity.get("aliases", ()))
    rank = Rank.DEFINING if fact.section in ("identity", "constraints") else Rank.RELATED
    for triple in _triples(fact):
        subject, target = name_key(triple["subject"]), name_key(triple["object"])
        naming.triples.append((subject, triple["predicate"], target))
        for name, spelling in ((subject, triple["subject"]), (target, triple["object"])):
            unlisted = Mention(spelling, "person" if name == USER else UNTYPED, in_text=False)
            mention = naming.mentions.setdefault(name, unlisted)
            mention.rank = max(mention.rank, rank)
        being = naming.mentions[target].type in ("person", "animal")
        if subject == USER and being and triple["predicate"].startswith("has_"):
            naming.mentions[target].rank = Rank.USERS_OWN
    return naming


def _speaker_named(fact: Record) -> str | None:
    if fact.speaker:
        return fact.speaker if fact.speaker in fact.text else None
    # In the middle of a note, "User" is more likely a part of "User Guide".
    found = (_USER_IN_TEXT.match if fact.written else _USER_IN_TEXT.search)(fact.text)
    return found and ("用户" if found[0] == "用户" else "User")


def _add_entity(naming: Naming, spelling: str, kind: str, aliases: list[str]) -> None:
    # The user is always the entity, and never the alias.
    spelling, *others = sorted((spelling, *aliases), key=lambda other: name_key(other) != USER)
    name = name_key(spelling)
    if not name:
        return
    naming.mentions.setdefault(name, Mention(spelling, kind))
    for other in others:
        if name_key(other) not in ("", name):
            naming.aliases[name_key(other), name] = other
    if plural := _SEVERAL.search(name):
        one = name[: plural.start(1)]
        naming.aliases[one, one] = one


def _triples(fact: Record) -> list[dict[str, str]]:
    """A note keeps the triples that were read from its text in its claim, apart from those that its writer gave."""
    read = fact.claim.get("relations", ()) if fact.written and "relations" not in fact.edited else ()
    return [relation for relation in (*fact.relations, *read) if not isinstance(relation, str)]
