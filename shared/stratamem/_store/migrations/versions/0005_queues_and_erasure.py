"""Deferred extraction, long texts in parts, the queue by tenant, tombstones, imports in slices, and pruning."""

from alembic import op

revision = "0005"
down_revision = "0004"

# A process of 0004 would write into a space whose import may yet be undone, and leave the parts of what it forgets.
# So `oldest_reader` shuts it out. Its marks in front of a key's hash ("revoked:") go too, since no code reads them.
_CHANGES = """
UPDATE properties SET value = '0005' WHERE name = 'oldest_reader';
UPDATE api_keys SET digest = substr(digest, length(digest) - 63);

CREATE TABLE deferred_turns (space_id BIGINT NOT NULL, key BIGINT NOT NULL, refused BOOLEAN NOT NULL,
    attempts INTEGER NOT NULL, due_at BIGINT NOT NULL, CONSTRAINT pk_deferred_turns PRIMARY KEY (space_id, key));
CREATE INDEX ix_deferred_turns_refused ON deferred_turns (space_id, refused, key);
CREATE TABLE parts (space_id BIGINT NOT NULL, key BIGINT NOT NULL, task TEXT NOT NULL, number INTEGER NOT NULL,
    spans JSON NOT NULL, result {bytes}, CONSTRAINT pk_parts PRIMARY KEY (space_id, key, task, number));

ALTER TABLE lanes ADD COLUMN tenant TEXT DEFAULT '' NOT NULL;
UPDATE lanes SET tenant = (SELECT tenant FROM spaces WHERE id = space_id);
DROP INDEX ix_lanes_due;
CREATE INDEX ix_lanes_queue ON lanes (stage, bulk, tenant, due_at) WHERE due_at IS NOT NULL;
DROP INDEX ix_jobs_unended;
CREATE INDEX ix_jobs_unended ON jobs (space_id, created_at) WHERE ended_at IS NULL;

ALTER TABLE erasures ADD COLUMN origin TEXT;
ALTER TABLE erasures ADD COLUMN trace JSON;
ALTER TABLE erasures ADD COLUMN key BIGINT;
ALTER TABLE jobs ADD COLUMN turn_runs JSON;
ALTER TABLE spaces ADD COLUMN leased_until BIGINT;
ALTER TABLE spaces ADD COLUMN undo_key BIGINT;

ALTER TABLE memories ADD COLUMN maybe_changed_by JSON DEFAULT '[]' NOT NULL;
ALTER TABLE memories ADD COLUMN until BIGINT;
CREATE INDEX ix_memories_until ON memories (until) WHERE until IS NOT NULL AND valid_to IS NULL;

ALTER TABLE spaces ADD COLUMN pruned_revision BIGINT DEFAULT '0' NOT NULL;
ALTER TABLE spaces ADD COLUMN pruned_key BIGINT DEFAULT '0' NOT NULL;
ALTER TABLE spaces ADD COLUMN pruned_job_at BIGINT DEFAULT '0' NOT NULL;
CREATE TABLE receipts (space_id BIGINT NOT NULL, request_key TEXT NOT NULL, request_digest TEXT NOT NULL,
    id TEXT NOT NULL, created_at BIGINT NOT NULL, last_key BIGINT NOT NULL, stored INTEGER NOT NULL,
    CONSTRAINT pk_receipts PRIMARY KEY (space_id, request_key))
"""


def upgrade() -> None:
    for statement in _CHANGES.format(bytes="BLOB" if op.get_bind().dialect.name == "sqlite" else "BYTEA").split(";"):
        op.execute(statement)
