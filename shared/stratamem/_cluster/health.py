"""A health check of a cluster: what it adds to SQL's own checks is the search index, the entries and the shards."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from stratamem._cluster.postgres import PostgresDatabase
from stratamem._cluster.search import audit, reindex
from stratamem._cluster.search.client import SearchError, SearchServer
from stratamem._cluster.shard_client import Shards
from stratamem._cluster.shard_protocol import SpaceAt
from stratamem._health import repair_queries, stalled_jobs
from stratamem._health.report import Faults, Report
from stratamem._health.target import Check, CheckTarget
from stratamem._jobs.runner import run_stage
from stratamem._jobs.stage import StageContext
from stratamem._store import lanes, memories
from stratamem._store.tables import spaces

T = TypeVar("T")

# Well under the changes that a recall covers from SQL.
_RESENT_AT_ONCE = 250
_SPACES_A_PAGE = 500


class ClusterTarget(CheckTarget):
    lanes = ("index", "distil", "search", "purge")

    def __init__(
        self,
        stage_context: StageContext,
        stalled_seconds: float,
        database: PostgresDatabase,
        server: SearchServer | None,
        shards: Shards | None,
    ) -> None:
        """A task that has no use for the search server or the shards leaves them out."""
        super().__init__(stage_context, stalled_seconds)
        self._database, self._server, self._shards = database, server, shards
        self._search_failure = ""
        self._comparable = False
        self._silent_shards: set[str] = set()

    def _searching(self, step: Callable[..., T], otherwise: T, *arguments: object) -> T:
        """A server that has failed is reported once, and not asked again."""
        if self._server is None or self._search_failure:
            return otherwise
        try:
            return step(self._server, *arguments)
        except SearchError as error:
            self._search_failure = str(error)
            return otherwise

    def prepare(self, report: Report, *, repair: bool) -> bool:
        self._searching(self._prepare_index, None, report, repair)
        return True

    def _prepare_index(self, server: SearchServer, report: Report, repair: bool) -> None:
        found = not _serves_this_release(server)
        if found and repair:
            reindex.ensure_index(self._database, server)
            if not _serves_this_release(server):
                self.rebuild_shared(lambda _: None)
        self._comparable = _serves_this_release(server)
        report.add(None, +Counter(missing_search_index=+found), +Counter(missing_search_index=+(not self._comparable)))

    def finish(self, report: Report, *, repair: bool, whole: bool) -> None:
        if whole and self._comparable:
            self._searching(self._check_unknown_spaces, None, report, repair)
        away = +Counter(unreachable_search=+bool(self._search_failure), unreachable_shards=len(self._silent_shards))
        report.add(None, away, away)
        if self._search_failure:
            report.notes.append(f"The search index was not checked to the end: {self._search_failure}.")
        report.notes += [f"The shard {shard} was not checked to the end." for shard in sorted(self._silent_shards)]

    def _check_unknown_spaces(self, server: SearchServer, report: Report, repair: bool) -> None:
        """Documents of spaces that the database does not have."""
        after, found, left = None, 0, 0
        while counts := server.spaces(after, _SPACES_A_PAGE):
            numbers = [int(name) for name in counts if name.isdecimal()]
            known = {str(space.id) for space in repair_queries.each_space(self._database, spaces.c.id.in_(numbers))}
            unknown = sorted(counts.keys() - known)
            here = sum(counts[name] for name in unknown)
            found += here
            left += max(0, here - server.delete_spaces(unknown)) if repair and unknown else here
            after = list(counts)[-1]
        report.add(None, +Counter(left_over_documents=found), +Counter(left_over_documents=left))

    def word_checks(self) -> list[Check]:
        find = partial(self._searching, self._find_in_search, Counter[str]())
        return [Check(find, partial(self._searching, self._fix_search, False))] if self._comparable else []

    def _find_in_search(self, server: SearchServer, space_id: int) -> Faults:
        with self.store.read(space_id) as space:
            lane = lanes.get(space, "search")
        wrong = audit.checkpoint_is_wrong(self.store, server, space_id)
        at_least = (lane.done_revision, lane.done_key) if wrong else (0, 0)
        pages = audit.pages(self.store, server, space_id, at_least=at_least)
        return sum((page.faults for page in pages), +Counter(wrong_checkpoint=+wrong))

    def _fix_search(self, server: SearchServer, space_id: int) -> bool:
        if not self._fix_checkpoint(server, space_id):
            return False
        for page in audit.pages(self.store, server, space_id):
            if not page.faults:
                continue
            with self.store.write(space_id) as space:
                # The index keeps whichever write has the higher version.
                repair_queries.advance_past(space, page.highest_version, max(page.left_over, default=0))
                repair_queries.touch(space, sorted(page.resend))
                gone = {*page.left_over} - memories.revisions(space, page.left_over).keys()
                repair_queries.record_removals(space, sorted(gone))
                lanes.restart(space, "search")
            if not self._sync(server, space_id):
                return False
        return True

    def _fix_checkpoint(self, server: SearchServer, space_id: int) -> bool:
        if audit.checkpoint_is_wrong(self.store, server, space_id):
            revision, _ = server.checkpoint(server.alias, space_id)
            with self.store.write(space_id) as space:
                repair_queries.advance_past(space, revision)
                # A change for the lane to write a marker for, whose version no earlier marker can beat.
                repair_queries.record_removals(space, [memories.NO_MEMORY])
                lanes.restart(space, "search")
        return self._sync(server, space_id)

    def _sync(self, server: SearchServer, space_id: int) -> bool:
        passed = stalled_jobs.catch_up(self, space_id, ["search"])
        stalled_jobs.catch_up(self, space_id, ["index"])
        server.refresh()
        return passed

    def rebuild_words(self, space_id: int) -> bool:
        return self._searching(self._resend, False, space_id)

    def _resend(self, server: SearchServer, space_id: int) -> bool:
        after, moving = 0, self._fix_checkpoint(server, space_id)
        with self.store.read(space_id) as space:
            last = space.last_key
        while moving and after < last:
            with self.store.write(space_id) as writer:
                keys = memories.keys_after(writer, after, _RESENT_AT_ONCE)
                repair_queries.touch(writer, keys)
                lanes.restart(writer, "search")
            after, moving = max(keys, default=last), self._sync(server, space_id)
        return moving

    def rebuild_shared(self, progress: Callable[[int], None]) -> bool:
        def run_search_lanes(left: int) -> None:
            progress(left)
            for space_id, stage in lanes.ready(self._database, ["search"], _SPACES_A_PAGE):
                run_stage(self.stage_context, space_id, stage)

        self._searching(lambda server: reindex.reindex(self._database, server, run_search_lanes), "")
        return True

    def vector_checks(self) -> list[Check]:
        def find(space_id: int) -> Faults:
            return +Counter(wrong_in_shards=sum(map(int, self._ask_shards("audit", space_id))))

        def fix(space_id: int) -> bool:
            self.rebuild_vectors(space_id)
            return True

        return [Check(find, fix)]

    def rebuild_vectors(self, space_id: int) -> None:
        self._ask_shards("rebuild", space_id)

    def _ask_shards(self, route: str, space_id: int) -> list[bytes]:
        if self._shards is None:
            return []
        answers = self._shards.everywhere(route, SpaceAt(space_id=space_id, revision=0), but=self._silent_shards)
        self._silent_shards |= {shard for shard, answer in answers.items() if answer is None}
        return [answer for answer in answers.values() if answer is not None]


def _serves_this_release(server: SearchServer) -> bool:
    serving = server.indexes()
    return any(serving.get(name) for name in server.targets())
