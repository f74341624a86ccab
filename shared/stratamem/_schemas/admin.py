"""What the admin calls take and give: keys, tenants and the audit log."""

from datetime import datetime
from typing import Any, Literal, Protocol, Self

from pydantic import BaseModel, Field, model_validator

from stratamem._schemas.fields import Days, LastMoment, Layer, Name
from stratamem._schemas.requests import Cursor, Request
from stratamem._schemas.results import Forgotten, LlmUsage

_MOST = 10**9

KeyAccess = Literal["read", "write", "admin", "operator"]


class TenantRequest(Request):
    """Names a tenant."""

    tenant: Name


class TenantsRequest(Request):
    """One page of the tenants, in the order of their names."""

    cursor: Name | None = None
    limit: int = Field(100, ge=1, le=1000)


class TenantLimits(BaseModel, frozen=True, extra="forbid"):
    """A tenant's own limits. Where it has none, the settings of the same names hold."""

    requests_per_second: int | None = Field(None, ge=1, le=_MOST)
    backlog_turns: int | None = Field(None, ge=1, le=_MOST)
    space_memories: int | None = Field(None, ge=1, le=_MOST)
    llm_tokens_per_month: int | None = Field(None, ge=0, le=10**15)


class TenantRetention(BaseModel, frozen=True, extra="forbid"):
    """A tenant's own retention times. Where it has none, the settings of the same names hold."""

    turn_days: Days | None = None
    fact_days: Days | None = None
    scene_days: Days | None = None
    persona_days: Days | None = None
    keep_facts: bool | None = None
    audit_days: Days | None = None


class SetTenantRequest(TenantRequest):
    """Creates the tenant if it must. A value that is left out stays as it is, and null goes back to the setting."""

    limits: TenantLimits | None = None
    retention: TenantRetention | None = None


class CreateKeyRequest(Request):
    """A new key."""

    tenant: Name | None = Field(None, description="A tenant's admin may leave it out. An operator's key has none.")
    access: KeyAccess = "write"
    name: Name | None = Field(None, description="A label for people.")
    user_id: Name | None = Field(None, description="The only user whose space it opens, beside its teams'.")
    teams: list[Name] = Field([], max_length=256, description="More spaces that a key with a `user_id` opens.")
    read_teams: list[Name] = Field([], max_length=256, description="More spaces that it may read, and not change.")
    expires_at: LastMoment | None = None

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.tenant is not None and self.access == "operator":
            raise ValueError("tenant: an operator's key belongs to no tenant; the access admin makes a tenant's")
        if self.user_id is not None and self.access in ("admin", "operator"):
            raise ValueError("user_id: an admin's or an operator's key cannot be bound to a user")
        if self.user_id is None and (self.teams or self.read_teams):
            field = "teams" if self.teams else "read_teams"
            raise ValueError(f"{field}: need a user_id; a key without one opens every space of its tenant")
        if {self.user_id, *self.teams}.intersection(self.read_teams):
            raise ValueError("read_teams: must name neither the key's user nor one of its teams")
        return self


class KeysRequest(Request):
    """One page of keys, in the order of their ids."""

    tenant: Name | None = Field(None, description="Without it, every key that the caller may see.")
    cursor: Name | None = None
    limit: int = Field(100, ge=1, le=1000)


class KeyRequest(Request):
    """Names a key by its id."""

    id: Name


class RotateKeyRequest(Request):
    """How a key is replaced."""

    grace_seconds: float = Field(0, ge=0, le=30 * 86_400, description="How long the old key goes on working.")


class AuditRequest(Request):
    """One page of a tenant's audit log, newest first."""

    tenant: Name | None = Field(None, description="Without it, the caller's own. The operators' holds their keys.")
    user_id: Name | None = Field(None, description="Only this user's space, even after it was erased.")
    cursor: Cursor | None = None
    limit: int = Field(100, ge=1, le=1000)


class Key(BaseModel, frozen=True):
    """An API key. Only its hash is stored."""

    id: str = Field(description="The key's first 12 characters.")
    secret: str | None = Field(None, repr=False, description="The key itself, given once: when it is made.")
    tenant: str | None
    access: KeyAccess
    name: str | None = None
    user_id: str | None = None
    teams: list[str] = []
    read_teams: list[str] = []
    status: Literal["active", "expired", "revoked"]
    created_at: datetime
    expires_at: datetime | None = None
    revoked_at: datetime | None = None


class KeyPage(BaseModel, frozen=True):
    """One page of keys."""

    items: list[Key]
    next_cursor: str | None = None


class TenantReport(BaseModel, frozen=True):
    """What a tenant stores and spends, with the limits and retention times that hold for it."""

    name: str
    users: int
    memories: dict[Layer, int]
    backlog_turns: int
    llm_usage: LlmUsage
    llm_usage_this_month: LlmUsage
    limits: dict[str, int | None]
    retention: dict[str, bool | float | None]


class TenantPage(BaseModel, frozen=True):
    """One page of the tenants' names."""

    items: list[str]
    next_cursor: str | None = None


class AuditEntry(BaseModel, frozen=True):
    """Who changed or erased what."""

    id: str
    at: datetime
    actor: str = Field(description="A key's id, `local` for a caller that opened the store itself, or `retention`.")
    action: str
    user_id: str | None = Field(None, description="Null once that user has been erased.")
    target: str | None = Field(None, description="The id of a memory, a session, a job or a key.")
    details: dict[str, Any] = Field({}, description="Counts, and the names of changed fields.")


class AuditPage(BaseModel, frozen=True):
    """One page of an audit log."""

    items: list[AuditEntry]
    next_cursor: str | None = None


class AdminBackend(Protocol):
    """The admin calls, on the engine in this process or on a server."""

    def create_key(self, request: CreateKeyRequest) -> Key: ...

    def keys(self, request: KeysRequest) -> KeyPage: ...

    def rotate_key(self, key: KeyRequest, request: RotateKeyRequest) -> Key: ...

    def revoke_key(self, key: KeyRequest) -> Key: ...

    def tenants(self, request: TenantsRequest) -> TenantPage: ...

    def tenant(self, request: TenantRequest) -> TenantReport: ...

    def set_tenant(self, request: SetTenantRequest) -> TenantReport: ...

    def delete_tenant(self, request: TenantRequest) -> Forgotten: ...

    def audit(self, request: AuditRequest) -> AuditPage: ...
