"""L1, first half: reads the claims out of a slice of turns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic_core import from_json, to_json

from stratamem._jobs.long_texts import LongText, Part, abandon, is_long, next_part, size_of
from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._pipeline.debounce import after_no_facts, back_to_turns
from stratamem._pipeline.facts.exchanges import exchanges_of
from stratamem._pipeline.facts.llm_extract import LlmExtractor
from stratamem._pipeline.llm_usage import LlmUsageTracker
from stratamem._pipeline.sessions import LLM_ONLY, summarise_again
from stratamem._priority import yielding
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Extractor, Found, Reader, Utterance
from stratamem._schemas.settings import Settings
from stratamem._store import claims, deferred, jobs, memories, tenants
from stratamem._store.lanes import Lane
from stratamem._store.records import AGED, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter

_RUN_BYTES = 64_000
_DEFERRED = "extract: only an LLM can follow the extraction instructions, so the facts will follow when one answers"
NO_MODEL = "the reader's model is missing, so the facts will follow when it is there"


@dataclass(frozen=True, slots=True)
class _ReaderAlone:
    """The reader as an `Extractor`. It has read a `long` turn in parts already."""

    reader: Reader
    able: bool
    """It is not, if it lacks its model or would have to follow instructions."""
    long: LongText | None

    def extract(self, turns: Mapping[int, Utterance]) -> Found | None:
        if not self.able:
            return None
        if not self.long:
            return self.reader.extract(turns)
        in_parts = (self.reader.open(body) for result in yielding(self.long.results) for body in from_json(result))
        return [(self.long.record.key, claim) for claim in self.reader.merge_parts(in_parts)]


def _read_part(reader: Reader, said: Utterance, part: Part) -> bytes:
    return to_json([claim.body() for _, claim in reader.extract({0: replace(said, sentences=part.spans)})])


class Extraction:
    """One run's reading. It takes what it needs from the store when it is made, so `read` needs no transaction."""

    def __init__(
        self,
        stage_context: StageContext,
        space: SpaceReader,
        reader: Reader,
        waiting: list[Record],
        instructions: str | None,
        task: str,
    ) -> None:
        self._settings, self._reader = (settings := stage_context.settings), reader
        enabled, waiting = settings.extraction.enabled, _one_run(waiting)
        able = not (enabled and (instructions or reader.problem))
        self._long = (
            LongText(space, waiting[0], task) if waiting and _is_long(waiting[0]) and enabled and able else None
        )
        self._extractor: Extractor = _ReaderAlone(reader, able, self._long)
        self.llm: LlmExtractor | None = None
        if stage_context.llm and enabled and waiting and not reader.problem:
            tracker = LlmUsageTracker(stage_context, stage_context.llm, space, "extract", falls_back=not instructions)
            self._extractor = self.llm = LlmExtractor(
                tracker, space, waiting, settings, instructions, reader, self._extractor
            )
        self.turns = self.llm.turns if self.llm else waiting
        """The first few of those `waiting`."""
        self._exchanges = exchanges_of(space, self.turns) if enabled else {}

    def split(self, lane: Lane) -> Commit | None:
        """A long turn is first read in parts, by `read_next_part`."""
        long = self._long
        return long.split(lane, self._reader.own_sentences(long.record.text)) if long and not long.results else None

    def read(self) -> Found | None:
        """None if the turns cannot be read now."""
        read = self._extractor.extract({key: exchange.utterance() for key, exchange in self._exchanges.items()})
        if read is None:
            return None
        aged = {turn.key for turn in self.turns if AGED in turn.edited}
        return [
            (key, self._exchanges[key].with_supports(claim) if claim.leans_on else claim)
            for key, claim in read
            if _is_fit(claim, self._settings) and key not in aged
        ]

    def finish(self, space: SpaceWriter, first_key: int, last_key: int) -> None:
        """Warnings go to the jobs between these keys."""
        if self.llm:
            self.llm.commit(space, first_key, last_key)
        if self._long:
            self._long.end(space)


def read_next_part(stage_context: StageContext, reader: Reader, lane: Lane, task: str) -> Commit | None:
    with stage_context.store.read(lane.space_id) as space:
        part = next_part(space, task)
        said = exchanges_of(space, [part.excerpt])[part.excerpt.key].utterance() if part else None
    return part.finish(lane, _read_part(reader, said, part)) if part and said and not reader.problem else None


def slice_size(space: SpaceReader, after: int, size: int) -> int:
    """Behind a long turn there may be many more, which need not be loaded."""
    return 1 if any(map(_is_long, memories.of_layer(space, "turn", after=after, limit=1))) else size


def _prepare(stage_context: StageContext, lane: Lane, size: int) -> Commit:
    reader = stage_context.store.reader
    return read_next_part(stage_context, reader, lane, "extract") or _prepare_turns(stage_context, reader, lane, size)


