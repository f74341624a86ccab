"""What a caller may do. Every rule of access is here."""

from dataclasses import dataclass

from stratamem._schemas.errors import ForbiddenError
from stratamem._schemas.fields import Access

LOCAL = "local"
NO_TENANT = ""


@dataclass(frozen=True, slots=True)
class Grant:
    """`Grant(tenant)` is a caller that opened the store itself. With `NO_TENANT` it is an operator."""

    tenant: str
    access: Access = "admin"
    actor: str = LOCAL
    """What the audit log calls it: a key's id."""
    user_id: str | None = None
    teams: frozenset[str] = frozenset()
    read_teams: frozenset[str] = frozenset()
    key_digest: str | None = None

    @property
    def all_teams(self) -> frozenset[str]:
        return self.teams | self.read_teams

    @property
    def is_operator(self) -> bool:
        return self.tenant == NO_TENANT and self.access == "admin"

    def need_tenant(self) -> None:
        if self.tenant == NO_TENANT:
            raise ForbiddenError("an operator's key manages tenants and opens no memory; use a key of the tenant")

    def need_space(self, user_id: str, field: str = "user_id") -> None:
        if self.user_id not in (None, user_id) and user_id not in self.all_teams:
            raise ForbiddenError(f"{field}: this key does not open that user's memory")

    def need_own_space(self, user_id: str) -> None:
        if self.user_id not in (None, user_id):
            raise ForbiddenError("everything: a member's key cannot erase a team's whole memory")

    def need_write(self) -> None:
        if self.access == "read":
            raise ForbiddenError("this key is read-only")

    def need_write_in(self, user_id: str) -> None:
        self.need_write()
        if user_id in self.read_teams:
            raise ForbiddenError("user_id: this key may only read that team's memory")

    def need_whole_tenant(self) -> None:
        if self.user_id is not None:
            raise ForbiddenError("this key is bound to one user, and the call needs a key of the whole tenant")

    def need_admin(self) -> None:
        if self.access != "admin":
            raise ForbiddenError("this call needs an admin key")

    def administers(self, tenant: str) -> bool:
        return self.is_operator or (self.access == "admin" and self.tenant == tenant)

    def need_admin_of(self, tenant: str) -> None:
        if not self.administers(tenant):
            raise ForbiddenError("tenant: this key does not manage that tenant")

    def need_operator(self) -> None:
        if not self.is_operator:
            raise ForbiddenError("this call needs an operator's key")
