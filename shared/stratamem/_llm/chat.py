"""Asks the model for one JSON object, and reads it out of whatever comes back."""

import json
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import json_repair
from pydantic import BaseModel, Field, ValidationError

from stratamem._openai.client import BadAnswerError, Server, ServerError, ServerTimeoutError
from stratamem._schemas.settings import LlmSettings
from stratamem._text.tokens import count_tokens

if TYPE_CHECKING:
    from openai import OpenAI

ItemT = TypeVar("ItemT", bound=BaseModel)

_MAX_REPLY_BYTES = 2_000_000
# A repair takes more than linear time.
_MAX_JSON_CHARS = 200_000
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_OBJECT_START = re.compile(r'\{\s{0,40}"')
_REFUSED = (400, 422)
# Servers differ in which fields they accept: the limit's name, and how JSON is asked for.
# A schema is paid for in every request, so it is sent only where it turns out to be needed.
_DIALECTS = [
    (limit, form) for form in ("json_object", "json_schema", None) for limit in ("max_tokens", "max_completion_tokens")
]
# A server that hangs would cost every waiting run all its timeouts, so after a few it is left alone for a while.
_TIMEOUTS_IN_A_ROW = 2
_PAUSE_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Question:
    """What people said goes only in `data`, which is sent as JSON, so none of it can pass for an instruction."""

    instructions: str
    data: Mapping[str, Any]
    schema: Mapping[str, Any]
    """The reply's JSON Schema. A reply must at least have a list under its first required key."""


@dataclass(slots=True)
class Spent:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, le=10**9)
    completion_tokens: int | None = Field(None, ge=0, le=10**9)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        content = self.choices[0].message.content or ""
        return content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in content)


class Llm:
    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._server = Server(
            str(settings.base_url),
            settings.api_key,
            settings.timeout_seconds,
            settings.retries,
            settings.max_wait_seconds,
        )
        self._dialect: tuple[str, str | None] = _DIALECTS[0]
        self._timeouts = 0
        self._paused_until = 0.0

    @property
    def longest_seconds(self) -> float:
        """How long `ask` can take."""
        settings = self._settings
        return (settings.retries + 1) * (2 * settings.timeout_seconds + settings.max_wait_seconds)

    def ask(self, question: Question, spent: Spent, setback: Callable[[str], None]) -> dict[str, Any]:
        """Raises `ServerError`. `setback` hears of each failed try that is followed by another."""
        if time.monotonic() < self._paused_until:
            raise ServerError("the server keeps timing out, so it is left alone for a minute")
        try:
            reply = self._in_any_dialect(question, spent, setback)
        except ServerTimeoutError:
            self._timeouts += 1
            if self._timeouts >= _TIMEOUTS_IN_A_ROW:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
            raise
        self._timeouts = 0
        return reply

    def _in_any_dialect(self, question: Question, spent: Spent, setback: Callable[[str], None]) -> dict[str, Any]:
        for dialect in dict.fromkeys([self._dialect, *_DIALECTS]):
            try:
                reply = self._server.call(partial(self._try, question, dialect, spent), setback)
            except ServerError as error:
                if error.status not in _REFUSED:
                    raise
                refusal = error
            else:
                self._dialect = dialect
                return reply
        raise refusal

    def _try(
        self, question: Question, dialect: tuple[str, str | None], spent: Spent, client: "OpenAI"
    ) -> dict[str, Any]:
        limit, form = dialect
        data = json.dumps(question.data, ensure_ascii=False, separators=(",", ":"))
        # Some servers would read `<|im_start|>` as a control token. The escape means the same in JSON.
        data = data.replace("<|", "<\\u007c")
        fields: dict[str, Any] = {limit: self._settings.max_reply_tokens}
        if form:
            schema = {"json_schema": {"name": "reply", "schema": question.schema}} if form == "json_schema" else {}
            fields["response_format"] = {"type": form, **schema}
        deadline = time.monotonic() + self._settings.timeout_seconds
        with client.chat.completions.with_streaming_response.create(
            model=str(self._settings.model),
            messages=[{"role": "system", "content": question.instructions}, {"role": "user", "content": data}],
            extra_body={**fields, **self._settings.options},
        ) as response:
            completion = _Completion.model_validate_json(_whole(response.iter_bytes(), deadline))
        usage = completion.usage or _Usage()
        spent.requests += 1
        spent.input_tokens += usage.prompt_tokens or count_tokens(question.instructions + data)
        spent.output_tokens += usage.completion_tokens or count_tokens(completion.text)
        if (reply := read_object(completion.text, question.schema)) is not None:
            return reply
        if completion.choices[0].finish_reason == "length":
            raise BadAnswerError("the reply was cut off at llm.max_reply_tokens")
        if not completion.text.strip():
            raise BadAnswerError("the reply is empty")
        if form == "json_object":
            self._dialect = (limit, "json_schema")
        raise BadAnswerError("the reply is not the JSON asked for")

    def close(self) -> None:
        self._server.close()


def open_llm(settings: LlmSettings) -> AbstractContextManager[Llm | None]:
    return closing(Llm(settings)) if settings.base_url else nullcontext()


def _whole(chunks: Iterator[bytes], deadline: float) -> bytes:
    """The client's timeout is for each read, which a server that drips its answer would never reach."""
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(body) > _MAX_REPLY_BYTES:
            raise BadAnswerError("the reply is too large")
    return bytes(body)


def read_object(text: str, schema: Mapping[str, Any]) -> dict[str, Any] | None:
    """The reply inside prose, a code fence or a `<think>` block. What follows the thinking beats a draft in it."""
    key = schema["required"][0]
    thinking, _, answer = text.rpartition("</think>")
    if answer.lstrip().startswith("<think>"):
        return None  # cut off while it was still thinking
    for part in (answer, "" if _OBJECT_START.search(answer) else thinking):
        found = [value for value in _objects(part) if isinstance(value.get(key), list)]
        if found:
            return found[-1]
    return None


def _objects(text: str) -> list[dict[str, Any]]:
    text = text[start.start() :] if (start := _OBJECT_START.search(text)) else ""
    structure = _STRING.sub("", text)
    # A repair would close what was cut off, and so make "allergic to nuts but not" a fact.
    if structure.count("{") != structure.count("}") or len(text) > _MAX_JSON_CHARS:
        return []
    try:
        found = json_repair.loads(text)
    except (ValueError, RecursionError):
        return []
    return [value for value in (found if isinstance(found, list) else [found]) if isinstance(value, dict)]


def valid_items(model: type[ItemT], items: list[Any]) -> list[ItemT]:
    """One malformed item does not cost the others."""
    valid = []
    for item in items:
        with suppress(ValidationError):
            valid.append(model.model_validate(item))
    return valid
