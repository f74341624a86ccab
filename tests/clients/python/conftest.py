"""Fixtures for what must work on an embedded store and on a URL."""

import pytest

from stratamem import Admin, Memory
from tests.support.servers import ServerProcess

BARE = {"embedding": {"enabled": False}, "pipeline": {"workers": 0}}


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("server"), STRATAMEM_EMBEDDING__ENABLED="false") as served:
        yield served


@pytest.fixture(params=["embedded", "url"])
def either(request):
    if request.param == "embedded":
        opened = Memory(settings=BARE)
    else:
        served = request.getfixturevalue("server")
        with Admin(served.folder) as admin:
            opened = Memory.connect(served.url, admin.create_key(request.node.name).secret)
    with opened:
        yield opened


@pytest.fixture
def memory():
    with Memory(settings=BARE) as opened:
        yield opened
