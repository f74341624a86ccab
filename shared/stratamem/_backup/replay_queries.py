"""Brings the rows of a restored store up to a ledger: its spaces, its own ledger, its keys and its tenants."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, exists, func, insert, select, update

from stratamem._backup.erasure_log import TENANT_DELETED, USER_ERASED, Erasure, KnownSpace, Ledger
from stratamem._store import audit, keys, row_counts, tables, tenants
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import api_keys, cuts, erasures, history, jobs, memories, spaces


def handles(connection: Connection) -> dict[int, str]:
    return dict(connection.execute(select(spaces.c.id, spaces.c.handle)).all())


def reserve_spaces(connection: Connection, known: Sequence[KnownSpace]) -> None:
    """A space that was made later gets an empty row: its ledger is keyed to its id, which no other may take."""
    present = handles(connection)
    taken = set(present.values())
    last_keys = dict(connection.execute(select(spaces.c.id, spaces.c.last_key)).all())
    new = []
    for space in known:
        if space.id not in present and space.handle not in taken:
            present[space.id], last_keys[space.id] = space.handle, space.last_key
            taken.add(space.handle)
            new.append({name: getattr(space, name) for name in ("id", "handle", "tenant", "revision", "last_key")})
        elif present.get(space.id) == space.handle and last_keys[space.id] < space.last_key:
            behind = update(spaces).where(spaces.c.id == space.id, spaces.c.last_key < space.last_key)
            connection.execute(behind.values(last_key=space.last_key))
    if new:
        connection.execute(insert(spaces), new)
    if new and connection.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence("spaces", "id")
        connection.execute(select(func.setval(sequence, func.greatest(func.nextval(sequence), max(present)))))


def unknown_erasures(space: SpaceReader, entries: Sequence[Erasure]) -> list[Erasure]:
    """What the space has forgotten already must not take a later message that looks the same."""
    own = _erasures(space)
    alike = Counter(entry.identity for entry in own - set(entries))
    unknown = []
    # The same message may stand at another place here, as `enter` and a second line of restores may put it.
    for entry in (entry for entry in entries if entry not in own):
        if alike[entry.identity]:
            alike[entry.identity] -= 1
        else:
            unknown.append(entry)
    return unknown


def _erasures(space: SpaceReader) -> set[Erasure]:
    rows = space.connection.execute(select(*erasures.c[Erasure._fields]).where(space.owns(erasures)))
    return {Erasure(*row) for row in rows}


def enter(space: SpaceWriter, entries: Sequence[Erasure], cut: dict[str, list[tuple[int, int]]]) -> None:
    """So that what was said and forgotten after the backup is not stored again when a client resends it."""
    taken = {(entry.session, entry.position) for entry in _erasures(space)}
    standing = select(memories.c.written, memories.c.key, memories.c.session_id, memories.c.position)
    for row in space.connection.execute(standing.where(space.owns(memories), memories.c.fingerprint.is_not(None))):
        taken.add((space.digest(None), row.key) if row.written else (space.digest(row.session_id), row.position))
    lowest = min([0, *(position for _, position in taken)])
    rows = []
    for entry in unknown_erasures(space, entries):
        if (entry.session, entry.position) in taken:
            # Another message has had this place since an earlier restore, and needs it when it is forgotten.
            entry = entry._replace(position=(lowest := lowest - 1))
        taken.add((entry.session, entry.position))
        rows.append(entry._asdict())
    space.insert(erasures, rows)
    made = set(space.column(cuts.c.before))
    space.insert(cuts, [{"before": mark, "spans": sorted(cut[mark])} for mark in cut.keys() - made])


def user_of(space: SpaceReader) -> str | None:
    user_id: str | None = space.connection.scalar(select(spaces.c.user_id).where(spaces.c.id == space.space_id))
    return user_id


def record_erasure(space: SpaceWriter, known: KnownSpace, user_id: str) -> None:
    """The entry has the erasure's own time, since a ledger takes all that is older than it for erased."""
    keys.unname_ended(space.connection, known.tenant, user_id)
    if known.erased_at:
        entry = {"at": known.erased_at, "tenant": known.tenant, "actor": "restore", "action": USER_ERASED}
        space.connection.execute(insert(tables.audit), {**entry, "space_id": space.space_id, "details": {}})


def written_since(connection: Connection, space_id: int, moment: int) -> bool:
    """An add leaves a job, a note a step of history, and an erasure an audit entry."""
    later = (
        select(table.c.space_id).where(table.c.space_id == space_id, at >= moment).limit(1)
        for table, at in ((jobs, jobs.c.created_at), (history, history.c.at), (tables.audit, tables.audit.c.at))
    )
    pruned = select(spaces.c.id).where(spaces.c.id == space_id, spaces.c.pruned_job_at >= moment)
    return any(connection.scalar(query) for query in (pruned, *later))


def end_keys(connection: Connection, ledger: Ledger) -> int:
    """Returns how many keys were revoked, or now expire sooner."""
    stored = {row.prefix: row for row in connection.execute(select(api_keys))}
    ended = set()
    for key_id, revoked_at, expires_at in ledger.keys():  # noqa: SIM118 - not a mapping
        if (row := stored.get(key_id)) and row.revoked_at is None:
            if expires_at and (row.expires_at is None or row.expires_at > expires_at):
                keys.end_by(connection, key_id, expires_at)
                ended.add(key_id)
            if revoked_at:
                keys.revoke(connection, key_id)
                connection.execute(update(api_keys).where(api_keys.c.prefix == key_id).values(revoked_at=revoked_at))
                ended.add(key_id)
    return len(ended)


def awaits_deletion(connection: Connection, tenant: str, deleted_at: int) -> bool:
    """Not if the store has seen the deletion, nor if the name has been used since."""
    log, space_ids = tables.audit, row_counts.space_ids(connection, tenant)
    logged = exists().where(log.c.tenant == tenant, log.c.at >= deleted_at)
    keyed = exists().where(api_keys.c.tenant == tenant, api_keys.c.created_at > deleted_at)
    if not tenants.exists(connection, tenant) or connection.scalar(select(logged | keyed)):
        return False
    return not any(written_since(connection, space_id, deleted_at) for space_id in space_ids)


def drop_tenant(connection: Connection, tenant: str, deleted_at: int) -> None:
    keys.revoke_all(connection, tenant)
    tenants.drop(connection, tenant)
    audit.drop(connection, tenant)
    entry = {"at": deleted_at, "tenant": tenant, "actor": "restore", "action": TENANT_DELETED, "details": {}}
    connection.execute(insert(tables.audit), entry)
