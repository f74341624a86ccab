"""One model on an OpenAI-compatible server."""

import time
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, SecretStr

from benchmarks.answers.prompts import Prompt
from stratamem._openai.client import BadAnswerError, Server, ServerError
from stratamem._text.tokens import count_tokens

if TYPE_CHECKING:
    from openai import OpenAI

_RETRIES = 2
_LONGEST_WAIT_SECONDS = 120
_REFUSED = (400, 422)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    prompt_tokens: int
    estimated: bool
    """The server did not count the prompt's tokens."""
    cut_off: bool
    seconds: float
    """Of the try that worked, without earlier tries and waits."""


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Model:
    def __init__(self, base_url: str, name: str, api_key: str | None, seconds: float, reply_tokens: int) -> None:
        key = SecretStr(api_key) if api_key else None
        self._server = Server(base_url, key, seconds, _RETRIES, _LONGEST_WAIT_SECONDS)
        self._name = name
        # Reasoning models refuse the first form.
        self._forms = [{"max_tokens": reply_tokens, "temperature": 0}, {"max_completion_tokens": reply_tokens}]

    def ask(self, prompt: Prompt) -> Reply:
        """Raises `ServerError`."""
        for form in self._forms:
            try:
                reply = self._server.call(partial(self._try, prompt, form))
            except ServerError as error:
                if error.status not in _REFUSED:
                    raise
                status = error.status
            else:
                self._forms = [form]
                return reply
        raise ServerError(f"the server answered {status}; the prompt may be too long for the model", status)

    def _try(self, prompt: Prompt, form: dict[str, int], client: "OpenAI") -> Reply:
        completions = client.chat.completions.with_raw_response
        started = time.perf_counter()
        response = completions.create(
            model=self._name,
            messages=[{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.data}],
            extra_body=form,
        )
        seconds = time.perf_counter() - started
        completion = _Completion.model_validate_json(response.http_response.content)
        choice = completion.choices[0]
        content = choice.message.content or ""
        whole = content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in content)
        text = whole.rpartition("</think>")[2].strip()
        cut_off = choice.finish_reason == "length"
        if not text or text.startswith("<think>"):
            raise BadAnswerError(
                "the reply reached --reply-tokens before its answer" if cut_off else "the reply is empty"
            )
        counted = completion.usage.prompt_tokens if completion.usage else None
        return Reply(text, counted or count_tokens(prompt.instructions + prompt.data), not counted, cut_off, seconds)

    def close(self) -> None:
        self._server.close()
