import pytest

from stratamem import Memory


@pytest.fixture(scope="package")
def memory():
    with Memory(settings={"embedding": {"enabled": False}, "pipeline": {"close_seconds": 0}}) as opened:
        yield opened
