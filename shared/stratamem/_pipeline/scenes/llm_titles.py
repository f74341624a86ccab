"""Has the LLM give scenes their titles and summaries. `stage.py` keeps one for as long as its facts stand."""

from stratamem._llm.summariser import write_scenes
from stratamem._pipeline.llm_usage import LlmUsageTracker
from stratamem._pipeline.scenes.stage import put_headings
from stratamem._schemas.settings import LlmSettings
from stratamem._store import memories
from stratamem._store.records import Line, Record, SceneHeading, mark
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._text.tokens import count_tokens

_SHOWN_FACTS = 12
_SCENES_A_REQUEST = 16


class Headings:
    """Reads the store when it is made, so that `write` can run with no transaction open."""

    def __init__(self, llm_tracker: LlmUsageTracker, space: SpaceReader, settings: LlmSettings) -> None:
        self._llm_tracker = llm_tracker
        outgrown = [scene for scene in memories.of_layer(space, "scene") if _has_outgrown_its_heading(scene)]
        self._shown: dict[int, list[Line]] = {}
        tokens = 0
        for scene in outgrown[:_SCENES_A_REQUEST]:
            if tokens < settings.window_tokens:
                self._shown[scene.key] = _newest(scene)
                tokens += sum(count_tokens(line["text"]) for line in self._shown[scene.key])
        self.more = len(outgrown) > len(self._shown)
        self._written: dict[int, SceneHeading] = {}

    def write(self) -> None:
        facts = {key: [line["text"] for line in lines] for key, lines in self._shown.items()}
        result = write_scenes(self._llm_tracker.ask, facts) if facts else None
        if result is None:
            self.more = False
            return
        self._llm_tracker.refused(result[1], "scene headings, which their facts do not support")
        for key, lines in self._shown.items():
            # The marks are kept for a refused heading too, so that the same facts are not paid for twice.
            self._written[key] = {"marks": list(map(mark, lines))}
            if heading := result[0].get(key):
                self._written[key] |= {"title": heading.title, "summary": heading.summary}

    def commit(self, space: SpaceWriter) -> None:
        self._llm_tracker.report(space)
        put_headings(space, self._written)


def _newest(scene: Record) -> list[Line]:
    return scene.lines[-_SHOWN_FACTS:]


def _has_outgrown_its_heading(scene: Record) -> bool:
    """Once three in four of its newest facts are new to the LLM, so that it is not paid for again at each fact."""
    seen = set(scene.heading.get("marks", ()))
    shown = _newest(scene)
    return len(shown) > 1 and 4 * sum(mark(line) not in seen for line in shown) >= 3 * len(shown)
