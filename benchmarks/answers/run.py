"""Takes each question through recall, answer and verdict, in both arms, skipping the steps that the journal has."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby

from benchmarks.answers import prompts
from benchmarks.answers.arms import Remembered, Transcript
from benchmarks.answers.cases import Asked, Dataset
from benchmarks.answers.chat import Model, Reply
from benchmarks.answers.journal import ARMS, Arm, Journal
from benchmarks.answers.scoring import MATCHERS, read_verdict
from stratamem import Memory, StratamemError
from stratamem._openai.client import ServerError
from stratamem._schemas.fields import Strategy

_MAX_FAILURES_IN_A_ROW = 10


class StoppedError(Exception):
    """So many calls failed in a row that going on would only waste time."""


@dataclass(slots=True)
class Run:
    journal: Journal
    memory: Memory
    model: Model
    judge: Model
    budget: int
    strategy: Strategy
    window: int
    _failures: Counter[str] = field(default_factory=Counter)

    def ask_all(self, dataset: Dataset, questions: list[Asked], progress: Callable[[Asked], None]) -> None:
        for number, group in groupby(questions, lambda asked: asked.history):
            turns = dataset.histories[number].turns
            user_id = f"answers-{self.journal.run}-{number}"
            remembered = Remembered(self.memory, user_id, turns, self.budget, self.strategy)
            transcript = Transcript(turns, self.window)
            owed_at = None
            for asked in group:
                # Later turns must wait for a recall that failed, or its retry would see them.
                if owed_at is not None and asked.question.seen > owed_at:
                    break
                if not self._recall(asked, remembered):
                    owed_at = asked.question.seen
                for arm in ARMS:
                    self._answer(asked, arm, transcript)
                    self._score(asked, arm)
                progress(asked)

    def _recall(self, asked: Asked, remembered: Remembered) -> bool:
        """The context is kept, because by the time that a failed answer is retried the space may hold later turns."""
        if self.journal.result(asked, "stratamem").context is None:
            try:
                context, seconds = remembered.recall(asked.question)
            except StratamemError as error:
                self._failed(asked, "stratamem", "recall", error)
                return False
            self._failures["recall"] = 0
            self.journal.note(asked, "stratamem", context=context, recall_seconds=seconds)
        return True

    def _answer(self, asked: Asked, arm: Arm, transcript: Transcript) -> None:
        result = self.journal.result(asked, arm)
        if result.answer is not None:
            return
        memory, turns_cut = transcript.before(asked.question) if arm == "full" else (result.context, 0)
        if memory is None:
            return
        if reply := self._call(asked, arm, "answer", self.model, prompts.answering(asked.question, memory)):
            self.journal.note(
                asked,
                arm,
                answer=reply.text,
                answer_seconds=reply.seconds,
                prompt_tokens=reply.prompt_tokens,
                estimated=reply.estimated,
                cut_off=reply.cut_off,
                turns_cut=turns_cut,
            )

    def _score(self, asked: Asked, arm: Arm) -> None:
        result, question = self.journal.result(asked, arm), asked.question
        if result.answer is None or result.score is not None:
            return
        if matcher := MATCHERS.get(question.rule):
            self.journal.note(asked, arm, score=matcher(result.answer, question.gold))
        elif reply := self._call(asked, arm, "judge", self.judge, prompts.judging(question, result.answer)):
            if verdict := read_verdict(reply.text, prompts.verdicts(question)):
                self.journal.note(
                    asked, arm, verdict=verdict, score=float(verdict == "correct"), judge_reply=reply.text
                )
            else:
                self.journal.note(asked, arm, failure="judge: the verdict is unreadable", judge_reply=reply.text)

    def _call(self, asked: Asked, arm: Arm, step: str, model: Model, prompt: prompts.Prompt) -> Reply | None:
        try:
            reply = model.ask(prompt)
        except ServerError as error:
            self._failed(asked, arm, step, error)
            return None
        self._failures[step] = 0
        return reply

    def _failed(self, asked: Asked, arm: Arm, step: str, error: Exception) -> None:
        # Only new failures count, so questions that always fail cannot keep a resumed run from the rest.
        self._failures[step] += self.journal.result(asked, arm).failure is None
        self.journal.note(asked, arm, failure=f"{step}: {error}")
        if self._failures[step] >= _MAX_FAILURES_IN_A_ROW:
            raise StoppedError(f"stopped after {_MAX_FAILURES_IN_A_ROW} failures in a row, the last of {step}: {error}")
