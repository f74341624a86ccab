"""L2: places new facts in scenes, and writes each scene from its facts."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from stratamem._embedding.embedder import Embedder, EmbeddingError
from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._pipeline.citations import cite_facts
from stratamem._pipeline.scenes.clustering import Grouping, Member, Topic
from stratamem._pipeline.scenes.similarity_scale import SimilarityScale, Vector, similarity_scale
from stratamem._priority import yielding
from stratamem._schemas.claims import Claim
from stratamem._schemas.policies import retention_of
from stratamem._schemas.reader import Topics
from stratamem._store import jobs, lanes, memories, tenants, vectors
from stratamem._store import scenes as stored_scenes
from stratamem._store.clock import after, to_datetime
from stratamem._store.filter_labels import facets_of
from stratamem._store.lanes import Lane
from stratamem._store.records import NO_SCENE, Line, Record, SceneHeading, SceneLine, mark, new_id
from stratamem._store.spaces import SpaceWriter
from stratamem._text.scripts import is_chinese

# A scene shows its latest facts. Older ones stay its members, and are recalled as facts.
_SHOWN_FACTS = 40


def _prepare(stage_context: StageContext, lane: Lane, size: int) -> Commit:
    embedder, reader = stage_context.embeddings.embedder, stage_context.store.reader
    with stage_context.store.read(lane.space_id) as space:
        facts = memories.unplaced_facts(space, size)
        scenes = {scene.key: scene for scene in memories.of_layer(space, "scene")} if facts else {}
        found = vectors.by_keys(space, embedder.name, [*(fact.key for fact in facts), *scenes]) if embedder else {}
    meaning = {key: rows[0].astype(np.float32) for key, rows in found.items()}
    lines = {fact.key: _line(reader, fact, None) for fact in yielding(facts)}
    topics = []
    for key, scene in yielding(scenes.items()):
        shown = _lines_of(scene)
        topics.append(Topic(key, meaning.get(key), bool(scene.edited)).add([_member(line, None) for line in shown]))
        lines |= {line["key"]: line for line in shown}
    scales = _scales(embedder, facts) if embedder and meaning else {}
    grouping = Grouping(topics, stage_context.settings.pipeline.max_scenes, scales, reader.areas)
    grouping.place([_member(lines[fact.key], meaning.get(fact.key)) for fact in facts])

    def commit(space: SpaceWriter) -> Progress:
        changed = [topic for topic in grouping.topics if topic.joined or topic.absorbed or topic.shrunk]
        targets = [_new_scene(space) if topic.scene_key is None else scenes[topic.scene_key] for topic in changed]
        for topic, scene in zip(changed, targets, strict=True):
            for key in topic.absorbed:
                stored_scenes.move_facts(space, key, scene.key)
        # Single facts move last, because one may have been taken out of a scene that was merged.
        for topic, scene in zip(changed, targets, strict=True):
            memories.place(space, topic.joined, scene.key)
        memories.remove(space, [scenes[key] for topic in changed for key in topic.absorbed])
        _write_all(space, targets, embedder.name if embedder else "", lines)
        # Or a merge, which places its facts anew, would bring back the scenes that have aged out.
        own = tenants.settings(space.connection, tenants.of_space(space))
        if days := retention_of(stage_context.settings, own).scene_days:
            memories.remove(space, [scene for scene in targets if scene.text and scene.at < after(-days * 86_400)])
        return _progress(space, lane)

    return commit


def _member(line: SceneLine, vector: Vector | None) -> Member:
    return Member(line["key"], line["gist"], is_chinese(line["text"]), line["session"], line["position"], vector)


def _scales(embedder: Embedder, facts: Sequence[Record]) -> dict[bool, SimilarityScale | None]:
    speakers = frozenset(fact.speaker for fact in facts if fact.speaker)
    try:
        return {
            chinese: similarity_scale(embedder, chinese, speakers) for chinese in {is_chinese(f.text) for f in facts}
        }
    except EmbeddingError:
        # The index lane reports a failing model. Here it only makes the grouping coarser.
        return {}


def _new_scene(space: SpaceWriter) -> Record:
    return Record(key=space.next_key(), id=new_id("scene"), layer="scene", kind="scene", text="", at=0)


def refresh_scenes(space: SpaceWriter, keys: Collection[int | None]) -> int:
    """Write these scenes again after their facts changed. Returns how many were left empty, and removed."""
    return _rewrite(space, memories.by_keys(space, filter(None, keys)).values())


def describe_again(space: SpaceWriter, facts: Sequence[Record]) -> None:
    """Write the scenes that show these facts again, with the topics that their claims now have."""
    keys = {fact.key for fact in facts}
    scenes = memories.by_keys(space, filter(None, (fact.scene_key for fact in facts))).values()
    _rewrite(space, [scene for scene in scenes if any(line["key"] in keys for line in scene.lines)], keys)


def put_headings(space: SpaceWriter, written: Mapping[int, SceneHeading]) -> None:
    """Give scenes the `title` and `summary` that the LLM wrote from the facts with those `marks`."""
    scenes = memories.by_keys(space, written).values()
    for scene in scenes:
        scene.summary = "" if "title" in scene.heading else scene.summary
        scene.heading = written[scene.key]
    _rewrite(space, scenes)


def _rewrite(space: SpaceWriter, scenes: Collection[Record], outdated: Collection[int] = ()) -> int:
    lines = {line["key"]: line for scene in scenes for line in _lines_of(scene) if line["key"] not in outdated}
    return _write_all(space, scenes, lanes.get(space, "index").model, lines) if scenes else 0


def _lines_of(scene: Record) -> list[SceneLine]:
    return cast(list[SceneLine], scene.lines)


def _write_all(space: SpaceWriter, scenes: Iterable[Record], model: str, known: Mapping[int, SceneLine]) -> int:
    shown = [(scene, memories.scene_facts(space, scene.key, _SHOWN_FACTS)[::-1]) for scene in scenes]
    empty = [scene for scene, facts in shown if not facts]
    memories.remove(space, empty)
    # Of two scenes that want one title, the larger has it.
    shown = sorted(((scene, facts) for scene, facts in shown if facts), key=lambda pair: -len(pair[1]))
    if not shown:
        return len(empty)
    titles = stored_scenes.titles(space)
    speakers = {fact.speaker for _, facts in shown for fact in facts if fact.speaker}
    several_speakers = len(speakers) > 1 or (bool(speakers) and stored_scenes.several_speakers(space))
    for scene, facts in shown:
        lines = [_line(space.reader, fact, known.get(fact.key)) for fact in sorted(facts, key=_held_from)]
        titles.pop(scene.key, None)
        _word(space.reader, scene, facts, lines, titles.values(), several_speakers)
        titles[scene.key] = scene.summary
        # A filter finds a scene only if it would find every fact in it.
        shared = set.intersection(*(set(fact.facets) for fact in facts))
        scene.facets = sorted(shared.union(facets_of(None, None, scene.tags, scene.meta)))
        cite_facts(space, scene, facts)
    memories.save(space, [scene for scene, _ in shown])
    _put_vectors(space, model, {scene.key: [fact.key for fact in facts] for scene, facts in shown})
    return len(empty)


def _word(
    topics: Topics, scene: Record, facts: list[Record], lines: list[SceneLine], taken: Collection[str], group: bool
) -> None:
    """Set a scene's title, summary and text. This runs inside a forget too, so it may call no model."""
    days = [_day(fact, moment) for fact in facts for moment in (fact.at, fact.last_said or fact.at)]
    if scene.heading and not set(map(mark, lines)).issuperset(scene.heading["marks"]):
        # The LLM wrote its heading from a fact that has changed or gone.
        scene.heading, scene.summary = {}, ""
    scene.summary = scene.heading.get("title") or topics.scene_title(lines, scene.summary, taken, group)
    scene.lines = list(lines)
    about = scene.heading.get("summary") or topics.scene_summary(lines, min(days), max(days))
    scene.text = scene_text(f"{scene.summary}\n{about}", lines)


