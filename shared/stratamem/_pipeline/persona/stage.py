"""L3, and the end of a pass: writes the persona and committed sessions' summaries, and lets the LLM polish."""

from dataclasses import replace

from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._llm.summariser import join_facts
from stratamem._pipeline import debounce
from stratamem._pipeline.llm_usage import LlmUsageTracker
from stratamem._pipeline.persona import selection
from stratamem._pipeline.scenes.llm_titles import Headings
from stratamem._pipeline.sessions import write_summary
from stratamem._store import checkpoints, jobs, memories, summaries
from stratamem._store.lanes import Lane
from stratamem._store.records import PERSONA_ID, JoinedLine, Line, PersonaWording, mark
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._text.tokens import count_tokens

_SESSIONS_A_RUN = 8
# The LLM is asked again once this share of the persona is new to it. Meanwhile new facts stand as they are.
_NEW_SHARE = 1 / 2


def _prepare(stage_context: StageContext, lane: Lane, size: int) -> Commit:
    settings = stage_context.settings
    llm_tracker, headings, offered = None, None, []
    if stage_context.llm:
        with stage_context.store.read(lane.space_id) as space:
            # In the middle of an import or a reread, whatever the LLM wrote would be out of date by the next pass.
            importing = lane.bulk and memories.count_turns_after(space, lane.done_key, 1)
            if not importing and checkpoints.get(space, None).reread is None:
                llm_tracker = LlmUsageTracker(stage_context, stage_context.llm, space, "profile")
                headings = Headings(
                    LlmUsageTracker(stage_context, stage_context.llm, space, "consolidate"), space, settings.llm
                )
                offered = [] if debounce.persona_is_put_off(space, lane, settings) else _to_offer(space, stage_context)
    if headings:
        headings.write()
    written = _join(llm_tracker, offered) if llm_tracker and offered and not (headings and headings.more) else None

    def commit(space: SpaceWriter) -> Progress:
        passed = lane
        if headings:
            headings.commit(space)
        if llm_tracker:
            llm_tracker.report(space)
        if written or debounce.persona_is_due(space, lane, settings):
            selection.refresh_persona(space, settings.persona, written)
            passed = replace(lane, done_revision=space.revision)
        due = summaries.due(space, lane.done_key, _SESSIONS_A_RUN + 1)
        for session in due[: min(size, _SESSIONS_A_RUN)]:
            write_summary(space, session, min(session.wanted_key, lane.done_key))
        if len(due) > min(size, _SESSIONS_A_RUN) or (headings and headings.more):
            return Progress(passed, more=True)
        return debounce.after_persona(space, passed, settings)

    return commit


def _to_offer(space: SpaceReader, stage_context: StageContext) -> list[Line]:
    """Constraints and changes are never reworded."""
    settings = stage_context.settings.persona
    lines = selection.lines_of(space, selection.candidate_facts(space, stage_context.store.reader, settings.max_tokens))
    lines = selection.fit_lines(lines, settings.max_tokens * 3 // 2, count_tokens)
    lines = [line for line in lines if line["section"] != "constraints" and "also" not in line]
    stored = memories.by_id(space, PERSONA_ID)
    seen = set(stored.wording.get("offered", ())) if stored else set()
    new = sum(mark(line) not in seen for line in lines)
    return lines if new >= max(2, len(lines) * _NEW_SHARE) else []


def _join(llm_tracker: LlmUsageTracker, lines: list[Line]) -> PersonaWording | None:
    sections: dict[str, dict[int, str]] = {}
    for line in lines:
        sections.setdefault(line["section"], {})[line["key"]] = line["text"]
    if (result := join_facts(llm_tracker.ask, sections)) is None:
        return None
    llm_tracker.refused(result[1], "persona lines, which do not say just what their facts do")
    marks = {line["key"]: mark(line) for line in lines}
    joined = [JoinedLine(text=line.text, marks=[marks[key] for key in line.keys]) for line in result[0]]
    return {"offered": list(marks.values()), "joined": joined}


def _dead_letter(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    jobs.fail(space, None, f"the persona or a session's summary could not be written: {cause}")
    return debounce.back_to_turns(space, lane)


STAGE = Stage(_prepare, _dead_letter)
