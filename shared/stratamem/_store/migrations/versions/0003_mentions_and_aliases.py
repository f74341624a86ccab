"""The tables that find facts by name, filled for the facts that are already stored."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from stratamem._store import mentions
from stratamem._store.spaces import SpaceReader

revision = "0003"
down_revision = "0002"

_BATCH = 2000
_PLAIN = ("space_id", "key", "layer", "text", "speaker", "written", "section", "valid_from", "valid_to")
_MEMORIES = sa.table(
    "memories", *map(sa.column, _PLAIN), *(sa.column(name, sa.JSON()) for name in ("relations", "edited", "claim"))
)


def upgrade() -> None:
    op.create_table(
        "mentions",
        sa.Column("space_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("valid_from", sa.BigInteger(), nullable=True),
        sa.Column("valid_to", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("space_id", "name", "rank", "key", name=op.f("pk_mentions")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_mentions_key", "mentions", ["key", "space_id"])
    op.create_table(
        "aliases",
        sa.Column("space_id", sa.BigInteger(), nullable=False),
        sa.Column("alias", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("space_id", "alias", "name", "key", name=op.f("pk_aliases")),
    )
    op.create_index("ix_aliases_name", "aliases", ["space_id", "name", "alias", "key"])
    op.create_index("ix_aliases_key", "aliases", ["space_id", "key"])
    _fill(op.get_bind())


def _fill(connection: sa.Connection) -> None:
    secret = connection.scalar(sa.text("SELECT value FROM properties WHERE name = 'digest'"))
    for space_id in connection.scalars(sa.text("SELECT id FROM spaces")).all():
        space = SpaceReader(connection, bytes.fromhex(secret), space_id, 0, 0)
        query = sa.select(_MEMORIES).where(space.owns(_MEMORIES), _MEMORIES.c.layer == "fact")
        query = query.order_by(_MEMORIES.c.key).limit(_BATCH)
        facts: Any = connection.execute(query).all()
        while facts:
            mentions.file(space, facts)
            facts = connection.execute(query.where(_MEMORIES.c.key > facts[-1].key)).all()