def scene_text(heading: str, lines: Sequence[Line]) -> str:
    return "\n".join([heading, *(f"{line['section']}: {line['text']}" for line in lines)])


def _line(topics: Topics, fact: Record, before: SceneLine | None) -> SceneLine:
    same = before is not None and (before["text"], before["speaker"]) == (fact.text, fact.speaker)
    day = _day(fact, _held_from(fact))
    # "In 2019" began on the first of January, but nobody said that day.
    period = (fact.claim.get("date") or "").partition("/")[0]
    return SceneLine(
        key=fact.key,
        text=fact.text,
        section=period if period and day.startswith(period) and _held_from(fact) < fact.at else day,
        gist=before["gist"] if before and same else topics.describe(_claim(fact)),
        speaker=fact.speaker,
        session=fact.session_id,
        position=fact.position or 0,
    )


def _claim(fact: Record) -> Claim:
    return Claim.model_validate({**fact.claim, "text": fact.text, "speaker": fact.speaker})


def with_gists(space: SpaceWriter, lines: Sequence[Line]) -> list[Line]:
    """Plain lines, with all that a scene keeps beside them."""
    facts = memories.by_keys(space, (line["key"] for line in lines))
    full = [_line(space.reader, facts[line["key"]], None) for line in lines]
    for scene_line, line in zip(full, lines, strict=True):
        scene_line["text"], scene_line["section"] = line["text"], line["section"]
    return list(full)


def _held_from(fact: Record) -> int:
    return fact.at if fact.valid_from is None else fact.valid_from


def _day(fact: Record, moment: int) -> str:
    return to_datetime(moment, fact.at_offset).date().isoformat()


def _put_vectors(space: SpaceWriter, model: str, facts_of_scene: Mapping[int, Sequence[int]]) -> None:
    """The mean of its facts' vectors stands for a scene, so that no model runs here or in a forget."""
    found = vectors.by_keys(space, model, [key for keys in facts_of_scene.values() for key in keys])
    means = {}
    for scene_key, keys in facts_of_scene.items():
        if rows := [found[key][0] for key in keys if key in found]:
            total = np.sum(rows, axis=0, dtype=np.float32, keepdims=True)
            means[scene_key] = np.asarray(total / (np.linalg.norm(total) or 1.0), np.float16)
    vectors.discard(space, [key for key in facts_of_scene if key not in means])
    vectors.put(space, model, means)


def _progress(space: SpaceWriter, lane: Lane) -> Progress:
    return Progress(lane if memories.any_unplaced(space) else replace(lane, stage="profile"), more=True)


def _dead_letter(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    for fact in memories.unplaced_facts(space, 1):
        jobs.fail(space, None, f"{fact.id} could not be placed in a scene: {cause}")
        memories.place(space, [fact.key], NO_SCENE)
    return _progress(space, lane)


STAGE = Stage(_prepare, _dead_letter)
