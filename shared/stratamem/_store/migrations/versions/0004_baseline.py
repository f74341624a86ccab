"""The schema of the first release. `tables.py` says what each table is for."""

from alembic import op

revision = "0004"
down_revision = None

_DIALECTS = {
    "sqlite": {"bytes": "BLOB", "serial": "INTEGER", "bigserial": "INTEGER", "no": "0", "clustered": "WITHOUT ROWID"},
    "postgresql": {"bytes": "BYTEA", "serial": "SERIAL", "bigserial": "BIGSERIAL", "no": "false", "clustered": ""},
}
_SCHEMA = """
CREATE TABLE properties (name TEXT NOT NULL, value TEXT NOT NULL, CONSTRAINT pk_properties PRIMARY KEY (name));
INSERT INTO properties (name, value) VALUES ('oldest_reader', '0004');

CREATE TABLE api_keys (digest TEXT NOT NULL, prefix TEXT NOT NULL, tenant TEXT NOT NULL, created_at BIGINT NOT NULL,
    name TEXT, access TEXT DEFAULT 'write' NOT NULL, user_id TEXT, teams JSON, read_teams JSON, expires_at BIGINT,
    revoked_at BIGINT, CONSTRAINT pk_api_keys PRIMARY KEY (digest));
CREATE TABLE tenants (name TEXT NOT NULL, settings JSON NOT NULL, CONSTRAINT pk_tenants PRIMARY KEY (name));
CREATE TABLE llm_usage (tenant TEXT NOT NULL, day TEXT NOT NULL, requests BIGINT NOT NULL, input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL, CONSTRAINT pk_llm_usage PRIMARY KEY (tenant, day));
CREATE TABLE audit (id {bigserial} NOT NULL, at BIGINT NOT NULL, tenant TEXT NOT NULL, actor TEXT NOT NULL,
    action TEXT NOT NULL, space_id BIGINT, target TEXT, details JSON NOT NULL, CONSTRAINT pk_audit PRIMARY KEY (id));
CREATE INDEX ix_audit_tenant ON audit (tenant, id);
CREATE INDEX ix_audit_space ON audit (space_id, id);

CREATE TABLE spaces (id {serial} NOT NULL, handle TEXT NOT NULL, tenant TEXT NOT NULL, user_id TEXT,
    revision BIGINT NOT NULL, last_key BIGINT NOT NULL, merged_into BIGINT,
    CONSTRAINT pk_spaces PRIMARY KEY (id), CONSTRAINT uq_spaces_handle UNIQUE (handle));
CREATE INDEX ix_spaces_tenant ON spaces (tenant, id);
CREATE INDEX ix_spaces_merged ON spaces (merged_into) WHERE merged_into IS NOT NULL;

CREATE TABLE memories (space_id BIGINT NOT NULL, key BIGINT NOT NULL, id TEXT NOT NULL, revision BIGINT NOT NULL,
    layer TEXT NOT NULL, kind TEXT NOT NULL, at BIGINT NOT NULL, at_offset INTEGER NOT NULL, speaker TEXT, role TEXT,
    session_id TEXT, position BIGINT, message_id TEXT, fingerprint TEXT, agent_id TEXT, written BOOLEAN NOT NULL,
    corrected BOOLEAN NOT NULL, valid_from BIGINT, valid_to BIGINT, last_said BIGINT, superseded_by TEXT,
    scene_key BIGINT, section TEXT, salience FLOAT NOT NULL, source_count INTEGER NOT NULL, tags JSON NOT NULL,
    meta JSON NOT NULL, facets JSON NOT NULL, sources JSON NOT NULL, relations JSON NOT NULL, edited JSON NOT NULL,
    claim JSON NOT NULL, corrected_from JSON NOT NULL, lines JSON NOT NULL, summary TEXT NOT NULL, text TEXT NOT NULL,
    expires_at BIGINT, held TEXT, CONSTRAINT pk_memories PRIMARY KEY (space_id, key));
CREATE UNIQUE INDEX ix_memories_id ON memories (space_id, id);
CREATE INDEX ix_memories_layer ON memories (space_id, layer, key);
CREATE INDEX ix_memories_message ON memories (space_id, message_id, session_id);
CREATE INDEX ix_memories_revision ON memories (space_id, revision, key);
CREATE INDEX ix_memories_scene ON memories (space_id, scene_key, at);
CREATE INDEX ix_memories_section ON memories (space_id, section, salience, key);
CREATE INDEX ix_memories_session ON memories (space_id, session_id, layer, position);
CREATE INDEX ix_memories_expiry ON memories (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX ix_memories_held ON memories (space_id, key) WHERE held IS NOT NULL;
CREATE INDEX ix_memories_age ON memories (space_id, at) WHERE kind = 'message';

CREATE TABLE claims (space_id BIGINT NOT NULL, key BIGINT NOT NULL, turn_key BIGINT NOT NULL, fact_key BIGINT,
    body JSON NOT NULL, CONSTRAINT pk_claims PRIMARY KEY (space_id, key));
CREATE INDEX ix_claims_fact ON claims (space_id, fact_key, key);
CREATE INDEX ix_claims_turn ON claims (space_id, turn_key);
CREATE TABLE cues (space_id BIGINT NOT NULL, cue TEXT NOT NULL, key BIGINT NOT NULL,
    CONSTRAINT pk_cues PRIMARY KEY (space_id, cue, key));
CREATE INDEX ix_cues_key ON cues (space_id, key);
CREATE TABLE history (space_id BIGINT NOT NULL, key BIGINT NOT NULL, memory_key BIGINT NOT NULL, turn_key BIGINT,
    at BIGINT NOT NULL, action TEXT NOT NULL, reason TEXT NOT NULL, text TEXT,
    CONSTRAINT pk_history PRIMARY KEY (space_id, key));
CREATE INDEX ix_history_memory ON history (space_id, memory_key, key);
CREATE INDEX ix_history_turn ON history (space_id, turn_key);
CREATE TABLE persona_versions (space_id BIGINT NOT NULL, version BIGINT NOT NULL, at BIGINT NOT NULL,
    lines JSON NOT NULL, CONSTRAINT pk_persona_versions PRIMARY KEY (space_id, version));
CREATE TABLE sessions (space_id BIGINT NOT NULL, session_id TEXT NOT NULL, rolling TEXT NOT NULL,
    rolling_key BIGINT NOT NULL, summary TEXT NOT NULL, summary_key BIGINT NOT NULL, wanted_key BIGINT NOT NULL,
    committed_at BIGINT, CONSTRAINT pk_sessions PRIMARY KEY (space_id, session_id));
CREATE INDEX ix_sessions_wanted ON sessions (space_id) WHERE wanted_key > summary_key;

CREATE TABLE mentions (space_id BIGINT NOT NULL, name TEXT NOT NULL, rank INTEGER NOT NULL, key BIGINT NOT NULL,
    type TEXT NOT NULL, valid_from BIGINT, valid_to BIGINT,
    CONSTRAINT pk_mentions PRIMARY KEY (space_id, name, rank, key)) {clustered};
CREATE INDEX ix_mentions_key ON mentions (key, space_id);
CREATE TABLE aliases (space_id BIGINT NOT NULL, alias TEXT NOT NULL, name TEXT NOT NULL, key BIGINT NOT NULL,
    CONSTRAINT pk_aliases PRIMARY KEY (space_id, alias, name, key));
CREATE INDEX ix_aliases_name ON aliases (space_id, name, alias, key);
CREATE INDEX ix_aliases_key ON aliases (space_id, key);
CREATE TABLE vectors (space_id BIGINT NOT NULL, key BIGINT NOT NULL, revision BIGINT NOT NULL, model TEXT NOT NULL,
    width INTEGER NOT NULL, data {bytes} NOT NULL, CONSTRAINT pk_vectors PRIMARY KEY (space_id, key));
CREATE INDEX ix_vectors_revision ON vectors (space_id, revision);
CREATE TABLE entries (space_id BIGINT NOT NULL, key BIGINT NOT NULL, revision BIGINT NOT NULL, version INTEGER NOT NULL,
    "row" {bytes} NOT NULL, terms {bytes} NOT NULL, counts {bytes} NOT NULL, labels {bytes} NOT NULL,
    CONSTRAINT pk_entries PRIMARY KEY (space_id, key));

CREATE TABLE removals (space_id BIGINT NOT NULL, revision BIGINT NOT NULL, key BIGINT NOT NULL, at BIGINT NOT NULL,
    CONSTRAINT pk_removals PRIMARY KEY (space_id, revision, key));
CREATE TABLE erasures (space_id BIGINT NOT NULL, session TEXT NOT NULL, position BIGINT NOT NULL,
    fingerprint TEXT NOT NULL, identity TEXT NOT NULL,
    CONSTRAINT pk_erasures PRIMARY KEY (space_id, session, position));
CREATE INDEX ix_erasures_identity ON erasures (space_id, identity);
CREATE TABLE cuts (space_id BIGINT NOT NULL, "before" TEXT NOT NULL, spans JSON NOT NULL,
    CONSTRAINT pk_cuts PRIMARY KEY (space_id, "before"));

CREATE TABLE jobs (space_id BIGINT NOT NULL, id TEXT NOT NULL, first_key BIGINT NOT NULL, last_key BIGINT NOT NULL,
    revision BIGINT NOT NULL, distilled BOOLEAN NOT NULL, created_at BIGINT NOT NULL, ended_at BIGINT, error TEXT,
    warning TEXT, request_key TEXT, request_digest TEXT, turn_ids JSON NOT NULL, stored INTEGER NOT NULL,
    awaited BOOLEAN DEFAULT {no} NOT NULL, CONSTRAINT pk_jobs PRIMARY KEY (space_id, id));
CREATE INDEX ix_jobs_open ON jobs (space_id, ended_at);
CREATE UNIQUE INDEX ix_jobs_request ON jobs (space_id, request_key);
CREATE INDEX ix_jobs_unended ON jobs (created_at) WHERE ended_at IS NULL;
CREATE INDEX ix_jobs_failed ON jobs (space_id, created_at) WHERE error IS NOT NULL;
CREATE TABLE lanes (space_id BIGINT NOT NULL, lane TEXT NOT NULL, stage TEXT NOT NULL, done_revision BIGINT NOT NULL,
    done_key BIGINT NOT NULL, model TEXT NOT NULL, bulk BOOLEAN NOT NULL, woken_at BIGINT NOT NULL, due_at BIGINT,
    lease_token TEXT, lease_until BIGINT NOT NULL, attempts INTEGER NOT NULL, cause TEXT,
    CONSTRAINT pk_lanes PRIMARY KEY (space_id, lane));
CREATE INDEX ix_lanes_due ON lanes (due_at)
"""


def upgrade() -> None:
    for statement in _SCHEMA.format_map(_DIALECTS[op.get_bind().dialect.name]).split(";"):
        op.execute(statement)
