"""`Memory` and `Admin` for async code."""

from collections.abc import Callable
from typing import Self

from stratamem._client.admin import Admin
from stratamem._client.async_wrapper import AsyncWrapper, awaited, iterated
from stratamem._client.calls import DEFAULT_TIMEOUT
from stratamem._client.lazy_backend import PathLike, SettingsLike, embedded_admin_link, embedded_link
from stratamem._client.memory import Memory
from stratamem._schemas.requests import DEFAULT_TENANT


class AsyncMemory(AsyncWrapper):
    """`Memory` with awaited methods, for asyncio and Trio. The store opens at `async with`, or at the first call.

    A cancelled call returns at once, and may still take effect.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        tenant: str = DEFAULT_TENANT,
        settings: SettingsLike | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> None:
        self._attach(Memory._over(embedded_link(path, tenant, settings, count_tokens)))

    @classmethod
    def connect(cls, url: str, api_key: str, *, timeout: float = DEFAULT_TIMEOUT) -> Self:
        """Use the server at `url`, as the key's tenant. `timeout` is in seconds, for each attempt of a call."""
        return cls.__new__(cls)._attach(Memory.connect(url, api_key, timeout=timeout))

    add = awaited(Memory.add)
    commit = awaited(Memory.commit, waits=True)
    session = awaited(Memory.session)
    job = awaited(Memory.job)
    failed_jobs = iterated(Memory.failed_jobs)
    jobs = iterated(Memory.jobs)
    retry = awaited(Memory.retry)
    used = awaited(Memory.used)
    recall = awaited(Memory.recall)
    recall_stream = iterated(Memory.recall_stream)
    memories = iterated(Memory.memories)
    get = awaited(Memory.get)
    write = awaited(Memory.write)
    update = awaited(Memory.update)
    delete = awaited(Memory.delete)
    persona = awaited(Memory.persona)
    persona_versions = awaited(Memory.persona_versions)
    entities = iterated(Memory.entities)
    graph = awaited(Memory.graph)
    forget = awaited(Memory.forget)
    release = awaited(Memory.release, waits=True)
    users = iterated(Memory.users)
    sessions = iterated(Memory.sessions)
    merge = awaited(Memory.merge)
    reread = awaited(Memory.reread)
    export_space = awaited(Memory.export_space, waits=True)
    import_space = awaited(Memory.import_space, waits=True)
    scope = awaited(Memory.scope)
    tenant = awaited(Memory.tenant)
    update_tenant = awaited(Memory.update_tenant)
    health = awaited(Memory.health)
    metrics = awaited(Memory.metrics)


class AsyncAdmin(AsyncWrapper):
    """`Admin` with awaited methods."""

    def __init__(self, path: PathLike, *, settings: SettingsLike | None = None) -> None:
        self._attach(Admin._over(embedded_admin_link(path, settings)))

    @classmethod
    def connect(cls, url: str, api_key: str, *, timeout: float = DEFAULT_TIMEOUT) -> Self:
        """Use the server at `url`. The key is an operator's, or a tenant's admin key for that tenant alone."""
        return cls.__new__(cls)._attach(Admin.connect(url, api_key, timeout=timeout))

    create_key = awaited(Admin.create_key)
    keys = iterated(Admin.keys)
    rotate_key = awaited(Admin.rotate_key)
    revoke_key = awaited(Admin.revoke_key)
    tenants = iterated(Admin.tenants)
    tenant = awaited(Admin.tenant)
    set_tenant = awaited(Admin.set_tenant)
    delete_tenant = awaited(Admin.delete_tenant)
    audit = iterated(Admin.audit)
