"""Long-term memory for AI agents. What is named here is the public surface; the rest is private."""

from importlib.metadata import version as _version

from stratamem._client.async_memory import AsyncMemory
from stratamem._client.memory import Memory
from stratamem._contract.errors import (
    AuthenticationError,
    ConflictError,
    IncompatibleDataError,
    InvalidInputError,
    JobFailedError,
    NotFoundError,
    StratamemError,
    TooLargeError,
    UnavailableError,
)
from stratamem._contract.messages import Message
from stratamem._contract.results import (
    Added,
    Change,
    Entity,
    Forgotten,
    Graph,
    GraphEntity,
    Health,
    Hit,
    Job,
    LlmUsage,
    MemoryItem,
    Persona,
    PersonaLine,
    Recall,
    RecallEvent,
    Relation,
    Session,
    Source,
    Tenant,
    Triple,
    Used,
)
from stratamem._contract.settings import Settings

__version__ = _version("stratamem")

__all__ = [
    "Added",
    "AsyncMemory",
    "AuthenticationError",
    "Change",
    "ConflictError",
    "Entity",
    "Forgotten",
    "Graph",
    "GraphEntity",
    "Health",
    "Hit",
    "IncompatibleDataError",
    "InvalidInputError",
    "Job",
    "JobFailedError",
    "LlmUsage",
    "Memory",
    "MemoryItem",
    "Message",
    "NotFoundError",
    "Persona",
    "PersonaLine",
    "Recall",
    "RecallEvent",
    "Relation",
    "Session",
    "Settings",
    "Source",
    "StratamemError",
    "Tenant",
    "TooLargeError",
    "Triple",
    "UnavailableError",
    "Used",
    "__version__",
]
