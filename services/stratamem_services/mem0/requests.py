"""What Mem0's client may send. An option that is not here is refused by name."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from stratamem._schemas.fields import MAX_MESSAGES, Body, LastMoment, Metadata, Moment, Query
from stratamem._schemas.messages import Message
from stratamem._schemas.requests import Request
from stratamem._schemas.statements import Selection
from stratamem_services.mem0.filters import IDS, from_query, select, shown

_Shown = Literal[
    "id",
    "memory",
    "user_id",
    "agent_id",
    "run_id",
    "app_id",
    "metadata",
    "categories",
    "created_at",
    "updated_at",
    "expiration_date",
    "replaced_by",
    "score",
]


def _only(value: object) -> BeforeValidator:
    """For an option that can ask only for what is done anyway."""

    def check(given: object) -> object:
        if given != value:
            raise ValueError(f"is supported only as {value}")
        return given

    return BeforeValidator(check)


class Call(Request):
    @model_validator(mode="before")
    @classmethod
    def _supported(cls, raw: Any) -> Any:
        if isinstance(raw, Mapping) and (unknown := [shown(name) for name in raw if name not in cls.model_fields]):
            raise ValueError(f"{', '.join(unknown[:5])}: not supported by Stratamem")
        return raw


class _Scoped(Call):
    """The ids stand at the top or in `filters`, and `select` checks them in both places."""

    user_id: Any = None
    agent_id: Any = None
    run_id: Any = None
    app_id: Any = None
    filters: Metadata = Field(default_factory=dict)

    def _filters(self) -> list[dict[str, Any]]:
        return [self.filters, {name: getattr(self, name) for name in IDS if name in self.model_fields_set}]

    def selection(self) -> Selection:
        return select(*self._filters(), only_ids=True)


class _Versioned(_Scoped):
    version: Annotated[str, _only("v2")] = "v2"
    output_format: Annotated[str, _only("v1.1")] = "v1.1"


class Add(_Versioned):
    messages: list[Message] = Field(min_length=1, max_length=MAX_MESSAGES)
    metadata: Metadata = Field(default_factory=dict)
    infer: bool = True
    async_mode: bool = False
    timestamp: Moment | None = None
    expiration_date: LastMoment | None = None


class _Reading(_Versioned):
    metadata: Metadata = Field(default_factory=dict)
    fields: Annotated[list[_Shown], Field(min_length=1)] | None = None
    latest_only: Annotated[bool, _only(True)] = True
    show_expired: Annotated[bool, _only(False)] = False

    def _filters(self) -> list[dict[str, Any]]:
        return [*super()._filters(), {"metadata": self.metadata} if self.metadata else {}]

    def selection(self) -> Selection:
        return select(*self._filters())


class Search(_Reading):
    query: Query
    top_k: int = Field(10, ge=1, le=1000)
    threshold: float = Field(0, ge=0, le=1)
    reference_date: Moment | None = None
    keyword_search: bool = True
    rerank: Annotated[bool, _only(False)] = False


class GetAll(_Reading):
    start_date: Moment | None = None
    end_date: LastMoment | None = None

    def _filters(self) -> list[dict[str, Any]]:
        period = {bound: at for bound, at in (("gte", self.start_date), ("lte", self.end_date)) if at}
        return [*super()._filters(), {"created_at": period} if period else {}]


class Paging(Call):
    page: int = Field(1, ge=1, le=10**9)
    page_size: int = Field(100, ge=1, le=1000)


class Update(Call):
    text: Body | None = None
    metadata: Metadata | None = None
    expiration_date: LastMoment | None = None

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, raw: Any) -> Any:
        """Not here: a null `expiration_date` takes the expiry away."""
        return raw

    def changes(self) -> dict[str, Any]:
        """As `UpdateRequest` names them."""
        changes = {name: value for name in ("text", "metadata") if (value := getattr(self, name)) is not None}
        if "expiration_date" in self.model_fields_set:
            changes["expires_at"] = self.expiration_date or "never"
        return changes


class Delete(Call):
    delete_linked: bool = False


class DeleteAll(_Scoped):
    _read_filters = field_validator("filters", mode="before")(from_query)
