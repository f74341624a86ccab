"""One run's use of the LLM: what it cost, what went wrong, and what of its output was refused."""

import math
from dataclasses import asdict
from typing import Any

from stratamem._jobs.stage import StageContext
from stratamem._llm.chat import Llm, Question, Spent
from stratamem._openai.client import ServerError
from stratamem._schemas.policies import limits_of
from stratamem._store import jobs, tenants
from stratamem._store.spaces import SpaceReader, SpaceWriter

_ABOUT_THE_REQUEST = (400, 413, 422)


class LlmUsageTracker:
    def __init__(
        self, stage_context: StageContext, llm: Llm, space: SpaceReader, stage: str, *, falls_back: bool = True
    ) -> None:
        self.was_refused = False
        """Whether a request failed through what it held, rather than through an outage."""
        self._then = ", so the built-in path took over" if falls_back else ""
        self._stage_context = stage_context
        self._llm = llm
        self._stage = stage
        self._tenant = tenants.of_space(space)
        self._warnings: list[str] = []
        cap = limits_of(stage_context.settings, tenants.settings(space.connection, self._tenant)).llm_tokens_per_month
        self._tokens_left = math.inf
        if cap is not None:
            used = tenants.usage_this_month(space.connection, self._tenant)
            self._tokens_left = cap - used.input_tokens - used.output_tokens

    def ask(self, question: Question) -> dict[str, Any] | None:
        """None if the LLM failed. No transaction may be open."""
        if self._tokens_left <= 0:
            self._warnings.append(f"{self._stage}: this month's LLM tokens are spent{self._then}")
            return None
        spent = Spent()
        setbacks: list[str] = []
        try:
            reply = self._llm.ask(question, spent, setbacks.append)
        except ServerError as error:
            self._warnings.append(f"{self._stage}: the LLM failed{self._then}: {error}")
            self.was_refused = bool(spent.requests) or error.status in _ABOUT_THE_REQUEST
            self._stage_context.metrics.llm_fallbacks.labels(self._stage).inc()
            return None
        finally:
            self._tokens_left -= spent.input_tokens + spent.output_tokens
            # On its own, because tokens are spent whether or not the run gets to commit.
            if spent.requests and not self._stage_context.closed.is_set():
                tenants.add_usage(self._stage_context.store.database, self._tenant, asdict(spent))
        self._warnings += [f"{self._stage}: the LLM was asked again: {cause}" for cause in setbacks]
        return reply

    def refused(self, count: int, what: str) -> None:
        if count:
            self._warnings.append(f"{self._stage}: dropped {count} of the LLM's {what}")
            self._stage_context.metrics.llm_refused.labels(self._stage).inc(count)

    def report(self, space: SpaceWriter, first_key: int = 0, last_key: int | None = None) -> None:
        """Tell the open jobs that hold turns between these keys."""
        for warning in dict.fromkeys(self._warnings):
            jobs.warn(space, warning, first_key, last_key)
