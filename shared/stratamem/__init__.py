"""Long-term memory for AI agents. What is named here is the public surface; the rest is private."""

from importlib.metadata import version as _version

from stratamem._agents.adapter import Adapter, Conversation
from stratamem._client.admin import Admin
from stratamem._client.async_memory import AsyncAdmin, AsyncMemory
from stratamem._client.memory import Memory
from stratamem._schemas.admin import AuditEntry, Key, TenantReport
from stratamem._schemas.errors import (
    AuthenticationError,
    ConflictError,
    ForbiddenError,
    IncompatibleDataError,
    InvalidInputError,
    JobFailedError,
    NotFoundError,
    RateLimitedError,
    StratamemError,
    TooLargeError,
    UnavailableError,
)
from stratamem._schemas.messages import Message
from stratamem._schemas.results import (
    Added,
    Change,
    Entity,
    Forgotten,
    Graph,
    GraphEntity,
    Health,
    Hit,
    Imported,
    Job,
    LlmUsage,
    MemoryItem,
    Persona,
    PersonaLine,
    Recall,
    RecallEvent,
    Relation,
    Scope,
    Session,
    SessionInfo,
    Source,
    Tenant,
    Triple,
    Used,
    User,
)
from stratamem._schemas.settings import Settings

__version__ = _version("stratamem")

__all__ = [
    "Adapter",
    "Added",
    "Admin",
    "AsyncAdmin",
    "AsyncMemory",
    "AuditEntry",
    "AuthenticationError",
    "Change",
    "ConflictError",
    "Conversation",
    "Entity",
    "ForbiddenError",
    "Forgotten",
    "Graph",
    "GraphEntity",
    "Health",
    "Hit",
    "Imported",
    "IncompatibleDataError",
    "InvalidInputError",
    "Job",
    "JobFailedError",
    "Key",
    "LlmUsage",
    "Memory",
    "MemoryItem",
    "Message",
    "NotFoundError",
    "Persona",
    "PersonaLine",
    "RateLimitedError",
    "Recall",
    "RecallEvent",
    "Relation",
    "Scope",
    "Session",
    "SessionInfo",
    "Settings",
    "Source",
    "StratamemError",
    "Tenant",
    "TenantReport",
    "TooLargeError",
    "Triple",
    "UnavailableError",
    "Used",
    "User",
    "__version__",
]
