"""A ledger file: all that a store has forgotten and revoked, kept outside it.

It holds keyed hashes, numbers, key ids and tenants' names. It only grows, so copies from any moments can be joined.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from stratamem._backup.backup_file import store_id
from stratamem._schemas.errors import IncompatibleDataError, NotFoundError
from stratamem._store import clock, filesystem, tables
from stratamem._store.sentence_cuts import Span

TENANT_DELETED = "tenant.delete"
USER_ERASED = "forget.everything"
_LEDGER = int.from_bytes(b"SMlg")
_FORMAT = 1
# An index over every column lets SQLite's integrity check notice any changed byte.
_GROWING = {
    "erasures": "space_id, handle, session, position, fingerprint, identity",
    "cuts": "space_id, handle, before, spans",
    "merges": "space_id, target_id",
    "keys": "id, revoked_at, expires_at",
    "deletions": "tenant, at",
}
_SCHEMA = (
    f"PRAGMA application_id = {_LEDGER}",
    f"PRAGMA user_version = {_FORMAT}",
    "CREATE TABLE about (store, as_of, UNIQUE (store, as_of))",
    "CREATE TABLE spaces (id, handle, tenant, revision, last_key, nameless, erased_at, state, UNIQUE (id, handle))",
    "CREATE INDEX spaces_whole ON spaces (tenant, revision, last_key, nameless, erased_at)",
    *(f"CREATE TABLE {name} ({columns}, UNIQUE ({columns}))" for name, columns in _GROWING.items()),
)
_PUT_SPACE = """INSERT INTO spaces VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id, handle) DO UPDATE SET
    tenant = iif(excluded.revision >= revision, excluded.tenant, tenant), revision = max(revision, excluded.revision),
    last_key = max(last_key, excluded.last_key), nameless = max(nameless, excluded.nameless),
    erased_at = max(erased_at, excluded.erased_at), state = excluded.state"""


class KnownSpace(NamedTuple):
    id: int
    handle: str
    tenant: str
    revision: int
    last_key: int
    nameless: bool
    """It has been seen without its user's id."""
    erased_at: int
    """When everything in it was last forgotten, or 0."""


class Erasure(NamedTuple):
    session: str
    position: int
    fingerprint: str
    identity: str


def path_in(folder: Path, store: str) -> Path:
    return folder / f"ledger-{store}.db"


def id_of(connection: Connection) -> str:
    properties = tables.properties
    return store_id(connection.execute(select(properties.c.value).where(properties.c.name == "digest")).scalar_one())


@contextmanager
def joined(paths: Sequence[Path], store: str) -> Iterator["Ledger"]:
    """All that these files hold, in a temporary ledger. Each is checked whole before anything is made of it."""
    with closing(filesystem.connect(None)) as connection:
        connection.execute("BEGIN")
        _create(connection, store)
        known = Ledger(connection)
        for path in paths:
            if not path.is_file():
                raise NotFoundError(f"{path}: there is no such ledger file")
            with (
                filesystem.explained(f"cannot read the ledger {path}", path.parent),
                closing(filesystem.connect(path)) as file,
            ):
                file.execute("BEGIN")
                _check(file, path, store)
                filesystem.check_integrity(file)
                known.join(Ledger(file))
        yield known


