import uuid

import pytest

from stratamem import Memory
from tests.support.mirrors import Desk


@pytest.fixture(scope="session")
def plain_memory():
    with Memory(settings={"embedding": {"enabled": False}}) as memory:
        yield memory


@pytest.fixture
def empty_desk(plain_memory, tmp_path):
    return Desk(plain_memory, f"user-{uuid.uuid4().hex}", tmp_path / "mirror")


@pytest.fixture
def desk(empty_desk):
    """Five facts and a note, synced once."""
    empty_desk.tell().write("The gate code is 47x11.", id="gate", tags=["home"])
    assert empty_desk.sync().settled
    return empty_desk
