"""What the methods of `Memory` and `Admin` share: checking arguments into requests, and following pages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, Protocol, Self, TypeVar

from stratamem._client.lazy_backend import LazyBackend
from stratamem._schemas.fields import ModelT, parse

DEFAULT_TIMEOUT = 60.0

BackendT = TypeVar("BackendT")
ItemT_co = TypeVar("ItemT_co", covariant=True)


class _Page(Protocol[ItemT_co]):
    @property
    def items(self) -> Sequence[ItemT_co]: ...

    @property
    def next_cursor(self) -> str | None: ...


class Client(Generic[BackendT]):
    _link: LazyBackend[BackendT]

    @classmethod
    def _over(cls, link: LazyBackend[BackendT]) -> Self:
        client = cls.__new__(cls)
        client._link = link
        return client

    def close(self) -> None:
        """Release the store or the connections. Unfinished jobs go on when the folder is next opened."""
        self._link.close()

    def __enter__(self) -> Self:
        self._link.check_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _listing(self, fetch: Callable[[BackendT, ModelT], _Page[ItemT_co]], request: ModelT) -> Iterator[ItemT_co]:
        """Checks now, and fetches each page only when it is needed."""
        self._link.check_open()

        def items(request: ModelT) -> Iterator[ItemT_co]:
            while True:
                yield from (page := fetch(self._link.backend(), request)).items
                if page.next_cursor is None:
                    return
                request = request.model_copy(update={"cursor": page.next_cursor})

        return items(request)


def request_of(model: type[ModelT], arguments: Mapping[str, Any]) -> ModelT:
    """A method's arguments have its request's field names, so they are not listed a second time."""
    return parse(model, {name: value for name, value in arguments.items() if name in model.model_fields})
