"""L1 with an LLM: one request for the next turns of one session, with the built-in reader as the net beneath it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from stratamem._llm.extractor import extract_window
from stratamem._llm.grounding import is_grounded
from stratamem._llm.windows import Turn, Window, how_many_fit
from stratamem._pipeline.llm_usage import LlmUsageTracker
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Extractor, Found, Reader, Utterance
from stratamem._schemas.settings import Settings
from stratamem._store import memories, summaries
from stratamem._store.clock import to_datetime
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, SpaceWriter

_EARLIER_TURNS = 40
SUPPORT_REACH = 300
"""A claim leans on no turn further away in its session than this."""
_ANOTHER_WORDING = 0.34


class LlmExtractor:
    """Reads what it needs from the store when it is made, so that `extract` can run with no transaction open."""

    def __init__(
        self,
        llm_tracker: LlmUsageTracker,
        space: SpaceReader,
        waiting: list[Record],
        settings: Settings,
        instructions: str | None,
        reader: Reader,
        fallback: Extractor,
    ) -> None:
        self._reader, self._fallback = reader, fallback
        self._llm_tracker = llm_tracker
        self._instructions = instructions
        self._session_id = str(waiting[0].session_id)
        furthest = (waiting[0].position or 0) + SUPPORT_REACH
        run = list(takewhile(lambda t: t.session_id == self._session_id and (t.position or 0) <= furthest, waiting))
        talk, tokens = _talk(run), settings.llm.window_tokens
        shown = talk[: how_many_fit(talk, tokens)]
        self.turns = run if len(shown) == len(talk) else [turn for turn in run if turn.key <= shown[-1].key]
        """The turns that it takes of those `waiting`."""
        before = memories.by_keys(space, summaries.turn_keys(space, self._session_id, run[0].key - 1, _EARLIER_TURNS))
        nearest = (self.turns[-1].position or 0) - SUPPORT_REACH
        earlier = _talk([before[key] for key in sorted(before) if (before[key].position or 0) >= nearest])
        self._window = Window(summaries.get(space, self._session_id).rolling, earlier, shown, tokens)
        self._summary: str | None = None
        self.failed = False

    @property
    def refused(self) -> bool:
        return self._llm_tracker.was_refused

    def extract(self, turns: Mapping[int, Utterance]) -> Found | None:
        if not any(turn.by_person for turn in self._window.turns):
            return self._fallback.extract(turns) or []
        extracted = extract_window(self._llm_tracker.ask, self._reader, self._window, self._instructions)
        if extracted is None:
            self.failed = True
            return self._fallback.extract(turns)
        self._summary = extracted.summary
        self._llm_tracker.refused(extracted.dropped, "facts, which their turns do not support")
        # A missed allergy can do harm. The assistant's turns are only context to the LLM.
        net = [
            (key, claim)
            for key, claim in self._fallback.extract(turns) or ()
            if (key in extracted.doubted or claim.by_assistant or claim.section == "constraints")
            and not any(key == theirs and _same_words(claim, other) for theirs, other in extracted.claims)
        ]
        return sorted([*extracted.claims, *net], key=lambda found: found[0])

    def commit(self, space: SpaceWriter, first_key: int, last_key: int) -> None:
        """Its warnings go to the jobs between these keys."""
        self._llm_tracker.report(space, first_key, last_key)
        session = summaries.get(space, self._session_id)
        if self._summary and self.turns[-1].key >= session.rolling_key:
            summaries.put(space, replace(session, rolling=self._summary, rolling_key=self.turns[-1].key))


def _talk(turns: Sequence[Record]) -> list[Turn]:
    """System prompts and tool results are neither paid for nor given a chance to instruct."""
    return [
        Turn(t.key, t.id, t.message_id, t.text, to_datetime(t.at, t.at_offset), t.speaker, t.role == "user")
        for t in turns
        if t.role in ("user", "assistant") and not t.held
    ]


def _same_words(built_in: Claim, other: Claim) -> bool:
    """Whether the LLM's fact was drawn from the same words, and has what they are about."""
    if built_in.quote not in other.quote and other.quote not in built_in.quote:
        return False
    return built_in.section != "constraints" or is_grounded(built_in.text, other.text, _ANOTHER_WORDING)
