"""A small conversation, and ways to damage its rows that work in SQLite and PostgreSQL alike."""

import numpy as np
from sqlalchemy import text

from tests.support.helpers import said

TALK = [
    said("I live in Lyon.", "2024-01-05T10:00:00Z"),
    said("My sister Quillfern works at Acme.", "2024-01-05T10:01:00Z"),
    said("I am allergic to sesame.", "2024-01-05T10:02:00Z"),
    said("The automobile needs new tyres.", "2024-01-05T10:03:00Z", role="assistant"),
    said("I moved to Porto.", "2024-06-01T09:00:00Z"),
]
TYRES = "space_id = 1 AND key = 4"
_UNIT = np.full(384, 384**-0.5, "<f2")
_SESAME = "(SELECT key FROM memories WHERE space_id = 1 AND layer = 'fact' AND text LIKE '%sesame%')"
_HISTORY = "INSERT INTO history (space_id, key, memory_key, turn_key, at, action, reason, text) VALUES"
_INDEX_LANE = "WHERE space_id = 1 AND lane = 'index'"
_JOB_OPEN = "UPDATE jobs SET ended_at = NULL, distilled = false WHERE space_id = 1"


def _vector(data, width=384):
    return [(f"UPDATE vectors SET data = :data, width = {width} WHERE {TYRES}", {"data": data})]


BREAKAGES = {
    "deleted vector": ({"missing_vectors": 1}, [f"DELETE FROM vectors WHERE {TYRES}"]),
    "cut vector": ({"malformed_vectors": 1}, _vector(_UNIT.tobytes()[:-3])),
    "empty vector": ({"malformed_vectors": 1}, _vector(b"")),
    "vector of no width": ({"malformed_vectors": 1}, _vector(_UNIT.tobytes(), 0)),
    "vector of NaN": ({"malformed_vectors": 1}, _vector((_UNIT * np.nan).tobytes())),
    "vector of zeros": ({"malformed_vectors": 1}, _vector((_UNIT * 0).tobytes())),
    "narrow vector": ({"malformed_vectors": 1}, _vector(np.full(4, 0.5, "<f2").tobytes(), 4)),
    "other model": ({"other_model_vectors": 1}, [f"UPDATE vectors SET model = 'older' WHERE {TYRES}"]),
    "orphans": (
        {f"orphaned_{name}": 1 for name in ("vectors", "entries", "cues", "mentions", "aliases")}
        | {"orphaned_claims": 2, "orphaned_history": 2, "stalled_lanes": 1},
        [
            f"INSERT INTO vectors SELECT space_id, 900, revision, model, width, data FROM vectors WHERE {TYRES}",
            "INSERT INTO entries VALUES (1, 900, 1, 2, '', '', '', '')",
            "INSERT INTO cues VALUES (1, 'cue', 900)",
            "INSERT INTO mentions VALUES (1, 'name', 1, 900, 'person', NULL, NULL)",
            "INSERT INTO aliases VALUES (1, 'alias', 'name', 900)",
            "INSERT INTO claims VALUES (1, 901, 900, NULL, '{}'), (1, 902, 1, 900, '{}')",
            f"{_HISTORY} (1, 903, 900, NULL, 0, 'added', '', 'x'), (1, 904, 1, 900, 0, 'added', '', 'x')",
        ],
    ),
    "orphan of no space": ({"orphaned_cues": 1}, ["INSERT INTO cues VALUES (77, 'cue', 1)"]),
    "lost claim": ({"unfounded_facts": 1}, [f"DELETE FROM claims WHERE space_id = 1 AND fact_key = {_SESAME}"]),
    "lost wake-up": (
        {"stalled_lanes": 1, "stalled_jobs": 1},
        [_JOB_OPEN, "UPDATE lanes SET done_key = 0 WHERE space_id = 1 AND lane = 'distil'"],
    ),
    "job left open": ({"stalled_jobs": 1}, [_JOB_OPEN]),
    "overdue lane": ({"stalled_lanes": 1}, ["UPDATE lanes SET due_at = 1 WHERE space_id = 1 AND lane = 'distil'"]),
    "endless lease": (
        {"stalled_lanes": 1},
        [f"UPDATE lanes SET due_at = 1, lease_token = 'x', lease_until = {2**62} {_INDEX_LANE}"],
    ),
}


def damage(database, *statements):
    with database.write() as connection:
        for statement in statements:
            sql, values = (statement, {}) if isinstance(statement, str) else statement
            assert connection.execute(text(sql), values).rowcount, sql


def everything(memory, user_id="ana"):
    return [item.model_dump() for item in memory.memories(user_id=user_id, status="all")]


def by_meaning(memory, user_id="ana"):
    found = memory.recall("car wheels", user_id=user_id, layers=["turn"], limit=1)
    return [hit.text for hit in found.hits], found.degraded


FOUND_BY_MEANING = ([TALK[3]["content"]], [])
