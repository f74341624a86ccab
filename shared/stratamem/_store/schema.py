"""Brings a database to this release's schema, or refuses it."""

from pathlib import Path

from sqlalchemy import Connection, inspect, select, text

from stratamem._schemas.errors import ConflictError, IncompatibleDataError
from stratamem._store.database import Database
from stratamem._store.tables import properties

REVISIONS = ("0004", "0005")
"""Every migration, oldest first. Listed here so that opening a current store need not import Alembic."""
MIGRATIONS = Path(__file__).parent / "migrations"


def migrate(database: Database, *, alone: bool) -> None:
    """For a data folder. `alone` says that no other process has it open."""
    with database.read() as connection:
        revision = stored_revision(connection)
    if revision == REVISIONS[-1]:
        return
    if revision is not None and revision not in REVISIONS:
        raise unreadable(revision)
    if revision is not None and not alone:
        raise ConflictError("an earlier version of Stratamem has the data folder open; stop it before this one starts")
    with database.write() as connection:
        upgrade(connection)


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def stored_revision(connection: Connection) -> str | None:
    """None in an empty database."""
    names = inspect(connection).get_table_names()
    if not names:
        return None
    if "alembic_version" not in names or "properties" not in names:
        raise IncompatibleDataError("the database holds tables that are not Stratamem's; give it one of its own")
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")))


def admits_this_release(connection: Connection) -> bool:
    """Whether every newer migration only added things, so that a cluster's processes can be upgraded one by one."""
    return connection.scalar(select(properties.c.value).where(properties.c.name == "oldest_reader")) in REVISIONS


def unreadable(revision: str) -> IncompatibleDataError:
    if revision < REVISIONS[0]:
        return IncompatibleDataError(
            f"the data is from before the first release (format {revision}; this version reads {REVISIONS[0]} and "
            "later). Open it once with commit 1621fda, which upgrades it"
        )
    return IncompatibleDataError(
        f"the data was written by a newer version of Stratamem (format {revision}; this version reads up to "
        f"{REVISIONS[-1]}). Upgrade Stratamem to open it"
    )
