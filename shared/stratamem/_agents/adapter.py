"""Memory around a model call, and one conversation as an object."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from stratamem._agents.fail_open import FailOpen, logger
from stratamem._agents.prompts import latest_words, readable, replies_in, why_unreadable, with_context
from stratamem._client.memory import Memory
from stratamem._schemas.errors import ConflictError, InvalidInputError, NotFoundError
from stratamem._schemas.fields import MAX_MESSAGES, MAX_QUERY_CHARS, parse
from stratamem._schemas.messages import Message
from stratamem._schemas.requests import DEFAULT_SESSION, RecallRequest, SessionRequest
from stratamem._schemas.results import Recall

MessageT = TypeVar("MessageT")

_COMMIT_SECONDS = 60


class Adapter:
    """Recalls before a model call and captures after it. One adapter serves every user and thread.

    When memory fails, or takes longer than `timeout` seconds, the call goes on without it and logs why.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        budget: int | None = None,
        agent_id: str | None = None,
        recall: bool = True,
        capture: bool = True,
        timeout: float = 3,
    ) -> None:
        if not isinstance(memory, Memory):
            raise InvalidInputError("memory: must be a Memory; in async code, call the adapter with asyncio.to_thread")
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise InvalidInputError("timeout: must be a positive number of seconds")
        parse(RecallRequest, {"user_id": "-", "query": "-", "budget": budget, "agent_id": agent_id})
        self._memory = memory
        self._budget = budget
        self._agent_id = agent_id
        self._recalls = recall
        self._captures = capture
        self._timeout = timeout
        self._fail_open = FailOpen()

    def before_llm_call(
        self, messages: Iterable[MessageT], *, user_id: str, also: Sequence[str] | None = None
    ) -> list[MessageT]:
        """A copy of the messages, with what is remembered in front of the user's last one."""
        messages = list(messages)
        place, context = self._context(messages, user_id, also)
        if context:
            messages[place] = with_context(messages[place], context)
        return messages

    def after_llm_call(self, messages: Iterable[Any], reply: Any = None, *, user_id: str, session_id: str) -> None:
        """Store what is new in the conversation so far and the model's reply. System prompts are left out."""
        self._capture([*messages, *replies_in(reply)], user_id, session_id)

    def session(self, *, user_id: str, session_id: str = DEFAULT_SESSION) -> "Conversation":
        """One conversation, for a loop that calls memory itself. `recall` and `capture` do not apply to it."""
        return Conversation(self, parse(SessionRequest, {"user_id": user_id, "session_id": session_id}))

    def _capture(self, messages: Sequence[Any], user_id: str, session_id: str, opening_id: str | None = None) -> None:
        """With `opening_id`, a lone exchange is known by that id, since its words may have been said before."""
        parse(SessionRequest, {"user_id": user_id, "session_id": session_id})
        if not self._captures:
            return
        read = list(map(readable, messages))
        for raw, message in zip(messages, read, strict=True):
            if message is None and (cause := why_unreadable(raw)):
                logger.warning("A message is not stored: %s", cause)
        # Without ids: frameworks reuse one when they edit a message, and that conflict would stop all later capture.
        talk = [m.model_copy(update={"id": None}) for m in read if m and m.role not in ("system", "developer")]
        if not (talk := talk[-MAX_MESSAGES:]):
            return
        add = partial(self._memory.add, user_id=user_id, session_id=session_id, agent_id=self._agent_id)

        def store() -> None:
            if opening_id and [place for place, message in enumerate(talk) if message.role == "user"] == [0]:
                with suppress(ConflictError):
                    add([m.model_copy(update={"id": f"{opening_id[:64]}-{place}"}) for place, m in enumerate(talk)])
                    return
            added = add(talk, mode="transcript")
            if "maybe_forgotten" in added.left_out:
                logger.warning("In a transcript: %s", "; ".join(added.warnings))

        self._fail_open.run("capture", store, self._timeout)

    def _context(self, messages: Sequence[Any], user_id: str, also: Sequence[str] | None) -> tuple[int, str]:
        # Outside the lenient part, since a wrong id is the program's own mistake.
        parse(RecallRequest, {"user_id": user_id, "query": "-", "also": also})
        place, query = latest_words(messages) or (0, "")
        found = self._recall(query, user_id, also) if self._recalls else None
        return place, found.context if found else ""

    def _recall(self, query: str, user_id: str, also: Sequence[str] | None) -> Recall | None:
        if not query.strip():
            return None
        return self._fail_open.run(
            "recall",
            lambda: self._memory.recall(query[-MAX_QUERY_CHARS:], user_id=user_id, budget=self._budget, also=also),
            self._timeout,
        )


class Conversation:
    """One user's session, from `Adapter.session`. Like its adapter, it goes on when memory is down."""

    def __init__(self, adapter: Adapter, request: SessionRequest) -> None:
        self._adapter = adapter
        self._memory = adapter._memory
        self._run = adapter._fail_open.run
        self._user_id, self._session_id = request.user_id, request.session_id
        self._off_record: Message | None = None

    def add(self, message: Any) -> bool:
        """Store a chat message, or a text of the user's. Returns whether memory acknowledged it in time."""
        read = readable(message)
        # The store keeps nothing of such a message, so it knows a reply that repeats it only if both come together.
        sent = [self._off_record, message] if self._off_record and read and read.role != "user" else message
        add = partial(self._memory.add, sent, user_id=self._user_id, session_id=self._session_id)
        added = self._run("capture", partial(add, agent_id=self._adapter._agent_id), self._adapter._timeout)
        if read and read.role == "user":
            self._off_record = read if added and "off_record" in added.left_out else None
        return added is not None

    def recall(self, query: str, *, also: Sequence[str] | None = None) -> Recall | None:
        """The context for a reply, from all of the user's sessions. None if memory did not answer."""
        return self._adapter._recall(query, self._user_id, also)

    def used(self, recalled: Recall, memory_ids: Sequence[str]) -> None:
        """Mark the hits of a recall that the reply made use of."""
        self._run(
            "the report of used memories",
            lambda: self._memory.used(recalled.recall_id, memory_ids, user_id=self._user_id),
            self._adapter._timeout,
        )

    def commit(self) -> str | None:
        """Distil the session now and archive its summary, which is returned. It waits for up to a minute."""
        session = self._run(
            "the commit",
            lambda: self._memory.commit(user_id=self._user_id, session_id=self._session_id),
            max(_COMMIT_SECONDS, self._adapter._timeout),
        )
        return session.summary if session else None

    def summary(self) -> str | None:
        """The summary that the last commit archived, if there has been one."""
        return self._run("the summary", self._summary, self._adapter._timeout)

    def _summary(self) -> str | None:
        try:
            return self._memory.session(user_id=self._user_id, session_id=self._session_id).summary
        except NotFoundError:
            return None
