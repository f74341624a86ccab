"""The turns whose extraction is deferred."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _deferred_turns()
    _parts()


def _deferred_turns() -> None:
    op.create_table(
        "deferred_turns",
        sa.Column("space_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("refused", sa.Boolean(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("space_id", "key", name=op.f("pk_deferred_turns")),
    )
    op.create_index("ix_deferred_turns_refused", "deferred_turns", ["space_id", "refused", "key"])


def _parts() -> None:
    op.create_table(
        "parts",
        sa.Column("space_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("spans", sa.JSON(), nullable=False),
        sa.Column("result", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("space_id", "key", "task", "number", name=op.f("pk_parts")),
    )
