"""Memories and their history in Mem0's shapes."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any

from stratamem._schemas.results import Change
from stratamem._schemas.statements import Selection, Statement
from stratamem_services.mem0.filters import APP_TAG, NO_RUN

Json = dict[str, Any]


def memory(statement: Statement, handle: str, asked: Selection) -> Json:
    """Mem0 names a memory by its id alone, so the id starts with its space's handle."""
    apps = (tag.removeprefix(APP_TAG) for tag in (*asked.tags, *statement.tags) if tag.startswith(APP_TAG))
    return {
        "id": f"{handle}.{statement.id}",
        "memory": statement.text,
        "user_id": asked.user_id,
        # A fact that was said to several agents, or in several runs, is shown as that of the one asked for.
        "agent_id": asked.agent_id or statement.agent_id,
        "run_id": asked.session_id or (None if statement.session_id == NO_RUN else statement.session_id),
        "app_id": next(apps, None),
        "metadata": statement.metadata,
        "categories": [tag for tag in statement.tags if not tag.startswith(APP_TAG)],
        "created_at": statement.at.astimezone(UTC).isoformat(),
        "updated_at": statement.changed_at.isoformat(),
        "expiration_date": statement.expires_at and statement.expires_at.date().isoformat(),
        "replaced_by": statement.superseded_by and f"{handle}.{statement.superseded_by}",
    }


def history(statement: Statement, steps: Sequence[Change], memory_id: str, user_id: str) -> list[Json]:
    """Oldest first. A repeat changed nothing, so it is left out."""
    changes = [step for step in steps if step.action != "repeated"]
    events: list[Json] = []
    old = None
    for number, change in enumerate(changes or [Change(at=statement.at.astimezone(UTC), action="added", reason="")]):
        new = None if change.action == "superseded" else change.text or old or statement.text
        events.append(
            {
                "id": f"{memory_id}#{number}",
                "memory_id": memory_id,
                "event": {"added": "ADD", "superseded": "DELETE"}.get(change.action, "UPDATE"),
                "old_memory": old,
                "new_memory": new,
                "user_id": user_id,
                "created_at": change.at.isoformat(),
                "updated_at": change.at.isoformat(),
            }
        )
        old = new or old
    return events
