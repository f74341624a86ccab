import uuid

import pytest

from stratamem import Admin
from tests.support.servers import ServerProcess


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("node-server"), STRATAMEM_EMBEDDING__ENABLED="false") as served:
        yield served


@pytest.fixture
def key(server):
    """Of a new tenant."""
    with Admin(server.folder) as admin:
        return admin.create_key(uuid.uuid4().hex).secret