@contextmanager
def writing(path: Path, store: str) -> Iterator["Ledger"]:
    """One transaction, on a file that is created if it must be."""
    with filesystem.explained(f"cannot write the ledger {path}", path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        filesystem.create_private(path)
        new = not path.stat().st_size
        with closing(filesystem.connect(path)) as connection:
            if not new:
                _check(connection, path, store)
            connection.executescript("PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
            if new and not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                _create(connection, store)
            yield Ledger(connection)
            connection.execute("COMMIT")


def _create(connection: sqlite3.Connection, store: str) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)
    connection.execute("INSERT INTO about VALUES (?, 0)", [store])


def _check(connection: sqlite3.Connection, path: Path, store: str) -> None:
    try:
        mark, version = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_NOTADB:
            raise
        mark = version = 0
    if mark != _LEDGER:
        raise IncompatibleDataError(f"{path} is not a Stratamem ledger file; `stratamem save-ledger` writes one")
    if version > _FORMAT:
        raise IncompatibleDataError(f"{path} was written by a newer version of Stratamem. Upgrade Stratamem to read it")
    if connection.execute("SELECT store FROM about").fetchall() != [(store,)]:
        raise IncompatibleDataError(f"{path} is the ledger of another store")


class Ledger:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._file = connection

    @property
    def as_of(self) -> int:
        """When it last looked at its store."""
        return int(self._file.execute("SELECT as_of FROM about").fetchone()[0])

    def join(self, other: "Ledger") -> None:
        for name in _GROWING:
            self._add(name, other._file.execute(f"SELECT * FROM {name}"))
        self._file.executemany(_PUT_SPACE, ((*space, "") for space in other.spaces()))
        self._file.execute("UPDATE about SET as_of = max(as_of, ?)", [other.as_of])

    def take(self, source: Connection, space_id: int | None = None, as_of: int | None = None) -> set[int]:
        """Add what a store knows, of one space or of all. Returns the spaces that may have forgotten more."""
        as_of = clock.now() if as_of is None else as_of
        spaces, lanes, keys, audit = tables.spaces, tables.lanes, tables.api_keys, tables.audit
        # Together these change with every erasure, so that a space which has only grown is not copied again.
        signs = [select(func.count()).where(each.c.space_id == spaces.c.id) for each in (tables.erasures, tables.cuts)]
        signs.append(select(lanes.c.woken_at).where(lanes.c.space_id == spaces.c.id, lanes.c.lane == "purge"))
        query = select(spaces, *(sign.scalar_subquery() for sign in signs))
        changed = set()
        for row in source.execute(query if space_id is None else query.where(spaces.c.id == space_id)).all():
            owner, state, erased_at = (row.id, row.handle), str(row[-len(signs) :]), 0
            if self._file.execute("SELECT state FROM spaces WHERE id = ? AND handle = ?", owner).fetchone() != (state,):
                changed.add(row.id)
                self._take_space(source, *owner)
                erased = (audit.c.space_id == row.id, audit.c.action == USER_ERASED)
                erased_at = source.scalar(select(func.max(audit.c.at)).where(*erased)) or 0
            known = KnownSpace(*owner, row.tenant, row.revision, row.last_key, row.user_id is None, erased_at)
            self._file.execute(_PUT_SPACE, (*known, state))
        merges = select(spaces.c.id, spaces.c.merged_into).where(spaces.c.merged_into.is_not(None))
        self._add("merges", map(tuple, source.execute(merges)))
        ends = select(keys.c.prefix, func.coalesce(keys.c.revoked_at, 0), func.coalesce(keys.c.expires_at, 0))
        ending = keys.c.revoked_at.is_not(None) | keys.c.expires_at.is_not(None)
        self._add("keys", map(tuple, source.execute(ends.where(ending))))
        if space_id is None:
            deleted = (audit.c.space_id.is_(None), audit.c.action == TENANT_DELETED)
            self._add("deletions", map(tuple, source.execute(select(audit.c.tenant, audit.c.at).where(*deleted))))
        self._file.execute("UPDATE about SET as_of = max(as_of, ?)", [as_of])
        return changed

    def _take_space(self, source: Connection, space_id: int, handle: str) -> None:
        erasures, cuts = tables.erasures, tables.cuts
        rows = source.execute(select(*erasures.c[Erasure._fields]).where(erasures.c.space_id == space_id))
        self._add("erasures", ((space_id, handle, *row) for row in rows))
        rows = source.execute(select(cuts.c.before, cuts.c.spans).where(cuts.c.space_id == space_id))
        self._add("cuts", ((space_id, handle, before, json.dumps(spans)) for before, spans in rows))

    def _add(self, name: str, rows: Iterator[tuple[object, ...]]) -> None:
        places = ", ".join("?" for _ in _GROWING[name].split(","))
        self._file.executemany(f"INSERT OR IGNORE INTO {name} VALUES ({places})", rows)

    def spaces(self) -> list[KnownSpace]:
        """The latest first, where two lines of restores have given one id or one user to different spaces."""
        rows = self._file.execute(f"SELECT {', '.join(KnownSpace._fields)} FROM spaces ORDER BY revision DESC")
        return [KnownSpace(*row) for row in rows]

    def erasures(self, space: KnownSpace) -> list[Erasure]:
        query = f"SELECT {', '.join(Erasure._fields)} FROM erasures WHERE space_id = ? AND handle = ?"
        return [Erasure(*row) for row in self._file.execute(query, [space.id, space.handle])]

    def cuts(self, space: KnownSpace) -> dict[str, list[Span]]:
        found: defaultdict[str, list[Span]] = defaultdict(list)
        query = "SELECT before, spans FROM cuts WHERE space_id = ? AND handle = ?"
        for before, spans in self._file.execute(query, [space.id, space.handle]):
            found[before] += [(start, end) for start, end in json.loads(spans)]
        return dict(found)

    def merges(self) -> list[tuple[int, int]]:
        return self._file.execute("SELECT space_id, target_id FROM merges").fetchall()

    def keys(self) -> list[tuple[str, int | None, int | None]]:
        """Each key's id, with the earliest moments at which it was revoked, and was to expire."""
        query = "SELECT id, min(nullif(revoked_at, 0)), min(nullif(expires_at, 0)) FROM keys GROUP BY id"
        return self._file.execute(query).fetchall()

    def deletions(self) -> list[tuple[str, int]]:
        """Each deleted tenant, and the last time that it was."""
        return self._file.execute("SELECT tenant, max(at) FROM deletions GROUP BY tenant").fetchall()
