"""Field types shared by the requests, with their limits."""

import json
import math
import re
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from stratamem._schemas.errors import InvalidInputError

MAX_NAME_CHARS = 256
MAX_TEXT_CHARS = 1_000_000
MAX_QUERY_CHARS = 100_000
MAX_MESSAGES = 10_000
MAX_TAGS = 64
MAX_INSTRUCTIONS_CHARS = 4000
MAX_METADATA_BYTES = 32_768
MAX_METADATA_DEPTH = 16
NOTE_ID_PATTERN = r"^[A-Za-z0-9_][A-Za-z0-9_.:@-]{0,127}$"

Layer = Literal["turn", "fact", "scene", "persona"]
FactKind = Literal["statement", "preference", "constraint", "decision", "event", "task", "finding", "note"]
Role = Literal["user", "assistant", "system", "developer", "tool"]
Status = Literal["active", "superseded"]
JobStatus = Literal["queued", "running", "done", "failed"]
ENDED: tuple[JobStatus, ...] = ("done", "failed")
Access = Literal["read", "write", "admin"]
Strategy = Literal["keyword", "embedding", "hybrid"]

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NOT_IN_A_NAME = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_BARE_NUMBER = re.compile(r"[-+]?[\d.]+")

ModelT = TypeVar("ModelT", bound=BaseModel)


def storable(text: str) -> str:
    """Replace what no database holds, a NUL or a lone surrogate, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def _text(value: object) -> object:
    return storable(value) if isinstance(value, str) else value


def _name(value: object) -> object:
    # A name is refused rather than cleaned: cleaning would fold two names into one.
    if isinstance(value, str) and _NOT_IN_A_NAME.search(value):
        raise ValueError("must not contain a control character or a lone surrogate")
    return value


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("must not be blank")
    return value


def _moment_input(value: object) -> object:
    if isinstance(value, str) and _BARE_NUMBER.fullmatch(value) and len(value) < 9:
        # Pydantic would read "2024" as seconds since 1970.
        raise ValueError("must be an ISO 8601 date or time, such as 2025-03-12T09:00-08:00")
    return value


def _moment(value: datetime) -> datetime:
    if not 1000 <= value.year <= 9000:
        raise ValueError("must be between the years 1000 and 9000")
    return value if value.utcoffset() is not None else value.replace(tzinfo=UTC)


def _end_of_day(value: object) -> object:
    if isinstance(value, str) and _DAY.fullmatch(value):
        value = date.fromisoformat(value)
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time.max, UTC)
    return value


def _plain_json(value: object, depth: int) -> object:
    if depth > MAX_METADATA_DEPTH:
        raise ValueError(f"must not nest deeper than {MAX_METADATA_DEPTH} levels")
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise ValueError("must have only strings as keys")
        return {storable(key): _plain_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain_json(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("must not contain NaN or an infinity")
    if value is None or isinstance(value, int | float):
        return value
    raise ValueError(f"must contain only JSON values, not {type(value).__name__}")


def _metadata(value: object) -> object:
    value = _plain_json(value, 0)
    if len(json.dumps(value, ensure_ascii=False).encode()) > MAX_METADATA_BYTES:
        raise ValueError(f"must be at most {MAX_METADATA_BYTES} bytes as JSON")
    return value


Name = Annotated[
    str, Field(min_length=1, max_length=MAX_NAME_CHARS), BeforeValidator(_name), AfterValidator(_not_blank)
]
NoteId = Annotated[str, Field(pattern=NOTE_ID_PATTERN)]
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS), BeforeValidator(_text)]
Body = Annotated[Text, AfterValidator(_not_blank)]
Summary = Annotated[str, Field(max_length=1000), BeforeValidator(_text), AfterValidator(_not_blank)]
Instructions = Annotated[str, Field(max_length=MAX_INSTRUCTIONS_CHARS), BeforeValidator(_text)]
Query = Annotated[str, Field(max_length=MAX_QUERY_CHARS), BeforeValidator(_text), AfterValidator(_not_blank)]
Moment = Annotated[datetime, BeforeValidator(_moment_input), AfterValidator(_moment)]
LastMoment = Annotated[Moment, BeforeValidator(_end_of_day)]
Days = Annotated[float, Field(gt=0, le=365_000)]
Tags = Annotated[list[Name], Field(max_length=MAX_TAGS)]
Metadata = Annotated[dict[str, Any], BeforeValidator(_metadata)]


def describe(errors: list[Any]) -> str:
    """Turn pydantic's error list into one line that names each field and its cause, and repeats no input."""
    causes = []
    for error in errors[:3]:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
        cause = "is not a known field" if error["type"] == "extra_forbidden" else error["msg"]
        cause = cause.removeprefix("Value error, ")
        causes.append(f"{field[:120]}: {cause}" if field else cause)
    more = f" (and {len(errors) - 3} more)" if len(errors) > 3 else ""
    return " ".join(storable("; ".join(causes) + more).split())


def parse(model: type[ModelT], values: object) -> ModelT:
    """Validate `values` as `model`, raising the product's own error."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InvalidInputError(describe(error.errors())) from None
    except RecursionError:
        raise InvalidInputError("the input is nested too deeply") from None
