"""PostgreSQL, the cluster's truth."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Insert, Table, event, exc, func, make_url, select, text
from sqlalchemy.dialects import postgresql

from stratamem._cluster.liveness import Liveness
from stratamem._cluster.required import required
from stratamem._schemas.errors import InvalidInputError, UnavailableError
from stratamem._schemas.settings import ClusterSettings
from stratamem._store import schema
from stratamem._store.database import Database

logger = logging.getLogger("stratamem.cluster")

# A running process never looks at the schema again, so a migration that shuts it out must wait until it has gone.
_SHUT_OUT = text("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'stratamem'")
_SILENT = "the database is not answering"
_DEFAULTS = {
    "connect_timeout": "5",
    "application_name": f"stratamem {schema.REVISIONS[-1]}",
    # Without these, a connection to a host that vanished would hang for as long as TCP retries.
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "20000",
    # A frozen process must not hold a space's lock for good. A generic plan would suit the average space, which is
    # tiny, and read all of a large one at each step.
    "options": "-c idle_in_transaction_session_timeout=120s -c lock_timeout=60s -c plan_cache_mode=force_custom_plan",
}


class PostgresDatabase(Database):
    def __init__(self, settings: ClusterSettings) -> None:
        given = required(settings, "database_url")
        try:
            url = make_url(given)
        except (exc.ArgumentError, ValueError):
            url = None
        if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
            raise InvalidInputError(
                "settings: cluster.database_url must look like postgresql://user:password@host/name"
            )
        url = url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query})
        super().__init__(
            url, pool_size=settings.database_connections, max_overflow=0, pool_timeout=15, pool_use_lifo=True
        )
        self._last_failure = ""
        _, arguments = self._engine.dialect.create_connect_args(url)
        self._liveness = Liveness(dict(arguments))
        event.listen(self._engine, "do_connect", lambda *_: self._liveness.connect())

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        if self._liveness.is_down():
            raise UnavailableError(f"the store cannot be used just now: {_SILENT}")
        with super()._connect() as connection:
            yield connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._connect() as connection:
            yield connection.execution_options(isolation_level="REPEATABLE READ")
            # After a rollback, psycopg would throw away the statements that it has prepared.
            connection.commit()

    @contextmanager
    def glance(self) -> Iterator[Connection]:
        with self._connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.commit()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._connect() as connection:
            yield connection
            connection.commit()

    def insert_if_absent(self, table: Table) -> Insert:
        return postgresql.insert(table).on_conflict_do_nothing()

    @contextmanager
    def alone(self, task: str) -> Iterator[Connection]:
        """A transaction that no other process's of the same name overlaps."""
        with self.write() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"stratamem {task}"))))
            yield connection

    def migrate(self) -> None:
        with self.alone("migrate") as connection:
            revision = schema.stored_revision(connection)
            if revision == "0004" and connection.scalar(_SHUT_OUT):
                raise UnavailableError("an earlier version of Stratamem is using the database; stop its processes")
            if revision is None or revision in schema.REVISIONS:
                schema.upgrade(connection)
            elif not schema.admits_this_release(connection):
                raise schema.unreadable(revision)

    def check_schema(self) -> None:
        """Raises `UnavailableError` until the migration has run."""
        with self.read() as connection:
            revision = schema.stored_revision(connection)
            if revision is None or revision in schema.REVISIONS[:-1]:
                raise UnavailableError("the database is not migrated yet; run `stratamem cluster migrate`")
            if revision != schema.REVISIONS[-1] and not schema.admits_this_release(connection):
                raise schema.unreadable(revision)

    def _cause(self, error: exc.DBAPIError) -> str:
        """The server's own words name hosts and roles, so they go to the log and not to callers."""
        failure = " ".join(str(error.orig).split())[:300]
        if failure != self._last_failure:
            logger.warning("PostgreSQL failed: %s", failure)
        self._last_failure = failure
        return _SILENT
