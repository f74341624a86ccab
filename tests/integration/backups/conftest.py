import pytest

from tests.support.stores import Site


@pytest.fixture
def site(tmp_path, scripted_reader):
    with Site(tmp_path) as opened:
        yield opened
