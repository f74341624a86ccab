"""Tenants' settings and use of the LLM, sessions' summaries, and the persona's versions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "tenants",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_tenants")),
    )
    op.create_table(
        "llm_usage",
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("requests", sa.BigInteger(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "day", name=op.f("pk_llm_usage")),
    )
    op.create_table(
        "persona_versions",
        sa.Column("space_id", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("lines", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("space_id", "version", name=op.f("pk_persona_versions")),
    )
    op.execute(
        "INSERT INTO persona_versions (space_id, version, at, lines) "
        "SELECT space_id, 1, at, lines FROM memories WHERE layer = 'persona'"
    )
    op.create_table(
        "sessions",
        sa.Column("space_id", sa.BigInteger(), nullable=False),
        sa.Column("session_id", sa.Text(), nullable=False),
        sa.Column("rolling", sa.Text(), nullable=False),
        sa.Column("rolling_key", sa.BigInteger(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("summary_key", sa.BigInteger(), nullable=False),
        sa.Column("wanted_key", sa.BigInteger(), nullable=False),
        sa.Column("committed_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("space_id", "session_id", name=op.f("pk_sessions")),
    )
    wanted = sa.text("wanted_key > summary_key")
    op.create_index("ix_sessions_wanted", "sessions", ["space_id"], sqlite_where=wanted, postgresql_where=wanted)
    op.add_column("jobs", sa.Column("awaited", sa.Boolean(), server_default=sa.false(), nullable=False))
