"""What each arm gives the model of one history: Stratamem's context, or the latest turns that fit a window."""

import time
from bisect import bisect_left
from functools import cached_property
from itertools import accumulate, groupby

from benchmarks.answers.cases import Question, Turn
from benchmarks.answers.prompts import as_json, dated
from stratamem import Memory, Message, UnavailableError
from stratamem._schemas.fields import ENDED, Strategy
from stratamem._text.delimiters import inert
from stratamem._text.tokens import count_tokens

_TURNS_A_CALL = 200
_POLL_SECONDS = 0.2
# Room for the heading that a window gets when it starts inside a session.
_HEADING_TOKENS = 25


class Remembered:
    """One history in one space. Its questions must come in order of `seen`."""

    def __init__(self, memory: Memory, user_id: str, turns: list[Turn], budget: int, strategy: Strategy) -> None:
        self._memory = memory
        self._user_id = user_id
        self._turns = turns
        self._budget = budget
        self._strategy = strategy
        self._sent = 0

    def recall(self, question: Question) -> tuple[str, float]:
        """The context and the seconds that recall took. Raises `StratamemError`."""
        self._redo_failed_jobs()
        self._send_until(question.seen)
        query = question.query or question.text
        started = time.perf_counter()
        found = self._memory.recall(
            query, user_id=self._user_id, budget=self._budget, strategy=self._strategy, now=question.now
        )
        seconds = time.perf_counter() - started
        if found.degraded:
            raise UnavailableError(f"it was degraded, without {', '.join(found.degraded)}")
        return found.context, seconds

    def _redo_failed_jobs(self) -> None:
        """Their turns are stored, so sending those again would not build what is missing."""
        for failed in list(self._memory.failed_jobs(user_id=self._user_id)):
            job = self._memory.retry(failed.id, user_id=self._user_id)
            while job.status not in ENDED:
                time.sleep(_POLL_SECONDS)
                job = self._memory.job(job.id, user_id=self._user_id)
            if job.status == "failed":
                raise UnavailableError(f"its turns could not be processed: {job.error}")

    def _send_until(self, end: int) -> None:
        # A resumed run sends from the start again. Each turn has an id, so none is stored twice.
        for session, numbers in groupby(range(self._sent, end), lambda number: self._turns[number].session):
            messages = [self._message(number) for number in numbers]
            for start in range(0, len(messages), _TURNS_A_CALL):
                batch = messages[start : start + _TURNS_A_CALL]
                self._memory.add(batch, user_id=self._user_id, session_id=session, wait=True)
                self._sent += len(batch)

    def _message(self, number: int) -> Message:
        turn = self._turns[number]
        fields = {"role": turn.role, "content": turn.text, "name": turn.speaker, "at": turn.at, "id": str(number)}
        return Message.model_validate(fields)


class Transcript:
    def __init__(self, turns: list[Turn], window: int) -> None:
        self._turns = turns
        self._window = window

    def before(self, question: Question) -> tuple[str, int]:
        """The text, and how many of the earliest turns were cut to make it fit."""
        end, totals = question.seen, self._totals
        start = 0 if totals[end] <= self._window else bisect_left(totals, totals[end] - self._window + _HEADING_TOKENS)
        start = min(start, end)
        return "\n".join(self._lines(number, number == start) for number in range(start, end)), start

    @cached_property
    def _totals(self) -> list[int]:
        return [0, *accumulate(count_tokens(as_json(self._lines(n, n == 0))) for n in range(len(self._turns)))]

    def _lines(self, number: int, first: bool) -> str:
        turn = self._turns[number]
        line = inert(f"{turn.speaker or turn.role}: {turn.text}")
        if first or turn.session != self._turns[number - 1].session:
            return f"## Session{f' of {dated(turn.at)}' if turn.at else ''}\n{line}"
        return line
