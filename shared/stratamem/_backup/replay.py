"""Applies a ledger to a restored store, which then forgets and revokes all that it had yet to."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from stratamem._backup import replay_matches, replay_queries
from stratamem._backup.erasure_log import KnownSpace, Ledger
from stratamem._backup.replay_matches import NewErasures
from stratamem._lifecycle import forget
from stratamem._schemas.fields import Layer
from stratamem._schemas.grants import NO_TENANT
from stratamem._schemas.settings import PersonaSettings
from stratamem._store import jobs, memories, row_counts, tables
from stratamem._store.spaces import SpaceReader, SpaceWriter, Store


@dataclass(slots=True)
class Erased:
    memories: Counter[Layer] = field(default_factory=Counter)
    shortened_turns: int = 0
    users: int = 0
    tenants: int = 0
    keys: int = 0


class Replay:
    """Safe to repeat, and to run again after it was cut short."""

    def __init__(
        self,
        store: Store,
        ledger: Ledger,
        persona: PersonaSettings,
        forgot: Callable[[SpaceWriter, Mapping[Layer, int]], None] = lambda _space, _removed: None,
    ) -> None:
        self._store = store
        self._ledger = ledger
        self._persona = persona
        self._forgot = forgot
        self.erased = Erased()

    def run(self, only: Collection[int] | None = None) -> Erased:
        """`only` names the spaces whose ledgers have grown since the last run."""
        known = self._ledger.spaces()
        with self._store.database.write() as connection:
            self.erased.keys += replay_queries.end_keys(connection, self._ledger)
            replay_queries.reserve_spaces(connection, known)
            handles = replay_queries.handles(connection)
        for family in replay_matches.families(known, self._ledger.merges()):
            if only is None or any(space.id in only for space in family):
                stored = [space for space in family if handles.get(space.id) == space.handle]
                self._catch_up(stored, [self._new_erasures(space) for space in family])
        for tenant, deleted_at in self._ledger.deletions():
            self._delete(tenant, deleted_at)
        return self.erased

    def _new_erasures(self, known: KnownSpace) -> NewErasures:
        erasures, cut = self._ledger.erasures(known), self._ledger.cuts(known)
        with self._store.glance(known.id) as space:
            made = set(space.column(tables.cuts.c.before) if cut else ())
            erasures = replay_queries.unknown_erasures(space, erasures) if erasures else []
        return NewErasures(known, space, erasures, {mark: spans for mark, spans in cut.items() if mark not in made})

    def _catch_up(self, stored: Sequence[KnownSpace], news: Sequence[NewErasures]) -> None:
        """One transaction, since what one of them has entered in its ledger is no longer news to the others."""
        any_news = any(each.erasures or each.cuts for each in news)
        due = sorted(known for known in stored if any_news or self._awaits_erasure(known))
        if not due:
            return
        with self._store.write_together([known.id for known in due]) as spaces:
            removed = [self._erase(space, known, news) for space, known in zip(spaces, due, strict=True)]
        for space, counts in zip(spaces, removed, strict=True):
            self.erased.memories += counts
            self._forgot(space, counts)

    def _awaits_erasure(self, known: KnownSpace) -> bool:
        if not (known.nameless or known.erased_at):
            return False
        with self._store.read(known.id) as space:
            named = replay_queries.user_of(space) is not None
            return named and (not space.has(tables.memories) or _is_older(space, known))

    def _erase(self, space: SpaceWriter, known: KnownSpace, news: Sequence[NewErasures]) -> Counter[Layer]:
        own = next(each for each in news if each.known == known)
        removed: Counter[Layer] = Counter()
        if not (wholly := _is_older(space, known)):
            gone, shortened = replay_matches.forgotten(space, news)
            if gone or shortened:
                removed = forget.forget(space, gone, self._persona, shortened)
                self.erased.shortened_turns += len(memories.by_keys(space, (turn.key for turn in shortened)))
        if wholly or (known.nameless and not space.has(tables.memories)):
            user_id = replay_queries.user_of(space)
            removed += forget.forget_everything(space)
            if user_id is not None:
                self.erased.users += 1
                replay_queries.record_erasure(space, known, user_id)
        replay_queries.enter(space, self._ledger.erasures(known), own.cuts)
        return removed

    def _delete(self, tenant: str, deleted_at: int) -> None:
        with self._store.database.read() as connection:
            if not replay_queries.awaits_deletion(connection, tenant, deleted_at):
                return
            space_ids = row_counts.space_ids(connection, tenant)
        # The tenant's audit entry comes last, and says that the deletion is whole.
        for space_id in space_ids:
            with self._store.write(space_id) as space:
                removed = forget.forget_everything(space)
                jobs.clear(space)
                space.mark(tenant=NO_TENANT)
            self.erased.memories += removed
            self._forgot(space, removed)
        with self._store.database.write() as connection:
            replay_queries.drop_tenant(connection, tenant, deleted_at)
        self.erased.tenants += 1


def _is_older(space: SpaceReader, known: KnownSpace) -> bool:
    """Whether all that it holds was written before its user was erased, even what the erased store never had."""
    return bool(known.erased_at) and not replay_queries.written_since(space.connection, space.space_id, known.erased_at)
