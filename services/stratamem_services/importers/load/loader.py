"""Where an import goes, and what became of its records."""

from collections import Counter
from dataclasses import dataclass, field

from stratamem import Memory
from stratamem_services.importers.load.retry import RateLimitRetry


@dataclass
class BaseLoader:
    memory: Memory
    user_id: str
    retrying: RateLimitRetry = field(default_factory=RateLimitRetry)
    stored: int = 0
    already_there: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
