"""Settings that are optional in embedded mode, and that a cluster cannot start without."""

from pydantic import SecretStr

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.settings import ClusterSettings


def required(settings: ClusterSettings, name: str) -> str:
    value = getattr(settings, name)
    value = value.get_secret_value() if isinstance(value, SecretStr) else value
    if not value:
        raise InvalidInputError(f"settings: cluster.{name} is required; set STRATAMEM_CLUSTER__{name.upper()}")
    return str(value)
