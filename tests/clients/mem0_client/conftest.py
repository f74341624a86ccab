import pytest

from stratamem import Admin, Memory
from tests.support.mem0 import clients
from tests.support.servers import ServerProcess


@pytest.fixture(scope="session")
def connect(tmp_path_factory):
    with clients(tmp_path_factory.mktemp("mem0-config")) as make:
        yield make


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    environment = {
        "STRATAMEM_CAPTURE__MAX_BODY_BYTES": "500000",
        "STRATAMEM_CAPTURE__EXCLUDE_SESSIONS": '["incognito"]',
    }
    with ServerProcess(tmp_path_factory.mktemp("mem0-server"), **environment) as running:
        yield running


@pytest.fixture(scope="session")
def admin(server):
    with Admin(server.folder) as opened:
        yield opened


@pytest.fixture
def client(connect, server, key):
    return connect(server.url, key)


@pytest.fixture
def memory(server, key):
    """The same tenant, through Stratamem's own API."""
    with Memory.connect(server.url, key) as connected:
        yield connected
