"""One suite for every way of running Stratamem. It uses the public API alone, with the real model."""

import uuid
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from stratamem import Admin, Memory
from tests.support.servers import ServerProcess

IDLE_SECONDS = 0.3
# So that a busy machine degrades no recall.
DEADLINE_SECONDS = 30


@contextmanager
def _library(folder):
    settings = {"pipeline": {"idle_seconds": IDLE_SECONDS}, "recall": {"deadline_seconds": DEADLINE_SECONDS}}
    with Admin(folder) as admin:
        yield SimpleNamespace(
            open=lambda tenant: Memory(folder, tenant=tenant, settings=settings), admin=admin, logs=folder
        )


@contextmanager
def _server(folder):
    environment = {
        "STRATAMEM_PIPELINE__IDLE_SECONDS": str(IDLE_SECONDS),
        "STRATAMEM_REPORT__LOG_LEVEL": "debug",
        "STRATAMEM_RECALL__DEADLINE_SECONDS": str(DEADLINE_SECONDS),
    }
    with ServerProcess(folder, **environment) as server:
        with Admin(server.folder) as local:
            operator = local.create_key(access="operator").secret
        with _remote(server.url, operator, folder) as running:
            yield running


@contextmanager
def _remote(url, operator_key, logs):
    with Admin.connect(url, operator_key) as admin:
        yield SimpleNamespace(
            open=lambda tenant: Memory.connect(url, admin.create_key(tenant).secret), admin=admin, url=url, logs=logs
        )


_MODES = {"library": _library, "server": _server}


@pytest.fixture(scope="session", params=["library", "server", "cluster"])
def deployment(request, tmp_path_factory):
    """`open(tenant)` gives a `Memory`, and `admin` is an operator. No file under `logs` may hold forgotten text."""
    if request.param == "cluster":
        cluster = request.getfixturevalue("cluster")
        with _remote(cluster.url, cluster.create_key(None), cluster.logs) as running:
            yield running
    else:
        with _MODES[request.param](tmp_path_factory.mktemp(request.param)) as running:
            yield running


@pytest.fixture
def open_tenant(deployment):
    """Opens tenants by name. The names of one test share a prefix that no other test has."""
    prefix = uuid.uuid4().hex[:8]
    with ExitStack() as stack:
        yield lambda name="main": stack.enter_context(deployment.open(f"{prefix}{name}"))


@pytest.fixture
def memory(open_tenant):
    return open_tenant()


@pytest.fixture
def admin(deployment):
    return deployment.admin
