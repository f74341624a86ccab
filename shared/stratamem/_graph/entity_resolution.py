"""Works out which names are one entity, from the aliases that the facts give as they stand now."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial

from stratamem._graph import queries
from stratamem._graph.queries import Tally
from stratamem._schemas.results import GraphEntity
from stratamem._store import memories, mentions
from stratamem._store.fact_entities import UNTYPED, USER, naming_of
from stratamem._store.spaces import SpaceReader

_MAX_CHAIN = 6
_MAX_ALIASES = 50
_VAGUE_TYPES = (UNTYPED, "topic")


@dataclass(frozen=True, slots=True)
class Identity:
    entity: GraphEntity
    names: list[str]
    """The hashes of those of its names that facts are filed under."""


class Identities:
    """One snapshot's entities. Each is known by the hash of its main name, its root."""

    def __init__(self, space: SpaceReader) -> None:
        self._space = space
        self.hashed = cache(partial(mentions.hashed, space))
        self._bearer: dict[str, str | None] = {}

    def roots(self, names: Collection[str]) -> dict[str, str]:
        """An alias leads to its bearer only if it has just one: with two sisters, "User's sister" is neither."""
        unknown = set(names)
        for _ in range(_MAX_CHAIN):
            unknown = {name for name in unknown if name not in self._bearer}
            found = queries.sole_bearers(self._space, unknown)
            as_user = [alias for alias, bearer in found.items() if bearer == self.hashed(USER)]
            for namesake in queries.users_own(self._space, as_user):
                del found[namesake]
            self._bearer |= {name: found.get(name) for name in unknown}
            unknown = set(found.values())
        return {name: self._root(name) for name in names}

    def _root(self, name: str) -> str:
        path = [name]
        while bearer := self._bearer.get(path[-1]):
            if bearer in path:
                return min(path[path.index(bearer) :])
            path.append(bearer)
        return path[-1]

    def describe(self, roots: Collection[str]) -> dict[str, Identity]:
        """Leaves out a root that no fact names."""
        given_by = self._aliases(roots)
        members = {root: [root] for root in roots}
        for alias, root in self.roots(given_by).items():
            if root in members and alias != root and len(members[root]) <= _MAX_ALIASES:
                members[root].append(alias)
        tallies: defaultdict[str, list[Tally]] = defaultdict(list)
        for tally in queries.tallies(self._space, [name for names in members.values() for name in names]):
            tallies[tally.name].append(tally)
        samples = [tally.newest for root in roots for tally in tallies[root]]
        spellings = self._spellings([*samples, *(given_by[a] for names in members.values() for a in names[1:])])
        return {root: self._identity(members[root], tallies, spellings) for root in roots if root in spellings}

    def _aliases(self, roots: Collection[str]) -> dict[str, int]:
        given_by: dict[str, int] = {}
        names = set(roots)
        for _ in range(_MAX_CHAIN):
            found = queries.aliases_of(self._space, names, _MAX_ALIASES * len(roots))
            names = found.keys() - given_by.keys()
            given_by |= found
        return given_by

    def _spellings(self, fact_keys: Iterable[int]) -> dict[str, str]:
        spellings: dict[str, str] = {}
        for _, fact in sorted(memories.by_keys(self._space, fact_keys).items()):
            naming = naming_of(fact)
            written = [(name, mention.spelling) for name, mention in naming.mentions.items()]
            written += [(alias, spelling) for (alias, name), spelling in naming.aliases.items() if alias != name]
            for name, spelling in written:
                known = spellings.get(self.hashed(name))
                if known is None or known.islower():
                    spellings[self.hashed(name)] = "User" if spelling.isascii() and name == USER else spelling
        return spellings

    def _identity(self, names: list[str], tallies: dict[str, list[Tally]], spellings: dict[str, str]) -> Identity:
        votes: Counter[str] = Counter()
        for name in names:
            votes.update({tally.type: tally.facts for tally in tallies[name]})
        filed = [name for name in names if tallies[name]]
        entity = GraphEntity(
            name=spellings[names[0]],
            type=max(sorted(votes), key=lambda kind: (kind not in _VAGUE_TYPES, votes[kind]), default=UNTYPED),
            aliases=sorted(spellings[name] for name in names[1:] if name in spellings),
            fact_count=queries.count_facts(self._space, filed) if len(filed) > 1 else votes.total(),
        )
        return Identity(entity, filed)