def _prepare_turns(stage_context: StageContext, reader: Reader, lane: Lane, size: int) -> Commit:
    settings = stage_context.settings
    with stage_context.store.read(lane.space_id) as space:
        instructions = instructions_of(space, settings)
        missing = reader.problem if settings.extraction.enabled else None
        size = slice_size(space, lane.done_key, size)
        new = memories.of_layer(space, "turn", after=lane.done_key, limit=size)
        late = _deferred_turns(space, lane, size) if not missing and (stage_context.llm or not instructions) else []
        extraction = Extraction(stage_context, space, reader, late or new, instructions, "extract")
        turns, llm = extraction.turns, extraction.llm
        # A retried job reads turns a second time.
        known = {(claim.turn_key, claim.body["quote"]) for claim in claims.of_turns(space, [t.key for t in turns])}
    lane = replace(lane, model=LLM_ONLY if instructions else "", bulk=lane.bulk or len(late or new) == size)
    if split := extraction.split(lane):
        return split

    def past(taken: list[Record]) -> int:
        """Without a backlog the checkpoint passes every key, a commit's among them."""
        return taken[-1].key if len(taken) == size or len(taken) < len(new) else space.last_key

    read = extraction.read()
    if read is None:
        # One failure stands for the whole slice, unless it was these turns that the LLM refused.
        refused = turns if llm and llm.refused else []
        done = (lane.done_key if late else past(turns)) if refused else past(new)

        def defer(space: SpaceWriter) -> Progress:
            deferred.add(space, [turn.key for turn in new if turn.key <= done])
            if refused:
                deferred.dead_letter(space, [turn.key for turn in refused])
            else:
                deferred.back_off(space, outage=bool(stage_context.llm or missing))
            if llm:
                llm.commit(space, lane.done_key + 1, done)
            if deferred.keys(space, 1):
                jobs.warn(space, f"{NO_MODEL}: {missing}" if missing else _DEFERRED, lane.done_key + 1, done)
            return after_no_facts(space, replace(lane, done_key=done), settings, by_timer=not new)

        return defer

    found = [(key, claim) for key, claim in read if (key, claim.quote) not in known]
    last = turns[-1].key if late else past(turns)
    if len(found) > settings.extraction.max_facts:
        # A turn is read whole or not at all.
        last = max(found[0][0], found[settings.extraction.max_facts][0] - 1)

    def commit(space: SpaceWriter) -> Progress:
        claims.add(space, [(key, claim.body()) for key, claim in found if key <= last])
        if turns:
            extraction.finish(space, turns[0].key, space.last_key if late else turns[-1].key)
        deferred.discard(space, [turn.key for turn in turns if turn.key <= last])
        if late:
            summarise_again(space, turns)
        moved = lane if late else replace(lane, done_key=last)
        if found or (late and claims.unreconciled(space, 1)):
            return Progress(replace(moved, stage="reconcile"), more=True)
        return after_no_facts(space, moved, settings, by_timer=not turns)

    return commit


def _is_long(turn: Record) -> bool:
    return turn.role == "user" and not turn.held and is_long(turn.text)


def _one_run(turns: list[Record]) -> list[Record]:
    """A long turn is read alone."""
    left = _RUN_BYTES
    for count, turn in enumerate(turns):
        if _is_long(turn) or left <= 0:
            return turns[: count or 1]
        left -= size_of(turn.text) if turn.role == "user" else 0
    return turns


def instructions_of(space: SpaceReader, settings: Settings) -> str | None:
    own = tenants.settings(space.connection, tenants.of_space(space)).get("extraction_instructions")
    return (own or settings.extraction.instructions) if settings.extraction.enabled else None


def _deferred_turns(space: SpaceReader, lane: Lane, size: int) -> list[Record]:
    """After a retry the lane itself comes to the later ones."""
    keys = [key for key in deferred.to_read(space, size) if key <= lane.done_key]
    return list(memories.by_keys(space, keys).values())


def _is_fit(claim: Claim, settings: Settings) -> bool:
    limits = settings.extraction
    return claim.confidence >= limits.min_confidence and len(claim.text) <= limits.max_fact_chars


def _dead_letter(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    abandon(space, "extract")
    for turn in _deferred_turns(space, lane, 1):
        jobs.warn(space, f"no facts could be read from {turn.id}, which will be tried again: {cause}")
        deferred.dead_letter(space, [turn.key])
        return back_to_turns(space, lane)
    for turn in memories.of_layer(space, "turn", after=lane.done_key, limit=1):
        jobs.fail(space, turn.key, f"no facts could be read from {turn.id}: {cause}")
        return back_to_turns(space, replace(lane, done_key=turn.key))
    return back_to_turns(space, replace(lane, done_key=space.last_key))


STAGE = Stage(_prepare, _dead_letter)
