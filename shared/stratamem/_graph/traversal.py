"""Lists a space's entities, and walks the neighbourhood of one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from stratamem._graph import queries
from stratamem._graph.entity_resolution import Identities, Identity
from stratamem._schemas.errors import NotFoundError
from stratamem._schemas.reader import Reader
from stratamem._schemas.requests import EntitiesRequest, GraphRequest
from stratamem._schemas.results import EntityPage, Graph, Relation
from stratamem._store import memories
from stratamem._store.clock import to_datetime, to_micros
from stratamem._store.fact_entities import name_key, naming_of
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader

MAX_NEIGHBOURS = 1000


def entities(space: SpaceReader, request: EntitiesRequest) -> EntityPage:
    identities = Identities(space)
    names = queries.names_after(space, request.cursor or "", request.limit + 1)
    shown = names[: request.limit]
    found = identities.describe([name for name, root in identities.roots(shown).items() if name == root])
    cursor = shown[-1] if len(names) > len(shown) else None
    return EntityPage(items=[identity.entity for identity in found.values()], next_cursor=cursor)


def neighbourhood(space: SpaceReader, reader: Reader, request: GraphRequest) -> Graph:
    walk = _Walk(space, reader, request)
    frontier = [walk.start]
    for _ in range(request.hops):
        frontier = walk.step(frontier)
    return walk.graph()


def _ways_to_write(reader: Reader, entity: str) -> Iterator[str]:
    name = name_key(entity)
    yield name
    yield reader.entity_name(re.sub("^我的?", "user的", re.sub("^my ", "user's ", name)))
    yield name[:-1] if name.endswith("s") else f"{name}s"


class _Walk:
    def __init__(self, space: SpaceReader, reader: Reader, request: GraphRequest) -> None:
        self._space = space
        self._limit = request.limit
        self._as_of = to_micros(request.as_of) if request.as_of else None
        self._identities = Identities(space)
        self._reached = self._find(reader, request.entity)
        [self.start] = self._reached
        self._facts: dict[int, Record] = {}
        self._citing: defaultdict[tuple[str, str, str], dict[int, Record]] = defaultdict(dict)
        self._own_names: dict[tuple[str, str, str], str] = {}
        self._truncated = False

    def _find(self, reader: Reader, entity: str) -> dict[str, Identity]:
        for name in _ways_to_write(reader, entity):
            roots = self._identities.roots([self._identities.hashed(name)])
            if found := self._identities.describe(roots.values()):
                return found
        raise NotFoundError("entity: this user has no such entity")

    def step(self, frontier: Sequence[str]) -> list[str]:
        """Take in the facts of these entities, and return the entities that they newly reach."""
        self._gather(frontier)
        hashed = self._identities.hashed
        namings = {key: naming_of(fact) for key, fact in self._facts.items()}
        roots = self._identities.roots({hashed(name) for naming in namings.values() for name in naming.mentions})
        inner = set(frontier)
        related: list[str] = []
        beside: list[str] = []
        for key, naming in namings.items():
            root = {name: roots[hashed(name)] for name in naming.mentions}
            for subject, predicate, target in naming.triples:
                ends = (root[subject], root[target])
                if not inner.isdisjoint(ends):
                    # In (User, named, Ana) both ends are one entity, and the point of it is the name.
                    triple = (ends[0], predicate, hashed(target) if ends[0] == ends[1] else ends[1])
                    if ends[0] == ends[1]:
                        self._own_names[triple] = naming.mentions[target].spelling
                    self._citing[triple][key] = self._facts[key]
                    related += ends
            if not inner.isdisjoint(root.values()):
                beside += [root[name] for name, mention in naming.mentions.items() if mention.in_text]
        new = [name for name in dict.fromkeys((*related, *beside)) if name not in self._reached]
        room = MAX_NEIGHBOURS + 1 - len(self._reached)
        self._truncated |= len(new) > room
        found = self._identities.describe(new[:room])
        self._reached |= found
        return list(found)

    def _gather(self, frontier: Sequence[str]) -> None:
        """The least-named entities go first, so that a hub takes only the room that they leave."""
        keys = dict.fromkeys(self._facts)
        for root in sorted(frontier, key=lambda root: self._reached[root].entity.fact_count):
            if len(keys) > self._limit:
                break
            names = self._reached[root].names
            keys |= dict.fromkeys(queries.facts_naming(self._space, names, self._as_of, self._limit + 1))
        self._truncated |= len(keys) > self._limit
        new = list(keys)[len(self._facts) : self._limit]
        loaded = memories.by_keys(self._space, new)
        self._facts |= {key: loaded[key] for key in new if key in loaded}

    def _relations(self) -> Iterator[Relation]:
        names = {root: identity.entity.name for root, identity in self._reached.items()}
        for triple, facts in self._citing.items():
            subject, target = names.get(triple[0]), self._own_names.get(triple) or names.get(triple[2])
            if subject and target:
                yield from (_relation(subject, triple[1], target, period) for period in _periods(list(facts.values())))

    def graph(self) -> Graph:
        start, *others = (identity.entity for identity in self._reached.values())
        return Graph(
            entity=start,
            neighbours=others,
            relations=sorted(self._relations(), key=lambda relation: relation.status),
            facts=[fact.item() for fact in self._facts.values()],
            truncated=self._truncated,
        )


def _began(fact: Record) -> int:
    return fact.at if fact.valid_from is None else fact.valid_from


def _last_to_end(facts: Sequence[Record]) -> Record:
    return max(facts, key=lambda fact: (fact.valid_to is None, fact.valid_to or 0))


def _periods(facts: Sequence[Record]) -> list[list[Record]]:
    """The facts of one triple, by unbroken stretch of time: living in Lyon twice is two relations."""
    periods: list[list[Record]] = []
    for fact in sorted(facts, key=_began):
        if periods and ((end := _last_to_end(periods[-1]).valid_to) is None or _began(fact) <= end):
            periods[-1].append(fact)
        else:
            periods.append([fact])
    return periods


def _relation(subject: str, predicate: str, target: str, facts: Sequence[Record]) -> Relation:
    last = _last_to_end(facts)
    return Relation(
        subject=subject,
        predicate=predicate,
        object=target,
        status="active" if last.valid_to is None else "superseded",
        valid_from=to_datetime(_began(facts[0]), facts[0].at_offset),
        valid_to=None if last.valid_to is None else to_datetime(last.valid_to, last.at_offset),
        fact_ids=[fact.id for fact in facts],
    )
