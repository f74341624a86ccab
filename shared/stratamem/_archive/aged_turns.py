"""Keeps the facts that have outlived their retention time from being read out of arriving turns again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqlalchemy import Connection

from stratamem._archive.snapshot import Piece
from stratamem._schemas.policies import retention_of
from stratamem._schemas.settings import Settings
from stratamem._store import clock, tenants
from stratamem._store.records import AGED, Record


def fact_cutoff(connection: Connection, tenant: str, settings: Settings) -> int | None:
    days = retention_of(settings, tenants.settings(connection, tenant)).fact_days
    return clock.after(-days * 86_400) if days else None


def marked(pieces: Iterable[Piece], cutoff: int | None, unread_from: int | None) -> Iterator[Piece]:
    """By their age, since a clean-up from before schema 0005 left no mark on the turns whose facts it dropped."""

    def is_aged(turn: Record) -> bool:
        was_read = not turn.held and (unread_from is None or turn.key < unread_from)
        return was_read and cutoff is not None and turn.at < cutoff

    for piece in pieces:
        if isinstance(piece, Record) and piece.layer == "turn" and is_aged(piece):
            yield replace(piece, edited=sorted({*piece.edited, AGED}))
        else:
            yield piece
