"""What a caller gives beside a request: its tenant, and the key that makes a retry safe."""

import re

from pydantic import BaseModel

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import MAX_NAME_CHARS, Name, parse

# What an HTTP header carries unchanged. The library holds to it too, so a key works over both transports.
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")


class _Caller(BaseModel):
    tenant: Name


def check_tenant(tenant: object) -> str:
    return parse(_Caller, {"tenant": tenant}).tenant


def check_idempotency_key(key: object) -> str | None:
    if key is None or (isinstance(key, str) and len(key) <= MAX_NAME_CHARS and _HEADER_VALUE.fullmatch(key)):
        return key
    raise InvalidInputError(
        f"idempotency_key: must be 1 to {MAX_NAME_CHARS} printable ASCII characters, with no space at either end"
    )
