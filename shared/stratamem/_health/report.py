"""What a check found. It holds names of tenants and users, and counts, but nothing that was remembered."""

from collections import Counter
from dataclasses import asdict, dataclass, field

from stratamem._health.repair_queries import DEPENDENT_TABLES, SpaceInfo

Faults = Counter[str]
"""Counts, by the names in `KINDS`."""

KINDS = {
    "damaged_file": "problems that SQLite finds in its own file",
    "missing_vectors": "memories without vectors",
    "malformed_vectors": "memories whose vectors cannot be used",
    "other_model_vectors": "memories with another model's vectors",
    **{f"orphaned_{table.name}": f"rows of `{table.name}` that hang on no memory" for table in DEPENDENT_TABLES},
    "unfounded_facts": "facts without a standing source",
    "stale_wordings": "facts with the words of a forgotten turn",
    "stalled_lanes": "lanes whose work is not moving",
    "stalled_jobs": "jobs that nothing is bringing to an end",
    "stale_files": "mirrored files that are missing, out of date or left over",
    "broken_files": "mirrored files that cannot be synced as they are",
    "conflicting_files": "mirrored files that changed while their memory did too",
    "erased_folders": "folders of an erased user",
    "unusable_folders": "folders that cannot be read, or that mirror another store",
    "unreachable_search": "search servers that do not answer",
    "missing_search_index": "search indexes that this release needs, and that do not serve",
    "wrong_checkpoint": "spaces whose checkpoint in the search index disagrees with SQL",
    "missing_documents": "memories that the search index lacks",
    "stale_documents": "documents in the search index that differ from their memory",
    "left_over_documents": "documents in the search index that have no memory",
    "missing_entries": "memories without an entry",
    "stale_entries": "entries that differ from their memory",
    "unreachable_shards": "shards that do not answer",
    "wrong_in_shards": "memories that a shard lacks, has left over, or holds other vectors for",
}
_MAX_FINDINGS = 1000


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    found: int
    left: int
    tenant: str | None = None
    user_id: str | None = None
    space: int | None = None
    """The number that logs name the space by. None for a fault of the whole store."""


@dataclass(slots=True)
class Report:
    spaces: int = 0
    found: Faults = field(default_factory=Counter)
    left: Faults = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    unlisted: int = 0
    """Findings past the cap. They are in `found` and `left` all the same."""
    notes: list[str] = field(default_factory=list)

    def add(self, space: SpaceInfo | None, found: Faults, left: Faults) -> None:
        # A repair may bring to light what another fault hid.
        found = found | left
        self.found += found
        self.left += left
        place = (space.tenant, space.user_id, space.id) if space else (None, None, None)
        findings = [Finding(kind, count, left[kind], *place) for kind, count in found.items()]
        room = _MAX_FINDINGS - len(self.findings)
        self.findings += findings[:room]
        self.unlisted += len(findings[room:])

    def as_dict(self) -> dict[str, object]:
        return {
            "healthy": not self.left,
            "spaces": self.spaces,
            "found": dict(self.found),
            "left": dict(self.left),
            "findings": [asdict(finding) for finding in self.findings],
            "unlisted": self.unlisted,
            "notes": self.notes,
        }
