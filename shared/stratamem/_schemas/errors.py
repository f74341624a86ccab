"""The errors that callers can catch. Each one knows its HTTP status, so both transports raise the same type."""

from typing import ClassVar


class StratamemError(Exception):
    """The base of every error that Stratamem raises on purpose."""

    code: ClassVar[str] = "internal"
    status: ClassVar[int] = 500


class InvalidInputError(StratamemError, ValueError):
    """An argument or setting was refused, and nothing was stored. The message names the field and the cause."""

    code = "invalid_input"
    status = 422


class AuthenticationError(StratamemError):
    """The API key is missing, unknown, expired or revoked."""

    code = "unauthenticated"
    status = 401


class ForbiddenError(StratamemError):
    """The API key is good, but not for this call or this space."""

    code = "forbidden"
    status = 403


class NotFoundError(StratamemError, LookupError):
    """The named space has no such memory or job."""

    code = "not_found"
    status = 404


class ConflictError(StratamemError):
    """An id or idempotency key was used before, with other content."""

    code = "conflict"
    status = 409


class TooLargeError(InvalidInputError):
    """The request body is over the server's limit, or the space is full."""

    code = "too_large"
    status = 413


class JobFailedError(StratamemError):
    """The turns are stored and can be recalled, but the job that distils them failed."""

    code = "job_failed"


class UnavailableError(StratamemError):
    """The store or the server cannot be reached or written just now. The call is safe to retry."""

    code = "unavailable"
    status = 503


class RateLimitedError(UnavailableError):
    """The tenant is past its request rate or its backlog. Nothing was done: try again in `retry_after` seconds."""

    code = "rate_limited"
    status = 429

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class IncompatibleDataError(StratamemError):
    """The data was written by a newer Stratamem, or is not Stratamem's."""

    code = "incompatible_data"
    status = 422
