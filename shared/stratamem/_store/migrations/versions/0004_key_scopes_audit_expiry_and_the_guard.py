"""What a key may do, the audit log, expiry, held memories, merged spaces and the ledger of cut sentences."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for column in (
        sa.Column("name", sa.Text()),
        sa.Column("access", sa.Text(), nullable=False, server_default="write"),
        sa.Column("user_id", sa.Text()),
        sa.Column("teams", sa.JSON()),
        sa.Column("read_teams", sa.JSON()),
        sa.Column("expires_at", sa.BigInteger()),
        sa.Column("revoked_at", sa.BigInteger()),
    ):
        op.add_column("api_keys", column)
    op.create_table(
        "audit",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("space_id", sa.BigInteger()),
        sa.Column("target", sa.Text()),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit")),
    )
    op.create_index("ix_audit_tenant", "audit", ["tenant", "id"])
    op.create_index("ix_audit_space", "audit", ["space_id", "id"])
    op.create_table(
        "cuts",
        sa.Column("space_id", sa.BigInteger(), nullable=False),
        sa.Column("before", sa.Text(), nullable=False),
        sa.Column("spans", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("space_id", "before", name=op.f("pk_cuts")),
    )
    op.add_column("spaces", sa.Column("merged_into", sa.BigInteger()))
    op.create_index("ix_spaces_tenant", "spaces", ["tenant", "id"])
    _partial_index("ix_spaces_merged", "spaces", "merged_into IS NOT NULL", "merged_into")
    op.add_column("memories", sa.Column("expires_at", sa.BigInteger()))
    op.add_column("memories", sa.Column("held", sa.Text()))
    _partial_index("ix_memories_expiry", "memories", "expires_at IS NOT NULL", "expires_at")
    _partial_index("ix_memories_held", "memories", "held IS NOT NULL", "space_id", "key")
    _partial_index("ix_memories_age", "memories", "kind = 'message'", "space_id", "at")


def _partial_index(name: str, table: str, condition: str, *columns: str) -> None:
    op.create_index(name, table, list(columns), sqlite_where=sa.text(condition), postgresql_where=sa.text(condition))
