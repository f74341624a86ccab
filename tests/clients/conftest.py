import uuid

import pytest


@pytest.fixture
def tenant():
    return uuid.uuid4().hex


@pytest.fixture
def key(admin, tenant):
    return admin.create_key(tenant).secret
