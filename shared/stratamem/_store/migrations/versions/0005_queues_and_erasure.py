"""Deferred extraction, long texts in parts, the queue by tenant, and pruning."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _tombstones_and_receipts()
    _deferred_turns()
    _parts()
    _long_writes()
    _order_lanes_by_tenant()
    _prepare_for_pruning()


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


def _order_lanes_by_tenant() -> None:
    op.add_column("lanes", sa.Column("tenant", sa.Text(), nullable=False, server_default=""))
    op.execute("UPDATE lanes SET tenant = (SELECT tenant FROM spaces WHERE id = space_id)")
    op.drop_index("ix_lanes_due", "lanes")
    op.drop_index("ix_jobs_unended", "jobs")
    for name, table, condition, columns in (
        ("ix_lanes_queue", "lanes", sa.text("due_at IS NOT NULL"), ["stage", "bulk", "tenant", "due_at"]),
        ("ix_jobs_unended", "jobs", sa.text("ended_at IS NULL"), ["space_id", "created_at"]),
    ):
        op.create_index(name, table, columns, sqlite_where=condition, postgresql_where=condition)


def _prepare_for_pruning() -> None:
    for name in ("pruned_revision", "pruned_key", "pruned_job_at"):
        op.add_column("spaces", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    op.create_table(
        "receipts",
        sa.Column("space_id", sa.BigInteger(), nullable=False),
        sa.Column("request_key", sa.Text(), nullable=False),
        sa.Column("request_digest", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("last_key", sa.BigInteger(), nullable=False),
        sa.Column("stored", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("space_id", "request_key", name=op.f("pk_receipts")),
    )


def _tombstones_and_receipts() -> None:
    op.add_column("erasures", sa.Column("origin", sa.Text()))
    op.add_column("erasures", sa.Column("trace", sa.JSON()))
    op.add_column("jobs", sa.Column("turn_runs", sa.JSON()))


def _long_writes() -> None:
    for table, name in (("spaces", "leased_until"), ("spaces", "undo_key"), ("erasures", "key")):
        op.add_column(table, sa.Column(name, sa.BigInteger()))
