"""A statement's entities and relations. A wrong relation is worse than none. Pure."""

from stratamem._reader.labels import ROLES
from stratamem._reader.spans import Mention, Statement
from stratamem._reader.wording import in_chinese
from stratamem._schemas.results import Entity, Triple

_OBJECTS = {
    "lives_in": ("place",),
    "from": ("place",),
    "works_at": ("organization", "place"),
    "works_as": ("occupation",),
    "speaks": ("language",),
    "follows_diet": ("diet",),
    "has_condition": ("condition",),
    "has_pet": ("animal",),
}
_BEINGS = ("person", "role", "animal")
# One may have any number of these, so "my friend" names nobody in particular.
_MANY = ("has_friend", "has_colleague")
_MAX_NAME_CHARS = 80
_CLEAR = 0.25


def graph_of(statement: Statement, owner: str, *, related: bool) -> tuple[tuple[Entity, ...], tuple[Triple, ...]]:
    """`owner` is the speaker's name. Unless it is `related`, the statement gives no relations."""
    entities: dict[str, Entity] = {}
    links: list[tuple[str, str, str]] = []
    subject = None if statement.has("other") else owner
    is_clear = not _CLEAR < statement.flags["other"] < 1 - _CLEAR
    mentions = [each for each in statement.mentions if each.span[1] - each.span[0] <= _MAX_NAME_CHARS]
    while mentions:
        mention = mentions.pop(0)
        name, kind, predicate, aliases = statement.words(mention.span), mention.type, mention.predicate, []
        if kind == "role" or (predicate, kind) == ("has_pet", "animal"):
            alias = _alias(owner, name, predicate)
            if mentions and _names(mention, mentions[0]):
                name, aliases = statement.words(mentions.pop(0).span), [] if predicate in _MANY else [alias]
            elif predicate not in (*ROLES, "has_pet"):
                continue
            elif kind == "role" or subject is None:
                name = alias
            if predicate in (*ROLES, "has_pet") and (kind == "role" or subject in (None, owner)):
                links.append((owner, predicate or "", name))
        elif (predicate, subject, kind, statement.label) == ("named", owner, "person", "who") and is_clear and related:
            links.append((owner, "named", name))
            name, aliases = owner, [name]
        elif subject and is_clear and predicate and _fits(statement, mention):
            links.append((subject, predicate, name))
        entities[name] = Entity(name=name, type="person" if kind == "role" else kind, aliases=aliases)
        subject = subject or (name if kind in _BEINGS else None)
    triples = (Triple(subject=first, predicate=link, object=last) for first, link, last in dict.fromkeys(links))
    return tuple(entities.values()), tuple(triples) if related else ()


def _alias(owner: str, word: str, predicate: str | None) -> str:
    if in_chinese(word):
        return f"{owner}的{word}"
    is_one = (
        predicate in ROLES and predicate not in ("has_family", "has_child") and not word.endswith(("rs", "ds", "ns"))
    )
    return f"{owner}'s {predicate.removeprefix('has_') if predicate and is_one else word.lower()}"


def _names(being: Mention, following: Mention) -> bool:
    is_beside = following.span[0] - being.span[1] <= 2 and following.predicate is None and being.type == "role"
    return following.type in ("person", "animal") and (following.predicate == "named" or is_beside)


def _fits(statement: Statement, mention: Mention) -> bool:
    """A predicate in the lead belongs to the statement that the lead is part of."""
    if mention.span[0] < statement.span[0] or mention.predicate in (*ROLES, "named"):
        return False
    return mention.type in _OBJECTS.get(mention.predicate or "", (mention.type,))
